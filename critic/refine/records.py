"""What the loop is asked for, and the record of each image that it makes."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from critic.critique import Critique
from critic.critique.standard import clean_brief
from critic.records import Record

Action = Literal["generate", "reprompt", "edit", "regrade", "restart"]
Stop = Literal["passed", "needs_review", "attempt_limit", "budget", "time_limit", "waiting", "cancelled", "error"]
FINISHED = ("passed", "needs_review", "attempt_limit")  # As against cut short.
Edge = Annotated[int, Field(ge=16, le=8192)]
MOST_CANDIDATES = 16


class RunSettings(Record):
    brief: str = ""
    attempts: int = Field(default=4, ge=1, le=100)
    candidates: int | None = Field(default=None, ge=1, le=MOST_CANDIDATES)  # None leaves it to the generator.
    seed: int | None = Field(default=None, ge=0, lt=2**32)
    size: tuple[Edge, Edge] | None = None  # None takes the guideline's.
    seconds: float | None = Field(default=None, gt=0)

    # For a run that is continued.
    first: int = 1  # The number of the first new attempt.
    start: int | None = None  # The attempt that it starts from, if not the best.
    afresh: bool = False  # It starts from no image at all.
    focus: str | None = None  # The id of the one criterion that is to be repaired.
    note: str = Field(default="", max_length=1000)
    mask: Path | None = None  # An image that is white where the change goes.

    _clean_brief = field_validator("brief")(clean_brief)

    def seeds(self, number: int, count: int) -> tuple[int, ...]:
        """The seeds of an attempt's candidates. The very first is the run's own."""
        return tuple((self.seed or 0) + (number - 1) * MOST_CANDIDATES + index for index in range(count))


class Attempt(Record):
    """One candidate of a round. The one that is `chosen` stands for the round."""

    number: int
    action: Action
    reason: str
    prompt: str
    negative: str = ""
    seed: int
    parent: int | None = None  # The attempt whose image this one repairs.
    draft: bool = False  # A cheap likeness, which is ranked but never exported.
    chosen: bool = False
    generator: str
    model: str
    judge: str
    generate_seconds: float = 0.0
    judge_seconds: float = 0.0
    critique: Critique

    @property
    def paid(self) -> bool:
        """Whether another's service drew it, so that it cannot be had again from its seed."""
        return self.generator in ("openai", "manual")

    def at(self, image: str) -> "Attempt":
        """The same attempt, with its image in another place."""
        return self.replace(critique=self.critique.replace(image=image))


def best_of(attempts: Iterable[Attempt]) -> Attempt | None:
    """The judged attempt of the highest rank. A later one must outrank an earlier one to replace it."""
    return max((a for a in attempts if not a.critique.error), key=lambda a: a.critique.rank, default=None)


def worth_keeping(candidates: Collection[Attempt]) -> list[Attempt]:
    """What a run goes on from. A round that was cut short is drawn again from its seeds, unless it was paid for."""
    decided = {attempt.number for attempt in candidates if attempt.chosen}
    return [attempt for attempt in candidates if attempt.chosen or (attempt.paid and attempt.number not in decided)]
