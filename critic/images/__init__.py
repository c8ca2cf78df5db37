"""The one loader: any image file becomes colour-managed sRGB with alpha."""

import base64
import hashlib
import io
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps, PngImagePlugin

from critic.files import read_bytes
from critic.images.formats import MAX_FILE_MB, PICTURE_SUFFIXES, SUFFIXES, kind_of
from critic.images.profiles import SRGB, cicp_of
from critic.images.reading import read

__all__ = [
    "MAX_FILE_MB",
    "PICTURE_SUFFIXES",
    "SUFFIXES",
    "Picture",
    "data_url",
    "digest_of",
    "encode",
    "fit",
    "within",
]

VERSION = 1  # Part of `Picture.key`: raise it whenever a design file's pixels come out differently.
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
# The profile's header holds the time at which it was made. A fixed date gives equal pixels equal bytes.
_SRGB_TAG = SRGB.tobytes()[:24] + bytes.fromhex("07d000010001000000000000") + SRGB.tobytes()[36:]


class Picture:
    """An image file. It is decoded only when its pixels are needed, so a cached verdict costs one hash."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).absolute()

    @property
    def digest(self) -> str:
        """The hash of the file's bytes."""
        return self._hashes[0]

    @property
    def key(self) -> str:
        """Stands for the pixels in a cache key. It is the digest, unless they also depend on how we draw the file."""
        return self._hashes[1]

    @cached_property
    def _hashes(self) -> tuple[str, str]:
        digest = digest_of(data := read_bytes(self.path, MAX_FILE_MB))
        return digest, digest if kind_of(data) == "raster" and not cicp_of(data) else f"{digest}-{VERSION}"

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
            self._read = read(self.path)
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
