"""What a generator is asked and what it gives back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, Protocol

from PIL.Image import Image, Resampling, composite

from critic.color import Swatch
from critic.guideline.measures import Size
from critic.watch import Watch


@dataclass(frozen=True)
class Abilities:
    candidates: int = 1  # How many to draw a round unless the user says.
    reads_hex: bool = False
    reads_negation: bool = False  # "No text" in the prompt keeps text out, and does not invite it.
    negative_prompt: bool = False
    edit: Literal["img2img", "instruction"] | None = None
    references: bool = False
    remote: bool = False
    regrade: bool = True  # Whether an attempt may go to recolouring an image, with nothing drawn.
    triggers: str = ""  # Words that every prompt must hold, for its LoRAs.


@dataclass(frozen=True)
class Edit:
    image: Image
    strength: float = 0.6  # How far img2img may move from the image, from 0 to 1.
    mask: Image | None = None  # Mode L, of the image's size, white where the change goes.

    def deliver(self, drawn: Image) -> Image:
        """What was drawn, at the size that the image went in, with the image's own pixels outside the mask."""
        drawn = drawn.resize(self.image.size, Resampling.LANCZOS)
        mode = "RGBA" if self.image.has_transparency_data else "RGB"
        return composite(drawn.convert(mode), self.image.convert(mode), self.mask) if self.mask else drawn


@dataclass(frozen=True)
class DrawRequest:
    brief: str
    prompt: str  # The whole text for the model; for an edit by instruction, the instruction.
    seeds: tuple[int, ...]  # One for each candidate.
    size: Size | None = None  # The generator draws the nearest that it can; None is its own best.
    negative: str = ""
    palette: tuple[Swatch, ...] = ()
    edit: Edit | None = None
    references: tuple[Image, ...] = ()


@dataclass(frozen=True)
class Draft:
    seed: int
    image: Image
    finish: Callable[[], Image] | None = None  # Makes the full image, where `image` is only a cheap likeness of it.


class Generator(Protocol):
    name: str
    model: str
    abilities: Abilities

    def fits(self, prompt: str) -> bool:
        """Whether the model reads all of this prompt."""

    def worst_cost(self, request: DrawRequest) -> float:
        """The most that this request can cost, in US dollars."""

    def prepare(self, watch: Watch) -> None:
        """Load the model or check the key, or raise UnavailableError or ConsentError. Cheap when called again."""

    def draw(self, request: DrawRequest, watch: Watch) -> Iterator[Draft]:
        """Each candidate as soon as it is ready, or a CriticError. Several threads may call it."""
