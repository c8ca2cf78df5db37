"""CSS values in the older spellings that resvg reads."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import tinycss2
from coloraide import Color

COLORS = ("fill", "stroke", "color", "stop-color", "flood-color", "lighting-color", "background-color")
KEYWORDS = {"currentcolor": "currentColor", "canvas": "#ffffff", "canvastext": "#000000"}
NUMBERS = re.compile(r"(\w+-)?opacity|stroke-(width|miterlimit|dashoffset)")
DEGREES = {"deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}
# For each property, the values that a browser draws and resvg does not.
UNDRAWN = {
    "all": ".*",
    "clip-path": r"(?!none|url\().*",
    "mask": r"(?!none|url\(#[^)]*\)$).*",
    "mix-blend-mode": "plus-.*",
    "vector-effect": "non-scaling-stroke",
    "text-transform": "uppercase|lowercase|capitalize",
    **dict.fromkeys(
        ("mask-image", "-webkit-mask-image", "offset-path", "rotate", "scale", "translate", "background-image"),
        r"(?!none).*",
    ),
}
LONGEST = 100_000  # Characters. Variables that repeat one another could grow without end.
MAX_DEPTH = 32


class UndrawnError(Exception):
    """A value is good CSS that cannot be put to resvg."""


def substituted(value: str, variables: Mapping[str, str], depth: int = 0) -> str | None:
    """The value with each var() filled in, or None if one has no value."""
    if "var(" not in value.lower():
        return value
    parts = []
    for token in tinycss2.parse_component_value_list(value, True):
        part: str | None = token.serialize()
        if token.type == "function" and depth < MAX_DEPTH:
            inside = tinycss2.serialize(token.arguments)
            name, comma, fallback = inside.partition(",")
            if token.lower_name != "var":
                part = (filled := substituted(inside, variables, depth + 1)) and f"{token.name}({filled})"
            elif (part := variables.get(name.strip())) is None and comma:
                part = substituted(fallback.strip(), variables, depth + 1)
        if part is None:
            return None
        parts.append(part)
    if sum(map(len, parts)) > LONGEST:
        raise UndrawnError
    return "".join(parts)


@lru_cache(maxsize=8192)
def plain(name: str, value: str, dark: bool) -> str | None:
    """The value for resvg, or None for one that a browser ignores. `dark` is the element's colour scheme."""
    if value.lower() in ("inherit", "initial", "unset", "revert") and name != "all":
        return value.lower()
    tokens = _tokens(value)
    if name in COLORS:
        return _paint(tokens, dark, is_paint=name in ("fill", "stroke"))
    if name == "transform":
        return "scale(1)" if value == "none" else " ".join(map(_transform, tokens))
    if name == "d":
        return str(tokens[0].arguments[0].value) if value.startswith("path(") else "" if value == "none" else None
    if NUMBERS.fullmatch(name) and len(tokens) == 1 and tokens[0].type == "ident":
        return None
    if len(tokens) == 1 and tokens[0].type == "ident" and name in ("display", "visibility", "mix-blend-mode"):
        value = value.lower()
    if "(" in value and name != "font-family":
        value = " ".join(_part(token, dark) for token in tokens)
    if re.search(r"\b(calc|min|max|clamp|env)\(|\d(v[wh]|vmin|vmax|rem|ch)\b", re.sub(r"url\(.*?\)", "", value)):
        raise UndrawnError
    if name in UNDRAWN and re.fullmatch(UNDRAWN[name], value):
        raise UndrawnError
    return value or None


def as_shadow(color: str) -> str:
    """resvg takes the colour of a shadow in an sRGB filter for linear light, so that is how it gets it."""
    if not color.startswith("#"):
        return color
    linear = Color(color).convert("srgb-linear")
    return _hex(Color("srgb", linear.coords(), linear.alpha()))


def _tokens(value: str) -> list[Any]:
    return [token for token in tinycss2.parse_component_value_list(value, True) if token.type != "whitespace"]


