"""The one loader: any image file becomes colour-managed sRGB with alpha."""

import base64
import hashlib
import io
import re
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pillow_heif
import resvg_py
from PIL import Image, ImageChops, ImageCms, ImageOps, PngImagePlugin, UnidentifiedImageError

from critic.errors import InputError
from critic.files import MEGABYTE, read_bytes

SUFFIXES = frozenset(
    f".{ending}"
    for ending in "png apng jpg jpeg jfif webp avif heic heif tif tiff gif bmp svg".split()  # noqa: SIM905
)
MAX_MEGAPIXELS = 160
MAX_FILE_MB = 1000
MAX_SVG_MB = 50

# Named, because some of Pillow's other readers start outside programs.
_FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")
_DAMAGED = "is cut off or damaged"
_CAUSES = {
    rb"\Z": "is empty",
    rb"\s*%PDF": "is a PDF, not an image. Export the page as PNG",
    rb"%!PS|\xc5\xd0\xd3\xc6": "is PostScript, not an image. Export it as PNG or SVG",
    rb"8BPS": "is a Photoshop document. Export it as PNG",
    rb"PK\x03\x04": "is a ZIP archive or an office document, not an image",
    rb"(?i)\s*<(!doctype html|html)": "is a web page, not an image",
    rb"(?s)\x89PNG|\xff\xd8|GIF8|RIFF....WEBP|II\*\0|MM\0\*|....ftyp(avi|hei|mif)": _DAMAGED,
    rb"": "is not a PNG, JPEG, WebP, AVIF, HEIC, TIFF, GIF, BMP or SVG image",
}
_TOO_LARGE = f"is larger than the limit of {MAX_MEGAPIXELS} megapixels"
_GROUNDS = (255, 48, 128)  # Greys for a transparent image to stand on, in order of preference.
_SAVING: dict[str, dict[str, Any]] = {
    "PNG": {"compress_level": 2},
    "JPEG": {"quality": 92, "subsampling": 0},
    "WEBP": {"quality": 92, "method": 2},
}
_MADE_BY_AI = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description rdf:about="" xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" '
    'Iptc4xmpExt:DigitalSourceType="http://cv.iptc.org/newscodes/digitalsourcetype/trainedAlgorithmicMedia"/>'
    "</rdf:RDF></x:xmpmeta>"
)
_SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
# The profile's header holds the time at which it was made. A fixed date gives equal pixels equal bytes.
_SRGB_TAG = _SRGB.tobytes()[:24] + bytes.fromhex("07d000010001000000000000") + _SRGB.tobytes()[36:]

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 1_000_000


class Picture:
    """An image file. It is decoded only when its pixels are needed, so a cached verdict costs one hash."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).absolute()

    @cached_property
    def digest(self) -> str:
        return digest_of(read_bytes(self.path, MAX_FILE_MB))

    @property
    def image(self) -> Image.Image:
        """Upright, in sRGB and without metadata. It is RGBA if any of it is transparent, else RGB."""
        return self._decoded[0]

    @property
    def size(self) -> tuple[int, int]:
        """Width and height, upright."""
        return self.image.size

    @property
    def note(self) -> str:
        """What a critique should say of how the file was read, such as which frame."""
        return " ".join(self._decoded[1])

    @property
    def generated(self) -> bool:
        """Whether the file is marked as made by AI."""
        return re.search(rb"[tT]rainedAlgorithmicMedia", read_bytes(self.path, MAX_FILE_MB)) is not None

    def flat(self, longest: int) -> Image.Image:
        """RGB for a model, on a ground that shows the image, and no larger than `longest` on a side."""
        size = within(self.size, longest)
        if self.image.mode == "RGB":
            return _shrink(self.image, size)
        return _on_ground(_shrink(self.image.convert("RGBa"), size).convert("RGBA"))

    def on_paper(self, longest: int) -> Image.Image:
        """As `flat`, but on white unless hardly anything would show there: artwork is mostly drawn for a page."""
        if self.image.mode == "RGB":
            return self.flat(longest)
        art = _shrink(self.image.convert("RGBa"), within(self.size, longest)).convert("RGBA")
        page = Image.alpha_composite(Image.new("RGBA", art.size, "white"), art).convert("RGB")
        showing, drawn = sum(page.convert("L").histogram()[:243]), sum(art.getchannel("A").histogram()[32:])
        return page if showing > drawn / 50 else _on_ground(art)

    @property
    def _decoded(self) -> tuple[Image.Image, list[str]]:
        # Not a cached_property: in Python 3.11 that holds one lock for all pictures, and threads would take turns.
        if "_read" not in vars(self):
            self._read = _read(self.path)
        return self._read


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def within(size: tuple[int, int], longest: int) -> tuple[int, int]:
    """The size, scaled down if need be so that neither side is over `longest`."""
    scale = min(1, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def fit(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Crop and scale to the size, never stretching."""
    return ImageOps.fit(image, size, Image.Resampling.LANCZOS)


