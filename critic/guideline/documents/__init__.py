"""Any guideline file as Markdown."""

import json
import re
from functools import lru_cache
from pathlib import Path

from critic.color.palette_files import is_palette, read_palette
from critic.errors import InputError
from critic.files import read_bytes, read_text, state_of
from critic.guideline.colors.swatches import unique
from critic.guideline.documents.archives import WebPage, word_page, zipped_page
from critic.guideline.documents.blocks import blocks_of
from critic.guideline.documents.folder import Folder
from critic.guideline.documents.rendering import render
from critic.guideline.limits import check_colors

DOCUMENT_LIMIT_MB = 300
HTML_LIMIT_MB = 100  # Its pictures may be written into it.
PAGE_SUFFIXES = (".html", ".htm", ".zip", ".docx", ".pptx")
UNREADABLE = re.compile(r"\.(?:doc|rtf|od[tp]|pages|ppt|key|indd|xlsx|png|jpe?g)")


def markdown_of(path: Path) -> str:
    suffix = path.suffix.lower()
    if UNREADABLE.fullmatch(suffix):
        raise InputError(f"{path.name} cannot be read as a guideline. Save it as .docx, .pptx, PDF, HTML or text.")
    if is_palette(path):
        return _palette(path)
    if suffix in (*PAGE_SUFFIXES, ".pdf"):
        return _converted(path.absolute(), state_of(path))
    text = read_text(path)
    if text.startswith("%PDF-"):
        raise InputError(f"{path.name} is a PDF. Give it that ending.")
    return text


def web_page(path: Path) -> WebPage:
    """A file with one of the PAGE_SUFFIXES as HTML."""
    suffix = path.suffix.lower()
    if suffix in (".html", ".htm"):
        return WebPage(read_text(path, HTML_LIMIT_MB), Folder(path.parent).read)
    data = read_bytes(path, DOCUMENT_LIMIT_MB)
    if suffix == ".pptx":
        from critic.guideline.documents.slides import slides_page

        return slides_page(data, path.name)
    return word_page(data, path.name) if suffix == ".docx" else zipped_page(data, path.name)


@lru_cache(maxsize=4)
def _converted(path: Path, state: object) -> str:
    if path.suffix.lower() == ".pdf":
        from critic.guideline.documents.pdf import pdf_markdown

        return pdf_markdown(read_bytes(path, DOCUMENT_LIMIT_MB), path.name)
    if not (lines := render(blocks_of(web_page(path).html, path.name))):
        raise InputError(f"{path.name} holds no text. If a script draws the page, print it as a PDF.")
    return "\n".join(lines) + "\n"


def _palette(path: Path) -> str:
    if not (swatches := unique(read_palette(path))):
        raise InputError(f"{path.name} holds no colours.")
    check_colors(swatches, path.name)
    # A swatch's name is not prose: "link", "error" or "old red" must not decide whether it counts.
    entries = "".join(f"- {json.dumps(swatch.model_dump(), ensure_ascii=False)}\n" for swatch in swatches)
    return f"---\npalette:\n{entries}---\n"
