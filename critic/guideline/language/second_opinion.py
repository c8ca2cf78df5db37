"""The trait model's second opinion on what the reader found, where a designer typed the rules."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from critic.color.notation import find_colors
from critic.guideline.language.asking import meaning_of, whole_words, words_of
from critic.guideline.language.clauses import LIKELY, POSSIBLE, SHORT, SURE, Clause, trim
from critic.guideline.stance import negates
from critic.guideline.vocabulary import has, starts
from critic.traits import wording

FAINT = 0.02  # A chance.


def reconsidered(clauses: Sequence[Clause]) -> Iterator[Clause]:
    lists = defaultdict(list)
    for clause in clauses:
        if clause.passage.listed and not clause.passage.title:
            lists[clause.passage.headings, clause.passage.leads].append(clause.chance >= LIKELY)
    of_rules = {key for key, stated in lists.items() if sum(stated) * 2 >= len(stated) - 1 and any(stated)}
    for (passage, _), group in groupby(clauses, key=lambda clause: (clause.passage, clause.sentence)):
        is_title = len(passage.headings) < 2 and not has("elsewhere", "".join(passage.headings))
        among_rules = is_title or (passage.headings, passage.leads) in of_rules
        yield from _read_whole([replace(clause, chance=_chance(clause, among_rules)) for clause in group])


def _chance(clause: Clause, among_rules: bool) -> float:
    """A short bullet among rules is one too, if a picture can show it. Doubtful talk that none can show is not."""
    passage, chance = clause.passage, clause.chance
    if passage.heading and not passage.leads and clause.stance == "avoid" and not negates(clause.sentence):
        return min(chance, FAINT)  # A topic under a title that bans.
    branding = clause.among_talk and clause.stance == "must" and has("branding", clause.sentence)
    if branding and not has("imagery", " ".join((clause.sentence, *passage.headings))):
        return min(chance, FAINT)
    if not (0 < chance < SURE) or find_colors(passage.text):
        return chance
    if not (clause.is_bullet and among_rules and passage.text.startswith(clause.sentence[:20])):
        return POSSIBLE if chance >= LIKELY and meaning_of(words_of(clause)).rest == "unseen" else chance
    meaning = meaning_of(whole_words(clause))
    needed = {"unseen": 1, "eye": POSSIBLE}.get(meaning.rest or "", 0 if _is_sure(meaning) else FAINT)
    return max(chance, LIKELY) if chance > needed else chance


def _read_whole(clauses: list[Clause]) -> list[Clause]:
    """A sentence whose parts reach no trait, or the opposite one, is read in one piece, if that surely reaches one."""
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
    named = wishes or any(part.rest in ("thing", "look") and part.sureness > wording.SURE for part in parts)
    return clauses if named else [replace(first, whole=True), *clauses[1:]]


def _is_sure(meaning: wording.Meaning) -> bool:
    return bool(meaning.wishes) and not meaning.rest and min(meaning.odds.values()) > wording.SURE
