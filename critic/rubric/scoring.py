"""From the criteria's values to the score, the reward and the pass: pure, and the same for every judge."""

from collections.abc import Sequence
from typing import Literal

from critic.records import Record
from critic.regions import Region

Status = Literal["met", "unmet", "unsure", "not_applicable", "by_eye", "error"]
Source = Literal["measured", "judged", "reference", "eye", "designer"]
BRIEF = "brief"
ROUNDING = 1e-9  # Weights are shared out in fractions, whose sums fall just short of a boundary.


class Result(Record):
    """How an image did on one criterion."""

    id: str
    description: str
    line: int | None = None
    lines: tuple[int, ...] = ()  # Every line that states it.
    trait: str | None = None
    source: Source = "judged"
    weight: float = 1.0
    required: bool = False
    required_if_checked: bool = False  # A rule that is left to the eye is a gate once the designer has judged it.
    aliases: tuple[str, ...] = ()  # The ids of other rules that ask the same.
    value: float | None
    status: Status
    evidence: str = ""
    avoid: bool = False  # The criterion is a prohibition.
    set_aside: bool = False  # It is by eye because most of the brand's approved pictures break it.
    fix: str = ""  # If it is unmet: what is there, and what to do.
    regions: tuple[Region, ...] = ()  # Where the fault lies. Empty for the whole picture.


def applicable(results: Sequence[Result]) -> list[Result]:
    """The results that count towards the score."""
    return [result for result in results if result.status not in ("not_applicable", "by_eye")]


def weighted_mean(results: Sequence[Result]) -> float:
    counted = applicable(results)
    return sum(r.weight * (r.value or 0) for r in counted) / sum(r.weight for r in counted) if counted else 0.0


def five_point(results: Sequence[Result]) -> int:
    """The score of the applicable results."""
    style = [result for result in applicable(results) if result.id != BRIEF] or applicable(results)
    if not style:
        return 1
    positive = [result for result in style if not result.avoid]
    met = sum(r.weight for r in style if r.status == "met") / sum(r.weight for r in style)
    if all(r.status == "unmet" for r in positive) if positive else met == 0:
        return 1
    if all(r.status == "met" for r in style) and weighted_mean(style) >= 0.9 - ROUNDING:
        return 5
    if all(r.status != "unmet" for r in style) and met >= 0.75 - ROUNDING:
        return 4
    return 3 if met > 0.5 + ROUNDING else 2


def closed_gates(results: Sequence[Result]) -> list[Result]:
    return [result for result in results if result.required and result.status not in ("met", "not_applicable")]
