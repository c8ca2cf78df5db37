"""Which clauses of a guide are rules for pictures, and which of those are in doubt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from critic.color.notation import find_colors, without_colors
from critic.guideline.documents.passages import Passage
from critic.guideline.language.chapters import worth_reading
from critic.guideline.language.clauses import LIKELY, POSSIBLE, SURE, Clause, clauses_of
from critic.guideline.language.marking import UNWANTED, Marked, Role, mark
from critic.guideline.language.second_opinion import reconsidered
from critic.guideline.language.sentences import sentences_of
from critic.guideline.language.sides import with_sides
from critic.guideline.vocabulary import has, only, starts

MUCH_TALK = 20  # Sentences.


def clauses_in(passages: Sequence[Passage]) -> tuple[list[Clause], list[str]]:
    """Every clause, and warnings on lists whose side is a guess and on passages that the model did not read."""
    if all(map(_only_gives_colors, passages)):  # Such a guideline needs no model, and no download.
        plain = ((passage, Marked(each, 1, ())) for passage in passages for each in sentences_of(passage))
        return [clause for passage, marked in plain for clause in clauses_of(passage, marked, first=True)], []
    chosen, warnings = worth_reading(passages)
    read = {passage: list(_answered(own)) for passage, own in zip(chosen, mark(chosen), strict=True)}
    read |= _read_again(read)
    clauses = [
        clause
        for passage in passages
        for index, marked in enumerate(read.get(passage) or (Marked(each, 0, ()) for each in sentences_of(passage)))
        for clause in clauses_of(passage, marked, first=not index)
    ]
    worded = (own for passage, own in read.items() if not (passage.heading or find_colors(passage.text)))
    chances = [sentence.chance for own in worded for sentence in own]
    if sum(chance < LIKELY for chance in chances) > max(MUCH_TALK, len(chances) / 4):
        clauses = [replace(clause, among_talk=True) for clause in clauses]
    sided, guesses = with_sides(clauses)
    return list(reconsidered(sided)), guesses + warnings


def _only_gives_colors(passage: Passage) -> bool:
    words = " ".join((without_colors(passage.text), *passage.context))
    return bool(find_colors(passage.text)) and only("exclusive|color_noun|hue|joint|article|order", words)


def _read_again(read: dict[Passage, list[Marked]]) -> dict[Passage, list[Marked]]:
    """An odd title can blind the model to a bullet. One among rules is read once more, under a plain title."""
    lists = defaultdict(list)
    for passage, own in read.items():
        if own and passage.listed and not (passage.title or passage.loose or passage.label):
            lists[passage.headings, passage.leads].append(passage)
    missed = [
        passage
        for (headings, _), items in lists.items()
        if 2 * sum(read[item][0].chance >= POSSIBLE for item in items) > len(items)
        and not has("elsewhere", "".join(headings[-1:]))
        for passage in items
        if read[passage][0].chance < LIKELY
    ]
    again = mark(replace(passage, headings=("Imagery", "Style")) for passage in missed)
    return {
        passage: [read[passage][0]._replace(chance=LIKELY), *read[passage][1:]]
        for passage, own in zip(missed, again, strict=True)
        if own[0].chance > SURE
    }


def _answered(sentences: Sequence[Marked]) -> Iterator[Marked]:
    """Some sentences take their side from another: "Can I add text? No." and "The same goes for bevels"."""
    texts = [*(each.sentence.text for each in sentences), ""]
    for index, each in enumerate(sentences):
        after, side = texts[index + 1], cast(Role | None, None)
        if texts[index].endswith("?") and only("negation|aside", after):
            side = "avoid" if has("negation", after) else "must" if has("always", after) else None
        elif index and starts("likewise", texts[index]) and sentences[index - 1].chance > LIKELY:
            side = "avoid" if any(m.role in UNWANTED for m in sentences[index - 1].marks[-1:]) else None
        marks = (m._replace(role=side, sureness=1) if side and m.role in ("must", "allowed") else m for m in each.marks)
        yield each._replace(chance=max(each.chance, SURE * bool(side)), marks=tuple(marks))
