"""The palette that some pictures share, and whether they keep to it."""

from collections.abc import Sequence
from typing import NamedTuple

from critic.color import Swatch
from critic.color.names import describe
from critic.color.space import TOLERANCE, delta_e, lab_of
from critic.color.survey import Survey
from critic.guideline.measures import ClosedPalette
from critic.judges.measured.palette import closed_palette, largest_colors

NEARLY_ALL = 0.85
MOST_CLOSED, MOST_OPEN = 16, 6  # Colours.
SMALLEST = 0.002  # Of a picture's visible area.
FLAT = 0.9  # A picture has a palette if its main colours cover this much of it. A photograph's do not.


class SharedColors(NamedTuple):
    swatches: tuple[Swatch, ...] = ()
    closed: bool = False


def shared_colors(surveys: Sequence[Survey]) -> SharedColors:
    """It is closed if nearly every picture keeps to colours that another picture has too."""
    uses = _uses(surveys)
    repeated = _swatches([color for color, count in uses.items() if count > 1])
    if repeated and len(repeated) <= MOST_CLOSED:
        keeping = sum(closed_palette(survey, ClosedPalette(swatches=repeated)).status == "met" for survey in surveys)
        if keeping >= NEARLY_ALL * len(surveys):
            return SharedColors(_swatches(list(uses)) if len(uses) <= MOST_CLOSED else repeated, closed=True)
    return SharedColors(_swatches([color for color, count in uses.items() if count >= len(surveys) / 2][:MOST_OPEN]))


def _uses(surveys: Sequence[Survey]) -> dict[str, int]:
    """Each colour, with the number of pictures that have it, the commonest first."""
    seen = sorted(
        ((area, color, number) for number, survey in enumerate(surveys) for color, area in _main(survey).items()),
        reverse=True,
    )
    users: dict[str, set[int]] = {}
    for _, color, number in seen:
        alike = (known for known in users if delta_e(lab_of(known), lab_of(color)) <= TOLERANCE / 2)
        users.setdefault(next(alike, color), set()).add(number)
    return {color: len(users[color]) for color in sorted(users, key=lambda color: -len(users[color]))}


def _main(survey: Survey) -> dict[str, float]:
    solid = survey.shares_in(survey.solid)
    colors = largest_colors(survey, solid, MOST_CLOSED, TOLERANCE)
    flat = sum(colors.values()) >= FLAT * solid.sum()
    return {color: area for color, area in colors.items() if flat and area >= SMALLEST}


def _swatches(colors: Sequence[str]) -> tuple[Swatch, ...]:
    return tuple(Swatch(hex=color, name=describe(color)) for color in colors)
