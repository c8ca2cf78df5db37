"""Which pixels are off a palette."""

from collections.abc import Sequence
from functools import reduce
from itertools import chain

import cv2
import numpy as np

from critic.color import Swatch
from critic.color.space import Floats, Mask, chroma, delta_e, rgb_of, to_lab
from critic.color.survey import Survey

EDGE_WIDTH = 2.5  # Pixels of the survey.
EDGE_CONTRAST = 10
RINGING = 0.1  # ΔE allowed beside an edge, for each unit of its contrast.

_TO_YCC = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32)


def off_palette(survey: Survey, swatches: Sequence[Swatch], tolerance: float, tints: Sequence[Swatch] = ()) -> Mask:
    colors = [swatch.hex for swatch in swatches]
    distances = chain(map(survey.distance, colors), (_from_tints(survey, swatch) for swatch in tints))
    on = (reduce(np.minimum, distances) <= tolerance)[survey.index]
    visible = survey.alpha > 0
    off = visible & ~on
    return off & ~_edges(survey, on & visible, off, np.array([rgb_of(color) for color in colors]), tolerance)


def skin(survey: Survey) -> Mask:
    """Areas in the range of human skin, from the palest to the darkest. One that forms the ground is no skin."""
    light, red, yellow = survey.lab.T
    hue, strength = np.degrees(np.arctan2(yellow, red)), chroma(survey.lab)
    toned = ((hue > 25) & (hue < 80) & (strength > 7) & (strength < 52) & (light > 15) & (light < 94))[survey.index]
    count, parts = cv2.connectedComponents(toned.view(np.uint8), connectivity=4)
    border = np.concatenate([parts[0], parts[-1], parts[:, 0], parts[:, -1]])
    found = toned & (np.bincount(border, minlength=count) < len(border) / 4)[parts]
    return cv2.dilate(found.view(np.uint8), np.ones((5, 5), np.uint8)) > 0  # With its soft edge.


def _from_tints(survey: Survey, swatch: Swatch) -> Floats:
    """How far each listed colour is from the swatch's tint or shade of the same lightness."""
    color, amounts = rgb_of(swatch.hex), np.linspace(0, 1, 64)[:, None]
    ramp = to_lab(np.vstack([color * (0.3 + 0.7 * amounts), color + (255 - color) * 0.9 * amounts]))
    return delta_e(survey.lab, ramp[np.searchsorted(ramp[:-1, 0], survey.lab[:, 0])])


def _edges(survey: Survey, on: Mask, off: Mask, colors: Floats, tolerance: float) -> Mask:
    """The off-palette pixels that anti-aliasing or JPEG explains.

    Such a pixel lies at a sharp step, beside an on-palette pixel, and is a mix of that one and a brand colour.
    A wide gradient has no step, and a line in a wrong colour is no such mix.
    """
    forgiven = np.zeros_like(off)
    if not on.any():
        return forgiven
    gap, nearest = cv2.distanceTransformWithLabels((~on).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    contrast = _contrast(survey)
    edge = off & (gap <= EDGE_WIDTH) & (contrast >= EDGE_CONTRAST)
    own, beside = survey.index[edge], survey.rgb[survey.index[on][nearest[edge] - 1]]
    mix = _nearest_mix(survey.rgb[own], beside, colors)
    forgiven[edge] = delta_e(survey.lab[own], to_lab(mix)) <= tolerance + RINGING * contrast[edge]
    return forgiven


def _contrast(survey: Survey) -> Floats:
    """The sharpest step as near as JPEG's ripples spread: in lightness, or half that in colour."""
    steps = cv2.morphologyEx(survey.grid, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    sharpest = np.maximum(steps[..., 0], np.maximum(steps[..., 1], steps[..., 2]) / 2)
    return np.asarray(cv2.dilate(sharpest, np.ones((5, 5), np.uint8)), np.float32)


def _nearest_mix(rgb: Floats, beside: Floats, colors: Floats) -> Floats:
    """For each pixel, the most alike mix of its neighbour and one of the colours.

    JPEG blurs colour more than brightness, so the two may be mixed in somewhat different amounts.
    """
    offset = _TO_YCC @ (rgb - beside).T
    best, least = np.zeros_like(offset), np.full(len(rgb), np.inf, np.float32)
    for color in colors:
        towards = _TO_YCC @ (color - beside).T
        along, length = offset * towards, towards * towards
        amount = (along.sum(axis=0) / (length.sum(axis=0) + 1)).clip(0, 1)
        of_color = ((along[1] + along[2]) / (length[1] + length[2] + 1)).clip(amount / 3, np.minimum(1, amount + 0.3))
        step = towards * np.stack([amount, of_color, of_color])
        miss = ((offset - step) ** 2).sum(axis=0)
        best, least = np.where(miss < least, step, best), np.minimum(miss, least)
    return beside + (np.linalg.inv(_TO_YCC) @ best).T