def encode(image: Image.Image, format: str = "PNG", *, generated: bool = False) -> bytes:
    """PNG, JPEG or WEBP bytes, tagged sRGB and, if `generated`, marked as made by AI."""
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    if format == "JPEG" and image.mode == "RGBA":
        image = _on_ground(image)
    image.info = {}
    chunks = PngImagePlugin.PngInfo()
    if generated:
        chunks.add_itxt("XML:com.adobe.xmp", _MADE_BY_AI)
    xmp = _MADE_BY_AI.encode() if generated else b""
    buffer = io.BytesIO()
    image.save(buffer, format, icc_profile=_SRGB_TAG, pnginfo=chunks, xmp=xmp, **_SAVING[format])
    return buffer.getvalue()


def data_url(image: Image.Image) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(encode(image, 'JPEG')).decode()}"


def _shrink(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)


def _on_ground(image: Image.Image) -> Image.Image:
    """The image on the first ground into which no great part of it vanishes."""
    histogram = image.convert("L").histogram(image.getchannel("A").point(lambda alpha: 255 * (alpha > 32)))
    lost = {grey: sum(histogram[max(0, grey - 40) : grey + 41]) for grey in _GROUNDS}
    grey = min(_GROUNDS, key=lambda grey: max(lost[grey], sum(histogram) / 3))
    ground = Image.new("RGB", image.size, (grey, grey, grey))
    ground.paste(image, mask=image)
    return ground


def _read(path: Path) -> tuple[Image.Image, list[str]]:
    data = read_bytes(path, MAX_FILE_MB)
    notes: list[str] = []
    try:
        image = _open(_draw_svg(data, notes) if _is_svg(data) else data)
        if image.format != "MPO" and (frames := getattr(image, "n_frames", 1)) > 1:  # MPO: a photo and its depth map.
            part = {"TIFF": "Page", "HEIF": "Picture"}.get(image.format or "", "Frame")
            notes.append(f"{part} {image.tell() + 1} of {frames} was judged.")
        ImageOps.exif_transpose(image, in_place=True)
        upright = _in_srgb(image, notes)
        if upright.format == "WEBP":  # Its decoder reads its own `info` again at each use.
            upright = upright.copy()
    except InputError as error:
        raise InputError(f"{path.name} {error}.") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"{path.name} {_TOO_LARGE}.") from error
    except UnidentifiedImageError as error:
        cause = next(cause for start, cause in _CAUSES.items() if re.match(start, data[:256]))
        raise InputError(f"{path.name} {cause}.") from error
    except MemoryError as error:
        raise InputError(f"{path.name} is too large for the memory that is free.") from error
    except Exception as error:  # Each decoder has errors of its own for a broken file.
        raise InputError(f"{path.name} {_DAMAGED}.") from error
    upright.info = {}
    return upright, notes


def _open(data: bytes) -> Image.Image:
    image = Image.open(io.BytesIO(data), formats=_FORMATS)
    if image.width * image.height > MAX_MEGAPIXELS * 1_000_000:
        raise InputError(_TOO_LARGE)
    return image


