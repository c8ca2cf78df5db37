"""The models that we recommend, and how each kind of model is driven. The data is in presets.toml."""

import json
import math
import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from critic.errors import UnavailableError
from critic.files import read_text
from critic.hardware import GIB, Machine
from critic.hub import INDEX
from critic.records import Record

LONGEST_RATIO = 3  # Beyond this, models repeat the subject. The loop crops what is still too tall or wide.


class Weights(Record):
    """Billions of parameters."""

    denoiser: float
    text: float
    autoencoder: float


class Preset(Record):
    model: str
    about: str
    licence: str
    recipe: str
    weights: Weights
    download: float  # GB.
    default_from: dict[str, float] = Field(default_factory=dict)

    def suits(self, machine: Machine) -> bool:
        """Whether it is quick enough here to be the default. Only a model that suits a CPU does without float16."""
        reached = machine.free / GIB >= self.default_from.get(machine.device, math.inf)
        return reached and (machine.float16 or "cpu" in self.default_from)


class Checkpoint(Record):
    """A kind of single-file model."""

    name: str
    key: str  # A tensor that it has,
    width: int  # and the length of that tensor's last axis.
    base: str  # The pipeline that gives its configs, and the parts that it lacks.
    parts: tuple[str, ...]
    weights: Weights | None = None  # A preset has its own.


class Recipe(Record, extra="forbid"):
    pipeline: str
    when: dict[str, dict[str, Any]] = Field(default_factory=dict)  # Values that the model's config files must hold.
    options: dict[str, Any] = Field(default_factory=dict)  # For every call of the pipeline, over its own defaults.
    # What `encode_prompt` returns, by the pipeline's argument names. Naming them also says that we know the
    # pipeline's latents; without them it is run whole, from text to pixels.
    embeddings: tuple[str, ...] = ()
    tokens: int | None = None  # None takes the tokenizer's limit.
    text_layers: int | None = None  # The pipeline reads nothing from the text encoder's later layers.
    # The half precisions that the denoiser and the autoencoder survive, the better first.
    halves: tuple[Literal["bfloat16", "float16"], ...] = ("bfloat16",)
    working: float = 2  # GiB beside the weights, for one image in half precision that is decoded in tiles.
    quantises: bool = False  # It has a large transformer and a language model, which may be held in four bits.
    negative_prompt: bool = False
    reads_hex: bool = False
    side: int = 1024  # The most that the model's own square size is taken to be.
    reach: tuple[float, float] = (1, 1)  # How far the side may shrink and grow from that.
    grid: int = 64
    edit: Literal["img2img", "instruction"] | None = None
    edit_pipeline: str | None = None
    mask_pipeline: str | None = None
    # An edit is the second of two steps, and this argument gives that step's noise as an angle.
    edit_angle: str | None = None
    draft_decoder: str | None = None  # A tiny autoencoder for these latents.

    def nearest_size(self, wanted: tuple[int, int] | None, side: int, *, grow: bool = True) -> tuple[int, int]:
        """The wanted ratio, at an area that a model made for `side` by `side` draws well, or at most that area."""
        side = min(side, self.side)
        width, height = wanted or (side, side)
        mean = min(max(math.sqrt(width * height), side * self.reach[0]), side * self.reach[1] if grow else side)
        stretch = math.sqrt(min(max(width / height, 1 / LONGEST_RATIO), LONGEST_RATIO))
        snap = round if grow else math.floor
        across, down = (max(snap(length / self.grid + 1e-9), 1) for length in (mean * stretch, mean / stretch))
        return across * self.grid, down * self.grid


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _fields(name: str) -> dict[str, Any]:
    own = dict(_DATA["recipe"][name])
    return _fields(own.pop("like")) | own if "like" in own else own


PRESETS = {entry["model"]: Preset(**entry) for entry in _DATA["preset"]}
RECIPES = {name: Recipe(**_fields(name)) for name in _DATA["recipe"]}
CHECKPOINTS = [Checkpoint(**entry) for entry in _DATA["checkpoint"]]


def recipe_for(model: str, folder: Path) -> Recipe:
    pipeline = read_config(folder, INDEX).get("_class_name")
    if not isinstance(pipeline, str):
        raise UnavailableError(f"{model} names no pipeline of diffusers, and a model's own code is never run.")
    # A preset's name outranks what its configs suggest.
    if model in PRESETS and (recipe := RECIPES[PRESETS[model].recipe]).pipeline == pipeline:
        return recipe
    for recipe in RECIPES.values():
        if recipe.pipeline == pipeline and all(
            values.items() <= read_config(folder, name).items() for name, values in recipe.when.items()
        ):
            return recipe
    return Recipe(pipeline=pipeline)


def read_config(folder: Path, name: str) -> dict[str, Any]:
    if not (folder / name).is_file():
        raise UnavailableError(f"{folder} is not a whole diffusers pipeline: it has no {name}.")
    try:
        return dict(json.loads(read_text(folder / name)))
    except (ValueError, TypeError) as error:
        raise UnavailableError(f"{folder / name} is damaged: it is not a JSON object.") from error
