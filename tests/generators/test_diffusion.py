"""The generator, through real pipeline classes with tiny random weights."""

import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from PIL import Image

torch = pytest.importorskip("torch", reason="needs the `local` extra")

import diffusers  # noqa: E402
import peft  # noqa: E402
from safetensors.torch import save_file  # noqa: E402

from critic import devices  # noqa: E402
from critic.backend import Backend  # noqa: E402
from critic.errors import CancelledError, CriticError, InputError, UnavailableError  # noqa: E402
from critic.generators.diffusion import DiffusionGenerator, decoding  # noqa: E402
from critic.generators.diffusion.attention import BlockedAttention  # noqa: E402
from critic.generators.protocol import DrawRequest, Edit  # noqa: E402
from critic.watch import Watch  # noqa: E402
from tests import tiny_pipelines  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:__array__:DeprecationWarning")  # From the schedulers of diffusers.

# What a user of plain diffusers would pass for each kind.
STOCK = {
    "sdxs": {"num_inference_steps": 1, "guidance_scale": 0},
    "lcm": {"num_inference_steps": 4, "guidance_scale": 8.5},
    "klein": {"num_inference_steps": 4, "guidance_scale": 1},
    "sana_sprint": {"use_resolution_binning": False},
    "z_image": {"num_inference_steps": 9, "guidance_scale": 0},
    "sd": {"num_inference_steps": 25},
    "sdxl_turbo": {"num_inference_steps": 4, "guidance_scale": 0},
    "unlisted": {},
}
SEVERAL_STEPS = ["lcm", "klein", "sana_sprint", "z_image", "sd", "sdxl_turbo"]
ONE = DrawRequest(brief="a fox", prompt="a fox", seeds=(7,))
THREE = replace(ONE, seeds=(5, 7, 9))
PHOTO = Image.merge("RGB", [Image.radial_gradient("L"), Image.linear_gradient("L"), Image.new("L", (256, 256), 90)])
PHOTO = PHOTO.resize((150, 110))
SMALL_PARTS = {"batch": 1, "precision": "float32"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return cache(lambda kind: getattr(tiny_pipelines, f"save_{kind}")(tmp_path_factory.mktemp(kind)))


@pytest.fixture(scope="module")
def ready(folder):
    return cache(lambda kind, **options: prepared(folder(kind), **options))


def prepared(model, lora=None, **options):
    generator = DiffusionGenerator(Backend(name="diffusers", model=str(model), lora=lora), **SMALL_PARTS | options)
    generator.prepare(Watch())
    return generator


def finished(generator, request=ONE):
    return [draft.finish() if draft.finish else draft.image for draft in generator.draw(request, Watch())]


def distance(one, other):
    return np.abs(np.asarray(one, int) - np.asarray(other, int)).max()


@pytest.fixture
def hook():
    """Puts a forward hook on a module for the length of one test."""
    handles = []
    yield lambda module, function: handles.append(module.register_forward_hook(function))
    for handle in handles:
        handle.remove()


@pytest.fixture
def calls(hook):
    def count(module):
        seen = []
        hook(module, lambda *_: seen.append(1))
        return seen

    return count


def stock_image(model, **options):
    pipeline = diffusers.DiffusionPipeline.from_pretrained(model).to(devices.pick())
    side = tiny_pipelines.SIDE
    generator = torch.Generator().manual_seed(7)
    return pipeline(prompt="a fox", width=side, height=side, generator=generator, **options).images[0]


def test_the_constructor_imports_no_torch():
    code = (
        "import sys; from critic.backend import Backend; from critic.generators.diffusion import DiffusionGenerator;"
        "DiffusionGenerator(Backend(name='diffusers')); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("kind", STOCK)
def test_a_folder_draws_what_stock_diffusers_draws_with_the_right_settings(kind, folder, ready):
    [draft] = ready(kind).draw(ONE, Watch())
    assert draft.finish is None
    assert np.asarray(draft.image).std() > 10
    assert distance(draft.image, stock_image(folder(kind), **STOCK[kind])) <= 1
    assert distance(draft.image, finished(ready(kind), replace(ONE, prompt="seven green bottles on a wall"))[0]) > 1


def test_an_undistilled_klein_is_guided_as_stock_guides_it(tmp_path):
    model = tiny_pipelines.save_klein(tmp_path, distilled=False)
    assert distance(finished(prepared(model))[0], stock_image(model)) <= 1


@pytest.mark.parametrize("kind", ["sdxs", *SEVERAL_STEPS])
def test_pixels_depend_on_the_seed_and_not_on_the_place_in_a_batch(kind, ready):
    first, second, _ = finished(ready(kind, batch=3), THREE)
    assert distance(second, finished(ready(kind))[0]) <= 1
    assert distance(first, second) > 20


@pytest.mark.parametrize("kind", SEVERAL_STEPS)
def test_a_half_denoised_draft_finishes_as_the_uncut_image_and_repeats_no_step(kind, ready, calls):
    generator = ready(kind, draft_share=0.5)
    pipeline = generator.loaded.pipeline
    steps = calls(pipeline.components.get("unet") or pipeline.transformer)
    [uncut] = finished(generator)
    whole = len(steps)
    drafts = list(generator.draw(THREE, Watch()))
    half = round(whole / 2)
    assert len(steps) == whole + 3 * half
    assert distance(drafts[1].finish(), uncut) == 0
    assert len(steps) == whole + 3 * half + (whole - half)


def test_a_half_denoised_draft_shows_where_the_image_is_heading_and_not_its_noise(ready, hook):
    """With a constant answer from the denoiser the path is straight, so the forecast must be the end itself."""
    generator = ready("klein", draft_share=0.25)
    hook(generator.loaded.pipeline.transformer, lambda _, __, out: (torch.ones_like(out[0]),))
    draft = next(generator.draw(THREE, Watch()))
    assert distance(draft.image, draft.finish()) <= 1


def test_only_the_winner_is_decoded_in_full_and_drafts_come_one_by_one(ready, calls):
    generator = ready("lcm")
    full, steps = calls(generator.loaded.pipeline.vae.decoder), calls(generator.loaded.pipeline.unet)
    drafts = generator.draw(THREE, Watch())
    first = next(drafts)
    assert len(steps) == 4
    assert [draft.seed for draft in (first, *drafts)] == [5, 7, 9]
    assert not full
    assert first.finish().size == first.finish().size == first.image.size
    assert len(full) == 1


def test_a_fitted_decoder_makes_drafts_only_if_it_is_like_the_full_one(folder, ready, calls, monkeypatch):
    decoder = ready("klein").loaded.decoder
    assert decoder.drafts == "full"  # No linear map is like a random network.
    monkeypatch.setattr(decoding, "LIKENESS", -100)
    full = calls(decoder.vae.decoder)
    drafts = list(ready("klein").draw(THREE, Watch()))
    assert not full
    assert drafts[0].image.size == drafts[0].finish().size


def test_a_fitted_decoder_learns_a_linear_autoencoder():
    torch.manual_seed(0)
    layer = torch.nn.Sequential(
        torch.nn.Conv2d(16, 48, 3, padding=1, padding_mode="replicate"), torch.nn.PixelShuffle(4)
    )
    seen, unseen = torch.randn(2, 1, 16, 64, 64) / 4
    with torch.no_grad():
        fitted = decoding.FittedDecoder(seen, layer(seen))
        assert fitted.likeness > 0.99
        assert torch.allclose(fitted(unseen), layer(unseen), atol=0.01)


def test_a_prompt_is_encoded_once_and_leaves_nothing_behind(ready, calls):
    generator = ready("lcm")
    encodings = calls(generator.loaded.pipeline.text_encoder)
    owl, elk = replace(THREE, prompt="an owl"), replace(THREE, prompt="an elk")
    before, other, after = (finished(generator, request)[0] for request in (owl, elk, owl))
    assert len(encodings) == 2
    assert distance(before, after) == 0 < distance(before, other)


def test_a_negative_prompt_reaches_only_a_model_that_is_guided(ready):
    for kind, guided in [("sd", True), ("lcm", False), ("klein", False)]:
        generator = ready(kind)
        assert generator.abilities.negative_prompt == guided
        assert (distance(finished(generator)[0], finished(generator, replace(ONE, negative="text"))[0]) > 0) == guided


@pytest.mark.parametrize(("kind", "limit"), [("sdxs", 77), ("sana_sprint", 300), ("klein", 512 - 24)])
def test_fits_counts_tokens_as_the_model_does(kind, limit, ready):
    assert ready(kind).fits("x" * limit)  # These tokenizers spend one token a letter, and 24 on a chat turn.
    assert not ready(kind).fits("x" * (limit + 1))


@pytest.mark.parametrize("kind", ["sdxs", "klein"])
def test_the_size_has_the_wanted_ratio(kind, ready):
    [image] = finished(ready(kind), replace(ONE, size=(1600, 900)))
    assert image.width / image.height == pytest.approx(16 / 9, rel=0.1)


@pytest.mark.parametrize("kind", SEVERAL_STEPS)
def test_an_edit_starts_from_the_image_and_a_mask_keeps_the_rest_exactly(kind, ready):
    generator = ready(kind)
    [edited] = finished(generator, replace(ONE, edit=Edit(PHOTO, strength=0.01)))
    [other] = finished(generator, replace(ONE, edit=Edit(PHOTO.rotate(180), strength=0.01)))
    assert edited.size == PHOTO.size
    assert distance(edited, other) > 0
    mask = Image.new("L", PHOTO.size)
    mask.paste(255, (0, 0, 150, 40))
    [masked] = finished(generator, replace(ONE, edit=Edit(PHOTO, mask=mask), references=(PHOTO,)))
    top, rest = (0, 0, 150, 40), (0, 40, 150, 110)
    assert distance(masked.crop(rest), PHOTO.crop(rest)) == 0 < distance(masked.crop(top), PHOTO.crop(top))


def test_a_model_that_cannot_edit_says_so(ready):
    assert ready("sdxs").abilities.edit is None
    with pytest.raises(InputError, match="cannot edit"):
        finished(ready("sdxs"), replace(ONE, edit=Edit(PHOTO)))


def test_references_change_the_image_but_not_its_size(ready):
    generator = ready("klein")
    assert generator.abilities.references
    [plain], [guided] = finished(generator), finished(generator, replace(ONE, references=(PHOTO.convert("LA"),) * 6))
    assert distance(plain, guided) > 0


@pytest.mark.parametrize("kind", ["lcm", "klein"])
def test_every_step_is_told_with_previews_only_for_who_looks(kind, ready):
    for previews in (False, True):
        events = []
        ready(kind).loaded._next_preview = 0
        list(ready(kind).draw(THREE, Watch(events.append, previews=previews)))
        fractions = [event.fraction for event in events if "step" in event.message]
        assert fractions == pytest.approx([step / 12 for step in range(1, 13)])
        assert any(event.preview for event in events) == previews


@pytest.mark.parametrize("kind", ["lcm", "unlisted"])
def test_a_stop_ends_the_step_and_the_next_run_is_whole(kind, ready, hook, calls):
    generator, watch = ready(kind), Watch()
    [before] = finished(generator)
    steps = calls(generator.loaded.pipeline.unet)
    hook(generator.loaded.pipeline.unet.conv_in, lambda *_: watch.stop.set())
    with pytest.raises(CancelledError):
        list(generator.draw(THREE, watch))
    assert len(steps) == (0 if devices.pick() == "cpu" else 1)
    assert distance(finished(generator)[0], before) == 0


def test_threads_share_one_generator(ready):
    generator = ready("lcm")
    requests = [replace(ONE, seeds=(seed, seed + 1), prompt=f"fox {seed}") for seed in range(3)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda request: finished(generator, request), requests))
    assert together == [finished(generator, request) for request in requests]


def test_an_abandoned_draw_does_not_keep_the_model(ready):
    abandoned = ready("lcm").draw(THREE, Watch())
    next(abandoned)
    other = threading.Thread(target=finished, args=[ready("lcm")], daemon=True)
    other.start()
    other.join(30)
    assert not other.is_alive()


@pytest.mark.parametrize(("value", "cause"), [(float("nan"), "NaN"), (-1.0, "black frame")])
def test_a_black_or_nan_frame_is_a_fault(value, cause, ready, hook):
    generator = ready("lcm")
    hook(generator.loaded.pipeline.vae.decoder, lambda _, __, out: torch.full_like(out, value))
    with pytest.raises(CriticError, match=cause):
        finished(generator)
    with pytest.raises(CriticError, match=cause):
        next(generator.draw(THREE, Watch())).finish()


def test_one_bad_seed_leaves_the_others(ready, hook):
    generator, spoil = ready("sdxs"), iter([1, float("nan"), 1])
    hook(generator.loaded.pipeline.unet, lambda _, __, out: (out[0] * next(spoil),))
    assert [draft.seed for draft in generator.draw(THREE, Watch())] == [5, 9]


def test_a_batch_that_runs_out_of_memory_is_halved(folder, ready):
    def small_card(_, inputs, __):
        if len(inputs[0]) > 1:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")

    generator = prepared(folder("lcm"), batch=4)
    generator.loaded.pipeline.unet.register_forward_hook(small_card)
    assert finished(generator, THREE) == finished(ready("lcm"), THREE)


def test_lasting_lack_of_memory_is_named_and_the_next_run_works(ready, hook):
    generator, failures = ready("lcm"), [1, 1, 1]

    def full(*_):
        if failures and failures.pop():
            raise RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 9 bytes")

    [before] = finished(generator)
    hook(generator.loaded.pipeline.unet, full)
    with pytest.raises(CriticError, match="ran out of memory"):
        finished(generator)
    assert finished(generator) == [before]  # This run fails once too, and recovers by itself.


@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
@pytest.mark.parametrize("kind", ["lcm", "klein"])
def test_half_precision_draws_nearly_the_same_picture(kind, precision, ready):
    [half], [single] = finished(ready(kind, precision=precision)), finished(ready(kind))
    assert np.corrcoef(np.ravel(half), np.ravel(single))[0, 1] > 0.98


def test_blocked_attention_agrees_with_torch_and_leaves_masks_to_it():
    torch.manual_seed(0)
    query, key, value = torch.randn(3, 2, 3, 300, 8)
    attention = torch.nn.functional.scaled_dot_product_attention
    cases = [{}, {"is_causal": True}, {"scale": 2.0}, {"attn_mask": torch.rand(300, 300) > 0.5}]
    with BlockedAttention():
        ours = [attention(query, key + 5, value=value, **case) for case in cases]
    stock = [attention(query, key + 5, value, **case) for case in cases]
    assert torch.allclose(ours[0], stock[0], atol=1e-4)
    assert [torch.equal(*pair) for pair in zip(ours, stock, strict=True)] == [False, True, True, True]


@pytest.mark.parametrize(("kind", "part"), [("lcm", "unet"), ("klein", "transformer")])
def test_a_lora_draws_what_it_draws_in_stock_diffusers(kind, part, folder, ready, tmp_path):
    pipeline = diffusers.DiffusionPipeline.from_pretrained(folder(kind))
    getattr(pipeline, part).add_adapter(
        peft.LoraConfig(r=2, lora_alpha=2, target_modules=["to_v", "proj_out"], init_lora_weights=False)
    )
    layers = peft.get_peft_model_state_dict(getattr(pipeline, part))
    pipeline.save_lora_weights(tmp_path, **{f"{part}_lora_layers": layers})
    side, generator = tiny_pipelines.SIDE, torch.Generator().manual_seed(7)
    [stock] = pipeline(prompt="a fox", width=side, height=side, generator=generator, **STOCK[kind]).images
    [ours] = finished(prepared(folder(kind), lora=str(tmp_path)))
    assert distance(ours, stock) <= 1 < distance(ours, finished(ready(kind))[0])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("other.safetensors", "made for another|does not suit"),
        ("cut.safetensors", "does not suit"),
        ("absent.safetensors", "no LoRA file"),
        ("pickled.ckpt", "not a .safetensors"),
        ("", "holds 2 .safetensors"),
    ],
)
def test_a_wrong_lora_is_refused(name, cause, folder, tmp_path):
    save_file({"transformer.x.lora_A.weight": torch.ones(2, 2)}, tmp_path / "other.safetensors")
    (tmp_path / "cut.safetensors").write_bytes(b"\x40\0\0")
    with pytest.raises(InputError, match=cause):
        prepared(folder("lcm"), lora=str(tmp_path / name))