def _in_srgb(image: Image.Image, notes: list[str]) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to white.
        scale = 255 if image.mode == "F" else 1 / 257
        image = image.convert("F").point(lambda level: level * scale + 0.5).convert("L")
    plain = _plain(image)
    if not profile or image.mode == "LAB":
        if image.mode == "CMYK":
            notes.append("The file is CMYK without a colour profile, so its colours are approximate.")
        return plain
    mode = "CMYK" if image.mode == "CMYK" else "L" if profile[16:20] == b"GRAY" else "RGB"
    intent, flags = ImageCms.Intent.RELATIVE_COLORIMETRIC, ImageCms.Flags.BLACKPOINTCOMPENSATION
    try:
        transform = ImageCms.buildTransform(io.BytesIO(profile), _SRGB, mode, "RGB", intent, flags)
    except ImageCms.PyCMSError:
        notes.append("The file's colour profile cannot be used, so its colours were taken as sRGB.")
        return plain
    if mode == "RGB" and _changes_nothing(transform):
        return plain
    managed = transform.apply(image if image.mode == mode else plain.convert(mode))
    if plain.mode == "RGBA":
        managed.putalpha(plain.getchannel("A"))
    return managed


def _plain(image: Image.Image) -> Image.Image:
    """RGB, or RGBA if it needs to be. A photograph is not copied, since it can take half a gigabyte."""
    image.load()
    if image.has_transparency_data and (image := image.convert("RGBA")).getchannel("A").getextrema() != (255, 255):
        return image
    return image if image.mode == "RGB" else image.convert("RGB")


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    """Whether the profile is one of the many copies of sRGB, which would only cost time and rounding."""
    probe = Image.frombytes("RGB", (85, 1), bytes(step * 101 % 256 for step in range(255)))
    return max(ImageChops.difference(probe, transform.apply(probe)).tobytes()) <= 1


def _is_svg(data: bytes) -> bool:
    start = data[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return re.match(rb"<(\?xml|!--|!DOCTYPE svg|(\w+:)?svg)", start) is not None


def _draw_svg(data: bytes, notes: list[str]) -> bytes:
    """A PNG of the drawing. The renderer would follow links, so it is given none."""
    if len(data) > MAX_SVG_MB * MEGABYTE:
        raise InputError(f"is larger than the limit of {MAX_SVG_MB} MB for an SVG")
    root = ElementTree.fromstring(data.lstrip())
    if root.tag.rpartition("}")[2] != "svg":
        raise InputError("is XML, but not an SVG image")
    links = [
        element.attrib.pop(name)
        for element in root.iter()
        for name, target in element.items()
        if name.endswith("href") and not element.tag.endswith("}a") and not _is_inside(target)
    ]
    if links:
        notes.append("What the SVG links to was left out; embed it as PNG or JPEG to have it judged.")
    longest = max(_svg_size(root))
    if not 256 <= longest <= 8192:
        longest = 1024
        notes.append("The SVG was drawn 1024 px long.")
    text = ElementTree.tostring(root, encoding="unicode")
    has_text = any(element.tag.endswith("text") for element in root.iter())
    return resvg_py.svg_to_bytes(text, width=longest, height=longest, dpi=96, skip_system_fonts=not has_text)


def _is_inside(target: str) -> bool:
    if embedded := re.fullmatch(r"data:im(?:age|g)/(?:png|jpe?g|gif|webp);base64,([\w+/=\s]*)", target):
        _open(base64.b64decode(embedded[1]))  # Holds it to the limit on size.
        return True
    return re.fullmatch(r"#[^/\\]*", target) is not None


def _svg_size(root: ElementTree.Element) -> list[int]:
    """The width and height in pixels, or those of the view box, or zero."""
    sides = [root.get(side, "").removesuffix("px") for side in ("width", "height")]
    box = root.get("viewBox", "").replace(",", " ").split()[2:]
    for pair in (sides, box):
        if pair and all(re.fullmatch(r"\d+(\.\d+)?", side) for side in pair):
            return [round(float(side)) for side in pair]
    return [0]
