"""Colours as people write them: hex, RGB, HSL, HSB, CMYK, CSS functions, spot inks and Coolors links."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

Notation = Literal["hex", "rgb", "css", "cmyk", "spot"]  # From the most to the least trusted.


class Mention(NamedTuple):
    start: int
    end: int
    notation: Notation
    hex: str | None  # None for a spot ink, which has no public screen value.


def _channels(letters: str) -> str:
    """Both `RGB 1, 2, 3` and `R1 G2 B3`."""
    number, gap = r"(\d{1,3}(?:\.\d{1,6})?)(?!\d) ?(?:%|°|deg)?", r"[\s,;/|·.–-]{0,4}"
    listed = r"[\s,;/|·–-]{1,4}".join([number] * len(letters))
    lettered = gap.join(rf"{letter}[\s:=-]{{0,3}}{number}" for letter in letters)
    return rf"\b(?:s?{letters}[\s:=(\[|]{{0,4}}{listed}|(?:{letters}[\s:=]{{1,3}})?{lettered})"


# Spares most prose the search.
MAYBE_COLOR = re.compile(r"[#(]|\d\D{0,9}\d|[a-fA-F\d]{6}|0x|(?i:hex|pantone|pms|\bral|hks)")
HEX = re.compile(
    r"(?<![\w/&])(?P<label>hex(?:adecimal|[ -]?(?:code|value|wert))?[\s:=]{0,4})?(?P<sign># ?|0x)?"
    r"(?P<digits>[0-9a-f]{8}|[0-9a-f]{6}|[0-9a-f]{3})(?!\w|-[a-z]|[.,]\d{1,2}\b)",
    re.I,
)
FUNCTION = re.compile(r"\b(?:rgba?|hsla?|hwb|lab|lch|oklab|oklch|color)\([^()]{3,80}\)", re.I)
CHANNELS = {space: re.compile(_channels(space), re.I) for space in ("rgb", "hsl", "hsb", "hsv", "cmyk")}
THREE_NUMBERS = re.compile(r"\d\D{1,16}\d[\d.]{0,9}+\D{1,16}\d")
TRIPLE = re.compile(
    r"(?:(?<=\()|(?<=[a-z:] )|(?<=  ))(\d{1,3})(?: ?[,/] ?| )(\d{1,3})(?: ?[,/] ?| )(\d{1,3})(?=\)|\.?$)"
)
SPOT = re.compile(
    r"\b(?i:pantone|pms|ral|hks)®?[ :]{0,3}(?:(?:PMS|P) )?"
    r"(?:(?:[A-Z][a-z]+ ){0,2}\d[\d-]{0,8}|[A-Z][a-z]+(?: [A-Z][a-z]+)?)(?: ?(?:CP|UP|TCX|TPG|TPX|[CUKNM])\b)?"
)
COOLORS = re.compile(r"(?:https?://)?(?:www\.)?coolors\.co/(?:[a-z]+/)?((?:[0-9a-f]{6}-?){2,40})(?!\w)", re.I)
SERIAL = re.compile(
    r"\b(?:tickets?|issues?|bugs?|pr|po|orders?|jobs?|ref|reference|case|invoice|task|request|commit|build|id|sku|nr|no"
    r"(?=\.)|number|rev|revision|version|room|tel|phone|tags?|hashtags?|channel|auftrag|vorgang|\w*nummer)\b[\s.:(]{0,3}$",
    re.I,
)
HASHTAG = re.compile(r"#[a-z]*[g-z]", re.I)
HEX_WORDS = re.compile(
    r"facade|decade|efface|deface|accede|beaded|bedded|dabbed|decaff|faffed|deeded|baffed|affe..|add|ace|bad|bed|bee"
    r"|cab|dab|dad|fab|fad|fed|fee|b2b|b2c|d2c|abc|faded.|cafe\d+|(?:dec|feb)\d+",
    re.I,
)


def parse_color(value: str) -> str | None:
    """The hex of a value that is one opaque colour and nothing else, as in a style sheet or a token file."""
    value = value.strip()
    if re.fullmatch(r"#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})", value, re.I):
        return _from_digits(value[1:])
    whole = [m for m in find_colors(f"#{value}" if value.isalnum() else value, expected=True) if m.hex]
    if whole and whole[0].start == 0 and whole[0].end >= len(value) - 1:
        return whole[0].hex
    return _from_css(value) or None


def to_hex(space: str, coordinates: Sequence[float]) -> str:
    """A colour of any CSS colour space, or of HSV. Raises ValueError for what is no colour."""
    if not all(map(math.isfinite, coordinates)):
        raise ValueError("a colour's coordinates must be numbers")
    if space != "srgb":
        from coloraide import Color  # Slow to import, and hex and RGB can do without it.

        coordinates = Color(space, list(coordinates)).convert("srgb").coords(nans=False)
    red, green, blue = (int(min(max(value, 0), 1) * 255 + 0.5) for value in coordinates)
    return f"#{red:02X}{green:02X}{blue:02X}"


def from_cmyk(cyan: float, magenta: float, yellow: float, black: float) -> str:
    """Inks from 0 to 1. Without the press's profile this is only near the printed colour."""
    return to_hex("srgb", [(1 - ink) * (1 - black) for ink in (cyan, magenta, yellow)])


