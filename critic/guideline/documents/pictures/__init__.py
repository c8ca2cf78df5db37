"""The pictures in a guide, each proposed as an approved or a rejected example, or left out with the reason."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Literal

from critic.errors import InputError
from critic.files import MEGABYTE, read_bytes
from critic.guideline.documents import DOCUMENT_LIMIT_MB, PAGE_SUFFIXES, markdown_of, web_page
from critic.guideline.documents.blocks import PICTURE, blocks_of
from critic.guideline.documents.folder import Folder
from critic.guideline.documents.pictures.figure import Figure
from critic.guideline.documents.pictures.in_html import figures_in
from critic.guideline.documents.pictures.in_markdown import html_of
from critic.guideline.documents.pictures.screening import reason_in_pixels, reason_in_words
from critic.guideline.documents.pictures.sources import data_in, path_in
from critic.guideline.documents.rendering import render
from critic.images import Picture
from critic.records import Record

MOST_PICTURES = 200
MAX_TOTAL_MB = 300
MAX_TOTAL_MEGAPIXELS = 1000
FURNITURE = 3  # A picture that stands in this many places decorates the pages.
SIGNATURES = {b"\x89PNG": ".png", b"\xff\xd8": ".jpg", b"GIF8": ".gif", b"RIFF": ".webp", b"BM": ".bmp"}
SIGNATURES |= {b"II*": ".tif", b"MM\0*": ".tif", b"ftypavi": ".avif", b"ftyp": ".heic", b"<": ".svg"}


class Example(Record):
    data: bytes  # Empty if the picture could not be read.
    suffix: str  # Such as ".png".
    caption: str
    heading: str
    place: str  # "line 12", "page 4" or "slide 3".
    side: Literal["approved", "rejected"]
    left_out: str = ""  # Why it is no example.


def examples_in(path: Path) -> list[Example]:
    """The guide's first 200 pictures, in reading order. Raises InputError if the guide itself cannot be read."""
    figures = list(islice(_figures(path), MOST_PICTURES))
    uses, seen = Counter(figure.data for figure in figures), set[bytes]()
    examples, pixels = [], 0
    with tempfile.TemporaryDirectory() as folder:
        for figure in figures:
            reason = figure.left_out or reason_in_words(figure)
            if not reason and uses[figure.data] >= FURNITURE:
                reason = "It is repeated throughout the guide."
            elif not reason and figure.data in seen:
                reason = "It repeats an earlier picture."
            elif not reason and pixels > MAX_TOTAL_MEGAPIXELS * 1_000_000:
                reason = f"The pictures before it reach the limit of {MAX_TOTAL_MEGAPIXELS:,} megapixels."
            elif not reason:
                seen.add(figure.data)
                picture = Picture(Path(folder, "It"))  # The loader's messages begin with the file's name.
                picture.path.write_bytes(figure.data)
                try:
                    reason = reason_in_pixels(picture)
                    pixels += picture.size[0] * picture.size[1]
                except InputError as error:
                    reason = str(error)
            examples.append(_example(figure, reason))
    return examples


def _figures(path: Path) -> Iterator[Figure]:
    if path.suffix.lower() == ".pdf":
        from critic.guideline.documents.pictures.in_pdf import pdf_figures

        return iter(pdf_figures(read_bytes(path, DOCUMENT_LIMIT_MB), path.name, MOST_PICTURES))
    if path.suffix.lower() not in PAGE_SUFFIXES:
        html = html_of(markdown_of(path), path.name)
        return _loaded(figures_in(blocks_of(html, path.name)), Folder(path.parent).read)
    page = web_page(path)
    blocks = blocks_of(page.html, path.name)
    figures = figures_in(blocks)
    if path.suffix.lower() != ".pptx":  # As for rules, the lines are those of the Markdown.
        lines = (number for number, text in enumerate(render(blocks), 1) for _ in range(text.count(PICTURE)))
        figures = (replace(figure, place=f"line {line}") for figure, line in zip(figures, lines, strict=False))
    return _loaded(figures, page.read)


def _loaded(figures: Iterable[Figure], read: Callable[[str], bytes]) -> Iterator[Figure]:
    total = 0
    for figure in figures:
        try:
            if total > MAX_TOTAL_MB * MEGABYTE:
                raise InputError(f"The pictures before it reach the limit of {MAX_TOTAL_MB} MB.")
            data = data_in(figure.source) if figure.source.startswith("data:") else read(path_in(figure.source))
            total += len(data)
            yield replace(figure, data=data)
        except InputError as error:
            yield replace(figure, left_out=str(error))


def _example(figure: Figure, reason: str) -> Example:
    return Example(
        data=figure.data,
        suffix=next((suffix for start, suffix in SIGNATURES.items() if start in figure.data[:12]), ""),
        caption=figure.caption or figure.alt,
        heading="".join(figure.headings[-1:]),
        place=figure.place,
        side="rejected" if figure.rejected else "approved",
        left_out=reason,
    )
