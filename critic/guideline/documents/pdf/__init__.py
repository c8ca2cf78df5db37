"""A PDF as Markdown. Type sizes give the headings, and positions give the columns and tables."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import takewhile

import pypdfium2

from critic.errors import InputError
from critic.guideline.documents.boxes import bounds, reading_order
from critic.guideline.documents.pdf.paragraphs import Text, texts_of
from critic.guideline.documents.pdf.runs import Row, rows_of
from critic.guideline.documents.pdf.tables import take_tables
from critic.guideline.documents.rendering import is_verdict
from critic.guideline.limits import check_length
from critic.guideline.stance import stance_of
from critic.images.pdf import PDFIUM

MAX_PAGES = 1000
HEADING_SIZE = 1.15  # Times the size of the running text.


@contextmanager
def opened(data: bytes, name: str) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with PDFIUM, pypdfium2.PdfDocument(data) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"{name} has more than the limit of {MAX_PAGES:,} pages.")
            yield document
    except pypdfium2.PdfiumError as error:
        raise InputError(f"{name} is not a PDF that can be opened; it may be damaged or need a password.") from error


def pdf_markdown(data: bytes, name: str) -> str:
    with opened(data, name) as document:
        texts = [text for page in page_texts(document, name) for text in page]
    if not texts:
        raise InputError(f"{name} holds no text, only pictures of it. Export it with its text, or paste the text in.")
    sizes = sorted({text.size for text in texts if text.size}, reverse=True)
    blocks: list[str] = []
    for text in texts:
        if text.size:
            blocks.append(f"{'#' * min(sizes.index(text.size) + 1, 6)} {text.text}")
        elif blocks and text.text[:1].islower() and re.search(r"(?:^|\n)[^#\n]{40,}[\w,]$", blocks[-1][-2000:]):
            blocks[-1] += f" {text.text}"  # A sentence runs on into the next column or page.
        else:
            blocks.append(text.text)
    return "\n\n".join(blocks) + "\n"


def page_texts(document: pypdfium2.PdfDocument, name: str) -> list[list[Text]]:
    """The headings, paragraphs, lists and tables of each page, in reading order."""
    pages, length = [], 0
    for page in document:
        with closing(page):
            letters = page.get_textpage()
            check_length(length := length + letters.count_chars(), name)
            pages.append(rows_of(page, letters))
    sizes = Counter[int]()
    for run in (run for rows in pages for row in rows for run in row):
        sizes[run.size] += len(run.text)
    heading_size = max(sizes, key=sizes.__getitem__, default=0) * HEADING_SIZE
    texts = []
    for rows in _without_furniture(pages, heading_size):
        tables, rest = take_tables(rows, heading_size)
        placed = [Text(*bounds([table]), table.text, heads=True) for table in tables] + texts_of(rest, heading_size)
        texts.append(_with_labels(reading_order(placed)))
    return texts


def _with_labels(texts: list[Text]) -> list[Text]:
    """Three or more headings of one size with nothing after them are labels on a drawing."""
    labels = list(takewhile(lambda text: text.size and text.size == texts[-1].size, reversed(texts)))
    return [replace(text, size=0, heads=False) if len(labels) > 2 and text in labels else text for text in texts]


def _without_furniture(pages: list[list[Row]], heading_size: float) -> list[list[Row]]:
    """The pages without numbers, running titles and bars of tabs, which would join whichever list is open."""

    def keys(row: Row, page: int) -> set[tuple[int, object]]:
        words = " ".join(run.text for run in row)
        if row[0].listed or stance_of(words) == "avoid" or is_verdict(words):
            return set()
        # A footer's words may change with the chapter, but its number keeps step with the pages.
        numbers = re.findall(r"^\d{1,4}\b|\b\d{1,4}$", words) if row[0].size <= heading_size else []
        return {(round(row[-1].bottom), key) for key in (re.sub(r"\d+", "", words), *(int(n) - page for n in numbers))}

    edges = [rows[:1] + rows[1:][-1:] for rows in pages]
    counts = Counter(key for page, rows in enumerate(edges) for row in rows for key in keys(row, page))

    def repeats(row: Row, page: int) -> bool:
        tabs = len(row) > 3 and row is pages[page][-1]
        return any(counts[key] > (2 if tabs else max(1, len(pages) / 2)) for key in keys(row, page))

    return [[row for row in rows if row not in edges[n] or not repeats(row, n)] for n, rows in enumerate(pages)]
