import threading
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from critic.errors import CancelledError, CriticError, InputError, UnavailableError
from critic.generators.openai import OpenAIGenerator, legal_size
from critic.generators.protocol import DrawRequest, Edit
from critic.images import fit
from critic.watch import Watch
from tests.loopback import DROPPED, IMAGE_COST, MODERATED, OUT_OF_CREDIT, Loopback, Reply, delivery, fault

REQUEST = DrawRequest("a rocket", "A rocket, flat.", (7,), (512, 512))
TEAL = Image.new("RGB", (32, 32), "teal")


@pytest.fixture
def server():
    with Loopback() as server:
        yield server


def draw(server, watch=None, **changes):
    return list(OpenAIGenerator(server.backend()).draw(replace(REQUEST, **changes), watch or Watch()))


def test_it_orders_a_legal_size_and_counts_the_usage(server):
    watch = Watch()
    (draft,) = draw(server, watch)
    assert (draft.seed, draft.image.size, draft.image.mode) == (7, (816, 816), "RGB")
    assert [order.text for order in server.orders] == [REQUEST.prompt]
    assert watch.account.spent == pytest.approx(IMAGE_COST)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.integers(1, 10_000), st.integers(1, 10_000))
def test_every_size_has_a_legal_one_of_nearly_its_ratio(width, height):
    short, long = sorted(legal := legal_size((width, height)))
    assert short % 16 == long % 16 == 0 and long <= min(3840, 3 * short) and 655_360 <= short * long <= 8_294_400
    assert legal[0] / legal[1] == pytest.approx(min(max(width / height, 1 / 3), 3), rel=0.02)
    assert legal_size(legal) == legal


@pytest.mark.parametrize("size", [(1920, 1080), (1200, 630), (1080, 1350), (1500, 500)])
def test_a_common_size_needs_no_scaling_up(size):
    assert all(asked <= got < asked * 1.1 for asked, got in zip(size, legal_size(size), strict=True))


def test_more_than_ten_candidates_take_two_orders(server):
    server.paint = lambda call: TEAL
    assert [draft.seed for draft in draw(server, seeds=tuple(range(12)))] == list(range(12))
    assert [order.body["n"] for order in server.orders] == [10, 2]


def test_an_edit_sends_its_image_first_with_a_mask_and_is_not_stored(server):
    mask = Image.new("L", (300, 200))
    mask.paste(255, (0, 0, 150, 200))
    draw(server, size=None, edit=Edit(Image.new("RGB", (300, 200), "red"), mask=mask), references=(TEAL,) * 20)
    (order,) = server.orders
    assert order.path.endswith("/edits") and order.body["store"] == "false"
    assert order.text == REQUEST.prompt
    assert [image.getpixel((5, 5))[:3] for image in order.images] == [(255, 0, 0)] + [(0, 128, 128)] * 15
    assert (order.mask.getpixel((10, 10))[3], order.mask.getpixel((order.size[0] - 10, 10))[3]) == (0, 255)


def test_editing_a_banner_wider_than_the_service_allows_loses_none_of_it(server):
    banner = Image.new("RGB", (1600, 400), "white")
    banner.paste("red", (0, 0, 40, 400))
    server.paint = lambda call: call.images[0]
    (draft,) = draw(server, size=banner.size, edit=Edit(banner))
    back = fit(draft.image.convert("RGB"), banner.size)
    assert (back.getpixel((35, 200)), back.getpixel((45, 200))) == ((255, 0, 0), (255, 255, 255))


def test_the_worst_cost_is_that_of_the_quality_that_is_ordered(server):
    generator = OpenAIGenerator(server.backend())
    list(generator.draw(request := replace(REQUEST, size=(1024, 1024), seeds=(1,)), Watch()))
    assert server.orders[0].body["quality"] == "medium"
    assert 1756 * 30e-6 < generator.worst_cost(request) < 0.06


def test_references_raise_the_worst_cost_and_usage_stays_under_it(server):
    generator, watch = OpenAIGenerator(server.backend()), Watch()
    request = replace(REQUEST, references=(TEAL,))
    list(generator.draw(request, watch))
    assert watch.account.spent < generator.worst_cost(REQUEST) < generator.worst_cost(request)


