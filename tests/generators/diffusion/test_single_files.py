"""Single-file checkpoints, written here under the names that their makers use."""

import re

import diffusers
import pytest
import torch
from safetensors.torch import save_file

from critic.errors import CriticError
from critic.generators.diffusion import sources
from critic.generators.diffusion.presets import CHECKPOINTS, Weights
from tests.generators.diffusion.helpers import distance, finished, likeness, prepared

KLEIN = {
    r"^x_embedder": "img_in",
    r"^context_embedder": "txt_in",
    r"^time_guidance_embed.timestep_embedder.linear_1": "time_in.in_layer",
    r"^time_guidance_embed.timestep_embedder.linear_2": "time_in.out_layer",
    r"(modulation\w*).linear": r"\1.lin",
    r"^proj_out": "final_layer.linear",
    r"^norm_out.linear": "final_layer.adaLN_modulation.1",
    r"^single_transformer_blocks(.\d+).attn.to_qkv_mlp_proj": r"single_blocks\1.linear1",
    r"^single_transformer_blocks(.\d+).attn.to_out": r"single_blocks\1.linear2",
    r"^single_transformer_blocks(.\d+).attn": r"single_blocks\1",
    r"^transformer_blocks": "double_blocks",
    r"\.attn.to_out.0": ".img_attn.proj",
    r"\.attn.to_add_out": ".txt_attn.proj",
    r"\.attn.to_[qkv]": ".img_attn.qkv",
    r"\.attn.add_[qkv]_proj": ".txt_attn.qkv",
    r"\.attn.norm_added_": ".txt_attn.norm_",
    r"\.attn.norm_": ".img_attn.norm_",
    r"norm_q.weight": "norm.query_norm.scale",
    r"norm_k.weight": "norm.key_norm.scale",
    r"\.ff\.": ".img_mlp.",
    r"\.ff_context\.": ".txt_mlp.",
    r"linear_in": "0",
    r"linear_out": "2",
}
UNET = {
    r"^time_embedding.linear_1": "time_embed.0",
    r"^time_embedding.linear_2": "time_embed.2",
    r"^conv_in": "input_blocks.0.0",
    r"^conv_norm_out": "out.0",
    r"^conv_out": "out.2",
    r"(resnets.\d).norm1": r"\1.in_layers.0",
    r"(resnets.\d).conv1": r"\1.in_layers.2",
    r"(resnets.\d).norm2": r"\1.out_layers.0",
    r"(resnets.\d).conv2": r"\1.out_layers.3",
    r"time_emb_proj": "emb_layers.1",
    r"conv_shortcut": "skip_connection",
    r"^down_blocks.0.downsamplers.0.conv": "input_blocks.2.0.op",
    r"^up_blocks.0.upsamplers.0": "output_blocks.1.2",
    r"^down_blocks.(\d).(\w+).0": lambda m: f"input_blocks.{2 * int(m[1]) + 1}.{int(m[2] == 'attentions')}",
    r"^up_blocks.(\d).(\w+).(\d)": lambda m: f"output_blocks.{2 * int(m[1]) + int(m[3])}.{int(m[2] == 'attentions')}",
    r"^mid_block.attentions.0": "middle_block.1",
    r"^mid_block.resnets.(\d)": lambda m: f"middle_block.{2 * int(m[1])}",
}
VAE = {
    r"conv_norm_out": "norm_out",
    r"down_blocks.(\d).downsamplers.0": r"down.\1.downsample",
    r"down_blocks.(\d).resnets": r"down.\1.block",
    r"up_blocks.(\d).upsamplers.0": lambda m: f"up.{3 - int(m[1])}.upsample",
    r"up_blocks.(\d).resnets": lambda m: f"up.{3 - int(m[1])}.block",
    r"mid_block.resnets.(\d)": lambda m: f"mid.block_{int(m[1]) + 1}",
    r"mid_block.attentions.0": "mid.attn_1",
    r"group_norm": "norm",
    r"to_out.0": "proj_out",
    r"to_([qkv])": r"\1",
}
TINY = Weights(denoiser=0, text=0, autoencoder=0)


