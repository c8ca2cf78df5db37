"""Prompts, built afresh each round from the brief and the guideline alone, within what the model reads."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from critic.color import Swatch
from critic.color.names import describe
from critic.critique import Standard
from critic.critique.checks import Check
from critic.generators.protocol import Abilities, Generator
from critic.guideline.measures import Absence, Background, ClosedPalette, Dimensions, Presence, Share
from critic.guideline.rule import Rule
from critic.images import Picture
from critic.rubric import BRIEF

MOST_REFERENCES = 4
LEADING_TOPICS = ("style", "medium", "technique", "palette")
Remedies = Mapping[str, str]  # A large judge's own words on what to change, by the id of the check.
NONE: Remedies = {}


def describing(
    brief: str, note: str, fixes: Sequence[Check], standard: Standard, generator: Generator, remedies: Remedies = NONE
) -> str:
    """The subject, then the fixes, then the style. A long brief is cut so that all three reach the model."""
    abilities = generator.abilities
    stressed = _wishes((rule for fix in fixes for rule in fix.rules), abilities, lambda condition: True)
    rules = sorted(
        _rules(standard),
        key=lambda rule: (
            rule.rest == "eye",
            rule.topic not in LEADING_TOPICS and rule.trait != "medium",
            -rule.weight,
        ),
    )
    style = _wishes(rules, abilities, partial(_names, brief))
    if _reads_prose(abilities):
        stressed = [f"Above all: {wish}" for wish in stressed]
    if abilities.reads_negation:
        stressed += [f"The last try had this fault: {remedies[fix.id]}" for fix in fixes if fix.id in remedies]
    if any(fix.id == BRIEF for fix in fixes):
        stressed.insert(0, "Every part of this subject is large and clearly recognisable")
    goal = [f"Purpose: {standard.rubric.goal_text}"] if standard.rubric.goal_text and _reads_prose(abilities) else []

    essential = [abilities.triggers, note, *_about_references(standard, abilities), *stressed[:1], *style[:2]]
    while essential and not generator.fits(_join(_opening(brief, 12), *essential)):
        essential.pop()
    subject = _shortened(brief, essential, generator)
    return _fill([subject, *essential], [*stressed[1:], *style[2:], *goal], generator)


def instructing(
    brief: str, note: str, fixes: Sequence[Check], standard: Standard, generator: Generator, remedies: Remedies = NONE
) -> str:
    """An instruction to change only what failed."""
    abilities = generator.abilities
    changes = [note]
    for fix in fixes:
        changes += [remedies[fix.id]] if fix.id in remedies else [_change(rule, abilities) for rule in fix.rules]
    if not any(changes):
        return describing(brief, note, fixes, standard, generator, remedies)
    style = _wishes(_rules(standard), abilities, partial(_names, brief))
    keep = "Edit the first image, and keep all that is not named here as it is"
    return _fill(
        [keep, abilities.triggers, *_about_references(standard, abilities)],
        [*changes, f"It must still show: {brief}", *style],
        generator,
    )


def negative(standard: Standard, fixes: Sequence[Check], generator: Generator) -> str:
    if not generator.abilities.negative_prompt:
        return ""
    rules = [*(rule for fix in fixes for rule in fix.rules), *(rule for rule in _rules(standard) if not rule.condition)]
    return _fill([], [_unwanted(rule, generator.abilities) for rule in rules], generator)


def references(standard: Standard, abilities: Abilities) -> tuple[Picture, ...]:
    return standard.references.approved[:MOST_REFERENCES] if abilities.references else ()


def _about_references(standard: Standard, abilities: Abilities) -> list[str]:
    """Unless it is told what they are for, a model puts the references' subjects into the picture."""
    count = len(references(standard, abilities))
    return [f"The last {count} attached image(s) show the style only, and not the subject"] if count else []


def _rules(standard: Standard) -> list[Rule]:
    checks = (check for check in standard.style if not standard.aside(check))
    return [rule for check in checks for rule in check.rules if rule.rest != "unseen"]


def _reads_prose(abilities: Abilities) -> bool:
    return abilities.reads_negation or abilities.reads_hex


def _wishes(rules: Iterable[Rule], abilities: Abilities, holds: Callable[[str], bool]) -> list[str]:
    """A condition that is not known to hold is only for models that would not just draw it."""
    wishes = []
    for rule in rules:
        if not (wish := _wish(rule, abilities)):
            continue
        if not rule.condition or holds(rule.condition):
            wishes.append(wish)
        elif abilities.reads_negation:
            wishes.append(f"Only if {rule.condition}: {wish}")
    return wishes


def _names(brief: str, condition: str) -> bool:
    """Whether the brief asks for what a condition such as "robots appear" is about."""
    things = re.fullmatch(r"(\w+(?: or \w+)*) appears?", condition)
    asked = {word.removesuffix("s") for word in re.findall(r"\w+", brief.lower())}
    return things is not None and any(thing.removesuffix("s") in asked for thing in things[1].lower().split(" or "))


def _wish(rule: Rule, abilities: Abilities) -> str:
    match rule.measure:
        case Dimensions():
            return ""
        case ClosedPalette(swatches=swatches):
            return f"limited colour palette of {', '.join(dict.fromkeys(_color(s, abilities) for s in swatches))}"
        case Presence(color=color):
            return f"a touch of {_color(color, abilities)}"
        case Share(color=color, at_least=at_least):
            amount = "mostly" if at_least >= 0.4 else "some" if at_least >= 0.1 else "small accents of"
            return f"{amount} {_color(color, abilities)}"
        case Background(color=Swatch() as color):
            return f"plain {_color(color, abilities)} background"
    if rule.wishes and rule.wishes[0].wanted and rule.wishes[0].words.prompt:
        return rule.wishes[0].words.prompt
    if rule.kind == "must" and not rule.wishes:
        return rule.subject
    # Naming a thing invites it, unless the model understands "no".
    return f"No {_unwanted(rule, abilities)}" if abilities.reads_negation else ""


def _unwanted(rule: Rule, abilities: Abilities) -> str:
    """What the rule keeps out, if anything."""
    if rule.wishes:
        wish = rule.wishes[0]
        return "" if not wish.forbids else wish.turned.words.prompt
    if isinstance(rule.measure, Absence):
        return _color(rule.measure.color, abilities)
    return rule.subject if rule.kind == "avoid" else ""


def _change(rule: Rule, abilities: Abilities) -> str:
    unwanted = _unwanted(rule, abilities)
    return f"Remove {unwanted}" if unwanted else _wish(rule, abilities)


def _color(color: Swatch | str, abilities: Abilities) -> str:
    if isinstance(color, str):
        return color
    return f"{describe(color.hex)} ({color.hex})" if abilities.reads_hex else describe(color.hex)


def _join(*parts: str) -> str:
    return ". ".join(dict.fromkeys(part.rstrip(". ") for part in parts if part))


def _opening(text: str, words: int) -> str:
    return " ".join(text.split()[:words])


def _shortened(brief: str, rest: Sequence[str], generator: Generator) -> str:
    counts = range(1, len(brief.split()) + 1)
    fitting = bisect_left(counts, True, key=lambda count: not generator.fits(_join(_opening(brief, count), *rest)))
    return _opening(brief, max(fitting, 1))


def _fill(parts: list[str], extras: Iterable[str], generator: Generator) -> str:
    for extra in extras:
        if generator.fits(_join(*parts, extra)):
            parts = [*parts, extra]
    return _join(*parts)
