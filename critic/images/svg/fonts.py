"""Fonts for an SVG's live text. Without a font that it can find, resvg leaves the text out."""

import base64
import io
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import resvg_py
from PIL import Image

from critic.errors import InputError
from critic.images.svg.elements import cannot_draw

GENERIC = {
    "serif": ("Times New Roman", "Times", "Liberation Serif", "DejaVu Serif", "Noto Serif"),
    "sans_serif": ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans", "Noto Sans"),
    "monospace": ("Consolas", "Menlo", "DejaVu Sans Mono", "Liberation Mono", "Noto Sans Mono", "Courier New"),
}
# Names that a browser always finds a font for.
STAND_INS = {"arial|helvetica|system-ui|ui-sans-serif": "sans-serif", "courier(?: new)?|ui-monospace": "monospace"}
MAX_FONT_MB = 30


class Face(NamedTuple):
    family: str
    data: bytes


def with_stand_ins(families: str) -> str:
    for names, generic in STAND_INS.items():
        families = re.sub(rf"(?i)(?<![\w-])['\"]?(?:{names})['\"]?\s*(?=,|$)", rf"\g<0>, {generic}", families)
    return families


def embedded(rules: Sequence[dict[str, str]]) -> Iterator[Face]:
    """The fonts that @font-face rules hold."""
    for rule in rules:
        if source := re.search(r"data:[^,]*base64,([\w+/=\s]+)", rule.get("src", "")):
            yield Face(rule.get("font-family", "").strip("'\""), base64.b64decode(source[1] + "=="))


@contextmanager
def options(faces: Sequence[Face], *, has_text: bool) -> Iterator[dict[str, Any]]:
    """resvg's arguments about fonts."""
    if not has_text:
        yield {"skip_system_fonts": True}
        return
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.ttf") for number in range(len(faces))]
        for face, file in zip(faces, files, strict=True):
            file.write_bytes(_unpacked(face))
        yield {**_generic_families(), "font_files": list(map(str, files))}


def _unpacked(face: Face) -> bytes:
    """As plain OpenType under the name that the style sheet gives it, which is all that resvg goes by."""
    from fontTools.ttLib import TTFont

    if face.data.startswith(b"wOF") and int.from_bytes(face.data[16:20]) > MAX_FONT_MB * 1_000_000:
        raise InputError(f"has a font that is larger than the limit of {MAX_FONT_MB} MB")
    try:
        font = TTFont(io.BytesIO(face.data))
        font.flavor = None
        font["name"].names = []
        for name_id in (1, 6):  # The family, and the PostScript name.
            font["name"].setName(face.family, name_id, 3, 1, 0x409)
        font.save(buffer := io.BytesIO())
    except Exception as error:  # Each table has errors of its own.
        raise cannot_draw(f"a damaged font, {face.family[:60]}") from error
    return buffer.getvalue()


@cache
def _generic_families() -> dict[str, str]:
    found = {kind: next(filter(_is_installed, families), "") for kind, families in GENERIC.items()}
    if not (fallback := next(filter(None, found.values()), "")):
        raise InputError("has live text, and no common font is installed. Outline the text, or install Liberation")
    families = {f"{kind}_family": found.get(kind) or fallback for kind in (*GENERIC, "cursive", "fantasy")}
    return {**families, "font_family": fallback}


def _is_installed(family: str) -> bool:
    probe = f'<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"><text y="16" font-family="{family}">H</text></svg>'  # noqa: E501
    return Image.open(io.BytesIO(resvg_py.svg_to_bytes(probe, serif_family=family))).getbbox() is not None