def renamed(module, rules, prefix=""):
    """Tensors that come to one name, as a query, a key and a value do, are joined."""
    tensors = {}
    for name, tensor in module.state_dict().items():
        for pattern, replacement in rules.items():
            name = re.sub(pattern, replacement, name)
        tensors.setdefault(prefix + name, []).append(tensor)
    return {name: torch.cat(parts) for name, parts in tensors.items()}


def tiny_kind(monkeypatch, name, **changes):
    kind = next(kind for kind in CHECKPOINTS if kind.name == name)
    monkeypatch.setattr(sources, "CHECKPOINTS", [kind.replace(weights=TINY, **changes)])


def test_a_klein_file_stands_in_for_the_denoiser_of_its_base(folder, ready, four_bit, tmp_path, monkeypatch):
    pipeline = diffusers.DiffusionPipeline.from_pretrained(folder("klein"))
    pipeline.transformer.proj_out.weight.data *= -1
    pipeline.save_pretrained(tmp_path / "tuned")
    tensors, last = renamed(pipeline.transformer, KLEIN), "final_layer.adaLN_modulation.1.weight"
    save_file(tensors | {last: torch.cat(tensors[last].chunk(2)[::-1])}, file := tmp_path / "tuned.safetensors")
    tiny_kind(monkeypatch, "FLUX.2 klein 4B", base=str(folder("klein")), width=32)
    [image] = finished(prepared(file))
    assert (
        distance(image, finished(prepared(tmp_path / "tuned"))[0]) == 0 < distance(image, finished(ready("klein"))[0])
    )
    assert likeness(finished(prepared(file, **four_bit))[0], image) > 0.9


def test_an_sd_file_needs_only_the_configs_of_its_base(folder, ready, tmp_path, monkeypatch):
    pipeline = diffusers.DiffusionPipeline.from_pretrained(folder("sd"))
    tensors = renamed(pipeline.unet, UNET, "model.diffusion_model.") | renamed(pipeline.vae, VAE, "first_stage_model.")
    tensors |= renamed(pipeline.text_encoder, {r"^(text_model\.)?": "text_model."}, "cond_stage_model.transformer.")
    save_file(tensors, file := tmp_path / "house style.safetensors")
    pipeline.save_pretrained(base := tmp_path / "base")
    for weights in base.glob("*/*.safetensors"):
        weights.unlink()
    key = "input_blocks.3.1.transformer_blocks.0.attn2.to_k.weight"
    tiny_kind(monkeypatch, "SD 1.5", base=str(base), key=key, width=16)
    assert distance(finished(prepared(file))[0], finished(ready("sd"))[0]) == 0


@pytest.mark.parametrize(
    ("name", "tensors", "cause"),
    [
        ("a.ckpt", {}, "can run code"),
        ("a.gguf", {}, "ComfyUI can run it"),
        ("a.safetensors", None, "no model file"),
        ("a.safetensors", b"\x40\0\0", "partly downloaded"),
        ("a.safetensors", {"lora_unet_x.lora_down.weight": torch.ones(1)}, "is a LoRA"),
        ("a.safetensors", {"img_in.weight": torch.ones(1, dtype=torch.float8_e4m3fn)}, "quantised"),
        ("a.safetensors", {"single_stream_modulation.lin.weight": torch.ones(1, 4096)}, r"not a kind .*SDXL"),
    ],
)
def test_a_file_that_cannot_load_is_named_before_any_download(name, tensors, cause, tmp_path, monkeypatch):
    monkeypatch.delattr("critic.hub.look_up")
    if isinstance(tensors, bytes):
        (tmp_path / name).write_bytes(tensors)
    elif tensors is not None:
        save_file(tensors, tmp_path / name)
    with pytest.raises(CriticError, match=cause):
        prepared(tmp_path / name)
