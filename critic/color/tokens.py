"""Named colours that may point at one another: design tokens, style sheets' variables and Android's resources."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree import ElementTree

import tinycss2

from critic.color import Swatch
from critic.color.figma import channels_hex, figma_values
from critic.color.notation import parse_color, to_hex

ALIAS = re.compile(r"\{([^{}]+?)(?:\.value)?\}|var\(\s*--([\w-]+)[^()]*\)|[$@]([\w-]+)")
MAX_DEPTH = 32


def token_swatches(tree: Any) -> list[Swatch]:
    """The opaque colours of W3C or Style Dictionary tokens, Figma's variables, or plain nested names and values.

    Raises ValueError for a colour token that is broken.
    """
    return _resolved(list(_tokens(tree, ())))


def css_swatches(css: str) -> list[Swatch]:
    """A style sheet's colour variables or, if it has none, the colours of its rules."""
    declared = list(_declarations(tinycss2.parse_blocks_contents(css, skip_comments=True), 0))
    variables = [(name[2:], _with_function(value)) for name, value in declared if name.startswith("--")]
    # Sass and Less variables are not CSS, so the parser passes over them.
    css = re.sub(r"(?s:/\*.*?(?:\*/|\Z))|(?<!:)//.*", "", css)
    variables += re.findall(r"^[ \t]*[$@]([\w-]+)[ \t]*:[ \t]*([^;!\n]+)", css, re.M)
    for name, entries in re.findall(r"^[ \t]*[$@]([\w-]+)[ \t]*:\s*[({]([^;]*)", css, re.M):  # Maps.
        pairs = re.findall(r"""(?<![\w-])([\w-]+)["']?\s*:\s*([\w-]+\([^()]*\)|[#$@]?[\w-]+)""", entries)
        variables += [(f"{name}.{key}", value) for key, value in pairs]
    return _resolved(variables) or list(dict.fromkeys(Swatch(hex=swatch.hex) for swatch in _resolved(declared)))


def android_swatches(xml: str) -> list[Swatch]:
    """The opaque colours of Android's colors.xml, where alpha comes first. Raises ValueError if it is not XML."""
    try:
        colors = ElementTree.fromstring(xml.lstrip()).iter("color")
    except ElementTree.ParseError as error:
        raise ValueError(f"it is not XML ({error})") from error
    named = []
    for color in colors:
        value = (color.text or "").strip().replace("@color/", "@").removeprefix("@android:color/")
        named.append((color.get("name", ""), re.sub(r"^#(..(?=.{6}$)|.(?=.{3}$))(.*)", r"#\2\1", value)))
    return _resolved(named)


def _with_function(value: str) -> str:
    """Tailwind and shadcn keep bare channels in a variable, and put hsl() or rgb() round it where it is used."""
    if re.fullmatch(r"[\d.]+(deg)?([ ,]+[\d.]+%){2}", value):
        return f"hsl({value})"
    is_rgb = re.fullmatch(r"\d{1,3}([ ,]+\d{1,3}){2}", value) and max(map(int, re.findall(r"\d+", value))) <= 255
    return f"rgb({value})" if is_rgb else value


def _declarations(nodes: list[Any], depth: int) -> Iterator[tuple[str, str]]:
    for node in nodes:
        if node.type == "declaration":
            yield node.name, tinycss2.serialize(node.value).strip()
        elif getattr(node, "content", None) and depth < MAX_DEPTH:
            yield from _declarations(tinycss2.parse_blocks_contents(node.content, skip_comments=True), depth + 1)


def _tokens(node: Any, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if isinstance(node, str):
        yield ".".join(path), node
    elif isinstance(node, list) and len(path) < MAX_DEPTH:
        for item in node:
            yield from _tokens(item, (*path, str(item.get("name", "")) if isinstance(item, Mapping) else ""))
    elif isinstance(node, Mapping) and len(path) < MAX_DEPTH:
        if isinstance(node.get("valuesByMode"), Mapping):
            yield from figma_values(node)
        elif all(isinstance(node.get(key), int | float) for key in "rgb"):
            yield ".".join(path), channels_hex(node)
        elif key := next((key for key in ("$value", "value", "hex") if key in node), None):
            if re.match(r"(?i)\s*colou?r", str(node.get("$type") or "color")) and node.get("alpha", 1) in (1, "1"):
                yield ".".join(path), _css(node[key], ".".join(path))
        else:
            for name, child in node.items():
                if not str(name).startswith("$") or name == "$root":
                    yield from _tokens(child, (*path, str(name)))


def _css(value: Any, name: str) -> str:
    if not isinstance(value, Mapping):
        return value if isinstance(value, str) else ""
    if value.get("alpha", 1) not in (1, "1"):
        return ""
    if "hex" in value or "colorSpace" not in value:
        return str(value.get("hex") or channels_hex(value))
    try:
        space, numbers = value["colorSpace"], [0.0 if part == "none" else float(part) for part in value["components"]]
        if space in ("hsl", "hwb"):
            numbers[1:] = [number / 100 for number in numbers[1:]]
        return to_hex(space, numbers)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"the token {name} has a colour space or components that give no colour") from error


def _resolved(named: list[tuple[str, str]]) -> list[Swatch]:
    values = dict(reversed(named))
    swatches = []
    for name, value in named:
        for _ in range(MAX_DEPTH):
            if not (alias := ALIAS.fullmatch(value.strip())):
                break
            value = values.get(alias[1] or alias[2] or alias[3], "")
        # A bare number, such as a font weight, is no short hex.
        if not (value.isdigit() and len(value) != 6) and (hex := parse_color(value[:200])):
            swatches.append(Swatch(hex=hex, name=name.strip(".")))
    return swatches
