"""A marked sentence as clauses, each of which wants, prohibits or permits one thing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from critic.guideline.documents.passages import Passage
from critic.guideline.language.conditions import condition_of
from critic.guideline.language.marking import UNWANTED, Mark, Marked
from critic.guideline.language.negation import governing_stance, mended
from critic.guideline.language.spans import is_joint, whole
from critic.guideline.language.subjects import DESCRIPTION, are_qualities
from critic.guideline.stance import Stance, negates
from critic.guideline.vocabulary import REMEMBERED, has, only, pattern, starts

STANCES: dict[str, Stance] = {"must": "must", "avoid": "avoid", "ban": "avoid", "allowed": "allowed"}
SEAMS = (r"[;—(]|\s[–-]\s|:\s|\.\s", r",|\)", r"\s(?=<joint|contrast>)")  # The strongest first.
POSSIBLE, LIKELY, SURE = 0.1, 0.5, 0.8  # Chances. Between the last two, the designer is asked.
SHORT = 10  # Words.
OPENING = r"\W*+(?:(?:<order|verb|aside|pronoun|joint>|so|more|(?:<article>\s)?<picture>(?=\s<verb|order>))\s)*+"
TAIL = r", (?:(?P<more>and|und) (?=<article> )|(?=<pronoun> ))(?=(?:\S+ ){2})"  # A new clause after a ban.


@dataclass(frozen=True)
class Clause:
    passage: Passage
    line: int
    sentence: str
    text: str  # Its own part of the sentence.
    thought: str  # The same, or the whole list of which it is an item.
    words: str  # What it asks for or bans, without the order and the reason.
    stance: Stance
    chance: float = 0  # That the sentence states a rule which one picture can show.
    sureness: float = 1  # That the stance is not the opposite.
    thing: bool = False  # It firmly bans something that is there or not.
    condition: str | None = None
    exception: str | None = None
    among_talk: bool = False  # Its guide is long, and much of that states no rule.
    bare: bool = False  # It is a list item that opens with its subject, so only a title can turn it.
    noun: str = ""  # What it is said of: "shapes" in "Shapes are soft, not sharp".
    side: str = ""  # It and the clauses beside it that point the same way.
    whole: bool = False  # Its traits are those of its whole sentence.

    @property
    def is_prose(self) -> bool:
        return self.among_talk or self.passage.title or not self.passage.listed

    @property
    def denied(self) -> bool:
        """Whether a plain word, in the clause or in a title, makes it unwanted."""
        return self.stance == "avoid" and (negates(self.thought) or governing_stance(self.passage) == "avoid")

    @property
    def doubt(self) -> str | None:
        """What to ask the designer, if the reader is unsure."""
        if self.sureness < SURE:
            return f"Is this {'unwanted' if self.stance == 'avoid' else 'wanted'}, as it was read?"
        return "Is this a rule for pictures?" if self.chance < SURE else None

    @property
    def is_bullet(self) -> bool:
        passage = self.passage
        return passage.listed and not (passage.loose or passage.title) and len(passage.text.split()) <= SHORT


@lru_cache(maxsize=REMEMBERED)
def clauses_of(passage: Passage, marked: Marked) -> tuple[Clause, ...]:
    return tuple(_clauses(passage, marked))


def _clauses(passage: Passage, marked: Marked) -> Iterator[Clause]:
    line, text, label = marked.sentence
    marks, length = _rule_marks(passage, marked)
    cuts = [0, *(_cut(text, before, after) for before, after in pairwise(marks)), length]
    for index, mark in enumerate(marks):
        start, end = cuts[index : index + 2]
        exceptions = [each for each in marked.marks if each.role == "exception" and mark.end <= each.start < end]
        items = _list_around(index, marks, text)
        side = _list_around(index, marks, " " * len(text))
        opening = cuts[items[0]] if marks[items[0]].start < label else max(cuts[items[0]], label)
        yield Clause(
            passage=passage,
            line=line,
            sentence=text[label:],
            text=trim(text[max(start, label) : mark.end if exceptions else end]),
            thought=trim(text[opening : cuts[items[-1] + 1]]) or trim(text) or text,
            words=_wish(text, mark, max(start, label)) if mark.role == "must" else _unwanted(text, mark, passage),
            stance=STANCES[mark.role],
            chance=marked.chance,
            sureness=mark.sureness,
            thing=mark.role == "ban",
            condition=condition_of(mark, marked, passage, wanted=marks[0].role == "must"),
            exception=text[exceptions[0].start : exceptions[0].end] if exceptions else None,
            bare=passage.listed and only("order|article|aside", text[label : mark.start]),
            noun=_noun(marked, mark, marks[0]),
            side=trim(text[max(cuts[side[0]], label) : cuts[side[-1] + 1] if marks[side[-1] + 1 :] else None])
            or trim(text)
            or text,
        )


def trim(text: str) -> str:
    # A CSS variable keeps its dashes.
    text = pattern(r"^(?:(?!--\w)[ ,;:.!)–—-]|<joint> )+").sub("", text).rstrip(" ,;:.!(–—-")
    return text.strip("() ,.") if text.count("(") != text.count(")") else text


def _rule_marks(passage: Passage, marked: Marked) -> tuple[list[Mark], int]:
    """The marks that are rules, and where the last one's clause ends. With none, the whole sentence is one."""
    _, text, label = marked.sentence
    telling = marked.chance > POSSIBLE or negates(text)  # The marks of a sentence that states no rule mean little.
    marks = [mark for mark in marked.marks if mark.role in STANCES and telling]
    if not (marks := whole(mended(marks, marked.sentence, passage), text)):
        stance = "avoid" if negates(text[label:]) else governing_stance(passage) or "must"
        return [Mark(stance, label, len(text), 1)], len(text)
    tail = pattern(TAIL).search(text, marks[-1].end)
    if not tail or marks[-1].role not in UNWANTED or negates(text[tail.end() :]):
        return marks, len(text)
    if tail["more"] and marks[0].role == "must":
        return [*marks, Mark("must", tail.end(), len(text), 1)], len(text)
    return marks, tail.start()


