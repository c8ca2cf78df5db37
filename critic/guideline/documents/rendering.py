"""Blocks as Markdown, each on its source line where there is room."""

from collections.abc import Iterator

from critic.guideline.documents.blocks import Block
from critic.guideline.stance import is_signpost, stance_of

Row = tuple[int, list[str]]  # A source line, and the text of each cell.
LABEL_WORDS = 3  # A first cell this short only names its row.


def is_verdict(words: str) -> bool:
    """Whether the words are a bare title such as "Do", "Don't" or "Bad example"."""
    return len(words) < 40 and bool(stance_of(words)) and is_signpost(words)


def render(blocks: list[Block]) -> list[str]:
    """The lines of Markdown."""
    lines: list[str] = []
    indent = -2
    for previous, block in zip([Block(1, "# "), *blocks], blocks, strict=False):
        mark, text = block.mark, block.text
        if block.side and block.words and "#" not in mark and not is_verdict(block.words):
            mark, text = mark or "- ", f"{block.side}: {text}"
        # Four spaces more than the bullet above would make this one a part of its text.
        indent = min(mark.index("-"), indent + 2) if "-" in mark else -2
        in_list = bool(lines) and lines[-1].lstrip().startswith("- ")
        runs_on = previous.rows or (in_list and not mark)  # Without a blank line, it would join the block above.
        if lines and (runs_on or (block.line <= previous.line and not (in_list and indent >= 0))):
            lines.append("")
        if block.rows:
            _add_table(lines, table_rows(block))
        else:
            _add(lines, block.line, " " * indent + mark.lstrip() + text, filler="")
    return lines


def _add(lines: list[str], line: int, text: str, filler: str) -> None:
    lines += [*[filler] * (line - len(lines) - 1), text]


def _add_table(lines: list[str], rows: list[Row]) -> None:
    """Markdown's table takes a line under its header, and ends at a blank line, so empty rows fill the gaps."""
    width = max(len(cells) for _, cells in rows)
    (line, header), body = rows[0], rows[1:]
    if body:
        titles = all(len(cell.split()) <= LABEL_WORDS for cell in header)
        line = body[0][0] - 2 if titles else min(line, body[0][0] - 2)
    _add(lines, line, piped(header + [""] * (width - len(header))), filler="")
    lines.append(piped(["---"] * width))
    for line, cells in body:
        _add(lines, line, piped(cells), filler="| |")


def piped(cells: list[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def table_rows(table: Block) -> list[Row]:
    header = [_joined(cell).strip("*") for cell in table.rows[0]]
    labelled = not stance_of(header[0])
    sided = all(map(stance_of, header[1:]))
    rows = [_whole(table.rows[0])]
    for row in table.rows[1:]:
        named = not labelled or len(_joined(row[0]).split()) <= LABEL_WORDS
        rules = any(len(block.words) > 3 for cell in row[labelled:] for block in cell)  # More than a tick or a "yes".
        rows += _by_line(row, labelled) if rules and named and (sided or len(row) == 2) else [_whole(row)]
    return rows


def _whole(row: list[list[Block]]) -> Row:
    """Cells that are read together stand on the line of the first that says more than a label does."""
    blocks = [block for cell in row for block in cell]
    first = next((block for block in blocks if len(block.words.split()) > LABEL_WORDS), blocks[0])
    return first.line, [_joined(cell) for cell in row]


def _by_line(row: list[list[Block]], labelled: bool) -> Iterator[Row]:
    """Cells that are each read alone become a row for each source line, with the label repeated."""
    by_line: dict[int, list[list[Block]]] = {}
    for column, cell in list(enumerate(row))[labelled:]:
        for block in cell:
            by_line.setdefault(block.line, row[:labelled] + [[] for _ in row[labelled:]])[column].append(block)
    return ((line, [_joined(cell) for cell in by_line[line]]) for line in sorted(by_line))


def _joined(cell: list[Block]) -> str:
    return " ; ".join(block.text for block in cell)
