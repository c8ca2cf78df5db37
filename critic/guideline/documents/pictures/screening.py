"""Why a picture is no example of a style, told from its words and from cheap tests of its pixels."""

import re

import cv2
import numpy as np

from critic.guideline.documents.pictures.figure import Figure
from critic.images import Picture

SMALLEST = 64  # Pixels on the longer side.
THINNEST = 4.5  # The longer side over the shorter.
KINDS = {
    "It is a logo or a badge.": r"logos?|logotypes?|word ?marks?|lockups?|favicon|badges?|(?:wort|bild)marke",
    "It shows colour swatches.": r"swatch(?:es)?|(?:farb)?palettes?|(?:primary|secondary|brand) colou?rs",
    "It is a diagram or a construction drawing.": r"diagramm?s?|grids?|keylines?|anatomy|artboards?|padding|spacing"
    r"|clear ?space|safe (?:area|zone)|dimensions|radius|annotated|templates?|raster|schutzraum|\d+ ?(?:px|pt|dp)",
    "It is a screenshot.": r"screen ?(?:shot|grab)s?|bildschirmfotos?|toolbar|dialog box|(?:settings|layers) panel",
    "It is a type specimen.": r"fonts?|typefaces?|typogra(?:phy|fie)|(?<=; )type(?= ;|$)",
}
BOTH_SIDES = re.compile(r"(?i)\bdo['’]?s? (?:and|&|vs\.?) don['’]?t|\bbefore (?:and|&) after\b")
ARTWORK = re.compile(r"(?i)illustration|photo|foto|imagery|bildsprache")


def reason_in_words(figure: Figure) -> str:
    if BOTH_SIDES.search(figure.alt):
        return "It shows a right and a wrong example together."
    # "Don't add a logo" is said of an example, and not of a logo.
    own = [] if figure.rejected else [figure.name, figure.alt, figure.caption]
    titles = [title for title in figure.headings[1:] or figure.headings if not ARTWORK.search(title)]
    said = " ; ".join(re.sub(r"[_-]", " ", words) for words in (*own, *titles) if len(words.split()) <= 8)
    said = re.sub(r"(?i)\b(?:no|without|in|with|from|using) (?:\w+ ){0,2}(?:palette|logos?|colou?rs)\b", "", said)
    return next((reason for reason, words in KINDS.items() if re.search(rf"(?i)\b(?:{words})\b", said)), "")


def reason_in_pixels(picture: Picture) -> str:
    if max(picture.size) < SMALLEST:
        return "It is tiny."
    if max(picture.size) > THINNEST * min(picture.size):
        return "It is a thin strip."
    pixels = np.asarray(picture.on_paper(384), dtype=np.int16)
    across, down = (np.abs(np.diff(pixels, axis=axis)).max(axis=2) > 8 for axis in (1, 0))
    if not (across.any() or down.any()) and np.ptp(pixels, axis=(0, 1)).max() < 24:
        return "It is one plain colour."
    # The edges of bars and tiles run nearly the whole way across, and few others are left.
    columns, rows = across.mean(axis=0) > 0.6, down.mean(axis=1) > 0.6
    if min(_count_lines(columns), _count_lines(rows)) >= 8 and np.median(across.mean(axis=0)) < 0.25:
        return "It is drawn on a grid."
    if across[:, columns].sum() + down[rows].sum() > 0.7 * (across.sum() + down.sum()):
        return "It shows colour swatches."
    letters, share = _lettering(np.asarray(picture.on_paper(1024).convert("L")))
    if letters >= 3 and share > 0.5:
        return "It is mostly lettering."
    return "It is a screenshot or a diagram." if letters > 100 and across.mean() < 0.2 else ""


def _lettering(grey: np.ndarray) -> tuple[int, float]:
    """How many marks stand close together on a baseline as letters do, and their share of all the ink."""
    ground = np.median(grey) if grey.shape[0] * 2 < grey.shape[1] else cv2.medianBlur(grey, 99)
    ink = (np.abs(grey.astype(np.int16) - ground) > 50).astype(np.uint8)
    marks = cv2.connectedComponentsWithStats(ink)[2][1:]
    left, top, width, height, area = marks[marks[:, 3] > 5][:2000].T
    gap, base = left[:, None] - (left + width), top + height
    follows = (gap >= 0) & (gap < height * 0.4) & (np.abs(base[:, None] - base) <= height * 0.05)
    follows &= (height[:, None] < height * 1.6) & (height < height[:, None] * 1.6) & (width < height * 2)
    letters = follows.any(axis=0) | follows.any(axis=1)
    if np.unique(width[letters] * 8 // height[letters]).size < 3:  # Windows or bars are all alike.
        return 0, 0
    return int(letters.sum()), area[letters].sum() / ink.sum()


def _count_lines(marked: np.ndarray) -> int:
    return int((marked[1:] & ~marked[:-1]).sum())
