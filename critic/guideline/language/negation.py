"""Plain negation, in which grammar is surer than the model: it mends the marks of "soft light, no flash"."""

import re
from collections.abc import Sequence

from critic.guideline.documents.passages import Passage
from critic.guideline.language.marking import UNWANTED, Mark
from critic.guideline.language.sentences import Sentence
from critic.guideline.stance import Stance, is_signpost, negates, stance_of, without_idioms
from critic.guideline.vocabulary import FILLER, has, only, pattern, starts

# A negation that opens a part of the sentence, with the order after it.
DENIAL = (
    r"(?:(?:(?:^|[,;:(–—]|\s-)\s*+(?:<joint|aside>\s)*+|\s(?:but|and|aber|und)\s)<no>|(?:^|[\s(])(?P<lacks><contrast>))"
    r"\s(?:<order>\s)?(?:any\s)?(?=\S)"
)
PART_END = re.compile(r"[,;:()–—]|\s-\s|[.!?]?$")


def governing_stance(passage: Passage) -> Stance | None:
    """What the nearest title such as "Don't" says of the lines under it."""
    return next((stance for title in passage.context if is_signpost(title) and (stance := stance_of(title))), None)


def mended(marks: Sequence[Mark], sentence: Sentence, passage: Passage) -> list[Mark]:
    """The marks, cut and turned where plain words leave no doubt."""
    _, text, label = sentence
    marks, banning = list(marks), governing_stance(passage) == "avoid"
    if starts("needless", text[label:]):
        return [mark._replace(role="allowed") for mark in marks]
    for denial in pattern(DENIAL).finditer(without_idioms(text[label:])):
        start, end = denial.start() + label, denial.end() + label
        part = re.split("[;–—]", text[label:start])[-1]
        if denial["lacks"] and (banning or negates(part) or has("negation|verdict|verb", text[end:])):
            continue  # "Never riders without helmets" is one ban.
        if not any(mark.role == "allowed" and mark.end > end for mark in marks):
            marks = _denied(marks, text, start, end)
    if starts("encouragement", text[label:]):
        return [mark._replace(role="allowed") if mark.role == "must" else mark for mark in marks]
    return [mark._replace(role="avoid", sureness=1) if _is_condemned(mark, text) else mark for mark in marks]


def _is_condemned(mark: Mark, text: str) -> bool:
    """Whether a verdict follows the mark, as in "Grain should be avoided" and "watermark-free"."""
    return mark.role in ("must", "allowed") and bool(
        pattern(r"-fre[ei]\b|(?: <verb>)+ <verdict>").match(text, mark.end)
    )


def _denied(marks: list[Mark], text: str, start: int, end: int) -> list[Mark]:
    """The marks, with what follows the negation from `start` to `end` as unwanted."""
    before = [mark._replace(end=min(mark.end, start)) for mark in marks if mark.start < start]
    after = [mark._replace(start=max(mark.start, end)) for mark in marks if mark.end > end]
    stop = part_end.start() if (part_end := PART_END.search(text, end)) else len(text)
    if not after or after[0].start >= stop:
        unmarked = not (only(FILLER, text[end:stop]) or has("verb", text[end:stop]))
        return [*before, Mark("avoid", end, stop, 1), *after] if unmarked else [*before, *after]
    if only(f"negation|{FILLER}", text[end : after[0].start]):
        after[0] = after[0]._replace(role=after[0].role if after[0].role in UNWANTED else "avoid", sureness=1)
    return [*before, *after]
