"""Files become a pipeline, as the plan says: safetensors only, and none of the model's own code."""

import inspect
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import diffusers
import torch
import transformers

from critic import hub
from critic.errors import CriticError, UnavailableError, first_line
from critic.generators.diffusion.planning import Plan
from critic.generators.diffusion.presets import read_config
from critic.generators.diffusion.sources import Source, role_of
from critic.watch import Watch

DRAFT_FOLDER = "draft_vae"
UNUSED = ("safety_checker", "feature_extractor")


def quieten() -> None:
    """Progress goes through the watch, and the libraries' notes are for programmers."""
    for library in (diffusers, transformers):
        library.logging.set_verbosity_error()
        library.logging.disable_progress_bar()


def variant_in(folder: Path, pattern: str = "*/") -> str | None:
    return "fp16" if any(folder.glob(f"{pattern}*.fp16*.safetensors")) else None


def load_pipeline(folder: Path, source: Source, plan: Plan) -> Any:
    quieten()
    recipe = source.candidate.recipe
    parts = {name: entry for name, entry in read_config(folder, hub.INDEX).items() if isinstance(entry, list)}
    known = {None, "diffusers", "transformers", "stable_diffusion"}
    if not hasattr(diffusers, recipe.pipeline) or not known.issuperset(entry[0] for entry in parts.values()):
        raise UnavailableError(f"{folder} needs code that is not in diffusers, and a model's own code is never run.")
    kind = getattr(diffusers, recipe.pipeline)
    given = {name: None for name in UNUSED if name in parts}
    options = {"dtype": getattr(torch, plan.denoiser.precision), "local_files_only": True}
    try:
        if source.file and len(source.parts) > 1:
            pipeline = kind.from_single_file(str(source.file), config=str(folder), **options, **given)
        else:
            for name, (library, class_name) in parts.items():
                if library and name.startswith(("text_encoder", "transformer")) and recipe.quantises:
                    given[name] = _load_part(library, class_name, folder / name, source, plan)
            safely = {"use_safetensors": True, "trust_remote_code": False}
            pipeline = kind.from_pretrained(folder, variant=variant_in(folder), **options, **safely, **given)
    except Exception as error:  # Each damaged file fails in its own library's way.
        raise UnavailableError(f"Cannot load {source.file or folder}: {first_line(error)}.") from error
    pipeline.set_progress_bar_config(disable=True)
    if recipe.text_layers:
        del pipeline.text_encoder.model.layers[recipe.text_layers :]
        pipeline.text_encoder.lm_head = torch.nn.Identity()
    return pipeline


def _load_part(library_name: str, class_name: str, folder: Path, source: Source, plan: Plan) -> Any:
    """A large model's denoiser or text encoder, each in its own precision. Weights are quantised as they are read."""
    library = transformers if library_name == "transformers" else diffusers
    part = plan.text if role_of(folder.name) == "text" else plan.denoiser
    options: dict[str, Any] = {"dtype": getattr(torch, part.precision), "local_files_only": True}
    kind = getattr(library, class_name)
    with ExitStack() as stack:
        if folder.name in source.parts:
            whole = kind.from_single_file(str(source.file), config=str(folder), **options)
            if not part.four_bit:
                return whole
            # diffusers quantises only what it reads from a folder. The system's temporary one may lie in memory.
            folder = Path(stack.enter_context(TemporaryDirectory(dir=folder, ignore_cleanup_errors=True)))
            whole.save_pretrained(folder)
            del whole
        if part.four_bit:
            options["quantization_config"] = library.BitsAndBytesConfig(
                load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=options["dtype"]
            )
        # Straight onto the device, so that main memory never holds the whole model.
        options |= {} if part.streamed else {"device_map": plan.device}
        return kind.from_pretrained(folder, variant=variant_in(folder, ""), use_safetensors=True, **options)


def place(pipeline: Any, plan: Plan) -> None:
    """Put each part where it stays."""
    for name, part in pipeline.components.items():
        if not isinstance(part, torch.nn.Module):
            continue
        if role_of(name) == "text" and plan.text.streamed:
            # With a stream, diffusers keeps the weights in main memory and never copies them back.
            diffusers.hooks.apply_group_offloading(
                part, plan.device, offload_type="leaf_level", use_stream=plan.device == "cuda", low_cpu_mem_usage=True
            )
        else:
            part.to(plan.device)
    vae = getattr(pipeline, "vae", None)
    if vae is not None and plan.tiled and hasattr(vae, "use_tiling"):
        vae.enable_tiling()
        if hasattr(vae, "tile_overlap_factor") and vae.tile_sample_min_size > 512:  # One tile would be the whole image.
            vae.tile_latent_min_size = vae.tile_latent_min_size * 512 // vae.tile_sample_min_size
            vae.tile_sample_min_size = 512


def sibling(pipeline: Any, name: str) -> Any:
    """Another pipeline over the same weights. `from_pipe` would cast them."""
    kind = getattr(diffusers, name)
    parts = dict(pipeline.config) | pipeline.components
    other = kind(**{part: parts[part] for part in inspect.signature(kind.__init__).parameters if part in parts})
    other.set_progress_bar_config(disable=True)
    return other


def load_draft_decoder(folder: Path, source: Source, plan: Plan, watch: Watch) -> Any:
    """The model's tiny autoencoder, or None: it only saves time, so the work goes on without it."""
    name = str(folder / DRAFT_FOLDER) if (folder / DRAFT_FOLDER).is_dir() else source.candidate.recipe.draft_decoder
    # Whoever chose a folder expects no download.
    if name and (hub.is_cached(name) or not Path(source.base).expanduser().is_dir()):
        with suppress(CriticError, OSError, ValueError):
            dtype = getattr(torch, plan.denoiser.precision)
            tiny = diffusers.AutoencoderTiny.from_pretrained(hub.fetch(name, watch), dtype=dtype, use_safetensors=True)
            return tiny.to(plan.device)
    return None
