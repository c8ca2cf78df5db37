"""How a model is to run on a machine. These are decisions alone, so they are tested without the machine."""

from collections.abc import Iterator, Mapping
from typing import Literal

from critic.devices import JUDGE, JUDGE_WORKING, LARGE_JUDGE, SYSTEM
from critic.errors import UnavailableError
from critic.generators.diffusion.presets import PRESETS, RECIPES, Recipe, Weights
from critic.hardware import GIB, Device, Machine
from critic.records import Record

MEGAPIXEL = 2 * GIB  # What each further one takes in a batch.
FOUR_BIT = 0.6  # Bytes for each parameter, with its scales and the layers that are left as they are.
SMALL = 1.0  # Billions of parameters up to which a denoiser is of use on a CPU.

Precision = Literal["float32", "bfloat16", "float16"]


class Part(Record):
    precision: Precision
    four_bit: bool = False
    streamed: bool = False  # It stays in main memory, and each layer goes to the card for its turn.

    def size(self, billions: float) -> int:
        return int(billions * 1e9 * (FOUR_BIT if self.four_bit else 4 if self.precision == "float32" else 2))

    def __str__(self) -> str:
        return f"{self.precision}{', 4-bit weights' * self.four_bit}{', streamed from main memory' * self.streamed}"


class Plan(Record):
    model: str
    device: Device
    denoiser: Part  # The autoencoder has its precision.
    text: Part
    tiled: bool = False
    megapixels: int = 0  # Of the candidates that are denoised together. One at least is.
    reserved: int = 0  # Bytes of the GPU.
    judge: Device = "cpu"  # Where all of the judge fits. Its smaller models may fit on the GPU even so.

    def batch(self, size: tuple[int, int]) -> int:
        return min(max(self.megapixels * 1024**2 // (size[0] * size[1]), 1), 8)

    def __str__(self) -> str:
        parts = f"denoiser in {self.denoiser}; text encoder in {self.text}{'; decoded in tiles' * self.tiled}"
        return f"{self.model} on {self.device}: {parts}; judge on {self.judge}"


class Candidate(Record):
    """A model to plan for."""

    model: str
    recipe: Recipe
    weights: Weights
    download: int = 0  # The bytes that are still to come.


def preset(model: str, downloads: Mapping[str, int]) -> Candidate:
    entry = PRESETS[model]
    download = downloads.get(model, int(entry.download * 1e9))
    return Candidate(model=model, recipe=RECIPES[entry.recipe], weights=entry.weights, download=download)


def plan(
    machine: Machine, wanted: Candidate | None = None, *, judge: int = JUDGE, downloads: Mapping[str, int] = {}
) -> Plan:
    """The best way to run the wanted model, or else the default one. A model that cannot run is refused.

    `judge` is the size of the judge's weights. `downloads` tells what is left to download of the presets.
    """
    if wanted and (found := _best(machine, wanted, judge)):
        return found
    defaults = [preset(model, downloads) for model, entry in PRESETS.items() if entry.suits(machine)]
    fitting = next(filter(None, (_best(machine, each, judge) for each in defaults)), None)
    if fitting and not wanted:
        return fitting
    wanted = wanted or defaults[-1]
    if wanted.download > machine.disk:
        lack = f"it is a download of {wanted.download / 1e9:.1f} GB, and the disk has {machine.disk / 1e9:.1f} GB free"
    else:
        lack = f"beside the judge, it needs more memory than there is on {machine}"
    other = f"{fitting.model} can." if fitting else "The sketch generator, ComfyUI and OpenAI can be used instead."
    raise UnavailableError(f"{wanted.model} cannot run here: {lack}. {other}")


def _best(machine: Machine, wanted: Candidate, judge: int) -> Plan | None:
    """The finest weights that fit. The text encoder gives up its place on the card before the judge does."""
    if wanted.download > machine.disk:
        return None
    plans = [found for parts in _layouts(machine, wanted.recipe) if (found := _fit(machine, wanted, judge, *parts))]
    if not plans and machine.device != "cpu" and wanted.weights.denoiser <= SMALL:
        return _best(
            machine.replace(device="cpu", bfloat16=False, capability=(0, 0), free=machine.memory), wanted, judge
        )
    return min(plans, key=lambda p: (p.denoiser.four_bit, p.text.four_bit, p.judge == "cpu"), default=None)


def _layouts(machine: Machine, recipe: Recipe) -> Iterator[tuple[Part, Part]]:
    """The denoiser is never streamed: it would cross to the card at every step, and a text encoder does so once."""
    native: dict[Precision, bool] = {"bfloat16": machine.bfloat16, "float16": machine.float16}
    denoiser = Part(precision=next((half for half in recipe.halves if native[half]), "float32"))
    # A language model overflows in float16. Emulated bfloat16 is slow, but it runs only once for each prompt.
    text = (
        Part(precision="bfloat16") if recipe.quantises and recipe.embeddings and machine.device != "cpu" else denoiser
    )
    texts = [text, *[text.replace(streamed=True)] * (machine.device == "cuda")]
    yield from ((denoiser, each) for each in texts)
    if recipe.quantises and machine.device != "cpu":
        small = text.replace(four_bit=True)
        yield denoiser, small
        yield from ((denoiser.replace(four_bit=True), each) for each in (*texts, small))


def _fit(machine: Machine, wanted: Candidate, judge: int, denoiser: Part, text: Part) -> Plan | None:
    weights, exact = wanted.weights, Part(precision=denoiser.precision)
    working = int(wanted.recipe.working * GIB * (1.5 if denoiser.precision == "float32" else 1))
    text_size = text.size(weights.text)
    resident = denoiser.size(weights.denoiser) + exact.size(weights.autoencoder) + text_size * (not text.streamed)
    spare = machine.free - resident - working
    judge_fits = machine.device != "cpu" and spare >= judge + JUDGE_WORKING
    if machine.device == "cuda":
        spare -= (judge + JUDGE_WORKING) * judge_fits
        if spare < 0 or SYSTEM + text_size * text.streamed + judge * (not judge_fits) > machine.memory:
            return None
    else:  # One memory holds everything.
        left = machine.memory - SYSTEM - judge - resident - working
        # A small model gets by with some swapping.
        if spare < 0 or left < (-SYSTEM if weights.denoiser <= SMALL else 0):
            return None
        spare = min(spare - (judge + JUDGE_WORKING) * judge_fits, left)
    untiled = working * (spare >= working)  # Decoding an image whole takes as much again.
    # One image already keeps a CPU or an Apple GPU busy, and alone it reaches the judge sooner.
    more = min(spare // MEGAPIXEL, 3) if machine.device == "cuda" else 0
    return Plan(
        model=wanted.model,
        device=machine.device,
        denoiser=denoiser,
        text=text,
        tiled=not untiled,
        megapixels=more and more + 1,
        reserved=(resident + working + max(untiled, more * MEGAPIXEL)) * (machine.device != "cpu"),
        judge=machine.device if judge_fits else "cpu",
    )


def has_room_for_large_judge(machine: Machine) -> bool:
    """Whether it fits on the GPU beside the model that the machine would draw with anyway, at the same precision."""
    try:
        usual, large = (plan(machine, judge=size, downloads=dict.fromkeys(PRESETS, 0)) for size in (JUDGE, LARGE_JUDGE))
    except UnavailableError:
        return False
    return large.judge != "cpu" and (large.model, large.denoiser) == (usual.model, usual.denoiser)
