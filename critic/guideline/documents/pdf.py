"""A PDF as Markdown. Type sizes give the headings, and positions give the columns and tables."""

import math
import re
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2
from pypdfium2.raw import FS_RECTF, FPDFText_GetLooseCharBox, FPDFText_GetUnicode

from critic.errors import InputError
from critic.guideline.documents.markup import BULLET
from critic.guideline.limits import check_length
from critic.guideline.stance import is_signpost, stance_of

MAX_PAGES = 1000
HEADING_SIZE = 1.15  # Times the size of the running text.
GUTTER = 1.2  # A gap this many type sizes wide parts two columns.
HYPHEN = "\x02"  # Stands where a word was broken at the end of a line.
PDFIUM = threading.Lock()  # The library may serve only one thread at a time.


class Run(NamedTuple):
    """Words that stand side by side. Heights count from the foot of the page."""

    left: float
    right: float
    base: float
    size: float
    text: str


Row = list[Run]


def pdf_markdown(data: bytes, name: str) -> str:
    try:
        with PDFIUM, pypdfium2.PdfDocument(data) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"{name} has more than the limit of {MAX_PAGES:,} pages.")
            pages, length = [], 0
            for page in document:
                text = page.get_textpage()
                check_length(length := length + text.count_chars(), name)
                pages.append(_rows(list(_words(text))))
                page.close()
    except pypdfium2.PdfiumError as error:
        raise InputError(f"{name} is not a PDF that can be opened; it may be damaged or need a password.") from error
    sizes = Counter[float]()
    for run in (run for rows in pages for row in rows for run in row):
        sizes[run.size] += len(run.text)
    if not sizes:
        raise InputError(f"{name} holds no text, only pictures of it. Export it with its text, or paste the text in.")
    running = sizes.most_common(1)[0][0]
    headings = sorted((size for size in sizes if size > running * HEADING_SIZE), reverse=True)
    marks = {size: "#" * min(level, 6) + " " for level, size in enumerate(headings, 1)}
    blocks = (block for rows in _without_footers(pages) for block in _blocks(rows, marks))
    return "\n\n".join(blocks) + "\n"


def _words(text: pypdfium2.PdfTextPage) -> Iterator[Run]:
    letters = text.get_text_range().replace("\ufffe", HYPHEN)
    if len(letters) != text.count_chars():  # Some were left out or joined, so the boxes would not line up.
        letters = "".join(chr(min(FPDFText_GetUnicode(text, i), sys.maxunicode)) for i in range(text.count_chars()))
    first, last = FS_RECTF(), FS_RECTF()
    for word in re.finditer(rf"[^\s\0{HYPHEN}]+{HYPHEN}?", letters):
        # A loose box is the font's, so it does not change with the letter.
        FPDFText_GetLooseCharBox(text.raw, word.start(), first)
        FPDFText_GetLooseCharBox(text.raw, word.end() - 1, last)
        if not math.isfinite(first.left + first.top + first.bottom + last.right):
            raise pypdfium2.PdfiumError("a word has no place")  # The words around it are then garbled too.
        # Emoji come as the two halves of UTF-16.
        spelled = word[0].encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        yield Run(first.left, last.right, first.bottom, max(round(first.top - first.bottom), 1), spelled)


def _rows(runs: list[Run]) -> list[Row]:
    level: list[Row] = []
    for run in sorted(runs, key=lambda run: -run.base):
        if level and level[-1][0].base - run.base < run.size / 2:
            level[-1].append(run)
        else:
            level.append([run])
    return [_joined(sorted(row)) for row in level]


def _joined(runs: Row) -> Row:
    row = runs[:1]
    for run in runs[1:]:
        last = row[-1]
        gap = run.left - last.right
        if gap < GUTTER * run.size or re.fullmatch(r"[^\w#]|\d{1,2}[.)]|\w+:", last.text):
            text = f"{last.text} {run.text}"
            row[-1] = Run(last.left, run.right, last.base, run.size if len(last.text) < 3 else last.size, text)
        else:
            row.append(run)
    return row


def _without_footers(pages: list[list[Row]]) -> list[list[Row]]:
    """Page numbers and running titles would otherwise join whichever list is open."""

    def key(row: Row) -> tuple[int, str]:
        return round(row[0].base), re.sub(r"\d+", "", " ".join(run.text for run in row))

    edges = Counter(key(row) for rows in pages for row in rows[:1] + rows[1:][-1:])
    repeated = {edge for edge, count in edges.items() if count > max(1, len(pages) / 2) and not stance_of(edge[1])}
    return [[row for row in rows if key(row) not in repeated] for rows in pages]