@lru_cache(maxsize=30_000)  # A guideline's reader asks about each sentence many times, and again at each keystroke.
def find_colors(text: str, expected: bool = False) -> tuple[Mention, ...]:
    """Every colour value, in order. `expected` says that the text is about colour, so `204118` may be one."""
    if not MAYBE_COLOR.search(text):
        return ()
    found: list[Mention] = []
    taken: set[int] = set()
    for mention in _candidates(text, expected):
        span = range(mention.start, mention.end)
        if taken.isdisjoint(span):
            taken.update(span)
            if mention.hex or mention.notation == "spot":
                found.append(mention)
    return tuple(sorted(found))


def without_colors(text: str, expected: bool = False, sign: str = "") -> str:
    """The text with `sign` in place of each colour value."""
    for mention in reversed(find_colors(text, expected)):
        text = text[: mention.start] + sign + text[mention.end :]
    return text


def _candidates(text: str, expected: bool) -> Iterator[Mention]:
    for match in COOLORS.finditer(text):
        for part in re.finditer(r"[0-9a-fA-F]{6}", match[1]):
            start = match.start(1) + part.start() if part.start() else match.start()
            yield Mention(start, match.start(1) + part.end(), "hex", f"#{part[0].upper()}")
    for match in FUNCTION.finditer(text):
        if (hex := _from_css(match[0])) is not None:
            yield Mention(*match.span(), "rgb" if match[0].lower().startswith("rgb") else "css", hex or None)
    if THREE_NUMBERS.search(text):
        for space, pattern in CHANNELS.items():
            yield from (_from_channels(space, match) for match in pattern.finditer(text))
    for match in SPOT.finditer(text):
        yield Mention(*match.span(), "spot", None)
    for match in HEX.finditer(text):
        if _is_color(match, expected):
            yield Mention(*match.span(), "hex", _from_digits(match["digits"]))
    if expected:
        # Three numbers that add up to 100 are shares.
        yield from (_from_channels("rgb", m) for m in TRIPLE.finditer(text) if sum(map(int, m.groups())) != 100)


def _from_channels(space: str, match: re.Match[str]) -> Mention:
    values = [float(value) for value in match.groups() if value]
    if space == "cmyk":
        return Mention(*match.span(), "cmyk", from_cmyk(*(v / 100 for v in values)) if max(values) <= 100 else None)
    if space == "rgb":
        return Mention(*match.span(), "rgb", to_hex("srgb", [v / 255 for v in values]) if max(values) <= 255 else None)
    hex = to_hex("hsl" if space == "hsl" else "hsv", [values[0], values[1] / 100, values[2] / 100])
    return Mention(*match.span(), "css", hex if max(values[1:]) <= 100 else None)


def _is_color(match: re.Match[str], expected: bool) -> bool:
    """Ticket numbers, hashtags and order codes can all be spelled in hex digits."""
    digits, sign = match["digits"], match["sign"]
    before = match.string[max(0, match.start() - 24) : match.start()]
    if match["label"]:
        return True
    mixed = not digits.isdigit() and not digits.isalpha()
    listed = expected and mixed and match.string.count("#") > 1  # A colour may be called Ticket.
    if (SERIAL.search(before) and not listed) or (
        HEX_WORDS.fullmatch(digits) and not (expected and before.endswith(("(", ": ")))
    ):
        return False
    among_hashtags = HASHTAG.search(match.string, max(0, match.start() - 30), match.end() + 30)
    if among_hashtags and digits.islower() and not before.endswith("("):
        return False
    regular = len(set(digits.lower())) == 1 or digits[::2] == digits[1::2] or digits[:2] * 3 == digits
    if not sign or sign == "# ":
        around = match.string[max(0, match.start() - 20) : match.end() + 20]
        in_list = len(re.findall(r"(?i)\b[0-9a-f]{6}\b", around)) > 1
        return expected and len(digits) == 6 and (mixed or regular or in_list or bool(sign) or digits.isupper())
    if digits.isdigit() and not regular:
        if len(digits) == 6 and re.search(r"#(?!\d{6})[0-9a-fA-F]{6}\b", match.string):
            return True  # Beside another colour.
        return (expected or before.endswith("(")) and (len(digits) > 3 or before.endswith(("(", ": ")) or not before)
    return len(digits) > 3 or expected or regular or mixed


def _from_digits(digits: str) -> str | None:
    """None for a colour that is not opaque."""
    digits = (digits if len(digits) > 4 else "".join(digit * 2 for digit in digits)).upper()
    return f"#{digits[:6]}" if digits[6:] in ("", "FF") else None


def _from_css(value: str) -> str | None:
    """None for what is no CSS colour, and "" for one that is not opaque."""
    from coloraide import Color

    if not (css := Color.match(value, fullmatch=True)):
        return None
    absurd = any(abs(value) > 1e6 for value in css.color.coords())  # Such values overflow on the way to sRGB.
    return to_hex(css.color.space(), css.color.coords(nans=False)) if css.color.alpha() == 1 and not absurd else ""
