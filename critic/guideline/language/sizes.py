"""Sizes and ratios as guidelines state them."""

import math
import re

from critic.guideline.language.paper import print_sizes
from critic.guideline.measures import Dimensions, Size
from critic.guideline.vocabulary import has, only, pattern

PIXELS = re.compile(r"(?<![\w.,])([1-9]\d{1,4}) ?(?:px)? ?(?:[x×*]|by) ?([1-9]\d{1,4})(?!\d| ?(?:mm|cm|in\b|pt))", re.I)
RATIO = re.compile(r"(?<![\w:.])([1-9]\d?(?:[.,]\d{1,3})?) ?: ?([1-9]\d?)(?![\d:]| ?(?:am|pm|uhr)\b)", re.I)
EDGE = r"(?<![\d.,])(\d{3,5}) ?(?:px|pixels?|pixeln?)\b"
OTHER_NUMBERS = (
    r"grid|raster|artboard|viewbox|keyline|contrast|kontrast|scale|maßstab|lighting|(?:safe|content|live) (?:area|zone)"
    r"|margin|\bbody\b|°"
    r"|^\D*\b(?:logos?|wordmark|strokes?|tiles?|radius|padding|gap)\b"
)
CEILING = (
    r"(?:\bmax|at most|up to|exceed|(?:larger|bigger|more) than|höchstens|größer als)\D{0,25}\d+\D{0,4}[x×*]|px max"
)
DEFAULT_EDGE = 1024
LARGEST_CANVAS = 512  # A larger "canvas" is the picture as it is delivered.
SMALLEST_EDGE = 100  # Anything less is the size of a tile or a glyph, at which no picture is generated.


def canvas_in(text: str) -> int | None:
    """The length of the grid or artboard that artwork is drawn on, which is no size to deliver."""
    sides = re.search(
        r"(?<![\d.,])([1-9]\d{1,3}) ?(?:px|dp)?(?: ?(?:[x×*]|by) ?([1-9]\d{1,3})|[ -]?(?:px|dp|pixel))", text
    )
    if (
        not sides
        or not has("canvas", text)
        or (not sides[2] and not pattern(r"\W*(?:s\b)?\W*<canvas>").match(text, sides.end()))
    ):
        return None
    length = max(int(side) for side in sides.groups() if side)
    return length if 12 <= length <= LARGEST_CANVAS else None


def states_size(text: str) -> bool:
    return dimensions_in(text) is not None


def dimensions_in(text: str) -> Dimensions | None:
    if not re.search(r"\d\d|\d ?:|(?i:square|quadrat)", text):
        return None  # Spares most prose the search.
    if canvas_in(text):
        return None
    text = re.sub(r"(?<=\d)[,.](?=\d{3}\b)", "", text)
    sizes = [(int(w), int(h)) for w, h in PIXELS.findall(text) if max(int(w), int(h)) >= SMALLEST_EDGE]
    # Where the guide has worked the pixels out itself, its rounding counts.
    sizes += [each for each in print_sizes(text) if all(math.dist(sorted(each), sorted(size)) > 5 for size in sizes)]
    ratios = [float(w.replace(",", ".")) / int(h) for w, h in RATIO.findall(text) if int(h) <= 21]
    if pattern(OTHER_NUMBERS).search(re.sub(r"\(\D*?\)", "", text)):
        return None
    if pattern(r"\b(?:square|quadrat)").search(text) and only(
        "size_word|at_least|width|picture|verb|order|aside|article|exclusive", text
    ):
        ratios.append(1.0)
    if sizes and has("at_least", text):
        return Dimensions(ratios=tuple(ratios), min_width=sizes[0][0], min_height=sizes[0][1])
    if sizes:
        return None if pattern(CEILING).search(text) else Dimensions(sizes=tuple(sizes))
    edges = [int(pixels) for pixels in pattern(EDGE).findall(text)]
    if edges and (has("at_least", text) or (has("width|height", text) and not has("at_most", text))):
        if len(edges) == 2 and (across := pattern("<width>").search(text)) and has("height", text):
            width, height = edges if has("height", text[across.end() :]) else edges[::-1]
            return Dimensions(ratios=tuple(ratios), min_width=width, min_height=height)
        tall, short = has("height", text) and not has("width", text), pattern("short|kurz|kürz").search(text)
        pixels = edges[0]
        return Dimensions(
            ratios=tuple(ratios), min_width=0 if tall else pixels, min_height=pixels if tall or short else 0
        )
    return Dimensions(ratios=tuple(ratios)) if ratios else None


def any_one_of(stated: list[Dimensions]) -> Dimensions:
    """The sizes as alternatives. A ratio that only describes one of them does not allow others of its shape."""
    sizes = tuple(dict.fromkeys(size for each in stated for size in each.sizes))
    ratios = dict.fromkeys(ratio for each in stated for ratio in each.ratios)
    return Dimensions(
        sizes=sizes,
        ratios=tuple(r for r in ratios if not any(math.isclose(r, w / h, rel_tol=0.01) for w, h in sizes[:100])),
        min_width=min((each.min_width for each in stated if each.min_width), default=0),
        min_height=min((each.min_height for each in stated if each.min_height), default=0),
    )


def size_to_generate(wanted: Dimensions) -> Size:
    if wanted.sizes:
        return wanted.sizes[0]
    both = wanted.min_width and wanted.min_height
    ratio = wanted.ratios[0] if wanted.ratios else wanted.min_width / wanted.min_height if both else 1.0
    width = max(DEFAULT_EDGE * min(ratio, 1), wanted.min_width, wanted.min_height * ratio)
    return round(width), round(width / ratio)
