"""Print sizes, such as "A4 at 300 dpi", as pixels."""

import math
import re

RESOLUTION = re.compile(r"(?<![\d.])([1-9]\d{1,3}) ?[dp]pi\b", re.I)
NAMED = re.compile(r"(?<![\w#])(?:DIN[ -]?)?(A[0-7]|(?i:US[ -]letter|US[ -]legal|tabloid)|Letter|Legal)\b")
NUMBER = r"(\d{1,4}(?:[.,]\d{1,3})?)"
UNIT = r"""(mm\b|cm\b|inch(?:es)?\b|in\b|["″”])"""
MEASURED = re.compile(rf"(?<![\w.,]){NUMBER} ?{UNIT}? ?(?:[x×*]|by) ?{NUMBER} ?{UNIT}", re.I)
LANDSCAPE = re.compile(r"\W{0,3}(?:in |im )?(?:landscape|horizontal|quer)", re.I)
A_SERIES = (1189, 841, 594, 420, 297, 210, 148, 105, 74)  # Each size's height is the width of the one before.
PAPERS = {"letter": (215.9, 279.4), "legal": (215.9, 355.6), "tabloid": (279.4, 431.8)} | {
    f"a{number}": (A_SERIES[number + 1], A_SERIES[number]) for number in range(8)
}
MILLIMETRES = {"mm": 1, "cm": 10}
INCH = 25.4


def print_sizes(text: str) -> list[tuple[int, int]]:
    """Each paper size or measure at the resolution that follows it, or else at the last before it."""
    if not (resolutions := list(RESOLUTION.finditer(text))):
        return []
    found = []
    for match in MEASURED.finditer(text):
        unit = MILLIMETRES.get(match[4].lower(), INCH)
        found.append((match, [float(side.replace(",", ".")) * unit for side in (match[1], match[3])]))
    for match in NAMED.finditer(text):
        sides = PAPERS[re.sub(r"^us.", "", match[1].lower())]
        if all(math.dist(sides, sorted(measured)) > 3 for other, measured in found if other.re is MEASURED):
            # Else it is the name of a measure beside it, as in "A4 (297 × 210 mm)".
            before = re.search(r"(?i)(landscape|horizontal) $", text[: match.start()])
            found.append((match, sorted(sides, reverse=bool(before or LANDSCAPE.match(text, match.end())))))
    sizes = []
    for match, (width, height) in sorted(found, key=lambda pair: pair[0].start()):
        dots = int(next((each for each in resolutions if each.start() > match.start()), resolutions[-1])[1]) / INCH
        sizes.append((round(width * dots), round(height * dots)))
    return [size for size in sizes if min(size) > 0]
