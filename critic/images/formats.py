"""What a file is, by its first bytes and its ending, and the limits on its size."""

import re
from typing import Literal

from critic.errors import InputError

PICTURE_SUFFIXES = frozenset(
    f".{ending}"
    for ending in "png apng jpg jpeg jfif webp avif heic heif tif tiff gif bmp svg svgz psd psb ai".split()  # noqa: SIM905
)
SUFFIXES = PICTURE_SUFFIXES | {".pdf"}  # Among a brand's files, a PDF is the guide and not one of its pictures.
MAX_MEGAPIXELS = 160
MAX_FILE_MB = 1000
HEAD = 4096  # Bytes that tell what a file is.

DAMAGED = "is cut off or damaged"
TOO_LARGE = f"is larger than the limit of {MAX_MEGAPIXELS} megapixels"
RASTER = rb"(?s)\x89PNG|\xff\xd8|GIF8|RIFF....WEBP|II\*\0|MM\0\*|....ftyp(avi|hei|mif)|BM....\0{4}"
CAUSES = {
    rb"\Z": "is empty",
    rb"%!PS|\xc5\xd0\xd3\xc6": "is PostScript (EPS), which is not drawn. Export it as PDF, SVG or PNG",
    rb"PK\x03\x04": "is a ZIP archive or an office document, not an image",
    rb"(?i)\s*<(!doctype html|html)": "is a web page, not an image",
    rb"version https://git-lfs": "is a Git LFS pointer. Run `git lfs pull` to get the file itself",
    RASTER: DAMAGED,
    rb"": "is not a PNG, JPEG, WebP, AVIF, HEIC, TIFF, GIF, BMP, SVG, PDF, Illustrator or Photoshop file",
}
UNREAD = re.compile(
    r"\.(fig|sketch|xd|indd|idml|af(design|photo|pub)?|cdr|xcf|kra|procreate|[ew]mf|jxl|jp2|ico|icns|tga|exr"
    r"|dng|cr[23]|nef|arw|raf|orf|rw2)"
)


def kind_of(data: bytes) -> Literal["svg", "pdf", "photoshop", "raster"]:
    """Which reader a file goes to. The one for rasters also names the fault of anything else."""
    text = data[:HEAD].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if data.startswith(b"\x1f\x8b") or re.match(rb"<(\?xml|!--|!DOCTYPE svg|(\w+:)?svg)", text):
        return "svg"
    return "pdf" if text.startswith(b"%PDF") else "photoshop" if data.startswith(b"8BPS") else "raster"


def is_image(head: bytes) -> bool:
    """Whether a file that starts like this is one to judge, whatever it is called."""
    if kind_of(head) == "svg":  # Or any other XML, or any other gzip file.
        return re.match(rb"(?s)(?:[^<]|<[?!])*+<(\w+:)?svg\b", head.replace(b"\0", b"")) is not None
    return kind_of(head) != "raster" or re.match(RASTER, head) is not None


def why_unread(head: bytes, suffix: str = "") -> str:
    """Why a file is no image that can be read, to follow its name."""
    if UNREAD.fullmatch(suffix.lower()):
        return "is in a format that is not read. Export it as PNG, SVG or PDF"
    return next(cause for start, cause in CAUSES.items() if re.match(start, head[:HEAD]))


def check_size(pixels: int) -> None:
    if pixels > MAX_MEGAPIXELS * 1_000_000:
        raise InputError(TOO_LARGE)


def drawn_length(longest: float, what: str, notes: list[str]) -> int:
    """The pixels along a vector drawing's longer side: its own, unless that is too few or too many to judge."""
    if 256 <= longest <= 8192:
        return round(longest)
    notes.append(f"The {what} was drawn 1024 px long.")
    return 1024