@pytest.fixture
def copy(folder, tmp_path):
    return shutil.copytree(folder("lcm"), tmp_path / "my modèle")


def test_half_precision_variant_files_load(copy):
    (copy / "unet/diffusion_pytorch_model.safetensors").rename(copy / "unet/diffusion_pytorch_model.fp16.safetensors")
    assert finished(prepared(copy))


def test_a_damaged_draft_decoder_costs_only_speed(copy):
    (copy / "draft_vae/diffusion_pytorch_model.safetensors").write_bytes(b"cut")
    assert [draft.finish for draft in prepared(copy).draw(THREE, Watch())] == [None] * 3


def test_pickled_weights_are_not_loaded(copy):
    diffusers.UNet2DConditionModel.from_pretrained(copy / "unet").save_pretrained(
        copy / "unet", safe_serialization=False
    )
    (copy / "unet/diffusion_pytorch_model.safetensors").unlink(missing_ok=True)
    with pytest.raises(UnavailableError, match="safetensors"):
        prepared(copy)


@pytest.mark.parametrize(
    ("change", "file"),
    [
        ({"_class_name": ["own", "Own"]}, "own.py"),
        ({"unet": ["own", "Own"]}, "unet/own.py"),
        ({}, "unet/diffusers.py"),
    ],
)
def test_a_models_own_code_is_never_run(change, file, copy):
    mark = copy / "ran"
    (copy / file).write_text(f"open({str(mark)!r}, 'w').close()\n", encoding="utf-8")
    (copy / "model_index.json").write_text(json.dumps(json.loads((copy / "model_index.json").read_text()) | change))
    with pytest.raises(UnavailableError, match="code"):
        prepared(copy)
    assert not mark.exists()