def _cut(text: str, before: Mark, after: Mark) -> int:
    seams = (pattern(seam).search(text, before.end, after.start + 1) for seam in SEAMS)
    return next((min(seam.start() + (seam[0] == ")"), after.start) for seam in seams if seam), before.end)


def _list_around(index: int, marks: Sequence[Mark], text: str) -> range:
    def listed(one: Mark, other: Mark) -> bool:
        return STANCES[one.role] == STANCES[other.role] and is_joint(text[one.end : other.start])

    first = last = index
    while first and listed(marks[first - 1], marks[first]):
        first -= 1
    while last + 1 < len(marks) and listed(marks[last], marks[last + 1]):
        last += 1
    return range(first, last + 1)


def _wish(text: str, mark: Mark, start: int) -> str:
    """The wanted words. A short clause keeps those that lead up to them: "depth comes from layering"."""
    before = re.split("[,:] ", text[start : mark.start])[-1]
    lead = pattern(OPENING).sub("", before, count=1)
    plain = not (negates(lead) or has("idiom|condition|order|hedged", before) or starts("preposition", lead))
    short = len(text[start : mark.end].split()) <= SHORT
    return trim((mark._replace(start=mark.start - len(lead)) if plain and short else mark).words_in(text))


def _unwanted(text: str, mark: Mark, passage: Passage) -> str:
    """The unwanted words, without their "no". A ban on photos "with no subject" is one on "missing subject"."""
    words = trim(mark.words_in(text))
    if not (denial := pattern(r"(<picture> )?<no|contrast> (?:have )?").match(words)):
        return words
    twice = denial[1] or governing_stance(passage) == "avoid" or negates(text[: mark.start] + text[mark.end :])
    return "missing " * bool(twice) + words[denial.end() :]


def _noun(marked: Marked, mark: Mark, first: Mark) -> str:
    text = marked.sentence.text
    if nouns := [each for each in marked.marks if each.role == "noun" and each.end <= mark.start]:
        return text[nouns[-1].start : nouns[-1].end]
    described = pattern(DESCRIPTION).fullmatch(text[first.start : first.end])
    return described[1] if described and mark != first and are_qualities(text[mark.start : mark.end]) else ""
