"""Palettes as a spreadsheet saves them: a row for each colour."""

import csv
import io
import re
from itertools import islice

from critic.color import Swatch
from critic.color.notation import from_cmyk, parse_color, to_hex

HEADER_WITHIN = 25  # Rows from the top.
# In the order in which they are trusted.
LAYOUTS = (("hex",), ("r", "g", "b"), ("red", "green", "blue"), ("rgb",), ("c", "m", "y", "k"))
NAMES = ("name", "colorname", "colourname", "color", "colour", "swatch", "token")


def table_swatches(text: str) -> list[Swatch] | None:
    """None if no header names columns of colour values. Raises ValueError for a row whose values are no colour."""
    for separator in ",;\t":
        try:
            rows = enumerate(list(csv.reader(io.StringIO(text), delimiter=separator)), 1)
        except csv.Error:
            continue
        for _, cells in islice(rows, HEADER_WITHIN):
            header = [re.sub(r"\(.*\)|[\W_]|code|value", "", cell.lower()) for cell in cells]
            if layout := next((layout for layout in LAYOUTS if set(layout) <= set(header)), None):
                named = ((n, dict(zip(header, map(str.strip, row), strict=False))) for n, row in rows if row != cells)
                return [_swatch(number, row, layout) for number, row in named if any(map(row.get, layout))]
    return None


def _swatch(number: int, row: dict[str, str], layout: tuple[str, ...]) -> Swatch:
    text = " ".join(row.get(column, "") for column in layout)
    numbers = [float(each) for each in re.findall(r"-?\d+(?:\.\d+)?", text)]
    count, top = (4, 100) if len(layout) == 4 else (3, 255)
    hex = parse_color(text[:200]) if len(layout) == 1 else None
    if not hex and layout != ("hex",) and len(numbers) == count and all(0 <= each <= top for each in numbers):
        top = 1 if max(numbers) <= 1 and "." in text else top
        shares = [each / top for each in numbers]
        hex = from_cmyk(*shares) if count == 4 else to_hex("srgb", shares)
    if not hex:
        raise ValueError(f"row {number} has “{text[:40]}”, which is no opaque colour")
    return Swatch(hex=hex, name=next(filter(None, map(row.get, NAMES)), ""))
