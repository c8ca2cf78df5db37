"""The trait model's second opinion on what the reader found, where a designer typed the rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from critic.color.notation import find_colors
from critic.guideline.language.asking import meaning_of, whole_words, words_of
from critic.guideline.language.clauses import LIKELY, POSSIBLE, SHORT, SURE, Clause, trim
from critic.guideline.language.lists import shares_of_rules
from critic.guideline.language.marking import mark
from critic.guideline.stance import negates
from critic.guideline.vocabulary import has, starts
from critic.traits import wording

FAINT = 0.02  # A chance.
AMONG_RULES = 1 / 3  # A list is one of rules if this share of its items are.


def reconsidered(clauses: Sequence[Clause]) -> Iterator[Clause]:
    """The clauses, with the chances and the cuts that the trait model bears out."""
    asked = [clause for clause in clauses if clause.chance >= LIKELY or (clause.is_bullet and clause.chance)]
    asked = [clause for clause in asked if not find_colors(clause.sentence)]
    wording.understand([*map(words_of, asked), *map(whole_words, asked)])  # Faster all at once.
    shares = shares_of_rules(clauses)
    for _, sentence in groupby(clauses, key=lambda clause: (clause.passage, clause.sentence)):
        yield from _read_whole([replace(clause, chance=_chance(clause, shares.get(clause, 0))) for clause in sentence])


def _chance(clause: Clause, share: float) -> float:
    """The clause's chance, raised for a short bullet among rules and lowered for talk that no picture can show."""
    passage, chance = clause.passage, clause.chance
    if _is_no_rule(clause):
        return min(chance, FAINT)
    if not (0 < chance < SURE) or find_colors(passage.text):
        return chance
    on_top = len(passage.headings) < 2 and not has("elsewhere", "".join(passage.headings))
    if clause.is_bullet and (share >= AMONG_RULES or on_top) and passage.text.startswith(clause.sentence[:20]):
        return max(chance, LIKELY) if _can_be_shown(clause, share) else chance
    return POSSIBLE if chance >= LIKELY and meaning_of(words_of(clause)).rest == "unseen" else chance


def _is_no_rule(clause: Clause) -> bool:
    """Whether it is a mere topic under a title that bans, or talk about the logo or the type."""
    passage = clause.passage
    if passage.heading and not passage.leads and clause.stance == "avoid" and not negates(clause.sentence):
        return True
    branding = clause.among_talk and clause.stance == "must" and has("branding", clause.sentence)
    return branding and not has("imagery", " ".join((clause.sentence, *passage.headings)))


def _can_be_shown(bullet: Clause, share: float) -> bool:
    """Whether a picture can show the bullet. The less it can, the surer the reader must have been of a rule."""
    passage, meaning = bullet.passage, meaning_of(whole_words(bullet))
    if meaning.rest == "unseen":
        return False
    if bullet.chance > (POSSIBLE if meaning.rest == "eye" else 0 if _is_sure(meaning) else FAINT):
        return True
    if share <= 0.5 or passage.label or has("elsewhere", "".join(passage.headings[-1:])):
        return False
    # An odd title can blind the reader to a bullet, so it reads this one again under a plain title.
    return mark([replace(passage, headings=("Imagery", "Style"))])[0][0].chance > SURE


def _read_whole(clauses: list[Clause]) -> list[Clause]:
    """A sentence's clauses, marked to be read in one piece if that reaches a trait which the parts miss or turn."""
    first = clauses[0]
    long = first.among_talk or len(first.sentence.split()) > 2 * SHORT
    if first.chance < LIKELY or first.stance == "allowed" or long or find_colors(first.sentence):
        return clauses
    parts = [meaning_of(words_of(clause)) for clause in clauses]
    wishes, whole = {wish for part in parts for wish in part.wishes}, meaning_of(whole_words(first))
    unclear_tail = len(clauses) == 2 and starts("contrast", clauses[1].text) and parts[1].sureness < 0
    if unclear_tail and whole.wishes and whole.wishes == parts[0].wishes and not whole.rest:
        return [first, replace(clauses[1], whole=True)]  # In "line art without fills", the tail only describes.
    if not _is_sure(whole):
        return clauses
    if any(wish.turned in wishes for wish in whole.wishes) and not (clauses[1:] and negates(first.sentence)):
        return [replace(first, thought=trim(first.sentence), sureness=LIKELY, whole=True)]
    return clauses if wishes else [replace(first, whole=True), *clauses[1:]]


def _is_sure(meaning: wording.Meaning) -> bool:
    return bool(meaning.wishes) and not meaning.rest and min(meaning.odds.values()) > wording.SURE
