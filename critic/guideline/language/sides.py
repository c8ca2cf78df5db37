"""Lists of bare items, such as "Anchors", which only their title makes dos or don'ts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import mean

from critic.color.notation import find_colors
from critic.guideline.language.clauses import Clause
from critic.guideline.stance import negates, stance_of
from critic.guideline.vocabulary import has, starts

Titles = tuple[str, ...]  # Those above a list, outermost first.
KNOWN = "topic|imagery|guide|principles|elsewhere|neutral"
GUESSED = 0.6  # The sureness of a side that no plain word gives.


def with_sides(clauses: Sequence[Clause]) -> tuple[list[Clause], list[str]]:
    """The clauses with each such list on one side, and a warning for each that is only guessed to be of don'ts."""
    lists: dict[Titles, list[Clause]] = defaultdict(list)
    for clause in clauses:
        if clause.passage.listed and not clause.passage.title:
            lists[*clause.passage.headings, *clause.passage.leads].append(clause)
    sided, warnings = dict[Clause, Clause](), []
    for titles, listed in lists.items():
        items = list(filter(_is_mute, listed))
        colors = mean(bool(find_colors(clause.sentence, expected=True)) for clause in listed) > 0.5
        if colors:
            items += [
                c for c in listed if len(c.sentence.split()) < 8 and not negates(f"{c.passage.label} {c.sentence}")
            ]
        if not items or _says_its_side(titles, items[0]):
            continue
        known = not titles or colors or stance_of(titles[-1]) or has(KNOWN, titles[-1])
        if not known and _seem_unwanted(items, titles, list(lists)):
            sided |= {clause: replace(clause, stance="avoid", sureness=GUESSED) for clause in items}
            opening = f"Line {items[0].line}: the list under “{titles[-1]}” is read as things to avoid."
            warnings.append(f"{opening} If they are wanted, add “Do” to that title.")
        else:
            turned = (clause for clause in items if clause.stance == "avoid")
            sided |= {c: replace(c, stance="must", sureness=1 if known else GUESSED, thing=False) for c in turned}
    return [sided.get(clause, clause) for clause in clauses], warnings


def _says_its_side(titles: Titles, item: Clause) -> bool:
    """By a plain word, or by a lead-in that is a sentence, which the model reads."""
    plain = any(negates(title) or stance_of(title) in ("avoid", "allowed") for title in titles[-2:])
    return plain or any(len(lead.split()) > 3 for lead in item.passage.leads[-1:])


def _seem_unwanted(items: Sequence[Clause], titles: Titles, lists: list[Titles]) -> bool:
    if items[1:] and mean(clause.stance == "avoid" or has("fault", clause.text) for clause in items) > 0.6:
        return True
    if any(len(clause.text.split()) > 4 or starts("order|exclusive", clause.text) for clause in items):
        return False
    # A list of dos calls for an opposite. With none beside it, the next list of its rank is that opposite.
    sides = [stance_of(other[-1]) for other in lists if other and other[:-1] == titles[:-1]]
    answers = sides[-2:] == ["must", None] and "avoid" not in sides and titles == lists[-1]
    # Wanted colours stand with the palette. One that stands alone in a list of things is there to be kept out.
    has_palette = any(has("topic.palette", " ".join(other)) for other in lists)
    return answers or (has_palette and len(items) > 2 and sum(bool(find_colors(c.text)) for c in items) == 1)


def _is_mute(clause: Clause) -> bool:
    """Whether the item is its subject and nothing else, with no label that could turn it."""
    label = clause.passage.label
    alone = (
        clause.bare and clause.sentence.rstrip(".)").endswith(clause.words.rstrip(")")) and not negates(clause.sentence)
    )
    alone = alone and not has("verb", clause.sentence)
    return alone and clause.stance != "allowed" and (not label or has("topic", label)) and not stance_of(label)
