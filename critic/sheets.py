"""Tables as spreadsheets really save them, in and out."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from critic.errors import InputError
from critic.files import read_text
from critic.workbooks import tabs_of

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")
MOST_ROWS = 20_000
HEADER_WITHIN = 25  # Rows from the top, for a title and notes above the header.
MOST_COLUMNS = 200
HEADINGS = {
    "image": ("image", "images", "file", "filename", "path", "imagepath", "imagefile", "picture", "bild", "datei"),
    "brief": ("brief", "briefs", "prompt", "briefing", "motiv"),
    "rating": ("rating", "ratings", "score", "bewertung"),
    "name": ("name", "slug"),
    "size": ("size", "dimensions", "größe", "groesse"),
    "guideline": ("guideline", "guidelines", "richtlinie"),
}
END = "\ue000"  # Put after the last row, where a quote that is never closed will swallow it.
Table = Iterable[tuple[int, list[str]]]


@dataclass(frozen=True)
class Row:
    number: int  # As the spreadsheet shows it.
    cells: dict[str, str]
    fault: str = ""  # Why the row's cells cannot be told apart.

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


class Sheet(list[Row]):
    note = ""  # Which tab was read, if a workbook has others.


def read_sheet(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Sheet:
    """The rows under the first header that has the required columns. Of a workbook's tabs, the active one is first."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path.name} is in a format that is not read. Save it as .xlsx or CSV.")
    is_workbook, tabs = path.suffix.lower() in (".xlsx", ".xlsm"), []
    best: tuple[dict[str, int], list[str], str, Iterator[tuple[int, list[str]]]] | None = None
    for label, table in tabs_of(path, HEADER_WITHIN + MOST_ROWS + 1, MOST_COLUMNS) if is_workbook else _separated(path):
        tabs += [label] if is_workbook and table else []
        rows = iter(table)
        for _, header in islice(rows, 0 if best and is_workbook else HEADER_WITHIN):
            columns = _columns(header, [*required, *optional], path)
            if all(column in columns for column in required):
                if best is None or len(columns) > len(best[0]):
                    best = columns, header, label, rows
                break
    if best is None:
        raise InputError(
            f"{path.name} needs a header row with the column{'s' * (len(required) > 1)} {', '.join(required)}."
        )
    columns, header, label, rows = best
    separator, first = "" if is_workbook else label, slice(columns[required[0]], columns[required[0]] + 1)
    # A header may be repeated, or merged over two rows.
    filled = ((n, cells) for n, cells in rows if any(map(str.strip, cells)) and cells[first] != header[first])
    found = Sheet(_row(n, cells, columns, len(header), separator) for n, cells in islice(filled, MOST_ROWS + 1))
    if not 0 < len(found) <= MOST_ROWS:
        raise InputError(f"{path.name} has {f'more than the limit of {MOST_ROWS:,}' if found else 'no'} rows.")
    if others := ", ".join(f"“{tab}”" for tab in tabs if tab != label):
        found.note = f"The tab “{label}” of {path.name} was read, and not {others}."
    return found


def write_sheet(rows: Iterable[Sequence[object]]) -> bytes:
    """CSV that Excel opens as UTF-8, and in which no text becomes a formula."""
    text = io.StringIO()
    for row in rows:
        csv.writer(text).writerow(
            f"'{c}" if isinstance(c, str) and re.match(r"\s*[=+\-@]|[\t\r]", c) else c for c in row
        )
    return text.getvalue().encode("utf-8-sig", "replace")


def _columns(header: list[str], wanted: Sequence[str], path: Path) -> dict[str, int]:
    names = [re.sub(r"\(.*\)|[\W_]", "", cell.lower()) for cell in header[:MOST_COLUMNS]]
    columns = {}
    for column in wanted:
        if name := next((name for name in HEADINGS[column] if name in names), None):
            if names.count(name) > 1:
                raise InputError(f"{path.name} has two columns named {name}. Rename or remove one.")
            columns[column] = names.index(name)
    return columns


def _row(number: int, cells: list[str], columns: dict[str, int], width: int, separator: str) -> Row:
    fault = ""
    if separator and any(map(str.strip, cells[width:])):
        if width == 1:  # A single column needs no quotes round its commas.
            cells = [separator.join(cells).rstrip(f"{separator} ")]
        else:
            fault = f"Row {number} has more cells than the header. Put quotes round text that holds “{separator}”."
    return Row(number, {name: cells[index].strip() for name, index in columns.items() if index < len(cells)}, fault)


def _separated(path: Path) -> Iterator[tuple[str, Table]]:
    text = re.sub(r"^```\w*$", "", read_text(path, limit_mb=20), flags=re.MULTILINE)  # As pasted from a chat.

    def table(separator: str) -> Table:
        typed = re.sub(f'(?<=[{separator}]) +(?="[^"])', "", text)  # A space before a quote would turn it into text.
        reader = csv.reader(io.StringIO(f"{typed}\n{END}"), delimiter=separator)
        try:
            for number, cells in enumerate(reader, 1):
                if cells == [END]:
                    return
                if cells and cells[-1].endswith(END):
                    raise InputError(f"Row {number} of {path.name} opens a quote that is never closed.")
                yield number, cells
        except csv.Error as error:
            raise InputError(f"Line {reader.line_num} of {path.name} cannot be read: {error}.") from error

    # Among separators that find the same columns the first wins, so try those on the first lines first.
    opening = next((line for line in text.split("\n", HEADER_WITHIN) if line.strip()), "")
    return ((separator, table(separator)) for separator in sorted(",;\t|", key=lambda s: s not in opening))
