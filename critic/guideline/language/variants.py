"""The styles that a guide keeps apart: by medium, by ground, or section by section."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import Any, cast

from critic.guideline.language.conditions import ON_THE_PICTURE
from critic.guideline.rule import Rule, Variant
from critic.guideline.stance import stance_of
from critic.guideline.vocabulary import FILLER, has, keys_in, only, pattern
from critic.traits import Wish

Titles = tuple[str, ...]
NAMING = "medium_named|ground_named|variant_word|topic.background|topic.style|picture|article|preposition|guide"


def with_variants(rules: Sequence[Rule], titles: dict[int, Titles]) -> tuple[list[Rule], tuple[Variant, ...]]:
    """The rules with their variants, and those. `titles` has the headings above each line, outermost first."""
    scored = [rule for rule in rules if rule.kind != "not_scored"]
    above = {rule.id: (*titles.get(rule.line, ()), *_place(rule)) for rule in scored}
    for find in (_by_medium, _by_ground, _by_section):
        placed = find(scored, above)
        if len(variants := tuple(dict.fromkeys(placed.values()))) > 1:
            return [_within(rule, placed[rule.id]) if rule.id in placed else rule for rule in rules], variants
    return list(rules), ()


def _place(rule: Rule) -> Titles:
    """The rule's condition as a title, if it names a place such as "on a white ground"."""
    placed = rule.condition and rule.condition.startswith(ON_THE_PICTURE)
    return (rule.condition.removeprefix(ON_THE_PICTURE).capitalize(),) if placed and rule.condition else ()


def _within(rule: Rule, variant: Variant) -> Rule:
    named = any(only(NAMING, place) for place in _place(rule)) and (variant.medium or variant.ground)
    return rule.model_copy(update={"variants": (variant.name,), "condition": None if named else rule.condition})


def _by_name(table: str, rules: Sequence[Rule], above: dict[str, Titles]) -> dict[str, tuple[str, str, int]]:
    """For each rule under a title that names one key of the table: that key, and its first title and line."""
    first, placed = dict[str, tuple[str, str, int]](), {}
    for rule in rules:
        for title in above[rule.id]:
            if len(keys := keys_in(table, title)) == 1 and len(title.split()) <= 6 and stance_of(title) != "avoid":
                placed[rule.id] = first.setdefault(keys[0], (keys[0], title.lstrip("0123456789. "), rule.line))
    return placed


def _by_medium(rules: Sequence[Rule], above: dict[str, Titles]) -> dict[str, Variant]:
    """A variant for each section on a medium, unless that rules its medium out or only bans things."""
    placed = {
        id: Variant(name=name, line=line, medium=Wish(trait="medium", value=key))
        for id, (key, name, line) in _by_name("medium_named", rules, above).items()
    }

    def is_style(variant: Variant) -> bool:
        own = [rule for rule in rules if placed.get(rule.id, variant) == variant]
        banned = any(wish.turned == variant.medium for rule in own for wish in rule.wishes)
        return not banned and any(rule.kind == "must" and rule.id in placed for rule in own)

    styles = set(filter(is_style, set(placed.values())))
    return {id: variant for id, variant in placed.items() if variant in styles}


def _by_ground(rules: Sequence[Rule], above: dict[str, Titles]) -> dict[str, Variant]:
    naming = {id: tuple(filter(_names_ground, titles)) for id, titles in above.items()}
    return {
        id: Variant(name=name, line=line, ground=cast(Any, key))
        for id, (key, name, line) in _by_name("ground_named", rules, naming).items()
    }


def _names_ground(title: str) -> bool:
    """Whether the title names a ground, as "On colour" and "Light mode" do. "Light" alone is a topic."""
    return only(NAMING, title) and has("variant_word|topic.background|ground_named.grey", title)


def _by_section(rules: Sequence[Rule], above: dict[str, Titles]) -> dict[str, Variant]:
    """Sections side by side that each name a kind of picture, or that are of a kind and ask for opposite things."""
    sections: dict[Titles, list[Rule]] = defaultdict(list)
    for rule in rules:
        for depth, title in enumerate(above[rule.id], 1):
            if not stance_of(title) and not only("topic|principles|joint|pointer", title):
                sections[above[rule.id][:depth]].append(rule)
    wishes = {path: {wish for rule in own if not rule.doubt for wish in rule.wishes} for path, own in sections.items()}

    def differ(one: Titles, other: Titles) -> bool:
        opposed = _of_a_kind(one, other) and any(wish.turned in wishes[other] for wish in wishes[one])
        return opposed or all(_names_pictures(path[-1], sections[path]) for path in (one, other))

    pairs = [(one, other) for one, other in combinations(sections, 2) if one[:-1] == other[:-1] and differ(one, other)]
    paths = {path for pair in pairs for path in pair if path[:-1] == pairs[0][0][:-1]}
    named = {path: Variant(name=path[-1], line=own[0].line) for path, own in sections.items() if path in paths}
    return {rule.id: variant for path, variant in named.items() for rule in sections[path]}


def _names_pictures(title: str, rules: Sequence[Rule]) -> bool:
    """Whether the title names a kind of picture: "Product shots", or "Nature" above "Nature photos are wide"."""
    if kind := pattern(r"([\w-]+) <picture|medium_named>").fullmatch(title):
        return not (kind[1].endswith("ing") or only(f"{FILLER}|guide|color_role|good|principles", kind[1]))
    named = (match[1].lower() for rule in rules for match in pattern(r"([\w-]+) <picture>").finditer(rule.sentence))
    return title.lower() in named


def _of_a_kind(one: Titles, other: Titles) -> bool:
    """Whether two sections name styles: as "Spot art" and "Hero art" do, or as any do under "Styles"."""
    last_words = {path[-1].lower().rpartition(" ")[2] for path in (one, other)}
    return len(last_words) == 1 or _lists_kinds("".join(one[-2:-1])) or all(has("kinds", p[-1]) for p in (one, other))


def _lists_kinds(title: str) -> bool:
    return has("kinds", title) and only("kinds|imagery|article|preposition|number", title)