def _part(token: Any, dark: bool) -> str:
    if token.type == "function" and token.lower_name == "drop-shadow":
        arguments = _tokens(tinycss2.serialize(token.arguments))
        parts = (as_shadow(_color(each, dark) or each.serialize()) for each in arguments)
        return f"drop-shadow({' '.join(parts)})"
    return _url(token) or str(token.serialize())


def _url(token: Any) -> str | None:
    if token.type != "url" and getattr(token, "lower_name", "") != "url":
        return None
    if not (target := token.value if token.type == "url" else token.arguments[0].value).startswith("#"):
        raise UndrawnError
    return f"url({target})"


def _paint(tokens: list[Any], dark: bool, *, is_paint: bool) -> str | None:
    # A colour for print follows its sRGB value, which is the one for screens.
    tokens = [each for each in tokens if not re.match(r"icc-|device-|cielab", getattr(each, "lower_name", ""))]
    if is_paint and tokens and (url := _url(tokens[0])):
        return f"{url} {_paint(tokens[1:], dark, is_paint=True) or ''}".strip()
    if len(tokens) != 1:
        return None
    if is_paint and (word := getattr(tokens[0], "lower_value", "")) in ("none", "context-fill", "context-stroke"):
        return word
    return _color(tokens[0], dark)


def _color(token: Any, dark: bool) -> str | None:
    text = token.serialize().lower()
    if text in KEYWORDS:
        return KEYWORDS[text]
    if token.type == "function" and token.lower_name in ("light-dark", "color-mix"):
        parts: list[list[Any]] = [[]]
        for each in _tokens(tinycss2.serialize(token.arguments)):
            parts.append([]) if each == "," else parts[-1].append(each)
        if token.lower_name == "color-mix":
            return _mixed(parts, dark)
        return _paint(parts[dark], dark, is_paint=False) if len(parts) == 2 else None
    if found := Color.match(text, fullmatch=True):
        return _hex(found.color)
    if token.type == "function":
        raise UndrawnError
    return None


def _mixed(parts: list[list[Any]], dark: bool) -> str:
    if len(parts) != 3 or len(parts[0]) != 2 or (space := parts[0][1].serialize().lower()) not in Color.CS_MAP:
        raise UndrawnError
    colors = [next((_color(t, dark) for t in part if t.type != "percentage"), None) or "" for part in parts[1:]]
    first, second = (next((t.value for t in part if t.type == "percentage"), None) for part in parts[1:])
    first = first if first is not None else 50 if second is None else 100 - second
    second = 100 - first if second is None else second
    if not all(color.startswith("#") for color in colors) or first + second <= 0:
        raise UndrawnError
    mixed = Color(colors[0]).mix(colors[1], second / (first + second), space=space)
    return _hex(mixed.set("alpha", mixed.alpha() * min(1, (first + second) / 100)))


def _hex(color: Color) -> str:
    return color.convert("srgb").to_string(hex=True, fit="clip")  # Browsers clip a wide colour too.


def _transform(token: Any) -> str:
    """A CSS transform function as SVG's, which has no units."""
    numbers = []
    for each in getattr(token, "arguments", ()):
        if each.type == "number" or getattr(each, "lower_unit", "") in ("px", *DEGREES):
            numbers.append(each.value * DEGREES.get(getattr(each, "lower_unit", ""), 1))
        elif each.type != "whitespace" and each != ",":
            raise UndrawnError
    match getattr(token, "lower_name", ""), numbers:
        case ("matrix" | "translate" | "scale" | "rotate") as name, _:
            return f"{name}({' '.join(map(str, numbers))})"
        case ("translatex", [x]) | ("translatey", [x]):
            return f"translate({x} 0)" if token.lower_name.endswith("x") else f"translate(0 {x})"
        case ("scalex", [x]) | ("scaley", [x]):
            return f"scale({x} 1)" if token.lower_name.endswith("x") else f"scale(1 {x})"
        case ("skewx" | "skewy") as name, [angle]:
            return f"skew{name[-1].upper()}({angle})"
    raise UndrawnError
