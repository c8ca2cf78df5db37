"""Finds the pictures of an HTML page, and the caption, label and headings of each."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from lxml.html import HtmlElement

from critic.guideline.documents.blocks import Block
from critic.guideline.documents.pictures.figure import LONGEST_CAPTION, Figure, side_of
from critic.guideline.documents.rendering import is_verdict

SMALLEST_SHOWN = 40  # Pixels. Emoji and bullets are often large files that are shown small.


def figures_in(blocks: list[Block]) -> Iterator[Figure]:
    headings: dict[int, str] = {}
    for is_heading, group in groupby(blocks, lambda block: block.mark.startswith("#") and not block.pictures):
        section = list(group)
        for block in section if is_heading else ():
            headings = {level: words for level, words in headings.items() if level < len(block.mark)}
            headings[len(block.mark)] = block.words
        yield from (replace(figure, headings=tuple(headings.values())) for figure in _in_section(section))


def _in_section(blocks: list[Block]) -> Iterator[Figure]:
    words = [block.words if len(block.words) <= LONGEST_CAPTION and not block.pictures else "" for block in blocks]
    sides = [side_of(text) if len(text.split()) < 5 or text.endswith(":") else "" for text in words]
    shown = [index for index, block in enumerate(blocks) if block.pictures]
    # Labels stand either all above their pictures or all below them.
    above = bool(shown) and any(sides[: shown[0]]) and not any(sides[shown[-1] :][:2])
    label = ""
    for index, block in enumerate(blocks):
        label = words[index] if above and sides[index] else label
        yield from _in_table(block.rows)
        below = index + 1 < len(blocks) and not blocks[index + 1].mark and not (above and sides[index + 1])
        caption = block.words or (words[index + 1] if below and not words[index + 1].endswith(":") else "")
        if len(caption) < 12 and side_of(caption) and not block.words and words[index + 2 : index + 3]:
            caption = f"{caption.rstrip('.:')}: {words[index + 2]}".removesuffix(": ")
        yield from (_figure(picture, block.line, caption, label) for picture in block.pictures)


def _in_table(rows: list[list[list[Block]]]) -> Iterator[Figure]:
    titles, shown = dict[int, str](), False
    texts = [[" ".join(block.words for block in cell).strip() for cell in row] for row in rows]
    shows = [any(block.pictures for cell in row for block in cell) for row in rows]
    for number, row in enumerate(rows):
        if not shown and not shows[number]:
            titles |= {column: text for column, text in enumerate(texts[number]) if not number or is_verdict(text)}
        shown = shown or shows[number]
        below = dict(enumerate(texts[number + 1])) if shows[number + 1 : number + 2] == [False] else {}
        alone = sum(bool(block.pictures) for cell in row for block in cell) == 1
        row_title = texts[number][0] if is_verdict(texts[number][0]) and not any(texts[number][1:]) else ""
        for column, cell in enumerate(row):
            beside = " ".join(filter(None, texts[number])) if alone else ""
            caption = texts[number][column] or below.get(column) or beside or titles.get(column, "")
            for figure in _in_section(cell):
                label = figure.label or row_title or titles.get(column, "")
                yield replace(figure, caption=figure.caption or caption[:LONGEST_CAPTION], label=label)


def _figure(picture: HtmlElement, line: int, caption: str, label: str) -> Figure:
    sizes = [int(size) for name in ("width", "height") if (size := picture.get(name, "")[:6]).isdecimal()]
    small = (sizes and max(sizes) < SMALLEST_SHOWN) or {"icon", "emoji"} & set(picture.classes)
    source = picture.get("data-src") or picture.get("src", "")
    caption = picture.get("data-caption") or "".join(picture.xpath("ancestor::figure[1]/figcaption//text()")) or caption
    return Figure(
        picture.get("data-place") or f"line {line}",
        source.strip(),
        alt=picture.get("alt") or picture.get("title", ""),
        caption=" ".join(caption.split())[:LONGEST_CAPTION],
        label=picture.get("data-side") or label,
        left_out="It is a small mark in the text." if small and ".svg" not in source else "",
    )
