"""Which clauses of a guide are rules for pictures, and which of those are in doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from critic.color.notation import find_colors, without_colors
from critic.guideline.documents.passages import Passage
from critic.guideline.language.chapters import worth_reading
from critic.guideline.language.clauses import LIKELY, SURE, Clause, clauses_of
from critic.guideline.language.lists import with_sides
from critic.guideline.language.marking import UNWANTED, Marked, Role, mark
from critic.guideline.language.second_opinion import reconsidered
from critic.guideline.language.sentences import sentences_of
from critic.guideline.vocabulary import has, only, starts

MUCH_TALK = 20  # Sentences.


def clauses_in(passages: Sequence[Passage]) -> tuple[list[Clause], list[str]]:
    """Every clause, and warnings on lists whose side is a guess and on passages that the model did not read."""
    if all(map(_only_gives_colors, passages)):  # Such a guideline needs no model, and no download.
        return [clause for passage in passages for clause in _clauses(passage, _unread(passage, chance=1))], []
    chosen, warnings = worth_reading(passages)
    read = {passage: list(_answered(own)) for passage, own in zip(chosen, mark(chosen), strict=True)}
    clauses = [clause for each in passages for clause in _clauses(each, read.get(each) or _unread(each, chance=0))]
    worded = (own for passage, own in read.items() if not (passage.heading or find_colors(passage.text)))
    chances = [sentence.chance for own in worded for sentence in own]
    if sum(chance < LIKELY for chance in chances) > max(MUCH_TALK, len(chances) / 4):
        clauses = [replace(clause, among_talk=True) for clause in clauses]
    sided, guesses = with_sides(clauses)
    return list(reconsidered(sided)), guesses + warnings


def _only_gives_colors(passage: Passage) -> bool:
    words = " ".join((without_colors(passage.text), *passage.context))
    return bool(find_colors(passage.text)) and only("exclusive|color_noun|hue|joint|article|order", words)


def _unread(passage: Passage, chance: float) -> list[Marked]:
    return [Marked(sentence, chance, ()) for sentence in sentences_of(passage)]


def _clauses(passage: Passage, sentences: Sequence[Marked]) -> list[Clause]:
    return [clause for marked in sentences for clause in clauses_of(passage, marked)]


def _answered(sentences: Sequence[Marked]) -> Iterator[Marked]:
    """The sentences, with a side that another gives them: "Can I add text? No." "The same goes for bevels." """
    texts = [*(each.sentence.text for each in sentences), ""]
    for index, each in enumerate(sentences):
        after, side = texts[index + 1], cast(Role | None, None)
        if texts[index].endswith("?") and only("negation|aside", after):
            side = "avoid" if has("negation", after) else "must" if has("always", after) else None
        elif index and starts("likewise", texts[index]) and sentences[index - 1].chance > LIKELY:
            side = "avoid" if any(m.role in UNWANTED for m in sentences[index - 1].marks[-1:]) else None
        marks = (m._replace(role=side, sureness=1) if side and m.role in ("must", "allowed") else m for m in each.marks)
        yield each._replace(chance=max(each.chance, SURE * bool(side)), marks=tuple(marks))
