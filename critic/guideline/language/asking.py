"""What a rule asks of a picture: a measure, traits, a look, a thing or the designer's eye; and its gate."""

import re
from typing import Any

from critic.guideline.language.clauses import SHORT, Clause
from critic.guideline.language.measuring import colors_in_words, pixels_in
from critic.guideline.language.negation import governing_stance
from critic.guideline.measures import (
    Absence,
    Dimensions,
    Measure,
    NoText,
    StrokeWidth,
    measure_for,
)
from critic.guideline.rule import Rule
from critic.guideline.stance import is_signpost, negates, stance_of
from critic.guideline.vocabulary import FILLER, has, only, pattern, starts
from critic.traits import TRAITS, Wish
from critic.traits.wording import LIKELY, SURE, Meaning, Rest, understand

NO_TEXT, PLAIN, NO_PEOPLE, MONOLINE = map(Wish.parse, ("text=n", "ground=plain", "people!=some", "evenness=even"))
OUTLINED = Wish.parse("outlines=y")
FIGURE = re.compile(r"\d ?(?:px|pixel|pt|dp|mm|cm|%|°)", re.I)


def words_of(clause: Clause) -> str:
    """The clause as the trait model reads it: with what it speaks of, and pointing the way that it was read."""
    if clause.whole:
        return whole_words(clause)
    passage, banned = clause.passage, clause.stance == "avoid"
    terse = len(clause.text.split()) <= SHORT and not (banned or clause.condition or negates(clause.text))
    denied = banned and clause.text.endswith(clause.words) and only("no|contrast", clause.text[: -len(clause.words)])
    words = clause.text if (terse or denied) and clause.words in clause.text else clause.words
    headings = (title for title in passage.headings[1:][-1:] if is_signpost(title) and len(words.split()) <= 5)
    titles = (title for title in (clause.noun, passage.label, *headings) if title and not stance_of(title))
    title = next((title for title in titles if title.lower() not in words.lower()), "")
    banned = banned and not (has("no", words) or starts("contrast", words))
    return f"{'avoid: ' * banned}{f'{title}: ' * bool(title)}{words}"


def whole_words(clause: Clause) -> str:
    """Its sentence, with its label, and with a "no" that stood in a title."""
    label = clause.passage.label
    words = f"{label}: {clause.sentence}" if label and not stance_of(label) else clause.sentence
    titled = governing_stance(clause.passage) == "avoid" or clause.sentence.rstrip(".").endswith(clause.words)
    return f"avoid: {words}" if titled and clause.bare and clause.stance == "avoid" and not negates(words) else words


def meaning_of(words: str) -> Meaning:
    return understand([words])[0]


def as_measured(rule: Rule) -> Rule:
    """A rule that the grammar already gave a measure, for which the model is not asked."""
    wishes = tuple(wish for wish in (NO_TEXT, PLAIN) if measure_for(wish) == rule.measure)
    return _with(rule, wishes=wishes, rest=None, required=isinstance(rule.measure, Absence | NoText | Dimensions))


def asking(rule: Rule, meaning: Meaning, *, thing: bool) -> Rule:
    """The rule with what it asks. A ban is a gate only if the reader too took it for one on a `thing`."""
    wishes, banned = _of_the_picture(meaning, rule), rule.kind == "avoid"
    measure: Measure | None = None
    if meaning.colors and not (banned or rule.condition or has("topic.lighting", rule.subject)):
        measure = colors_in_words(rule.subject)
    if MONOLINE in wishes and (width := pixels_in(rule.text)):
        measure = StrokeWidth(pixels=width)
        wishes += [OUTLINED] * (has("outline", rule.subject) and not banned and OUTLINED not in wishes)
    rest = _rest(rule, meaning, wishes, measure, thing)
    if banned and rest == "look":
        wishes = []  # "Never pop art" bans neither strong colours nor outlines.
    if len(wishes) == 1 and not measure:
        measure = measure_for(wishes[0])
    enough = SURE if len(rule.text.split()) > SHORT else LIKELY
    sure = any(is_gate(wish) and meaning.odds.get(str(wish), meaning.sureness) > enough for wish in wishes)
    forbids = banned and thing and (rest == "thing" or NO_PEOPLE in wishes or NO_TEXT in wishes)
    required = forbids or (sure and not rule.condition)
    condition = None if any(wish.trait == "people" for wish in wishes) else rule.condition
    return _with(rule, measure=measure, wishes=tuple(wishes), rest=rest, required=required, condition=condition)


def _rest(rule: Rule, meaning: Meaning, wishes: list[Wish], measure: Measure | None, thing: bool) -> Rest | None:
    """What the rule asks beyond its wishes and its measure."""
    match meaning.rest:
        case "look" | "eye" if thing and not wishes and meaning.sureness < SURE and len(rule.subject.split()) <= 4:
            return "thing"
        case None if thing and meaning.wishes and not wishes:
            return "thing"
        case None if meaning.colors and not measure:
            return "look"
        case None:
            figure = FIGURE.search(rule.text) and not measure  # Round corners can be seen, and their 4 px cannot.
            return "eye" if figure or len(wishes) < len(meaning.wishes) or not (wishes or measure) else None
    return meaning.rest


def is_gate(wish: Wish) -> bool:
    """The medium, and the two forbidden things that are traits."""
    return wish.trait == "medium" or wish in (NO_TEXT, NO_PEOPLE)


def _of_the_picture(meaning: Meaning, rule: Rule) -> list[Wish]:
    """The wishes that hold for the whole picture. "If robots appear, they are rounded" has none."""
    wishes = [NO_PEOPLE if wish == Wish.parse("people=none") else wish for wish in meaning.wishes]
    if rule.kind == "avoid" and pattern(r"\w <preposition> (?:\w+ )?<medium_named>").search(rule.text):
        wishes = [wish for wish in wishes if wish.trait != "medium"]  # "No people in illustrations"
    if rule.kind == "avoid" and has("fault", rule.subject):
        wishes = [wish for wish in wishes if str(wish) != "medium!=photo"]  # "No stock photos"
    if NO_TEXT in wishes and _is_some_text(rule):
        wishes.remove(NO_TEXT)
    if rule.kind == "avoid" and has("space", rule.subject) and not rule.subject.startswith("missing"):
        wishes = [wish for wish in wishes if wish.trait != "space"]  # Only a wish for space can be measured.
    of_a_part = rule.condition is not None and not rule.condition.startswith(("the picture is", "people "))
    return [
        wish
        for wish in wishes
        if wish != NO_TEXT.turned and (not of_a_part or TRAITS[wish.trait].needs in ("face", "people"))
    ]


def _is_some_text(rule: Rule) -> bool:
    """Whether it bans one kind of text, as "No serif lettering" does, or is not about lettering at all."""
    if kind := pattern(r"([\w-]+) <lettering>$").search(rule.subject):
        return rule.kind == "avoid" and not only(f"embedded|lettering|{FILLER}", kind[1])
    return len(rule.subject.split()) > 2 and not has("lettering", rule.subject)


def _with(rule: Rule, **asked: Any) -> Rule:
    concrete = asked["rest"] == "thing" or not {NO_TEXT, NO_PEOPLE}.isdisjoint(asked["wishes"])
    return rule.model_copy(update=asked | {"concrete": concrete})
