"""Where a model's files are, and how large it is. Its plan is made before any weights are downloaded."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from safetensors import SafetensorError, safe_open

from critic import hardware, hub
from critic.devices import JUDGE
from critic.errors import InputError, UnavailableError
from critic.generators.diffusion import planning
from critic.generators.diffusion.planning import Candidate, Plan
from critic.generators.diffusion.presets import CHECKPOINTS, PRESETS, Checkpoint, Weights, recipe_for
from critic.watch import Watch

PICKLED = (".bin", ".ckpt", ".pt", ".pth")
PLAIN_TYPES = {"F64", "F32", "F16", "BF16", "I64", "I32"}


@dataclass(frozen=True)
class Source:
    candidate: Candidate
    base: str  # The Hugging Face id or folder of the pipeline.
    file: Path | None = None  # A single-file checkpoint.
    parts: tuple[str, ...] = ()  # Those whose weights the file holds.


def plan_for(model: str | None, judge: int, watch: Watch) -> tuple[Plan, Source]:
    """A preset is refused with no request at all, and any other model after a look at its configs."""
    if not model or model in PRESETS:
        model = preset_plan(model, judge).model
    source = find(model, watch)
    return planning.plan(hardware.measure(), source.candidate, judge=judge, downloads=_downloads()), source


def preset_plan(model: str | None = None, judge: int = JUDGE) -> Plan:
    downloads = _downloads()
    wanted = planning.preset(model, downloads) if model else None
    return planning.plan(hardware.measure(), wanted, judge=judge, downloads=downloads)


@cache
def default_model() -> str:
    """The default when nothing else takes the GPU or the disk, so that it is the same from day to day."""
    machine = hardware.measure()
    return planning.plan(machine.replace(free=machine.free + machine.taken), downloads=dict.fromkeys(PRESETS, 0)).model


def _downloads() -> dict[str, int]:
    return {name: size for name in PRESETS if (size := hub.left_to_download(name)) is not None}


def find(model: str, watch: Watch) -> Source:
    path = Path(model).expanduser()
    file = None if path.is_dir() or path.suffix.lower() not in (".safetensors", ".gguf", *PICKLED) else path
    kind = _kind_of(file) if file else None
    base, parts = (kind.base, kind.parts) if kind else (model, ())
    folder, missing = hub.look_up(base, watch, parts)
    recipe = recipe_for(base, folder)
    if base in PRESETS:
        weights = PRESETS[base].weights
    else:
        weights = kind.weights if kind and kind.weights else _weights(base, folder, missing)
    candidate = Candidate(model=model, recipe=recipe, weights=weights, download=sum(missing.values()))
    return Source(candidate, base, file, parts)


def safetensors_file(path: Path, what: str) -> Path:
    if path.suffix.lower() != ".safetensors":
        why = "ComfyUI can run it" if path.suffix.lower() == ".gguf" else "other formats can run code"
        raise InputError(f"The {what} {path.name} is not a .safetensors file, and {why}.")
    if not path.is_file():
        raise InputError(f"There is no {what} file at {path}.")
    return path


def _tensors(file: Path) -> dict[str, tuple[str, list[int]]]:
    """Each tensor's type and shape, from the file's header."""
    try:
        with safe_open(file, "numpy") as opened:
            slices = {key: opened.get_slice(key) for key in opened.offset_keys()}
            return {key: (each.get_dtype(), each.get_shape()) for key, each in slices.items()}
    except (SafetensorError, OSError) as error:
        raise UnavailableError(
            f"{file} is damaged or only partly downloaded: it is no whole safetensors file."
        ) from error


def _kind_of(file: Path) -> Checkpoint:
    tensors = {
        key.removeprefix("model.diffusion_model."): v for key, v in _tensors(safetensors_file(file, "model")).items()
    }
    if any("lora" in key.lower() for key in tensors):
        raise InputError(f"{file.name} is a LoRA and no whole model. Give it as a LoRA.")
    if not PLAIN_TYPES.issuperset(kind for kind, _ in tensors.values()):
        raise InputError(f"{file.name} has quantised weights. Take its fp16 or bf16 version, or run it in ComfyUI.")
    for kind in CHECKPOINTS:
        if kind.key in tensors and tensors[kind.key][1][-1] == kind.width:
            return kind
    known = ", ".join(kind.name for kind in CHECKPOINTS)
    raise InputError(f"{file.name} is not a kind of checkpoint that loads here ({known}). ComfyUI may run it.")


def _weights(model: str, folder: Path, missing: dict[str, int]) -> Weights:
    here = [path.relative_to(folder).as_posix() for path in folder.glob("*/*.safetensors")]
    billions = dict.fromkeys(Weights.model_fields, 0.0)
    for name in hub.needed({*here, *missing}, hub.parts_of(folder)):
        if name.endswith(".safetensors"):
            if name in missing:
                count = hub.parameters(model, folder, name)
            else:
                count = sum(math.prod(shape) for _, shape in _tensors(folder / name).values())
            billions[role_of(name)] += count / 1e9
    return Weights(**billions)


def role_of(part: str) -> str:
    """The field of `Weights` that a pipeline's part counts towards."""
    return "text" if part.startswith("text_encoder") else "autoencoder" if part.startswith("vae") else "denoiser"
