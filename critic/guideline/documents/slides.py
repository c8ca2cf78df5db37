"""A PowerPoint file as HTML: each slide's title, then its text, tables and pictures in reading order."""

import io
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from critic.errors import InputError
from critic.guideline.documents.archives import WebPage, check_words, opened
from critic.guideline.documents.boxes import Box, Placed, bounds, caption_under, reading_order
from critic.guideline.documents.rendering import is_verdict

MAX_SLIDES = 1000
MAX_SHAPES = 2000  # With words or a picture, on one slide.
FURNITURE = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.HEADER)
TITLE_POINTS = 24


def slides_page(data: bytes, name: str) -> WebPage:
    pictures: dict[str, bytes] = {}

    def read(source: str) -> bytes:
        if source not in pictures:
            raise InputError("It is not stored in the presentation.")
        return pictures[source]

    with opened(data, name, "a PowerPoint file") as archive:
        check_words(archive, r"ppt/slides/\w+\.xml", name)
        deck = pptx.Presentation(io.BytesIO(data))
        if len(deck.slides) > MAX_SLIDES:
            raise InputError(f"{name} has more than the limit of {MAX_SLIDES:,} slides.")
        whole = Box(0, 0, deck.slide_width or 1, deck.slide_height or 1)
        shown = [(number, slide) for number, slide in enumerate(deck.slides, 1) if slide.element.get("show") != "0"]
        return WebPage("".join(_slide(slide, number, whole, pictures) for number, slide in shown), read)


def _slide(slide: Any, number: int, whole: Box, files: dict[str, bytes]) -> str:
    shapes = list(_shapes(slide.shapes))
    if len(shapes) > MAX_SHAPES:
        raise InputError(f"Slide {number} has more than the limit of {MAX_SHAPES:,} texts and pictures.")
    title = _title(slide, shapes)
    texts, pictures = [], []
    for shape, box in shapes:
        if isinstance(shape, Picture):
            pictures.append(Placed(*bounds([box]), _picture(shape, number, files)))
        elif shape.has_text_frame and shape != title:
            texts.append(Placed(*bounds([box]), _text(shape), is_verdict(shape.text_frame.text.strip())))
        elif shape != title:
            texts.append(Placed(*bounds([box]), _table(shape.table)))
    # A picture behind the text would hide the gaps between its columns.
    html = "".join(picture.text for picture in pictures if picture.area > whole.area / 2)
    pictures = [picture for picture in pictures if picture.area <= whole.area / 2]
    items = []
    for picture in pictures:
        if caption := caption_under(picture, pictures, texts, whole.height / 8):
            texts.remove(caption)
            picture = replace(picture, bottom=caption.bottom, text=picture.text + caption.text)
        items.append(picture)
    level = 1 if number == 1 else 2
    heading = f"<h{level}>{escape(' '.join(title.text_frame.text.split()))}</h{level}>" if title else ""
    return (heading + html + "".join(item.text for item in reading_order(items + texts))).replace("\v", " ")


def _shapes(shapes: Any) -> Iterator[tuple[Any, Box]]:
    """Each shape that shows words or a picture, with its place on the slide."""
    for shape in shapes:
        left, top, width, height = (value or 0 for value in (shape.left, shape.top, shape.width, shape.height))
        if shape.element.xpath("*/p:cNvPr[@hidden='1']"):
            continue
        if isinstance(shape, GroupShape):  # It has a scale of its own.
            inner = {key: int(v) for e in shape.element.xpath("*/*/a:chOff|*/*/a:chExt") for key, v in e.items()}
            across, down = width / (inner.get("cx") or width or 1), height / (inner.get("cy") or height or 1)
            x, y = left - inner.get("x", left) * across, top - inner.get("y", top) * down
            for child, box in _shapes(shape.shapes):
                yield (
                    child,
                    Box(x + box.left * across, y + box.top * down, x + box.right * across, y + box.bottom * down),
                )
        elif isinstance(shape, Picture) or getattr(shape, "has_table", False) or _has_words(shape):
            # Frames are drawn loosely, and often overlap their neighbours a little.
            x, y = width / 20, height / 20
            yield shape, Box(left + x, top + y, left + width - x, top + height - y)


def _has_words(shape: Any) -> bool:
    furniture = shape.is_placeholder and shape.placeholder_format.type in FURNITURE
    return shape.has_text_frame and bool(shape.text_frame.text.strip()) and not furniture


def _title(slide: Any, shapes: list[tuple[Any, Box]]) -> Any:
    """The title's frame or, on a slide that was drawn freely, a short line of large type above all other text."""
    if (title := slide.shapes.title) is not None and _has_words(title):
        return title
    frames = sorted((pair for pair in shapes if pair[0].has_text_frame), key=lambda pair: pair[1].top)
    if not frames or (frames[1:] and frames[1][1].top < frames[0][1].bottom):
        return None
    first = frames[0][0]
    large = first.element.xpath(f".//*[@sz >= {TITLE_POINTS * 100}]")
    return first if large and len(first.text_frame.text) < 80 and len(first.text_frame.paragraphs) == 1 else None


def _picture(shape: Any, number: int, files: dict[str, bytes]) -> str:
    source = ""
    if stored := shape.element.blip_rId:
        files[source := str(len(files))] = shape.part.related_part(stored).blob
    alt = escape("".join(shape.element.xpath("*/p:cNvPr/@descr")))
    return f'<p><img src="{source}" alt="{alt}" data-place="slide {number}"></p>'


def _text(shape: Any) -> str:
    body = shape.is_placeholder and shape.placeholder_format.type in (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
    html = ""
    for paragraph, element in zip(shape.text_frame.paragraphs, shape.element.xpath("p:txBody/a:p"), strict=True):
        words = escape(paragraph.text)
        if is_verdict(paragraph.text.strip()) or (paragraph.runs and all(run.font.bold for run in paragraph.runs)):
            words = f"<b>{words}</b>"
        marked = element.xpath("a:pPr/a:buChar|a:pPr/a:buAutoNum|a:pPr/a:buBlip")
        plain = element.xpath("a:pPr/a:buNone") or is_verdict(paragraph.text.strip())
        if marked or paragraph.level or (body and not plain):
            html += f"{'<ul>' * (paragraph.level + 1)}<li>{words}</li>{'</ul>' * (paragraph.level + 1)}"
        else:
            html += f"<p>{words}</p>"
    return html


def _table(table: Any) -> str:
    rows = ("".join(f"<td>{escape(cell.text)}</td>" for cell in row.cells) for row in table.rows)
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows).replace("\n", "<br>") + "</table>"
