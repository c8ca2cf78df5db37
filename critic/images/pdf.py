"""The first page of a PDF, or the first artboard of an Illustrator file, which is a PDF too."""

import re
import threading

import pypdfium2
from PIL import Image

from critic.errors import InputError
from critic.images.formats import drawn_length
from critic.images.profiles import in_srgb

PDFIUM = threading.Lock()  # The library may serve only one thread at a time.
PLACEHOLDER = re.compile(r"Illustrator.{0,40}saved\s+without\s+PDF\s+Content", re.I | re.S)


def draw_pdf(data: bytes, notes: list[str]) -> Image.Image:
    """A pixel for each point, as design programs export them. An artboard is transparent, and a page is white."""
    is_artwork = b"/AIPrivateData" in data or b"/AIPDFPrivateData" in data
    part = "artboard" if is_artwork else "page"
    try:
        with PDFIUM, pypdfium2.PdfDocument(data) as document:
            document.init_forms()
            page = document[0]
            if PLACEHOLDER.search(page.get_textpage().get_text_bounded()):
                raise InputError("holds no drawing that can be read. Save it with “Create PDF Compatible File”")
            if len(document) > 1:
                notes.append(f"{part.capitalize()} 1 of {len(document)} was judged.")
            longest = max(page.get_size())
            scale = (drawn_length(longest, part, notes) - 0.001) / longest  # The library rounds up.
            bitmap = page.render(scale, fill_color=(255, 255, 255, 0 if is_artwork else 255))
            image = bitmap.to_pil().copy()
            bitmap.close()
    except pypdfium2.PdfiumError as error:
        raise InputError("is a PDF that cannot be opened; it may be damaged or need a password") from error
    return in_srgb(image, notes)
