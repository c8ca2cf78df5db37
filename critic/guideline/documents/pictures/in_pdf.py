"""Finds the pictures of a PDF, photographs and vector art alike, by drawing each page without its text."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pypdfium2
from pypdfium2 import raw

from critic.guideline.documents.boxes import Box, Placed, bounds, caption_under, reading_order
from critic.guideline.documents.pdf import opened, page_texts
from critic.guideline.documents.pdf.paragraphs import Text
from critic.guideline.documents.pdf.runs import objects_of
from critic.guideline.documents.pictures.figure import LONGEST_CAPTION, Figure
from critic.guideline.documents.rendering import is_verdict
from critic.images import encode

MOST_PAGES = 200
BOOKLET = 8  # Pages. A shorter guide has no cover.
SURVEY = 1000  # Pixels on the longer side of a page, as it is searched. The next two are in these pixels.
JOIN = 11  # Strokes closer than this are one drawing.
SMALLEST = 50
SIDE = 1024  # Pixels on the longer side of a picture.
MOST_WORDS = 8  # On a picture that is still an example.


def pdf_figures(data: bytes, name: str, most: int) -> list[Figure]:
    figures: list[Figure] = []
    headings: dict[int, str] = {}
    drawn: dict[bytes, bytes] = {}
    with opened(data, name) as document:
        for index, texts in enumerate(page_texts(document, name)[:MOST_PAGES]):
            with closing(document[index]) as page:
                boxes = dict(_artwork(page, _text_parts(page, texts)))
                captions = {box: _caption(box, list(boxes), texts, page.get_height()) for box in boxes}
                titles = [t for t in texts if t.size or (is_verdict(t.text.strip("*")) and t not in captions.values())]
                for box in reading_order(list(boxes))[: most - len(figures)]:
                    if boxes[box] in drawn and max(box.width, box.height) > max(page.get_size()) / 6:
                        continue  # A drawing that several pages discuss is no page furniture, and counts once.
                    drawn[boxes[box]] = drawn.get(boxes[box]) or _draw(page, box)
                    over = _with_headings(headings, _titles_over(box, list(boxes), titles))
                    figure = Figure(f"page {index + 1}", data=drawn[boxes[box]], headings=tuple(over.values()))
                    if index == 0 and len(document) >= BOOKLET and sum(len(text.text) for text in texts) < 100:
                        figure = replace(figure, left_out="It is on the cover.")
                    figures.append(_described(figure, captions[box], [text for text in texts if box.holds(text)]))
            if len(figures) >= most:
                break
            alone = [text for text in titles if text.size and sum(text.shared_height(t) > 0 for t in titles) == 1]
            headings = _with_headings(headings, alone)
    return figures


def _text_parts(page: pypdfium2.PdfPage, texts: list[Text]) -> list[pypdfium2.PdfObject]:
    """The words, the boxes around labels, and the lines that lead from those."""
    objects = list(objects_of(page))
    paths = [
        (part, box, raw.FPDFPath_CountSegments(part)) for part, box in objects if part.type == raw.FPDF_PAGEOBJ_PATH
    ]
    labels = [
        (part, box)
        for part, box, segments in paths
        if 3 < segments < 20 and any(box.holds(text) and text.area * 0.8 < box.area < text.area * 8 for text in texts)
    ]
    leaders = [
        part
        for part, box, segments in paths
        if segments < 4 and any(min(box.shared_width(label), box.shared_height(label)) > -2 for _, label in labels)
    ]
    words = [part for part, _ in objects if part.type == raw.FPDF_PAGEOBJ_TEXT]
    return [*words, *leaders, *(part for part, _ in labels)]


def _show(parts: list[pypdfium2.PdfObject], shown: bool) -> None:
    for part in parts:
        raw.FPDFPageObj_SetIsActive(part, shown)


def _artwork(page: pypdfium2.PdfPage, hidden: list[pypdfium2.PdfObject]) -> Iterator[tuple[Placed, bytes]]:
    """Each cluster of edges, with a key that is the same wherever the same drawing stands."""
    scale = SURVEY / max(*page.get_size(), 1)
    # A table's borders would join the pictures in its cells.
    rules = [part for part, box in objects_of(page) if min(box.width, box.height) < 3 and box.width + box.height > 100]
    _show(rules + hidden, False)
    pixels = np.asarray(page.render(scale=scale).to_pil().convert("RGB"))
    _show(rules, True)
    _show(hidden, False)
    edges = (cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((3, 3))).max(axis=2) > 10).astype(np.uint8)
    found = []
    for outline in cv2.findContours(edges, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        solid = min(width, height) > SMALLEST and cv2.contourArea(cv2.convexHull(outline)) > 0.97 * width * height
        if solid:  # A photograph or a framed drawing stands alone, however close its neighbours are.
            found.append((x + 2, y + 2, x + width - 2, y + height - 2))
        if solid or max(width, height) > 20 * min(width, height) > 0 < max(width, height) - 3 * SMALLEST:
            cv2.drawContours(edges, [outline], 0, (0,), cv2.FILLED)
    joined = cv2.dilate(edges, np.ones((JOIN, JOIN)))
    for outline in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        found.append((x, y, x + width, y + height))
    for left, top, right, bottom in _merged([Box(*box) for box in found if max(box[2] - box[0], box[3] - box[1]) > 20]):
        if min(right - left, bottom - top) > SMALLEST / 2 and max(right - left, bottom - top) > SMALLEST + JOIN:
            key = cv2.resize(
                pixels[int(top) : int(bottom), int(left) : int(right)], (8, 8), interpolation=cv2.INTER_AREA
            )
            yield Placed(left / scale, top / scale, right / scale, bottom / scale, ""), (key // 32).tobytes()


def _merged(boxes: list[Box]) -> list[tuple[float, float, float, float]]:
    """The boxes, each joined to the larger one that holds its middle."""
    kept: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.area):
        if (index := next((index for index, other in enumerate(kept) if other.holds(box)), None)) is None:
            kept.append(box)
        else:
            kept[index] = Box(*bounds([kept[index], box]))
    return [bounds([box]) for box in kept]


def _draw(page: pypdfium2.PdfPage, box: Box) -> bytes:
    width, height = page.get_size()
    crop = (box.left, max(height - box.bottom, 0), max(width - box.right, 0), box.top)
    return encode(page.render(scale=SIDE / max(box.width, box.height), crop=crop).to_pil())


def _caption(box: Box, boxes: list[Placed], texts: list[Text], height: float) -> Text | None:
    caption = caption_under(box, boxes, texts, height / 20)
    if caption and (len(caption.text) > LONGEST_CAPTION or "\n- " in caption.text):
        return None
    if caption and caption.size and caption is not texts[-1]:  # A heading alone on its line opens the next section.
        return caption if sum(text.size and caption.shared_height(text) > 0 for text in texts) > 1 else None
    return caption


def _titles_over(box: Box, boxes: list[Placed], titles: list[Text]) -> list[Text]:
    """The titles above the picture. Of several side by side, only that of its own column."""
    margin = min(other.left for other in boxes if other.shared_height(box) > 0)

    def own(title: Text) -> bool:
        beside = [other for other in titles if other.shared_height(title) > 0]
        # Centred titles all begin further right than their columns do.
        middle = (box.left + box.right) / 2 + max(0, min([other.left for other in beside], default=0) - margin)
        return title is max(beside, key=lambda other: (other.left <= middle, -abs(other.left - middle)), default=title)

    return [title for title in titles if title.top < (box.top + box.bottom) / 2 and own(title)]


def _with_headings(headings: dict[int, str], titles: list[Text]) -> dict[int, str]:
    """The open headings by type size, after these titles."""
    for title in titles:
        headings = {size: words for size, words in headings.items() if size > title.size}
        headings[title.size] = title.text.strip("*")
    return headings


def _described(figure: Figure, caption: Text | None, inside: list[Text]) -> Figure:
    written = " ".join(text.text for text in inside if text is not caption).replace("*", "")
    crowded = len(written.split()) > MOST_WORDS or re.search(r"#[0-9A-Fa-f]{6}\b", written)
    return replace(
        figure,
        alt=written,
        caption=" ".join(caption.text.replace("*", "").split()) if caption else "",
        left_out="It is a table, a diagram or a layout with text on it." if crowded else figure.left_out,
    )
