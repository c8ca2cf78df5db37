"""Palettes from the files and links that designers already have."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import json5

from critic.color import Swatch
from critic.color.aco import aco_swatches
from critic.color.ase import ase_swatches
from critic.color.notation import COOLORS, find_colors
from critic.color.tables import table_swatches
from critic.color.tokens import android_swatches, css_swatches, token_swatches
from critic.errors import InputError
from critic.files import read_bytes, read_text

STYLE_SHEETS = (".css", ".scss", ".less")
TOKEN_FILES = (".json", ".json5", ".tokens")
TABLES = (".csv", ".tsv")
PALETTE_SUFFIXES = (".ase", ".aco", ".gpl", ".hex", *STYLE_SHEETS, *TOKEN_FILES)
LIMIT_MB = 2
JSON5_LIMIT = 200_000  # Characters. Its parser is hundreds of times slower than JSON's.
ANDROID = re.compile(r"(?:[^<]|<[?!])*+<resources\b")
# Paint.NET's file: comments after a semicolon, and a colour on each line with its alpha first.
PAINT_NET = re.compile(r"(?:\s*+(?:;.*+|[0-9a-fA-F]{8}[ \t]*+(?:;.*+)?$))++\s*", re.M)


def is_palette(path: Path) -> bool:
    """Whether a file is a palette and not a guide in words. With some endings, only its content tells."""
    suffix = path.suffix.lower()
    if suffix not in (".txt", ".xml", *TABLES):
        return suffix in PALETTE_SUFFIXES
    text = read_text(path)
    try:
        return bool(table_swatches(text) if suffix in TABLES else ANDROID.match(text) or PAINT_NET.fullmatch(text))
    except ValueError:  # A table of colours, with a fault that reading it will name.
        return True


def read_palette(source: Path | str) -> tuple[Swatch, ...]:
    """The opaque colours of a palette file or a Coolors link, in order. A link is read, never fetched."""
    if isinstance(source, str) and COOLORS.search(source):
        return tuple(_listed(source))
    if isinstance(source, str) and "://" in source:
        raise InputError("Only Coolors links with the colours in them can be read, as in coolors.co/264653-2a9d8f.")
    path = Path(source)
    try:
        return tuple(_swatches(path))
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise InputError(f"Cannot read the palette {path.name}: {cause}.") from error


def _swatches(path: Path) -> Iterable[Swatch]:
    suffix = path.suffix.lower()
    if suffix == ".ase":
        return ase_swatches(read_bytes(path, LIMIT_MB))
    if suffix == ".aco":
        return aco_swatches(read_bytes(path, LIMIT_MB))
    text = read_text(path, LIMIT_MB)
    if suffix == ".gpl":
        return _gimp(text)
    if suffix in STYLE_SHEETS:
        return css_swatches(text)
    if suffix in TOKEN_FILES:
        return token_swatches(_json(text))
    if ANDROID.match(text):
        return android_swatches(text)
    if PAINT_NET.fullmatch(text):
        return [Swatch(hex=f"#{digits}") for digits in re.findall(r"^[ \t]*FF([0-9A-F]{6})", text.upper(), re.M)]
    return (suffix in TABLES and table_swatches(text)) or _listed(text)


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        if not 0 < len(text) <= JSON5_LIMIT:
            raise
    try:
        return json5.loads(text)
    except ValueError as error:
        raise ValueError(str(error).replace("<string>:", "it is not JSON at line ")) from error


def _listed(text: str) -> Iterator[Swatch]:
    return (Swatch(hex=mention.hex) for mention in find_colors(text, expected=True) if mention.hex)


def _gimp(text: str) -> Iterator[Swatch]:
    if not text.lstrip().lower().startswith("gimp palette"):
        raise ValueError("it does not start with “GIMP Palette”")
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip()[:1].isdigit():
            row = re.fullmatch(r"(\d{1,3})\s+(\d{1,3})\s+(\d{1,3})(\s.*)?", line.strip())
            if not row or max(channels := [int(value) for value in row.groups()[:3]]) > 255:
                raise ValueError(f"line {number} is not three numbers from 0 to 255")
            yield Swatch(hex=f"#{bytes(channels).hex().upper()}", name=(row[4] or "").strip())
