"""A rule that is stated several times becomes one, and rules that contradict each other are left to the designer."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from critic.guideline.measures import measure_for
from critic.guideline.rule import Rule, Variant
from critic.guideline.vocabulary import FILLER, without

ALIKE = 0.6  # The share of their words that two wordings of one rule have in common.
MOST_WORDINGS = 6


def merged(rules: Sequence[Rule], corrected: Collection[str], paragraphs: Mapping[int, int]) -> list[Rule]:
    """Each rule once. One that the designer has corrected is not merged into another.

    `paragraphs` has, for each line, the line on which its paragraph or bullet starts.
    """
    groups: list[list[Rule]] = []
    for rule in sorted((rule for rule in rules if rule.kind != "not_scored"), key=_asks_most):
        restated = (group for group in groups if _restates(rule, group[0]))
        elaborated = (group for group in groups if _elaborates(rule, group, paragraphs))
        if rule.id not in corrected and (group := next(restated, None) or next(elaborated, None)):
            group.append(rule)
        else:
            groups.append([rule])
    kept = {group[0].id: _as_one(group) for group in groups}
    return [kept.get(rule.id, rule) for rule in rules if rule.id in kept or rule.kind == "not_scored"]


def without_contradictions(rules: Sequence[Rule], variants: Sequence[Variant]) -> Iterator[Rule]:
    """The rules, with opposite ones left to the eye. A confirmed one stays, as does a sure one against a doubtful."""
    own = [rule for rule in rules if rule.variants]
    rules = [_giving_way(rule, own, variants) for rule in rules]
    scored = [rule for rule in rules if rule.kind != "not_scored"]
    for rule in rules:
        others = scored if rule.kind != "not_scored" else []
        rivals = [other for other in others if _contradicts(rule, other) and _standing(other) >= _standing(rule)]
        if not rivals:
            yield rule
            continue
        opposed = {wish.turned for other in rivals for wish in other.wishes}
        wishes = tuple(wish for wish in rule.wishes if wish not in opposed)
        doubt = f"Line {rivals[0].line} seems to ask the opposite. Does this one hold?"
        left = rule.left_to_eye(rule.rest if wishes else "unseen")
        yield left.model_copy(update={"wishes": wishes, "doubt": doubt})


def _giving_way(rule: Rule, own: Sequence[Rule], variants: Sequence[Variant]) -> Rule:
    """A rule for all variants, less those that have their `own` opposite of it."""
    opposed = {name for other in own if _contradicts(rule, other) for name in other.variants}
    rest = tuple(variant.name for variant in variants if variant.name not in opposed)
    return rule.model_copy(update={"variants": rest}) if opposed and not rule.variants else rule


def _standing(rule: Rule) -> tuple[bool, bool, bool]:
    return rule.confirmed, rule.id.partition(".")[0] == "medium", rule.doubt is None


def _contradicts(rule: Rule, other: Rule) -> bool:
    together = not (rule.variants and other.variants) or not set(rule.variants).isdisjoint(other.variants)
    if rule is other or not together or rule.condition != other.condition:
        return False
    turned = {rule.kind, other.kind} == {"must", "avoid"} and rule.subject.lower() == other.subject.lower()
    return turned or any(wish.turned in other.wishes for wish in rule.wishes)


def _hold_alike(rule: Rule, other: Rule) -> bool:
    return all(getattr(rule, name) == getattr(other, name) for name in ("kind", "condition", "exception", "variants"))


def _restates(rule: Rule, other: Rule) -> bool:
    if not _hold_alike(rule, other) or (_is_gate(rule) and not _is_gate(other)):
        return False
    if rule.measure and not any(rule.measure == measure_for(wish) for wish in rule.wishes):
        return rule.measure == other.measure and rule.wishes in ((), other.wishes)
    if not set(rule.wishes) <= set(other.wishes):
        return False
    if rule.rest in (None, "eye") and rule.wishes:
        return not rule.rest or other.rest == "eye"
    ours, theirs = _stems(rule.subject), _stems(other.subject)
    enough = ALIKE if rule.rest in ("eye", "unseen") else 1  # "Red cars" and "blue cars" are two things.
    return bool(ours) and rule.rest == other.rest and len(ours & theirs) >= enough * len(ours | theirs)


def _elaborates(rule: Rule, group: Sequence[Rule], paragraphs: Mapping[int, int]) -> bool:
    """Whether it is more for the eye in the group's paragraph, or another part of a sentence that the group quotes."""
    first = group[0]
    beside = [other for other in group if paragraphs.get(other.line) == paragraphs.get(rule.line)]
    if not beside or rule.required or not _hold_alike(rule, first):
        return False
    if rule.source == first.source == "eye":
        return True
    quoted = rule.kind == "must" and any(rule.sentence == other.sentence in (rule.text, other.text) for other in beside)
    own_measure = rule.measure not in (None, *map(measure_for, rule.wishes))
    return quoted and bool(first.wishes) and not (own_measure or {rule.rest, first.rest} & {"look", "thing"})


def _asks_most(rule: Rule) -> tuple[object, ...]:
    """A key that sorts first the rules that can stand for others."""
    return -len(rule.wishes), not rule.measure, not rule.rest, not _is_gate(rule), rule.rest == "unseen"


def _is_gate(rule: Rule) -> bool:
    return rule.required and not rule.doubt


def _stems(subject: str) -> set[str]:
    return {word.removesuffix("s")[:6] for word in re.findall(r"\w+", without(FILLER, subject).lower())}


def _as_one(group: Sequence[Rule]) -> Rule:
    """The group's first rule, with the lines and words of all. One for the eye keeps every sentence."""
    first, by_eye = group[0], group[0].source == "eye"
    quoted = {rule.sentence for rule in group if rule.text == rule.sentence}
    texts = (rule.sentence if rule.sentence in quoted else rule.text for rule in sorted(group, key=lambda r: r.line))
    wordings = list({text.lower(): text for text in texts}.values())
    parts = [rule for rule in group[1:] if (by_eye or rule.line == first.line) and rule.subject != rule.sentence]
    return first.model_copy(
        update={
            "lines": tuple(sorted({line for rule in group for line in rule.lines or (rule.line,)})),
            "restated_ids": tuple(rule.id for rule in group[1:]),
            "text": "; ".join(wordings if by_eye else wordings[:MOST_WORDINGS]),
            "subject": ", ".join(dict.fromkeys(rule.subject for rule in (first, *parts))),
            "wishes": tuple(dict.fromkeys(wish for rule in group for wish in rule.wishes)),
            "rest": next((rule.rest for rule in group if rule.rest), None),
            "doubt": first.doubt if all(rule.doubt for rule in group) else None,
        }
    )
