"""Which clauses of a guide are rules for pictures, and which of those are in doubt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from critic.color.notation import find_colors
from critic.guideline.documents.passages import Passage
from critic.guideline.language.asking import meaning_of, words_of
from critic.guideline.language.chapters import worth_reading
from critic.guideline.language.clauses import POSSIBLE, SHORT, Clause, clauses_of
from critic.guideline.language.marking import UNWANTED, Marked, Role, mark
from critic.guideline.language.sentences import sentences_of
from critic.guideline.language.sides import with_sides
from critic.guideline.vocabulary import has, only, starts

LIKELY, SURE = 0.5, 0.8  # Chances. Between the two, the designer is asked.
FAINT = 0.02


def clauses_in(passages: Sequence[Passage]) -> tuple[list[Clause], list[str]]:
    """Every clause, and warnings on lists whose side is a guess and on passages that the model did not read."""
    chosen, warnings = worth_reading(passages)
    read = {passage: list(_answered(own)) for passage, own in zip(chosen, mark(chosen), strict=True)}
    read |= _read_again(read)
    clauses = [
        clause
        for passage in passages
        for index, marked in enumerate(read.get(passage) or (Marked(each, 0, ()) for each in sentences_of(passage)))
        for clause in clauses_of(passage, marked, first=not index)
    ]
    sided, guesses = with_sides(list(_with_bullets(clauses)))
    return sided, guesses + warnings


def doubt_of(clause: Clause) -> str | None:
    if clause.sureness < SURE:
        return f"Is this {'unwanted' if clause.stance == 'avoid' else 'wanted'}, as it was read?"
    return "Is this a rule for pictures?" if clause.chance < SURE else None


def is_bullet(clause: Clause) -> bool:
    passage = clause.passage
    return passage.listed and not (passage.loose or passage.title) and len(passage.text.split()) <= SHORT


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


def _with_bullets(clauses: Sequence[Clause]) -> Iterator[Clause]:
    """The trait model's second opinion: it keeps a short bullet among rules, and drops doubtful talk."""
    lists = defaultdict(list)
    for clause in clauses:
        if clause.passage.listed and not clause.passage.title:
            lists[clause.passage.headings, clause.passage.leads].append(clause.chance >= LIKELY)
    of_rules = {key for key, stated in lists.items() if sum(stated) * 2 >= len(stated) - 1 and any(stated)}
    for clause in clauses:
        passage = clause.passage
        among_rules = (passage.headings, passage.leads) in of_rules or len(passage.headings) < 2
        typed = is_bullet(clause) and among_rules and passage.text.startswith(clause.sentence[:20])
        if typed and FAINT < clause.chance < LIKELY and not find_colors(passage.text):
            yield replace(clause, chance=LIKELY) if _can_be_shown(clause) else clause
        else:
            unseen = LIKELY <= clause.chance < SURE and not typed and meaning_of(words_of(clause)).rest == "unseen"
            yield replace(clause, chance=POSSIBLE) if unseen else clause


def _can_be_shown(clause: Clause) -> bool:
    meaning = meaning_of(words_of(clause))
    return meaning.rest != "unseen" and (meaning.rest != "eye" or clause.chance > POSSIBLE)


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
