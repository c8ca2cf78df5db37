"""The ground, the empty space and the size."""

import cv2
import numpy as np

from critic.color import Swatch
from critic.color.names import describe
from critic.color.space import TOLERANCE, Mask, delta_e, lab_of
from critic.color.survey import Survey
from critic.guideline.measures import Background, CopySpace, Dimensions, Margin
from critic.images import within
from critic.judges.measured.colors import matching
from critic.judges.measured.verdicts import at_least, at_most, percent, settled
from critic.judges.protocol import Verdict
from critic.regions import regions_of

GROUND = 0.6  # Of the border. The subject may run off an edge.
PLAIN = 0.7
BUSY_STEP = 6  # In Lab, between neighbouring cells of a grid 128 long, which is too coarse to see grain.
BUSY_LIMIT = 0.04
RATIO_SLACK = 0.01


def background(survey: Survey, rule: Background) -> Verdict:
    border = border_of(survey.alpha.shape)
    clear = 1 - float(survey.alpha[border].mean())
    shares = survey.shares_in(border)
    main = survey.main_color(shares)

    def covered(colors: Mask) -> float:
        return float((survey.alpha * colors[survey.index])[border].mean())

    of_main = covered(survey.distance(main) <= TOLERANCE)
    found = "transparent" if clear > of_main else f"{main} ({describe(main)})"
    chiefly = f"{percent(max(clear, of_main))} of the border is {found}"
    if rule.color is None:
        fix = "The background has several colours or tones. Set the subject on one even colour."
        value = at_least(max(clear, of_main), PLAIN, 0.95)
        return settled(value, f"{chiefly}; a plain ground needs {percent(PLAIN)} in one colour.", fix)
    if rule.color == "transparent":
        part = clear
    elif isinstance(rule.color, Swatch):
        part = covered(survey.distance(rule.color.hex) <= TOLERANCE)
    else:
        part = covered(matching(survey, rule.color))
    value = at_least(part, GROUND, 0.9)
    evidence = f"{percent(part)} of the border is {rule.color}; the ground needs {percent(GROUND)}."
    if part >= GROUND:
        return settled(value, evidence)
    if isinstance(rule.color, Swatch) and of_main >= clear:
        distance = float(delta_e(lab_of(main), lab_of(rule.color.hex)))
        value = max(value, min(0.49, of_main * at_most(distance, TOLERANCE)))
        chiefly += f", at ΔE {distance:.0f} (tolerance {TOLERANCE:g})"
    fix = f"The background is {'chiefly ' * (max(clear, of_main) < PLAIN)}{found}. Make it {rule.color}."
    return settled(value, f"{evidence} {chiefly}.", fix)


def copy_space(survey: Survey, rule: CopySpace) -> Verdict:
    busy = _busy(survey)
    if rule.side == "around":
        return _space_around(busy, rule.share)
    rows, columns = (max(1, round(length * rule.share)) for length in busy.shape)
    strips = {
        "left": np.s_[:, :columns],
        "right": np.s_[:, -columns:],
        "top": np.s_[:rows, :],
        "bottom": np.s_[-rows:, :],
    }
    detail = {side: float(busy[strip].mean()) for side, strip in strips.items()}
    quietest = min(detail, key=detail.__getitem__)
    side = quietest if rule.side == "any" else rule.side
    evidence = (
        f"Detail covers {percent(detail[side])} of the {side} {percent(rule.share)} (limit {percent(BUSY_LIMIT)})."
    )
    if detail[side] > BUSY_LIMIT >= detail[quietest]:
        evidence += f" The quiet side is the {quietest}."
    intruding = np.zeros_like(busy)
    intruding[strips[side]] = busy[strips[side]]
    fix = f"There is detail in the {side} {percent(rule.share)} of the picture. Move it out, and leave that part quiet."
    verdict = settled(at_most(detail[side], BUSY_LIMIT), evidence, fix, regions_of(intruding))
    if rule.side == "any":
        return max(verdict, _space_around(busy, rule.share), key=lambda verdict: verdict.value)
    return verdict


