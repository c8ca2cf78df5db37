"""Only these colours, or only so many."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from critic.color import Swatch
from critic.color.names import describe
from critic.color.space import TOLERANCE, Floats, Mask, delta_e, lab_of
from critic.color.strays import off_palette, skin
from critic.color.survey import Survey
from critic.guideline.measures import ClosedPalette, ColorCount
from critic.judges.measured.verdicts import at_most, percent, settled, where
from critic.judges.protocol import MET, Verdict
from critic.regions import regions_of

AREA_LIMIT = 0.05  # Of the visible area.
DRAWING_LIMIT = 0.2  # Of all but the ground, so that line art and small marks cannot hide in empty space.
SMALLEST_DRAWING = 0.01
ONE_COLOR = 8.0  # Colours within this ΔE are counted as one.
SMALLEST_COLOR = 0.005
MOST_COUNTED = 8
MARKER = (255, 0, 200)


class Stray(NamedTuple):
    color: str
    area: float
    where: str
    nearest: Swatch
    distance: float

    def __str__(self) -> str:
        return (
            f"{percent(self.area)} of the area is {self.color} ({describe(self.color)}), {self.where}; "
            f"the nearest brand colour is {self.nearest}, at ΔE {self.distance:.1f}."
        )

    @property
    def fix(self) -> str:
        return (
            f"The {describe(self.color)} ({self.color}), {self.where}, is no brand colour. Change it to {self.nearest}."
        )


def closed_palette(survey: Survey, palette: ClosedPalette) -> Verdict:
    off = _off(survey, palette)
    area, tolerance = survey.area(off), palette.tolerance or TOLERANCE
    ground = max(float(survey.shares[survey.distance(swatch.hex) <= tolerance].sum()) for swatch in palette.swatches)
    of_drawing = area / max(1 - ground, SMALLEST_DRAWING)
    value = min(at_most(area, AREA_LIMIT), at_most(of_drawing, DRAWING_LIMIT))
    if area < 0.0005:
        return settled(value, f"All of the area is within ΔE {tolerance:g} of the palette.")
    if area <= AREA_LIMIT and of_drawing > DRAWING_LIMIT:
        amount, limit = f"{percent(of_drawing)} of what is drawn on the ground", DRAWING_LIMIT
    else:
        amount, limit = f"{percent(area)} of the area", AREA_LIMIT
    summary = f"{amount} is more than ΔE {tolerance:g} from the palette (limit {percent(limit)})."
    strays = list(_strays(survey, off, palette.swatches))
    evidence = " ".join([summary, *map(str, strays)])
    if area > 0.5 and sum(stray.area for stray in strays) < area / 2:
        fix = (
            f"{percent(area)} of the picture is in colours that are not the brand's. Recolour it all from the palette."
        )
    else:
        fix = " ".join(stray.fix for stray in strays) or "Some edges are off the palette. Recolour them from it."
    return settled(value, evidence, fix, regions_of(off))


def overlay(survey: Survey, palette: ClosedPalette) -> Image.Image:
    off = _off(survey, palette)
    marked = Image.new("RGB", (off.shape[1], off.shape[0]), MARKER)
    marked.putalpha(Image.fromarray(off).convert("L"))
    return marked


def color_count(survey: Survey, rule: ColorCount) -> Verdict:
    """The largest colours, as many as are allowed, are taken as a palette; what is off it is one too many."""
    main = largest_colors(survey, survey.shares_in(survey.solid), rule.at_most) or {survey.main_color(survey.shares): 1}
    off = off_palette(survey, [Swatch(hex=color) for color in main], ONE_COLOR)
    extra = largest_colors(survey, survey.shares_in(off), MOST_COUNTED)
    value = min(at_most(survey.area(off), AREA_LIMIT), at_most(max(extra.values(), default=0), SMALLEST_COLOR))
    kept, surplus = ([color for color, area in found.items() if area >= SMALLEST_COLOR] for found in (main, extra))
    if value >= MET:
        return settled(value, f"Colours counted: {len(kept)} ({', '.join(kept)}); the limit is {rule.at_most}.")
    return settled(
        value,
        f"Colours counted: at least {len(main) + max(1, len(surplus))}; the limit is {rule.at_most}. Those beyond "
        f"{', '.join(main)} cover {percent(survey.area(off))} of the area, chiefly {', '.join(list(extra)[:2])}.",
        f"There are too many colours. Merge {', '.join(list(extra)[:2])} and the like into {', '.join(main)}.",
        regions_of(off),
    )


def _off(survey: Survey, palette: ClosedPalette) -> Mask:
    off = off_palette(survey, palette.swatches, palette.tolerance or TOLERANCE, palette.tints)
    return off & ~skin(survey) if palette.skin else off


def largest_colors(survey: Survey, shares: Floats, count: int, within: float = ONE_COLOR) -> dict[str, float]:
    """The main colours, each with the area of all that are like it."""
    found: dict[str, float] = {}
    while len(found) < count and shares.any():
        color = survey.main_color(shares)
        alike = survey.distance(color) <= within
        found[color], shares = float(shares[alike].sum()), shares * ~alike
    return found


def _strays(survey: Survey, off: Mask, swatches: tuple[Swatch, ...]) -> Iterator[Stray]:
    """The two largest off-palette colours."""
    for color, area in largest_colors(survey, survey.shares_in(off), 2).items():
        if area >= survey.area(off) / 20:
            distances = delta_e(np.array([lab_of(swatch.hex) for swatch in swatches]), lab_of(color))
            location = where(survey, off & (survey.distance(color) <= ONE_COLOR)[survey.index])
            yield Stray(color, area, location, swatches[distances.argmin()], float(distances.min()))
