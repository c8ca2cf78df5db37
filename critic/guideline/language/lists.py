"""What a list as a whole says of its items: that they are rules, and whether they are dos or don'ts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from critic.color.notation import find_colors
from critic.guideline.language.clauses import LIKELY, Clause
from critic.guideline.stance import negates, stance_of
from critic.guideline.vocabulary import has, starts

Titles = tuple[str, ...]  # Those above a list, outermost first.
KNOWN = "topic|imagery|guide|principles|elsewhere|neutral"
GUESSED = 0.6  # The sureness of a side that no plain word gives.


def lists_in(clauses: Sequence[Clause]) -> dict[Titles, list[Clause]]:
    lists = defaultdict(list)
    for clause in clauses:
        if clause.passage.listed and not clause.passage.title:
            lists[*clause.passage.headings, *clause.passage.leads].append(clause)
    return lists


def shares_of_rules(clauses: Sequence[Clause]) -> dict[Clause, float]:
    """For each item of a list, the share of that list's items that state a rule."""
    shares = ((items, fmean(item.chance >= LIKELY for item in items)) for items in lists_in(clauses).values())
    return {item: share for items, share in shares for item in items}


def with_sides(clauses: Sequence[Clause]) -> tuple[list[Clause], list[str]]:
    """The clauses with each list of bare items on one side, and a warning for each that is guessed to be of don'ts."""
    lists, sided, warnings = lists_in(clauses), dict[Clause, Clause](), []
    for titles, listed in lists.items():
        of_colors = fmean(bool(find_colors(clause.sentence, expected=True)) for clause in listed) > 0.5
        items = [clause for clause in listed if _is_bare(clause) or (of_colors and _only_names(clause))]
        if not items or _says_its_side(titles, items[0]):
            continue
        known = not titles or of_colors or stance_of(titles[-1]) or has(KNOWN, titles[-1])
        if not known and _seem_unwanted(items, titles, list(lists)):
            sided |= {clause: replace(clause, stance="avoid", sureness=GUESSED) for clause in items}
            opening = f"Line {items[0].line}: the list under “{titles[-1]}” is read as things to avoid."
            warnings.append(f"{opening} If they are wanted, add “Do” to that title.")
        else:
            turned = (clause for clause in items if clause.stance == "avoid")
            sided |= {c: replace(c, stance="must", sureness=1 if known else GUESSED, thing=False) for c in turned}
    return [sided.get(clause, clause) for clause in clauses], warnings


def _says_its_side(titles: Titles, item: Clause) -> bool:
    """Whether a title gives the list's side by a plain word, or a lead-in does, which the model reads."""
    plain = any(negates(title) or stance_of(title) in ("avoid", "allowed") for title in titles[-2:])
    return plain or any(len(lead.split()) > 3 for lead in item.passage.leads[-1:])


def _seem_unwanted(items: Sequence[Clause], titles: Titles, lists: list[Titles]) -> bool:
    if items[1:] and fmean(clause.stance == "avoid" or has("fault", clause.text) for clause in items) > 0.6:
        return True
    if any(len(clause.text.split()) > 4 or starts("order|exclusive", clause.text) for clause in items):
        return False
    # A list of dos calls for an opposite. With none beside it, the next list of its rank is that opposite.
    sides = [stance_of(other[-1]) for other in lists if other and other[:-1] == titles[:-1]]
    answers = sides[-2:] == ["must", None] and "avoid" not in sides and titles == lists[-1]
    # Wanted colours stand with the palette. One that stands alone in a list of things is there to be kept out.
    has_palette = any(has("topic.palette", " ".join(other)) for other in lists)
    return answers or (has_palette and len(items) > 2 and sum(bool(find_colors(c.text)) for c in items) == 1)


def _is_bare(clause: Clause) -> bool:
    """Whether the item is its subject and nothing else, with no label that could turn it."""
    label, sentence = clause.passage.label, clause.sentence
    alone = clause.bare and sentence.rstrip(".)").endswith(clause.words.rstrip(")"))
    neutral = not (negates(sentence) or has("verb", sentence) or clause.stance == "allowed" or stance_of(label))
    return alone and neutral and (not label or has("topic", label))


def _only_names(clause: Clause) -> bool:
    return len(clause.sentence.split()) < 8 and not negates(f"{clause.passage.label} {clause.sentence}")