def dimensions(size: tuple[int, int], rule: Dimensions) -> Verdict:
    width, height = size
    fits = [
        min(width / w, w / width) * min(height / h, h / height) * 0.49 if (w, h) != size else 1 for w, h in rule.sizes
    ]
    for ratio in rule.ratios:
        miss = max(width / height / ratio, ratio * height / width) - 1
        fits.append(1 if miss <= RATIO_SLACK else 0.49 / (1 + miss))
    value = max(fits, default=1)
    if width < rule.min_width or height < rule.min_height:
        value = min(value, 0.49 * min(width / max(1, rule.min_width), height / max(1, rule.min_height)))
    shapes = [f"{w} × {h} px" for w, h in rule.sizes] + [f"{ratio:.3g}:1" for ratio in rule.ratios]
    wanted = [" or ".join(shapes)] if shapes else []
    wanted += [
        f"at least {least} px {way}" for least, way in ((rule.min_width, "wide"), (rule.min_height, "high")) if least
    ]
    asked = " and ".join(wanted) or "any size"
    seen = f"The image is {width} × {height} px ({width / height:.3g}:1)"
    return settled(value, f"{seen}; the rule asks for {asked}.", f"{seen}. Crop it or export it again, to be {asked}.")


def margin(survey: Survey, rule: Margin) -> Verdict:
    border = border_of(survey.alpha.shape)
    drawn = survey.alpha > 0.1
    if drawn[border].mean() > GROUND:
        drawn &= (survey.distance(survey.main_color(survey.shares_in(border))) > TOLERANCE)[survey.index]
    rows, columns = np.indices(drawn.shape)
    gaps = np.minimum.reduce([rows, rows[::-1], columns, columns[:, ::-1]]) / max(drawn.shape)
    gap = float(gaps[drawn].min(initial=0.5))
    seen = f"The artwork comes within {percent(gap)} of an edge." if gap else "The artwork reaches the edge."
    if rule.share is None:
        return settled(float(gap == 0), seen, f"{seen} Extend it to the edges.")
    least = rule.share * 0.8  # A rescaled edge is soft.
    fix = f"{seen} Scale it down to leave a clear margin."
    return settled(at_least(gap, least, 1.2 * least), seen, fix, regions_of(drawn & (gaps < max(least, 0.04))))


def border_of(shape: tuple[int, ...]) -> Mask:
    border, depth = np.ones(shape, bool), max(1, round(min(shape) * 0.04))
    border[depth:-depth, depth:-depth] = False
    return border


def _busy(survey: Survey) -> Mask:
    """A coarse map of edges and texture. A smooth sky is quiet, and so is a transparent area."""
    alpha = survey.alpha[..., None]
    layers = np.concatenate([survey.grid * alpha, 100 * alpha], axis=-1)
    height, width = survey.alpha.shape
    coarse = cv2.resize(layers, within((width, height), 128), interpolation=cv2.INTER_AREA)
    steps = cv2.morphologyEx(coarse, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return np.linalg.norm(steps, axis=-1) > BUSY_STEP


def _space_around(busy: Mask, wanted: float) -> Verdict:
    """Empty space is quiet, roomy, and reaches the border, which the flat inside of a subject does not."""
    roomy = cv2.morphologyEx((~busy).view(np.uint8), cv2.MORPH_OPEN, np.ones((9, 9), np.uint8))
    _, regions = cv2.connectedComponents(roomy, connectivity=4)
    border = border_of(busy.shape)
    reach = np.bincount(regions[border], minlength=regions.max() + 1) / border.sum()
    empty = float(((reach[regions] >= 0.2) & (roomy > 0)).mean())
    return settled(
        at_least(empty, wanted, wanted + 0.15),
        f"{percent(empty)} of the image is empty space that reaches the border; the rule asks for {percent(wanted)}.",
        f"Only {percent(empty)} of the picture is empty. Make the subject smaller, and clear the ground round it.",
    )