@pytest.mark.parametrize(
    ("reply", "error", "words", "charged"),
    [
        (MODERATED, CriticError, "moderation", False),
        (OUT_OF_CREDIT, UnavailableError, "out of credit", False),
        (fault(429, "project_spend_limit_exceeded"), UnavailableError, "spending limit", False),
        (fault(403, message="Your organization must be verified."), UnavailableError, "must be verified", False),
        (fault(500), CriticError, "HTTP 500", False),
        (fault(504), CriticError, "timed out", True),
        (DROPPED, CriticError, "cut off", True),
        (Reply(body=b"<html>Sign in</html>"), CriticError, "no image", True),
        (Reply(body={"data": [{"b64_json": "bm90IGEgcG5n"}]}), CriticError, "no image", True),
    ],
)
def test_a_fault_is_named_and_never_ordered_again(server, reply, error, words, charged):
    server.script(reply)
    watch = Watch()
    with pytest.raises(CriticError, match=words) as raised:
        draw(server, watch)
    assert type(raised.value) is error and len(server.orders) == 1
    assert watch.account.spent == charged * OpenAIGenerator(server.backend()).worst_cost(REQUEST)


def test_an_order_that_timed_out_is_counted_and_not_sent_again(server, monkeypatch):
    monkeypatch.setattr("critic.remote.server.TIMEOUT", 0.3)
    server.script(Reply(delay=30))
    watch = Watch()
    with pytest.raises(CriticError, match="timed out"):
        draw(server, watch)
    assert len(server.orders) == 1 and watch.account.spent > IMAGE_COST


@pytest.mark.parametrize("usage", [None, {"input_tokens": 0, "output_tokens": 0}, {"output_tokens": "many"}])
def test_without_usage_the_worst_cost_is_counted(server, usage):
    server.script(delivery(TEAL, usage=usage))
    watch = Watch()
    assert len(draw(server, watch)) == 1
    assert watch.account.spent == OpenAIGenerator(server.backend()).worst_cost(REQUEST)


def test_a_broken_image_does_not_cost_the_others(server):
    reply = delivery(TEAL)
    reply.body["data"].insert(0, {"b64_json": "!"})
    server.script(reply)
    assert [draft.image.size for draft in draw(server, seeds=(1, 2))] == [TEAL.size]


def test_a_stop_keeps_what_was_paid_for_and_orders_no_more(server):
    watch = Watch()
    server.paint = lambda call: watch.stop.set() or TEAL
    drafts = OpenAIGenerator(server.backend()).draw(replace(REQUEST, seeds=tuple(range(11))), watch)
    assert len([next(drafts) for _ in range(10)]) == 10
    with pytest.raises(CancelledError):
        next(drafts)
    assert len(server.orders) == 1


def test_threads_that_share_a_generator_order_side_by_side(server):
    all_arrived = threading.Barrier(8, timeout=20)
    server.paint = lambda call: (all_arrived.wait(), TEAL)[1]
    generator, drafts = OpenAIGenerator(server.backend()), []
    threads = [threading.Thread(target=lambda: drafts.extend(generator.draw(REQUEST, Watch()))) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(drafts) == 8


def test_another_makers_model_is_asked_for_bytes_and_costs_nothing_without_a_key():
    with Loopback(compatible=True) as server:
        generator, watch = OpenAIGenerator(server.backend(model="sdxl")), Watch()
        list(generator.draw(REQUEST, watch))
    assert server.orders[0].body.keys() == {"model", "prompt", "n", "size", "response_format"}
    assert watch.account.spent == generator.worst_cost(REQUEST) == 0


def test_what_the_model_cannot_take_is_refused_unsent(server):
    with pytest.raises(InputError, match="32,000"):
        draw(server, prompt="a" * 32_001)
    with pytest.raises(InputError, match="LoRA"):
        OpenAIGenerator(server.backend(lora="style.safetensors"))
    assert not server.calls