def _blocks(rows: list[Row], marks: dict[float, str]) -> Iterator[str]:
    start = 0
    while start < len(rows):
        end = start + 1
        if (
            len(first := rows[start]) > 1
            and rows[end:]
            and len(rows[end]) == len(first) + 1
            and rows[end][0].right < first[0].left
        ):
            first.insert(0, rows[end][0]._replace(base=first[0].base, text=""))  # A table's empty corner.
        while end < len(rows) and _continues(rows[start], rows[end - 1], rows[end], marks):
            end += 1
        yield _layout(rows[start:end], marks)
        start = end


def _continues(first: Row, previous: Row, row: Row, marks: dict[float, str]) -> bool:
    if len(first) == 1:
        return len(row) == 1
    crosses = any(
        run.left < column.left - run.size * 2 < run.right - run.size * 2 for run in row for column in first[1:]
    )
    apart = previous[0].base - row[0].base > row[0].size * 3
    shifted = previous is not first and len(previous) > len(row) > 2 and not all(_under(run, previous) for run in row)
    if shifted or len(row) > len(first) or sum(_is_verdict(run) for run in row) > 1:
        return False  # It heads another table.
    return not crosses and (len(row) > 1 or not (apart or row[0].size in marks))


def _under(run: Run, row: Row) -> bool:
    """Whether the run lines up with one of the row's, at the left or in the middle."""
    return any(min(abs(run.left - top.left), abs(run.left + run.right - top.left - top.right)) < 2 for top in row)


def _is_verdict(run: Run) -> bool:
    return bool(stance_of(run.text)) and is_signpost(run.text)


def _layout(rows: list[Row], marks: dict[float, str]) -> str:
    """A table is read across. Anything else, a Do beside a Don't above all, is read one column after the other."""
    first = rows[0]

    def column_of(run: Run) -> int:
        # A run belongs to the column that it overlaps most, or is nearest to.
        return max(range(len(first)), key=lambda i: min(run.right, first[i].right) - max(run.left, first[i].left))

    columns = [[run for row in rows for run in row if column_of(run) == index] for index in range(len(first))]
    labels = all(len(run.text.split()) <= 4 and not BULLET.match(run.text) for run in columns[0])
    lists = any(run.size in marks for run in first) or _is_verdict(first[0])
    # Lists beside each other differ in length or wrap, where a table fills every row.
    full = all(len(row) == len(first) for row in rows) and not any(run.size in marks for run in first)
    if len(first) == 1 or not labels or (lists and not full):
        return "\n\n".join(_lines(column, marks) for column in columns)
    table: list[list[str]] = []
    for row in rows:
        if column_of(row[0]) == 0 and len(row) > 1:
            table.append([""] * len(first))
        for run in row:
            table[-1][column_of(run)] += f" {run.text.replace('|', '/')}"
    table.insert(1, [" ---"] * len(first))
    return "\n".join(f"|{' |'.join(cells)} |" for cells in table)


def _lines(runs: list[Run], marks: dict[float, str]) -> str:
    """One column. Bullets are often drawn and not written, so an indent that several lines share makes a list."""
    margin, edge = min((run.left for run in runs), default=0), max((run.right for run in runs), default=0)
    shared = Counter(round(run.left) for run in runs)
    text, indents = "", list[float]()
    for previous, run in zip([None, *runs], runs, strict=False):
        mark = marks.get(run.size, "") if len(run.text) < 80 else ""
        near = previous is not None and previous.base - run.base < run.size * 1.6 and previous.size == run.size
        filled = previous is not None and previous.right > edge - run.size * 6 and not previous.text.endswith(".")
        indented = run.left > margin + run.size and shared[round(run.left)] > 1
        if near and (mark or text.endswith(HYPHEN)):
            text += run.text if text.endswith(HYPHEN) else f" {run.text}"
        elif not mark and (BULLET.match(run.text) or (indented and not (near and (filled or run.text[:1].islower())))):
            indents = [*(left for left in indents if left < run.left - run.size / 2), run.left]
            text += f"\n{'  ' * (len(indents) - 1)}- {BULLET.sub('', run.text).removeprefix('- ')}"
        elif near and (indented or not indents or run.left > indents[-1]):
            text += f"\n{run.text}"
        else:
            text, indents = f"{text}\n\n{mark}{run.text}", []
    return text.replace(HYPHEN, "").strip()
