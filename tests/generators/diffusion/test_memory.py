"""Precision, quantising, streaming and tiling, and running out of memory."""

import json
import shutil
from dataclasses import replace

import diffusers
import pytest
import torch

from critic import devices
from critic.errors import CriticError
from critic.generators.diffusion.attention import BlockedAttention
from critic.generators.diffusion.planning import Part
from critic.generators.protocol import Edit
from tests.generators.diffusion.helpers import (
    ONE,
    PHOTO,
    THREE,
    finished,
    likeness,
    prepared,
)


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
    assert likeness(half, single) > 0.98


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


@pytest.mark.parametrize("kind", ["klein", "z_image", "sana_sprint"])
def test_four_bit_weights_are_smaller_and_draw_nearly_the_same_picture(kind, folder, ready, four_bit):
    small, exact = prepared(folder(kind), **four_bit), ready(kind)
    for part in ("transformer", "text_encoder"):
        sizes = [devices.weight(getattr(each.loaded.pipeline, part)) for each in (small, exact)]
        assert sizes[0] < 0.9 * sizes[1]
    for request in (ONE, replace(ONE, edit=Edit(PHOTO))):
        assert likeness(finished(small, request)[0], finished(exact, request)[0]) > 0.9


@pytest.mark.parametrize(
    ("kind", "precision"), [("klein", "float16"), ("z_image", "float32"), ("sana_sprint", "float32")]
)
def test_the_text_encoder_keeps_a_precision_of_its_own_as_on_an_older_card(kind, precision, folder, ready):
    generator = prepared(folder(kind), precision=precision, text=Part(precision="bfloat16"))
    pipeline = generator.loaded.pipeline
    assert (pipeline.text_encoder.dtype, pipeline.transformer.dtype) == (torch.bfloat16, getattr(torch, precision))
    for request in (ONE, replace(ONE, edit=Edit(PHOTO))):
        assert likeness(finished(generator, request)[0], finished(ready(kind), request)[0]) > 0.98


def test_a_streamed_text_encoder_runs_once_a_round_and_changes_nothing(folder, ready, calls):
    generator = prepared(folder("klein"), text=Part(precision="float32", streamed=True))
    encoder = generator.loaded.pipeline.text_encoder
    assert diffusers.hooks.HookRegistry.check_if_exists_or_initialize(encoder.model.embed_tokens).get_hook(
        "group_offloading"
    )
    passes = calls(encoder)
    assert finished(generator, THREE) == finished(ready("klein"), THREE)
    assert len(passes) == 1


def test_a_megapixel_is_decoded_in_tiles_of_a_quarter(folder, hook, tmp_path):
    model = shutil.copytree(folder("klein"), tmp_path / "klein")
    config = json.loads((model / "vae/config.json").read_text())
    (model / "vae/config.json").write_text(json.dumps(config | {"sample_size": 1024}))
    decoder, sides = prepared(model, tiled=True).loaded.decoder, []
    hook(decoder.vae.decoder, lambda _, __, out: sides.append(max(out.shape[2:])))
    with torch.no_grad():
        assert decoder.full(torch.randn(1, 16, 16, 128)).size == (1024, 128)
    assert max(sides) == 512


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_on_a_gpu_compiled_streamed_and_quantised_models_draw_the_same_picture(folder):
    plain = prepared(folder("klein"), precision=None)
    plan, [expected] = plain.loaded.plan, finished(plain)
    assert plain.loaded.pipeline.vae.device.type == "cuda"
    small = {"denoiser": plan.denoiser.replace(four_bit=True), "text": plan.text.replace(four_bit=True)}
    for changes in ({"compile_after": 0}, {"text": plan.text.replace(streamed=True)}, small):
        [image] = finished(prepared(folder("klein"), precision=None, **changes))
        assert likeness(image, expected) > (0.9 if changes is small else 0.98)
