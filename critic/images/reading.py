"""Hands a file to the reader of its kind, and names the file in whatever goes wrong."""

from pathlib import Path

from PIL import Image, UnidentifiedImageError

from critic.errors import InputError
from critic.files import read_bytes
from critic.images.formats import DAMAGED, MAX_FILE_MB, TOO_LARGE, kind_of, why_unread
from critic.images.raster import read_raster


def read(path: Path) -> tuple[Image.Image, list[str]]:
    """The pixels, and what a critique should say of how they were read."""
    data = read_bytes(path, MAX_FILE_MB)
    notes: list[str] = []
    try:
        image = _decode(data, notes)
    except InputError as error:
        raise InputError(f"{path.name} {error}.") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"{path.name} {TOO_LARGE}.") from error
    except UnidentifiedImageError as error:
        raise InputError(f"{path.name} {why_unread(data, path.suffix)}.") from error
    except MemoryError as error:
        raise InputError(f"{path.name} is too large for the memory that is free.") from error
    except RecursionError as error:
        raise InputError(f"{path.name} is nested too deeply.") from error
    except Exception as error:  # Each decoder has errors of its own for a broken file.
        raise InputError(f"{path.name} {DAMAGED}.") from error
    image.info = {}
    return image, list(dict.fromkeys(notes))


def _decode(data: bytes, notes: list[str]) -> Image.Image:
    match kind_of(data):  # These readers are slow to import.
        case "svg":
            from critic.images.svg import draw_svg

            return draw_svg(data, notes)
        case "pdf":
            from critic.images.pdf import draw_pdf

            return draw_pdf(data, notes)
        case "photoshop":
            from critic.images.photoshop import read_photoshop

            return read_photoshop(data, notes)
    return read_raster(data, notes)
