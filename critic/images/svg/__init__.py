"""An SVG as a browser draws it on a light page. resvg does the drawing, once the CSS has been worked out for it."""

import base64
import gzip
import io
import re
from dataclasses import dataclass, field
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import resvg_py
from PIL import Image, ImageColor

from critic.errors import InputError
from critic.files import MEGABYTE
from critic.images.formats import check_size, drawn_length, kind_of
from critic.images.profiles import in_srgb
from critic.images.raster import read_raster
from critic.images.svg import fonts
from critic.images.svg.cascade import Sheet
from critic.images.svg.elements import HREFS, cannot_draw, check_drawn, href_of, tag_of
from critic.images.svg.styles import Styles

MAX_SVG_MB = 50
MAX_NESTING = 4  # SVGs embedded in one another.
DATA_URL = re.compile(r"data:([^,]*),(.*)", re.S)


def draw_svg(data: bytes, notes: list[str]) -> Image.Image:
    drawing, root = _Drawing(notes), _parse(data)
    longest = drawn_length(max(_size(root)), "SVG", notes)
    background = drawing.prepare(root)
    _scale(root, longest)
    with fonts.options(drawing.faces, has_text=drawing.has_text) as options:
        try:
            text = ElementTree.tostring(root, encoding="unicode")
            png = resvg_py.svg_to_bytes(text, width=longest, height=longest, dpi=96, **options)
        except ValueError as error:
            raise InputError(f"cannot be drawn: {error}") from error
    image = Image.open(io.BytesIO(png)).convert("RGBA")
    if background:
        image = Image.alpha_composite(Image.new("RGBA", image.size, ImageColor.getrgb(background)), image)
    return in_srgb(image, notes)


@dataclass
class _Drawing:
    """What an SVG and those embedded in it have in common."""

    notes: list[str]
    faces: list[fonts.Face] = field(default_factory=list)
    has_text: bool = False
    pixels: int = 0

    def prepare(self, root: Element, depth: int = 0) -> str:
        """Rewrite the tree in the terms that resvg knows, and give its background colour, if any."""
        sheet = Sheet(root, _size(root))
        styles = Styles(root, sheet)
        drawn = check_drawn(root, styles, self.notes)
        if any(tag_of(element) == "text" for element in drawn):
            self.has_text = True
            self.faces += fonts.embedded(sheet.font_faces)
            self.notes.append("Live text is drawn with the embedded or installed fonts. Outline it to fix its shape.")
        for element in root.iter():  # resvg would follow links, so it is given none.
            target = href_of(element)
            for name in HREFS:
                element.attrib.pop(name, None)
            if target.startswith("#") and tag_of(element) != "image":
                if target[1:] in styles.by_id:  # Else resvg may take it for a file's name.
                    element.set("href", target)
            elif target and element in drawn and tag_of(element) not in ("a", "script"):
                element.set("href", self._embedded(target, tag_of(element), depth))
        return styles.background

    def _embedded(self, target: str, tag: str, depth: int) -> str:
        """The picture of a data URL, checked and in sRGB."""
        if not (url := DATA_URL.fullmatch(target)) or tag not in ("image", "feImage"):
            raise InputError(f"links to {target[:80]}, which is not read. Embed it in the SVG")
        data = unquote_to_bytes(url[2])
        data = base64.b64decode(data + b"==") if url[1].endswith("base64") else data
        if kind_of(data) == "svg":
            if depth == MAX_NESTING:
                raise InputError(f"has SVGs embedded in one another more than {MAX_NESTING} deep")
            if self.prepare(root := _parse(data), depth + 1):
                raise cannot_draw("a background on an embedded SVG")
            return f"data:image/svg+xml;base64,{base64.b64encode(ElementTree.tostring(root)).decode()}"
        try:
            image = read_raster(data, self.notes)
        except OSError as error:
            raise cannot_draw("an embedded picture that is damaged or of an unknown kind") from error
        self.pixels += image.width * image.height
        check_size(self.pixels)
        image.save(buffer := io.BytesIO(), "PNG", compress_level=1)
        return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _parse(data: bytes) -> Element:
    if data.startswith(b"\x1f\x8b"):
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_SVG_MB * MEGABYTE + 1)
        if kind_of(data) != "svg":
            raise InputError("is a gzip archive, not an image")
    if len(data) > MAX_SVG_MB * MEGABYTE:
        raise InputError(f"is larger than the limit of {MAX_SVG_MB} MB for an SVG")
    root = ElementTree.fromstring(data.lstrip())
    if tag_of(root) != "svg":
        raise InputError("is XML, but not an SVG image")
    if re.search(rb"<\?xml-stylesheet", data):
        raise InputError("links to a style sheet, which is not read. Embed it in the SVG")
    return root


def _size(root: Element) -> list[float]:
    """The width and height in pixels, or those of the view box, or zero."""
    sides = [root.get(side, "").removesuffix("px") for side in ("width", "height")]
    box = root.get("viewBox", "").replace(",", " ").split()[2:]
    for pair in (sides, box):
        if len(pair) == 2 and all(re.fullmatch(r"\d*\.?\d+", side) for side in pair):
            return [float(side) for side in pair]
    return [0, 0]


def _scale(root: Element, longest: int) -> None:
    """Give the root its size in the picture. resvg would round a small one first, which stretches the drawing."""
    if min(size := _size(root)) > 0:
        root.attrib.setdefault("viewBox", f"0 0 {size[0]} {size[1]}")
        for name, side in zip(("width", "height"), size, strict=True):
            root.set(name, str(max(1, round(side * longest / max(size)))))
