"""Things that are placed on a page or a slide: their reading order, and which is whose caption."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

DEEPEST = 12  # Columns within columns.


@dataclass(frozen=True)
class Box:
    """Measured from the top left of the page."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    def shared_width(self, other: "Box") -> float:
        """How far the two overlap from left to right. It is negative by the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: "Box") -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def holds(self, other: "Box") -> bool:
        """Whether the other's middle lies inside."""
        across, down = (other.left + other.right) / 2, (other.top + other.bottom) / 2
        return self.left <= across <= self.right and self.top <= down <= self.bottom


@dataclass(frozen=True)
class Placed(Box):
    text: str
    heads: bool = False  # It ends the columns above it, as a heading, a title such as "Don't" or a table does.


B = TypeVar("B", bound=Box)
P = TypeVar("P", bound=Placed)


def bounds(boxes: Iterable[Box]) -> tuple[float, float, float, float]:
    lefts, tops, rights, bottoms = zip(*((box.left, box.top, box.right, box.bottom) for box in boxes), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def reading_order(items: list[P], depth: int = 0) -> list[P]:
    """From top to bottom, but each column to its end, so that a Do is never mixed with the Don't beside it."""
    groups: list[list[P]] = []
    for band in _split(items, lambda box: (box.top, box.bottom)):
        if groups and _goes_on(groups[-1], band):
            groups[-1] += band
        else:
            groups.append(band)
    parts = groups if len(groups) > 1 else _columns(items)
    if len(parts) < 2 or depth > DEEPEST:
        return sorted(items, key=lambda item: (item.top, item.left))
    return [item for part in parts for item in reading_order(part, depth + 1)]


def _goes_on(group: list[P], band: list[P]) -> bool:
    """Whether the band continues the columns above it."""
    if all(item.heads for item in _columns(band)[0]) and band[0].left <= bounds(_columns(group)[0])[2]:
        return False
    if len(group) == 1 and not any(abs(item.left - group[0].left) < group[0].width / 10 for item in band):
        return False  # A title over the gap between two columns is no third column.
    return len(_columns(group + band)) > 1


def _columns(items: list[P]) -> list[list[P]]:
    return _split(items, lambda box: (box.left, box.right))


def _split(items: list[P], span: Callable[[Box], tuple[float, float]]) -> list[list[P]]:
    """Parts the items wherever a gap runs right through them."""
    parts: list[list[P]] = []
    reach = float("-inf")
    for item in sorted(items, key=span):
        start, end = span(item)
        if start >= reach:
            parts.append([])
        parts[-1].append(item)
        reach = max(reach, end)
    return [sorted(part, key=lambda item: item.left) for part in parts]


def caption_under(picture: Box, pictures: Sequence[Box], texts: Sequence[B], reach: float) -> B | None:
    """The nearest text within reach below the picture, unless that stands closer above another picture."""

    def gap(upper: Box, lower: Box) -> float:
        aligned = upper.shared_width(lower) > min(upper.width, lower.width) / 2
        return lower.top - upper.bottom if aligned and lower.top > upper.bottom - reach / 4 else float("inf")

    text = min(texts, key=lambda text: gap(picture, text), default=None)
    if text is None or gap(picture, text) > min(reach, *(1.5 * max(gap(text, other), 0) for other in pictures)):
        return None
    return text
