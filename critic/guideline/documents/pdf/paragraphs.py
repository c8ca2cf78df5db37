"""Joins the runs of a PDF page into headings, paragraphs and lists."""

import re
from dataclasses import dataclass
from itertools import pairwise

from critic.guideline.documents.boxes import Placed, bounds
from critic.guideline.documents.markup import BULLET
from critic.guideline.documents.pdf.runs import HYPHEN, Row, Run
from critic.guideline.documents.rendering import is_verdict

LONGEST_HEADING = 80
OPEN_STACKS = 50  # A line is compared with this many stacks before it.


@dataclass(frozen=True)
class Text(Placed):
    size: int = 0  # The type size of a heading; 0 for anything else.


def texts_of(rows: list[Row], heading_size: float) -> list[Text]:
    return [_text(stack, heading_size) for stack in _stacks(rows)]


def _stacks(rows: list[Row]) -> list[list[Run]]:
    """Lines in one size of type that stand closely under each other."""
    stacks: list[list[Run]] = []
    for row in rows:
        near = [stack for stack in stacks[-OPEN_STACKS:] if row[0].top - stack[-1].bottom < stack[-1].size * 1.4]
        lasts = [stack[-1] for stack in near]
        for run in row:
            above = [index for index, last in enumerate(lasts) if last.shared_width(run) > 0]
            last = lasts[above[-1]] if above else None
            if last and _follows(run, last) and sum(last.shared_width(other) > 0 for other in row) == 1:
                beside = any(lasts[index].shared_height(last) > 0 for index in above[:-1])
                if not beside:
                    near[above[-1]].append(run)
                    continue
            stacks.append([run])
    return stacks


def _follows(run: Run, last: Run) -> bool:
    return abs(run.size - last.size) <= last.size / 10 and not (_is_title(run) or _is_title(last))


def _is_title(run: Run) -> bool:
    return not run.text[0].islower() and not run.listed and len(run.text.split()) < 4 and is_verdict(run.text)


def _text(stack: list[Run], heading_size: float) -> Text:
    first, words = stack[0], _joined(stack)
    large = first.size > heading_size and len(stack) <= 3 and len(words) < LONGEST_HEADING
    sentence = words.endswith(".") and len(words.split()) > 4
    listed = any(BULLET.match(run.text) for run in stack)
    if large and not sentence and not listed and re.search(r"[^\W\d]", words):
        return Text(*bounds(stack), words, True, first.size)
    return Text(*bounds(stack), _markdown(_paragraphs(stack)), _is_title(first))


def _paragraphs(stack: list[Run]) -> list[list[Run]]:
    steps = [run.bottom - last.bottom for last, run in pairwise(stack)]
    leading, edge = min([*steps, stack[0].size * 1.6]), bounds(stack)[2]
    prose = any(run.text[0].islower() or run.text.endswith(".") for run in stack)
    paragraphs = [stack[:1]]
    for step, (last, run) in zip(steps, pairwise(stack), strict=True):
        opening = paragraphs[-1][0]
        next_word = run.width * (len(run.text.split()[0]) + 1) / len(run.text)
        full = prose and last.right + next_word > edge - run.size and len(last.text.split()) > 2
        hangs = opening.listed and run.left > opening.left + run.size / 4
        wraps = (
            hangs
            or last.text.endswith((HYPHEN, ","))
            or (run.text[0].islower() and (full or not opening.text[0].islower()) and not last.text.endswith(":"))
            or (full and not opening.listed and last.bold == run.bold)
        )
        if wraps and not run.listed and step < leading * (1.6 if full and run.text[0].islower() else 1.25):
            paragraphs[-1].append(run)
        else:
            paragraphs.append([run])
    return paragraphs


def _markdown(paragraphs: list[list[Run]]) -> str:
    text, indents = "", list[float]()
    for lines in paragraphs:
        first, words = lines[0], _joined(lines)
        if first.listed:
            gap = "\n" if indents else "\n\n"
            indents = [*(left for left in indents if left < first.left - first.size / 2), first.left]
            words = re.sub(r"^(?:[-*] |(?!\d{1,2}[.)] ))", "- ", BULLET.sub("", words))
            text += gap + "   " * (len(indents) - 1) + words
        else:
            bold = all(run.bold for run in lines) and len(words) < LONGEST_HEADING
            text, indents = text + "\n\n" + (f"**{words}**" if bold else words), []
    return text.strip()


def _joined(lines: list[Run]) -> str:
    return " ".join(run.text for run in lines).replace(f"{HYPHEN} ", "").replace(HYPHEN, "")
