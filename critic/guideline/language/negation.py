"""Plain negation, in which grammar is surer than the model: it mends the marks of "soft light, no flash"."""

import re
from collections.abc import Iterator, Sequence

from critic.color.notation import find_colors
from critic.guideline.documents.passages import Passage
from critic.guideline.language.marking import UNWANTED, Mark
from critic.guideline.language.sentences import Sentence
from critic.guideline.stance import Stance, is_signpost, negates, stance_of, without_idioms
from critic.guideline.vocabulary import has, only, pattern, starts

# A negation that opens a part of the sentence, with the order after it.
DENIAL = (
    r"(?:(?:(?:^|[,;:(–—]|\s-)\s*+(?:<joint|aside>\s)*+|\s(?:but|and|aber|und)\s)<no>|(?:^|[\s(])(?P<lacks><contrast>))"
    r"\s(?:<order>\s)?(?:any\s)?(?=\S)"
)
OPENING = r"\W*+(?:(?:<order|verb|aside|pronoun|joint>|so|more|(?:<article>\s)?<picture>(?=\s<verb|order>))\s)*+"
PART_END = re.compile(r"[,;:()–—]|\s-\s|[.!?]?$")
EMPTY = "article|preposition|joint|pronoun|verb|aside|negation|order|picture"  # Words that name nothing.


def governing_stance(passage: Passage) -> Stance | None:
    """What the nearest title such as "Don't" says of the lines under it."""
    return next((stance for title in passage.context if is_signpost(title) and (stance := stance_of(title))), None)


def mended(marks: Sequence[Mark], sentence: Sentence, passage: Passage, *, first: bool) -> list[Mark]:
    """The marks, cut and turned where plain words leave no doubt. `first` is the passage's opening sentence."""
    _, text, label = sentence
    marks, banning = list(marks), governing_stance(passage) == "avoid"
    for denial in pattern(DENIAL).finditer(without_idioms(text[label:])):
        start, end = denial.start() + label, denial.end() + label
        part = re.split("[;–—]", text[label:start])[-1]
        if denial["lacks"] and (banning or negates(part) or has("negation|verdict|verb", text[end:])):
            continue  # "Never riders without helmets" is one ban.
        if not any(mark.role == "allowed" and mark.end > end for mark in marks):
            marks = _denied(marks, text, start, end)
        if start > label and not (banning or negates(text[label:start])) and any(mark.end > end for mark in marks):
            marks = _wanted(marks, text, label, start, surely=bool(denial["lacks"]) or "not" in denial[0])
    if banning and first and passage.listed and marks and not has("instead", text):
        bare = only("order|article|aside", text[label : marks[0].start]) and not negates(text[label:])
        unwanted = [m for m in marks if (bare and m == marks[0]) or find_colors(text[m.start : m.end], expected=True)]
        marks = [m._replace(role="avoid", sureness=1) if m.role == "must" and m in unwanted else m for m in marks]
    if starts("needless", text[label:]):
        return [mark._replace(role="allowed") for mark in marks]
    if starts("encouragement", text[label:]):
        marks = [mark._replace(role="allowed") if mark.role == "must" else mark for mark in marks]
    return [item for mark in marks for item in _items(_condemned(mark, marks, text), text)]


def _denied(marks: list[Mark], text: str, start: int, end: int) -> list[Mark]:
    """What follows the negation from `start` to `end` is unwanted."""
    before = [mark._replace(end=min(mark.end, start)) for mark in marks if mark.start < start]
    after = [mark._replace(start=max(mark.start, end)) for mark in marks if mark.end > end]
    stop = part_end.start() if (part_end := PART_END.search(text, end)) else len(text)
    if not after or after[0].start >= stop:
        named = not only(EMPTY, text[end:stop]) or find_colors(text[end:stop])
        return [*before, *([Mark("avoid", end, stop, 1)] if named and not has("verb", text[end:stop]) else []), *after]
    if only(EMPTY, text[end : after[0].start]):
        after[0] = after[0]._replace(role=after[0].role if after[0].role in UNWANTED else "avoid", sureness=1)
    return [*before, *after]


def _wanted(marks: list[Mark], text: str, start: int, end: int, *, surely: bool) -> list[Mark]:
    """What stands alone before a negation is wanted. Before "without" or "not" it `surely` is a rule."""
    if marks[0].start < end:
        alone = pattern(OPENING).fullmatch(text[start : marks[0].start]) and marks[0].end >= end - 1
        turned = alone and marks[0].role in UNWANTED
        return [marks[0]._replace(role="must", sureness=1), *marks[1:]] if turned else marks
    words = pattern(OPENING).sub("", text[start:end], count=1)
    named = len(words.split()) <= 6 and not (only(EMPTY, words) or starts("condition|preposition", words))
    return [Mark("must", end - len(words), end, 1), *marks] if surely and named else marks


def _condemned(mark: Mark, marks: Sequence[Mark], text: str) -> Mark:
    """As by the verdict after it in "Grain should be avoided" and "watermark-free"."""
    rest = text[mark.end : next((other.start for other in marks if other.start > mark.start), None)]
    verdict = re.match(r"-fre[ei]\b", rest) or pattern(r"[^;,]*<verb> <verdict>").match(rest)
    return mark._replace(role="avoid", sureness=1) if verdict and mark.role not in UNWANTED else mark


def _items(mark: Mark, text: str) -> Iterator[Mark]:
    """A list of unwanted things is one rule a thing. One description stays whole, commas and all."""
    seams = list(pattern(r",\s(?:<joint>\s)?|\s(?:or|and|nor|oder|und)\s").finditer(text, mark.start, mark.end))
    spans = list(zip([mark.start, *(s.end() for s in seams)], [*(s.start() for s in seams), mark.end], strict=True))
    items = [text[start:end] for start, end in spans]
    nouns = all(
        only("lettering", item) or find_colors(item) or re.fullmatch(r"(?:[\w-]+ )?\w+[^\Wsu]s", item) for item in items
    )
    listed = mark.role in UNWANTED and nouns and not only("lettering|embedded", " ".join(items))
    apart = "," in text[mark.start : mark.end] or any(has("lettering", item) or find_colors(item) for item in items)
    yield from (mark._replace(start=start, end=end) for start, end in spans) if listed and apart else [mark]
