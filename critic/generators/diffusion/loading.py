"""A folder becomes a pipeline: safetensors only, and none of the model's own code."""

import inspect
from contextlib import suppress
from pathlib import Path
from typing import Any

import diffusers
import torch
import transformers

from critic import devices, hub
from critic.errors import CriticError, InputError, UnavailableError
from critic.generators.diffusion import tuning
from critic.generators.diffusion.presets import Recipe, read_config
from critic.watch import Watch

DRAFT_FOLDER = "draft_vae"


def best_precision() -> str:
    device = devices.pick()
    if device == "cuda":
        return tuning.precision(device, torch.cuda.is_bf16_supported(including_emulation=False))
    return tuning.precision(device, device == "mps" or torch.cpu._is_avx512_bf16_supported())


def quieten() -> None:
    """Progress goes through the watch, and the libraries' notes are for programmers."""
    for library in (diffusers, transformers):
        library.logging.set_verbosity_error()
        library.logging.disable_progress_bar()


def variant_in(folder: Path) -> str | None:
    return "fp16" if any(folder.glob("*/*.fp16*.safetensors")) else None


def load_pipeline(folder: Path, recipe: Recipe, precision: str) -> Any:
    quieten()
    parts = {name: entry[0] for name, entry in read_config(folder, hub.INDEX).items() if isinstance(entry, list)}
    known = {None, "diffusers", "transformers", "stable_diffusion"}
    if not hasattr(diffusers, recipe.pipeline) or not known.issuperset(parts.values()):
        raise UnavailableError(f"{folder} needs code that is not in diffusers, and a model's own code is never run.")
    try:
        pipeline = getattr(diffusers, recipe.pipeline).from_pretrained(
            folder,
            dtype=getattr(torch, precision),
            variant=variant_in(folder),
            use_safetensors=True,
            trust_remote_code=False,
            local_files_only=True,
            **{name: None for name in ("safety_checker", "feature_extractor") if name in parts},
        )
    except Exception as error:  # Each damaged file fails in its own library's way.
        raise UnavailableError(f"Cannot load {folder}: {first_line(error)}.") from error
    pipeline.set_progress_bar_config(disable=True)
    if recipe.text_layers:
        del pipeline.text_encoder.model.layers[recipe.text_layers :]
    return pipeline


def sibling(pipeline: Any, name: str) -> Any:
    """Another pipeline over the same weights. `from_pipe` would cast them."""
    kind = getattr(diffusers, name)
    parts = dict(pipeline.config) | pipeline.components
    other = kind(**{part: parts[part] for part in inspect.signature(kind.__init__).parameters if part in parts})
    other.set_progress_bar_config(disable=True)
    return other


def find_lora(lora: str, watch: Watch) -> Path:
    path = Path(lora).expanduser()
    if path.suffix in {".bin", ".pt", ".pth", ".ckpt"}:
        raise InputError(f"The LoRA {path.name} is not a .safetensors file, and other formats can run code.")
    if path.suffix == ".safetensors":
        if not path.is_file():
            raise InputError(f"There is no LoRA file at {path}.")
        return path
    folder = hub.fetch(lora, watch)
    files = list(folder.glob("*.safetensors"))
    if len(files) != 1:
        raise InputError(f"{folder} holds {len(files)} .safetensors files: give the path of the LoRA that you want.")
    return files[0]


def merge_lora(pipeline: Any, file: Path) -> None:
    """Merged into the weights, it costs nothing at each step."""
    try:
        pipeline.load_lora_weights(str(file.parent), weight_name=file.name, use_safetensors=True)
    except Exception as error:
        raise InputError(f"The LoRA {file.name} does not suit this model: {first_line(error)}.") from error
    if not any(pipeline.get_list_adapters().values()):
        raise InputError(f"The LoRA {file.name} changes no layer of this model, so it was made for another.")
    pipeline.fuse_lora()
    pipeline.unload_lora_weights()


def load_draft_decoder(model: str, folder: Path, recipe: Recipe, precision: str, watch: Watch) -> Any:
    """The model's tiny autoencoder, or None: it only saves time, so the work goes on without it."""
    source = str(folder / DRAFT_FOLDER) if (folder / DRAFT_FOLDER).is_dir() else recipe.draft_decoder
    # Whoever chose a folder expects no download.
    if source and (hub.is_cached(source) or not Path(model).expanduser().is_dir()):
        with suppress(CriticError, OSError, ValueError):
            return diffusers.AutoencoderTiny.from_pretrained(
                hub.fetch(source, watch), dtype=getattr(torch, precision), use_safetensors=True
            )
    return None


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200].rstrip(".: ") or type(error).__name__
