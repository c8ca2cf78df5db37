"""The plan for common machines."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import critic
from critic.devices import JUDGE, LARGE_JUDGE
from critic.errors import UnavailableError
from critic.generators.diffusion import planning
from critic.generators.diffusion.planning import plan, preset
from critic.generators.diffusion.presets import PRESETS
from critic.hardware import GIB, Machine

KLEIN, Z_IMAGE, SANA, SDXS, LCM = PRESETS
DISK = 200 * GIB


def card(name, capability, size, memory=16):
    """The desktop takes some of each."""
    sizes = {"free": int((size - 0.8) * GIB), "memory": int((memory - 0.4) * GIB), "disk": DISK}
    return Machine(device="cuda", name=name, capability=capability, bfloat16=capability >= (8, 0), **sizes)


def mac(memory):
    return Machine(
        device="mps", name="Apple GPU", bfloat16=True, free=memory * GIB * 2 // 3, memory=memory * GIB, disk=DISK
    )


def cpu(memory, bfloat16=False):
    size = int((memory - 0.4) * GIB)
    return Machine(device="cpu", name="CPU", bfloat16=bfloat16, free=size, memory=size, disk=DISK)


def short(found):
    parts = (f"{p.precision}{'/4' * p.four_bit}{'/streamed' * p.streamed}" for p in (found.denoiser, found.text))
    return " ".join(
        [PRESETS[found.model].recipe, found.device, *parts, "tiled" if found.tiled else "whole", found.judge]
    )


RTX_2060, RTX_4060 = card("RTX 2060", (7, 5), 6), card("RTX 4060", (8, 9), 8)
RTX_4090 = card("RTX 4090", (8, 9), 24, 32)
TABLE = [
    # The model, its device, its denoiser, its text encoder, how it is decoded, and the judge's device.
    (cpu(8), "sdxs cpu float32 float32 tiled cpu"),
    (cpu(32, bfloat16=True), "sdxs cpu float32 float32 whole cpu"),
    (card("GTX 1650", (7, 5), 4, 8), "sdxs cuda float32 float32 tiled cpu"),
    (card("RTX 3050", (8, 6), 4), "sdxs cuda float16 float16 whole cpu"),
    (card("GTX 1080 Ti", (6, 1), 11), "sdxs cuda float32 float32 whole cuda"),
    (RTX_2060, "klein cuda float16/4 bfloat16/streamed tiled cpu"),
    (card("RTX 2070", (7, 5), 8), "klein cuda float16/4 bfloat16/streamed whole cpu"),
    (RTX_4060, "klein cuda bfloat16/4 bfloat16/streamed whole cpu"),
    (card("RTX 4060", (8, 9), 8, 8), "klein cuda bfloat16/4 bfloat16/4 tiled cpu"),
    (card("RTX 3060", (8, 6), 12), "klein cuda bfloat16 bfloat16/streamed tiled cpu"),
    (card("RTX 4080", (8, 9), 16), "klein cuda bfloat16 bfloat16/streamed tiled cuda"),
    (RTX_4090, "klein cuda bfloat16 bfloat16 whole cuda"),
    (RTX_4090.replace(free=GIB // 2), "sdxs cpu float32 float32 whole cpu"),  # Another program has filled it.
    (RTX_4090.replace(disk=5 * GIB), "sdxs cuda float16 float16 whole cuda"),
    (mac(8), "sdxs mps float16 float16 tiled cpu"),
    (mac(16), "sdxs mps float16 float16 whole mps"),
    (mac(24), "klein mps bfloat16 bfloat16 tiled cpu"),
    (mac(32), "klein mps bfloat16 bfloat16 whole mps"),
]


@pytest.mark.parametrize(("machine", "expected"), TABLE, ids=lambda value: str(value)[:44])
def test_the_default_plan(machine, expected):
    assert short(plan(machine)) == expected


@pytest.mark.parametrize(
    ("machine", "model", "expected"),
    [
        (card("RTX 2080 Ti", (7, 5), 11), SANA, "sana-sprint cuda float32 bfloat16/streamed whole cpu"),
        (card("RTX 2080 Ti", (7, 5), 11), Z_IMAGE, "z-image-turbo cuda float32/4 bfloat16/streamed whole cpu"),
        (RTX_4060, Z_IMAGE, "z-image-turbo cuda bfloat16/4 bfloat16/streamed tiled cpu"),
        (card("RTX 3050", (8, 6), 4), LCM, "lcm cuda float16 float16 tiled cpu"),
        (mac(16), KLEIN, "klein mps bfloat16/4 bfloat16/4 tiled mps"),
        (cpu(16, bfloat16=True), LCM, "lcm cpu bfloat16 bfloat16 whole cpu"),
    ],
)
def test_a_named_model_gets_no_float16_that_it_would_not_survive(machine, model, expected):
    assert short(plan(machine, preset(model, {}))) == expected


@pytest.mark.parametrize(
    ("machine", "model", "message"),
    [
        (card("RTX 3050", (8, 6), 4), KLEIN, f"needs more memory .*RTX 3050.* {SDXS} can"),
        (RTX_2060, Z_IMAGE, f"needs more memory .* {KLEIN} can"),
        (mac(8), KLEIN, f"needs more memory .* {SDXS} can"),
        (cpu(16), KLEIN, f"needs more memory .* {SDXS} can"),
        (
            RTX_4090.replace(disk=20 * 10**9),
            Z_IMAGE,
            f"download of 33.0 GB, and the disk has 20.0 GB free. {KLEIN} can",
        ),
        (cpu(4), None, f"{SDXS} cannot run here.* sketch"),
        (cpu(16).replace(disk=10**9), None, "download of 1.8 GB.* sketch"),
    ],
)
def test_what_cannot_work_is_refused_with_what_can(machine, model, message):
    with pytest.raises(UnavailableError, match=message):
        plan(machine, model and preset(model, {}))


def test_a_run_is_refused_before_even_the_judge_is_fetched(workspace, monkeypatch):
    monkeypatch.setattr("critic.hardware.measure", lambda: cpu(8))
    monkeypatch.setattr("critic.critique.Critic.prepare", lambda *_: pytest.fail("It fetched the judge."))
    with pytest.raises(UnavailableError, match=f"{SDXS} can"):
        critic.run("a fox", model=KLEIN, workspace=workspace.folder)


def test_a_downloaded_model_needs_no_disk():
    assert plan(RTX_4090.replace(disk=0), downloads={KLEIN: 0}).model == KLEIN


@given(st.floats(1, 96), st.integers(8, 128), st.sampled_from([(6, 1), (7, 5), (8, 9)]), st.booleans())
def test_no_plan_overfills_a_card_or_moves_the_denoiser(size, memory, capability, large):
    machine, judge = (
        card("RTX", capability, size, memory),
        LARGE_JUDGE if large and memory > 16 else JUDGE,
    )
    found = plan(machine, judge=judge)
    assert found.reserved + judge * (found.judge == "cuda") <= machine.free
    assert not found.denoiser.streamed


def test_batches_grow_with_the_card_and_shrink_with_the_image():
    plans = [plan(machine) for machine in (RTX_2060, RTX_4090, card("H100", (9, 0), 80), mac(64))]
    assert [found.batch((1024, 1024)) for found in plans] == [1, 2, 4, 1]
    assert [plans[1].batch((side, side)) for side in (512, 1440)] == [8, 1]


def test_a_large_judge_is_offered_only_where_it_costs_the_generator_nothing():
    machines = (cpu(64), RTX_4060, card("RTX 4080", (8, 9), 16), mac(16), RTX_4090, mac(48))
    assert [planning.has_room_for_large_judge(machine) for machine in machines] == [False] * 4 + [True] * 2
    assert short(plan(RTX_4090, judge=LARGE_JUDGE)) == "klein cuda bfloat16 bfloat16/streamed whole cuda"
