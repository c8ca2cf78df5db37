"""What a PDF page holds: runs of words that stand side by side, and drawn objects."""

import ctypes
import math
import re
import sys
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import pypdfium2
from pypdfium2 import raw

from critic.guideline.documents.boxes import Box, bounds
from critic.guideline.documents.markup import BULLET

GUTTER = 1.0  # A gap this many type sizes wide parts two columns.
HYPHEN = "\x02"  # Stands where a word was broken at the end of a line.
WIDEST_MARK = 12  # Points. A drawn bullet or a cell's border is narrower.
MOST_OBJECTS = 20_000  # Looked at on one page.
MARKER = re.compile(r"[^\w#]|o|\d{1,2}[.)]")  # It belongs to the words after it, even across a tab.


@dataclass(frozen=True)
class Run(Box):
    text: str
    size: int
    bold: bool

    @property
    def listed(self) -> bool:
        return bool(BULLET.match(self.text) or re.match(r"[-*] |\d{1,2}[.)] |[✅✔✓❌✗✘]", self.text))


Row = list[Run]


def rows_of(page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage) -> list[Row]:
    """The runs that share a baseline, from top to bottom."""
    levels: list[Row] = []
    for word in sorted(_words(text, _upright(page)), key=lambda word: word.bottom):
        if levels and word.bottom - levels[-1][0].bottom < min(word.size, levels[-1][0].size) / 3:
            levels[-1].append(word)
        else:
            levels.append([word])
    drawn = [box for part, box in objects_of(page) if part.type != raw.FPDF_PAGEOBJ_TEXT and box.width < WIDEST_MARK]
    return [_joined(sorted(level, key=lambda word: word.left), drawn) for level in levels]


def objects_of(page: pypdfium2.PdfPage) -> Iterator[tuple[pypdfium2.PdfObject, Box]]:
    upright = _upright(page)
    for part in islice(page.get_objects(), MOST_OBJECTS):
        if part.type != raw.FPDF_PAGEOBJ_FORM:
            rectangle, form = part.get_bounds(), part.container
            while form is not None:
                rectangle, form = form.get_matrix().on_rect(*rectangle), form.container
            yield part, Box(*upright.on_rect(*rectangle))


def _upright(page: pypdfium2.PdfPage) -> pypdfium2.PdfMatrix:
    """From the file's coordinates to those of the page as it is shown, cropped and turned."""
    left, bottom, right, top = page.get_bbox()
    turns = {
        0: (1, 0, 0, -1, -left, top),
        90: (0, 1, 1, 0, -bottom, -left),
        180: (-1, 0, 0, 1, right, -bottom),
        270: (0, -1, -1, 0, top, right),
    }
    return pypdfium2.PdfMatrix(*turns[page.get_rotation()])


def _words(text: pypdfium2.PdfTextPage, upright: pypdfium2.PdfMatrix) -> Iterator[Run]:
    letters = text.get_text_range().replace("\ufffe", HYPHEN)
    if len(letters) != text.count_chars():  # Some were left out or joined, so the boxes would not line up.
        letters = "".join(chr(min(raw.FPDFText_GetUnicode(text, i), sys.maxunicode)) for i in range(text.count_chars()))
    font, x, y = ctypes.create_string_buffer(128), ctypes.c_double(), ctypes.c_double()
    for word in re.finditer(rf"[^\s\0{HYPHEN}]+{HYPHEN}?", letters):
        ends = [text.get_charbox(index, loose=True) for index in (word.start(), word.end() - 1)]
        if not math.isfinite(sum(ends[0] + ends[1])):
            raise pypdfium2.PdfiumError("a word has no place")  # The words around it are then garbled too.
        first, last = (Box(*upright.on_rect(*end)) for end in ends)
        raw.FPDFText_GetCharOrigin(text, word.start(), x, y)
        base = upright.on_point(x.value, y.value)[1]
        raw.FPDFText_GetFontInfo(text, word.start(), font, len(font), None)
        # Emoji come as the two halves of UTF-16.
        if spelled := word[0].encode("utf-16", "surrogatepass").decode("utf-16", "ignore"):
            right, size = max(first.right, last.right), _size(text, word.start(), first)
            # Fonts hang below the baseline by different amounts, so the box ends at the baseline.
            yield Run(first.left, base - size * 0.8, right, base, spelled, size, b"bold" in font.value.lower())


def _size(text: pypdfium2.PdfTextPage, index: int, box: Box) -> int:
    """The height of a line in this letter's type. The letter's box may grow with its shape, so it comes second."""
    raw.FPDFText_GetMatrix(text, index, matrix := raw.FS_MATRIX())
    stated = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d) * 1.15
    return max(round(stated if box.height / 2 < stated < box.height * 2 else box.height), 1)


def _joined(words: Row, drawn: list[Box]) -> Row:
    beside = [box for box in drawn if box.top < words[0].bottom and box.bottom > words[0].top]
    borders = sorted(box.left for box in beside if box.width < 3 and box.height > words[0].size * 0.9)
    groups = [words[:1]]
    for last, word in pairwise(words):
        reach = 4 if len(groups[-1]) == 1 and MARKER.fullmatch(last.text) else GUTTER
        if word.left - last.right < reach * word.size and bisect(borders, last.right - 1) == bisect(borders, word.left):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [_with_bullet(_run(group), beside) for group in groups]


def _run(words: Row) -> Run:
    longest = max(words, key=lambda word: len(word.text))
    text = " ".join(word.text for word in words)
    if sum(len(word.text) == 1 and word.text.isalpha() for word in words) >= max(3, len(words) * 0.6):
        # Letter-spaced type: only the wider gaps part words.
        gaps = [word.left - last.right for last, word in pairwise(words)]
        space = sorted(gaps)[len(gaps) // 2] + longest.size / 8
        text = words[0].text + "".join(
            " " * (gap > space) + word.text for gap, word in zip(gaps, words[1:], strict=True)
        )
    return Run(
        words[0].left, longest.top, bounds(words)[2], longest.bottom, text, longest.size, all(w.bold for w in words)
    )


def _with_bullet(run: Run, drawn: list[Box]) -> Run:
    """The run with the bullet that is drawn beside it. Browsers leave that out of the text."""
    for box in drawn:
        dot = run.size / 8 < min(box.width, box.height) and max(box.width, box.height) < run.size * 0.6
        if dot and 0 < run.left - box.right < run.size * 1.5 and not run.listed:
            return replace(run, left=box.left, text=f"• {run.text}")
    return run
