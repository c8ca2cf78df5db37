"""What a rule asks of a picture: a measure, traits, a look, a thing or the designer's eye; and its gate."""

import re
from typing import Any

from critic.color.notation import find_colors
from critic.guideline.language.clauses import Clause, governing_stance
from critic.guideline.language.concreteness import is_known_thing
from critic.guideline.language.measuring import colors_in_words, pixels_in
from critic.guideline.language.polarity import negates
from critic.guideline.measures import (
    Absence,
    Dimensions,
    Measure,
    NoText,
    StrokeWidth,
    measure_for,
)
from critic.guideline.rule import Rule
from critic.guideline.stance import stance_of
from critic.guideline.vocabulary import has, starts
from critic.traits import TRAITS, Wish
from critic.traits.wording import LIKELY, SURE, Meaning, Rest, understand

NO_TEXT, PLAIN, NO_PEOPLE, MONOLINE = map(Wish.parse, ("text=n", "ground=plain", "people!=some", "evenness=even"))
SHORT = 10  # Words.
FIGURE = re.compile(r"\d ?(?:px|pixel|pt|dp|mm|cm|%|°)", re.I)


def words_of(clause: Clause) -> str:
    """The clause as the sentence model reads it: with what it speaks of, and with a "no" that stood elsewhere."""
    passage = clause.passage
    headings = (title for title in passage.headings[1:][-1:] if len(title.split()) <= 3)
    titles = (title for title in (clause.noun, passage.label, *headings) if title and not stance_of(title))
    title = next((title for title in titles if title.lower() not in clause.text.lower()), "")
    words = f"{title}: {clause.text}" if title else clause.text
    return f"avoid: {words}" if clause.stance == "avoid" and not negates(clause.text) else words


def meaning_of(words: str) -> Meaning:
    return understand([words])[0]


def meaning_in_sentence(clause: Clause) -> Meaning:
    """The clause's meaning. An unclear tail, as in "line art without fills", only describes the trait before it."""
    own = meaning_of(words_of(clause))
    if own.sureness > 0 or not starts("contrast", clause.text) or governing_stance(clause.passage) != "must":
        return own
    whole = meaning_of(clause.sentence)
    return whole if len(whole.odds) == len(whole.wishes) == 1 and len(clause.sentence.split()) <= SHORT else own


def asks_for_a_trait(clause: Clause) -> bool:
    """Whether a short bullet clearly does, whatever other words it has."""
    if not is_bullet(clause) or find_colors(clause.passage.text):  # "Coral #FF6F61, never for text"
        return False
    meaning = meaning_of(words_of(clause))
    return bool(meaning.wishes) and not meaning.rest and min(meaning.odds.values()) > SURE


def is_bullet(clause: Clause) -> bool:
    jotted = clause.passage.listed and not clause.passage.loose and len(clause.sentence.split()) <= SHORT
    return jotted and clause.stance in ("must", "avoid") and not clause.sentence.endswith("?")


def as_measured(rule: Rule) -> Rule:
    """A rule that the grammar already gave a measure, for which the model is not asked."""
    wishes = tuple(wish for wish in (NO_TEXT, PLAIN) if measure_for(wish) == rule.measure)
    return _with(rule, wishes=wishes, rest=None, required=isinstance(rule.measure, Absence | NoText | Dimensions))


def asking(rule: Rule, meaning: Meaning, *, thing: bool) -> Rule:
    """The rule with what it asks. `thing` is the grammar's view, which a ban needs beside the model's to be a gate."""
    wishes, banned = _of_the_picture(meaning, rule), rule.kind == "avoid"
    measure: Measure | None = None
    if meaning.colors and not (banned or rule.condition or has("topic.lighting", rule.subject)):
        measure = colors_in_words(rule.subject)
    if MONOLINE in wishes and (width := pixels_in(rule.text)):
        measure = StrokeWidth(pixels=width)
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
    known = thing and is_known_thing(rule.subject) and not wishes
    match meaning.rest:
        case "look" if known:
            return "thing"
        case "eye" if meaning.sureness < (SURE if known else 0) and thing:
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
    """A trait is one of the whole picture, so "if robots appear, they are rounded" is none. People set a scene."""
    wishes = [NO_PEOPLE if wish == Wish.parse("people=none") else wish for wish in meaning.wishes]
    of_a_part = rule.condition is not None and not rule.condition.startswith(("the picture is", "people "))
    return [
        wish
        for wish in wishes
        if wish != NO_TEXT.turned and (not of_a_part or TRAITS[wish.trait].needs in ("face", "people"))
    ]


def _with(rule: Rule, **asked: Any) -> Rule:
    concrete = asked["rest"] == "thing" or not {NO_TEXT, NO_PEOPLE}.isdisjoint(asked["wishes"])
    return rule.model_copy(update=asked | {"concrete": concrete})