@pytest.mark.parametrize("name", ["model_index.json", "unet/diffusion_pytorch_model.safetensors", "vae/config.json"])
def test_a_cut_off_file_gives_one_sentence(name, copy):
    (copy / name).write_bytes((copy / name).read_bytes()[:40])
    with pytest.raises(UnavailableError) as caught:
        prepared(copy)
    assert "\n" not in str(caught.value)


def test_a_folder_of_something_else_is_named(tmp_path):
    with pytest.raises(UnavailableError, match=r"no model_index\.json"):
        prepared(tmp_path)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("kind", ["lcm", "klein"])
def test_on_a_gpu_compiled_and_streamed_models_draw_the_same_picture(kind, folder, monkeypatch):
    plain = prepared(folder(kind), precision=None)
    [expected] = finished(plain)
    assert plain.loaded.pipeline.vae.device.type == "cuda"
    assert plain.loaded.pipeline.dtype in {torch.bfloat16, torch.float16}
    [compiled] = finished(prepared(folder(kind), precision=None, compile_after=0))
    monkeypatch.setattr(devices.Card, "free", lambda _: 0)
    [streamed] = finished(prepared(folder(kind), precision=None))
    for image in (compiled, streamed):
        assert np.corrcoef(np.ravel(image), np.ravel(expected))[0, 1] > 0.98
