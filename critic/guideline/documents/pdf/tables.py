"""Finds the tables on a PDF page by how their cells line up."""

from itertools import pairwise

from critic.guideline.documents.boxes import Box, Placed, bounds
from critic.guideline.documents.pdf.runs import HYPHEN, Row, Run
from critic.guideline.documents.rendering import is_verdict, piped

LABEL_WORDS = 4  # A title or a row's name is no longer.
WIDEST = 20  # Columns.


def take_tables(rows: list[Row], heading_size: float) -> tuple[list[Placed], list[Row]]:
    """The tables as Markdown, and the rows that are left."""
    tables, rows = [], list(rows)
    for start in range(len(rows)):
        header = rows[start]
        if not 1 < len(header) <= WIDEST or header[0].listed or any(run.size > heading_size for run in header):
            continue
        if (below := next(iter(rows[start + 1 : start + 2]), [])) and below[0].right < header[0].left:
            header = [Run(below[0].left, header[0].top, below[0].right, header[0].bottom, "", 1, False), *header]
        body, columns = _body(header, rows[start + 1 : start + 500], heading_size)
        records = _records([header, *body], columns)
        if _is_table(records):
            lines = [piped(record) for record in (records[0], ["---"] * len(columns), *records[1:])]
            tables.append(Placed(*bounds(run for row in (header, *body) for run in row), "\n".join(lines)))
            rows[start : start + len(body) + 1] = [[]] * (len(body) + 1)
    return tables, [row for row in rows if row]


def _body(header: Row, rows: list[Row], heading_size: float) -> tuple[list[Row], list[Box]]:
    """The rows that keep to the header's columns, and the width of each column."""
    body, columns = list[Row](), list[Box](header)
    for above, row in pairwise([header, *rows]):
        if not row or (row[0].listed and _column_of(row[0], columns) == 0):
            break
        if row[0].top - above[0].bottom > row[0].size * 3 or row[0].size > heading_size:
            break
        places = [_column_of(run, columns) for run in row]
        crosses = any(sum(run.shared_width(column) > 0 for column in columns) > 1 for run in row)
        apart = places == [0] and row[0].top - above[0].bottom > row[0].size * 0.7
        if crosses or apart or len(set(places)) < len(row) or [is_verdict(run.text) for run in row] == [True, True]:
            break
        for place, run in zip(places, row, strict=True):
            columns[place] = Box(*bounds([columns[place], run]))
        body.append(row)
    return body, columns


def _column_of(run: Run, columns: list[Box]) -> int:
    return max(range(len(columns)), key=lambda index: run.shared_width(columns[index]))


def _records(rows: list[Row], columns: list[Box]) -> list[list[str]]:
    """The table's rows. A cell may wrap, with its neighbours level with its first line or with its middle."""
    records: list[list[str]] = []
    steps = [0, *(below[0].bottom - above[0].bottom for above, below in pairwise(rows)), float("inf")]
    for index, row in enumerate(rows):
        named = _column_of(row[0], columns) == 0
        opens = len(row) > 1 or not row[0].text[:1].islower() if named else steps[index] > steps[index + 1] + 1
        if index < 2 or (opens and records[-1][0]):
            records.append([""] * len(columns))
        for run in row:
            cell = f"{records[-1][_column_of(run, columns)]} {run.text}"
            records[-1][_column_of(run, columns)] = cell.replace(f"{HYPHEN} ", "").replace(" •", " ;").strip(" ;")
    return records


def _is_table(records: list[list[str]]) -> bool:
    """Whether the first column holds names. If not, these are lists or prose side by side."""
    names = [record[0] for record in records]
    short = all(len(name.split()) <= LABEL_WORDS for name in names)
    wrapped = names[0][:1].isupper() and sum(name[:1].islower() for name in names) in range(1, len(names) - 1)
    filled = sum(sum(map(bool, record)) > 1 for record in records)
    lists = is_verdict(names[0])
    return short and not wrapped and not lists and filled >= max(2, len(records) * 0.7)
