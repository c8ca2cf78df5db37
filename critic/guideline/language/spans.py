"""Marks as whole thoughts: no word is cut in two, and one description is one mark."""

import re
from collections.abc import Iterator, Sequence

from critic.color.notation import find_colors
from critic.guideline.language.marking import UNWANTED, Mark
from critic.guideline.stance import negates
from critic.guideline.vocabulary import has, only, pattern, starts

SMALL_WORDS = "article|preposition|joint|pronoun|verb|aside|negation|comparison"
HANGING = r"(?:[ ,(]+(?:<joint>|(?:an?|the|of|that|which|with)\b))+\W*$"
CUT_SHORT = r"(?:[ ,(]+(?:<joint|preposition|article|verb>|(?:that|which)\b))+\W*$"  # Before further words.
LONGEST_GAP = 30  # Characters between two parts of one description.


def whole(marks: Sequence[Mark], text: str) -> list[Mark]:
    """One mark for each description, and for each item of a list of bans."""
    joined: list[Mark] = []
    for mark in (_tidied(item, text) for each in marks for item in _items(each, text)):
        words = text[mark.start : mark.end]
        if only(SMALL_WORDS, words) and not re.search(r"\d", words):
            continue
        if joined and _continues(joined[-1], mark, text):
            joined[-1] = joined[-1]._replace(end=mark.end, sureness=min(joined[-1].sureness, mark.sureness))
        else:
            joined.append(mark)
    return joined


def is_joint(gap: str) -> bool:
    return only("joint|article", gap) and not re.search(r"[;:\d]", gap)


def _tidied(mark: Mark, text: str) -> Mark:
    before = re.search(r"(?:\w+[-/])*\w*$", text[max(mark.start - 60, 0) : mark.start])
    after = re.match(r"\w*(?:-(?!free\b)\w+)*", text[mark.end :])
    start, end = mark.start - len(before[0] if before else ""), mark.end + len(after[0] if after else "")
    end += text[end : end + 1] == ")" and "(" in text[start:end]
    cut_short = re.match(r" \w", text[end:]) and not starts("joint|contrast", text[end:])
    hanging = pattern(CUT_SHORT if cut_short else HANGING).search(text, start, end)
    return mark._replace(start=start, end=hanging.start() if hanging else end)


def _continues(last: Mark, mark: Mark, text: str) -> bool:
    """Whether the mark goes on with the last one. A wish runs to a new order or figure, and a ban to its end."""
    gap, words, both = text[last.end : mark.start], text[mark.start : mark.end], text[last.start : mark.end]
    if mark.start < last.end:
        return True
    if mark.role == last.role == "must":
        if ";" in gap or has("order", gap) or negates(gap):
            return False
        figures = re.search(r"\d", both) and re.search(",|and|und", gap)
        return bool(find_colors(both)) or is_joint(gap) or not (figures or len(gap) > LONGEST_GAP)
    if not (mark.role in UNWANTED and last.role in UNWANTED):
        return False
    if gap in (" or ", " oder ") and "," not in text and not (has("lettering", both) or find_colors(both)):
        return True  # The designer's own unit.
    describes = starts("likeness|negation", f"{gap.strip(', ')} {words}") or (
        gap == ", " and "," in words and not re.search(r"\d", words)
    )
    run_on = len(gap) < LONGEST_GAP / 2 and not (re.search(r"[^\w\s]", gap) or has("joint|negation", gap))
    return run_on or (describes and mark.role == "avoid" and is_joint(gap))


def _items(mark: Mark, text: str) -> Iterator[Mark]:
    """The mark, cut into its items if it is a list of unwanted things. One description stays whole."""
    seams = list(pattern(r",\s(?:<joint>\s)?|\s(?:or|and|nor|oder|und)\s").finditer(text, mark.start, mark.end))
    spans = list(zip([mark.start, *(s.end() for s in seams)], [*(s.start() for s in seams), mark.end], strict=True))
    items = [text[start:end] for start, end in spans]
    nouns = all(
        only("lettering", item) or find_colors(item) or re.fullmatch(r"(?:[\w-]+ )?\w+[^\Wsu]s", item) for item in items
    )
    listed = mark.role in UNWANTED and nouns and not only("lettering|embedded", " ".join(items))
    apart = "," in text[mark.start : mark.end] or any(has("lettering", item) or find_colors(item) for item in items)
    yield from (mark._replace(start=start, end=end) for start, end in spans) if listed and apart else [mark]
