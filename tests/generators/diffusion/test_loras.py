"""LoRAs, against stock diffusers."""

import diffusers
import peft
import pytest
import torch
from safetensors.torch import save_file

from critic.errors import InputError
from tests import tiny_pipelines
from tests.generators.diffusion.helpers import (
    STOCK,
    distance,
    finished,
    likeness,
    prepared,
)


def save_lora(pipeline, part, folder, seed):
    """Puts a random LoRA on the pipeline, and saves it."""
    torch.manual_seed(seed)
    config = peft.LoraConfig(r=2, lora_alpha=2, target_modules=["to_v", "proj_out"], init_lora_weights=False)
    getattr(pipeline, part).add_adapter(config, folder.name)
    layers = peft.get_peft_model_state_dict(getattr(pipeline, part), adapter_name=folder.name)
    pipeline.save_lora_weights(folder, **{f"{part}_lora_layers": layers})
    return folder


@pytest.mark.parametrize(("kind", "part"), [("lcm", "unet"), ("klein", "transformer")])
def test_loras_draw_what_they_draw_in_stock_diffusers_each_at_its_strength(kind, part, folder, ready, tmp_path):
    pipeline = diffusers.DiffusionPipeline.from_pretrained(folder(kind))
    ink, wash = (save_lora(pipeline, part, tmp_path / name, seed) for seed, name in enumerate(["ink", "wash"]))
    pipeline.set_adapters(["ink", "wash"], [1, 0.4])
    side, noise = tiny_pipelines.SIDE, torch.Generator().manual_seed(7)
    [stock] = pipeline(prompt="a fox", width=side, height=side, generator=noise, **STOCK[kind]).images
    generator = prepared(folder(kind), lora=f"{ink}\n{wash}:0.4:wet wash")
    [ours] = finished(generator)
    assert distance(ours, stock) <= 1 < distance(ours, finished(prepared(folder(kind), lora=f"{ink}\n{wash}"))[0])
    assert distance(ours, finished(ready(kind))[0]) > 1
    assert generator.abilities.triggers == "wet wash"


def test_a_lora_holds_on_four_bit_weights(folder, ready, four_bit, tmp_path):
    lora = str(
        save_lora(diffusers.DiffusionPipeline.from_pretrained(folder("klein")), "transformer", tmp_path / "ink", 0)
    )
    [small], [exact] = (finished(prepared(folder("klein"), lora, **plan)) for plan in (four_bit, {}))
    assert likeness(small, exact) > max(likeness(small, finished(ready("klein"))[0]), 0.98)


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
