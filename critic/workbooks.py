"""The tabs of an Excel workbook as rows of text."""

import io
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import iterparse

from critic.errors import InputError
from critic.files import MEGABYTE, read_bytes

Rows = list[tuple[int, list[str]]]


def tabs_of(path: Path, most_rows: int, most_columns: int) -> Iterator[tuple[str, Rows]]:
    """The name and the filled rows of each visible tab, starting with the one that was open when it was saved."""
    from openpyxl.reader.excel import ExcelReader

    data = io.BytesIO(read_bytes(path, limit_mb=50))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > 200 * MEGABYTE:
            raise InputError(f"{path.name} unpacks to more than the limit of 200 MB.")
        (reader := ExcelReader(data, read_only=True, data_only=True)).read()
        parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        for sheet in sorted(reader.wb.worksheets, key=lambda sheet: sheet is not reader.wb.active):
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()
                cells = enumerate(sheet.iter_rows(max_col=most_columns, values_only=True), 1)
                filled = islice(((n, row) for n, row in cells if any(row)), most_rows)
                rows = [(n, ["" if cell is None else str(cell) for cell in row]) for n, row in filled]
                _fill_merged(rows, reader.archive.open(parts[sheet.title]))
                yield sheet.title, rows
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise InputError(f"{path.name} is not an Excel workbook that can be read; it may have a password.") from error


def _fill_merged(rows: Rows, xml: IO[bytes]) -> None:
    """Give a merged cell's text to each of its rows. openpyxl tells of merges only if it loads every cell at once."""
    from openpyxl.utils import range_boundaries

    numbers = [number for number, _ in rows]
    for _, element in iterparse(xml):
        if element.tag.endswith("}mergeCell"):
            column, top, _, bottom = range_boundaries(element.attrib["ref"])
            spanned = rows[bisect_left(numbers, top or 1) : bisect_right(numbers, bottom or 0)]
            if spanned and spanned[0][0] == top and column and column <= len(spanned[0][1]):
                for _, cells in spanned[1:]:
                    cells[column - 1] = spanned[0][1][column - 1]
        element.clear()
