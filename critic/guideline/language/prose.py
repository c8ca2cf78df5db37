"""Prose mentions more than it demands, so it needs plainer words than a typed bullet to be scored or to be a gate."""

from critic.guideline.language.asking import FIGURE, meaning_of, whole_words
from critic.guideline.language.clauses import SHORT, SURE, Clause
from critic.guideline.measures import Dimensions
from critic.guideline.rule import Rule
from critic.guideline.vocabulary import has, pattern, starts
from critic.traits import wording
from critic.traits.wording import Meaning

CERTAIN = 0.95  # A chance.
FIRM = 2.0  # The log-odds that a trait needs in a long sentence, or among talk.
NAME, PHRASE = 4, 8  # The most words in the name of a thing that is a gate, and in a thing or look that is judged.
HYPOTHETICAL = r"(?:^|, <joint> )(?:without|ohne) .*<outcome>"  # "Without shadows, icons would look flat"


def credible(meaning: Meaning, clause: Clause, subject: str) -> Meaning:
    """The meaning without the parts that the clause only mentions. Those are left to the eye."""
    loose = len(clause.sentence.split()) > SHORT or (clause.among_talk and not FIGURE.search(clause.text))
    wishes = [wish for wish in meaning.wishes if meaning.odds[str(wish)] > (FIRM if loose else 0)]
    if clause.is_prose and not has("cast|topic.characters", subject):  # "We are a friendly team" shows no people.
        wishes = [wish for wish in wishes if wish.trait != "people"]
    judged = _can_be_judged(meaning, clause, subject)
    if _needs_sentence(clause):
        whole = meaning_of(whole_words(clause))
        wishes, judged = [wish for wish in wishes if wish in whole.wishes], judged and meaning.rest == whole.rest
    rest = "eye" if meaning.rest in ("thing", "look") and not judged else meaning.rest
    colors = meaning.colors and not in_passing(clause)
    return meaning.model_copy(update={"wishes": tuple(wishes), "rest": rest, "colors": colors})


def in_passing(clause: Clause) -> bool:
    """Whether prose names the clause's subject among many other words, and so may not ask it of the whole picture."""
    return _rambles(clause) or (clause.is_prose and len(clause.text.split()) - len(clause.words.split()) > SHORT / 2)


def gated(rule: Rule, clause: Clause) -> Rule:
    """The rule without its gate, if it is hedged or loosely worded."""
    implied = rule.kind == "avoid" and not clause.denied
    long_name = rule.rest == "thing" and len(rule.subject.split()) > NAME
    loose = clause.is_prose and (clause.chance < CERTAIN or long_name or implied or rule.exception is not None)
    firm = isinstance(rule.measure, Dimensions) or not (loose or has("hedged", clause.sentence))
    return rule if firm else rule.model_copy(update={"required": False})


def as_whole_thought(rule: Rule, clause: Clause) -> Rule:
    """The rule in as much of its sentence as it needs, and out of the score if it may be misread or not always hold."""
    if _may_be_turned(rule, clause):
        asked = rule.doubt or rule.source != "eye"
        return _as_written(rule, "Is this a rule for pictures, just as it is written?" if asked else None)
    if rule.doubt and clause.among_talk:
        rule = rule.left_to_eye("unseen")
    elif rule.source != "eye" and _holds_sometimes(rule, clause):
        rule = rule.left_to_eye("eye")
    turns = clause.among_talk and clause.side != rule.sentence
    tangled = turns and (_rambles(clause) or rule.doubt or not _turns_plainly(clause))
    if rule.kind == "avoid" and rule.source == "eye" and tangled:
        return _as_written(rule, rule.doubt)
    among_wishes = clause.among_talk and rule.kind == "must" and not isinstance(rule.measure, Dimensions)
    if rule.text in rule.sentence and (among_wishes or (rule.source == "eye" and not clause.is_bullet)):
        return rule.model_copy(update={"text": rule.sentence if tangled else clause.side})
    return rule


def _as_written(rule: Rule, doubt: str | None) -> Rule:
    """A rule that asks only that its sentence be followed, and so cannot point the wrong way."""
    own = {"kind": "must", "text": rule.sentence, "subject": rule.sentence, "condition": None, "doubt": doubt}
    return rule.left_to_eye("unseen").model_copy(update=own)


def _may_be_turned(rule: Rule, clause: Clause) -> bool:
    """Whether its direction is in doubt. A plain "no", a sure reading of the whole or a list's title settles it."""
    settled = clause.denied or clause.whole or (clause.bare and clause.is_bullet)
    unsure = clause.sureness < SURE or (rule.kind == "avoid" and clause.among_talk)
    return (unsure and not settled) or bool(pattern(HYPOTHETICAL).search(clause.sentence))


def _holds_sometimes(rule: Rule, clause: Clause) -> bool:
    """Whether it has an "if" that no picture settles, or is hedged among talk."""
    supposed = starts("supposing", clause.sentence) and not (clause.condition or rule.required)
    return supposed or (clause.among_talk and has("hedged", clause.sentence))


def _turns_plainly(clause: Clause) -> bool:
    """Whether the sentence goes from its wish to its ban at a word such as "but" or "never"."""
    ban = clause.side if clause.stance == "avoid" else clause.sentence.removeprefix(clause.side)
    return starts("negation|contrast|joint", ban)


def _needs_sentence(clause: Clause) -> bool:
    """Whether the clause counts only for what its whole sentence asks too. A short, plain ban stands by itself."""
    if clause.denied and len(clause.words.split()) <= NAME and clause.text.endswith(clause.words):
        return False
    return clause.among_talk or len(clause.text.split()) > max(2 * len(clause.words.split()), SHORT)


def _can_be_judged(meaning: Meaning, clause: Clause, subject: str) -> bool:
    """Whether a thing or a look is named briefly, and is asked of every picture."""
    long = len(subject.split()) > PHRASE
    if meaning.rest == "thing" and clause.stance == "must":
        return not long and (not clause.is_prose or has("presence|always", clause.sentence))
    if meaning.rest == "look":
        faint = clause.among_talk and (meaning.odds.get("look", wording.SURE) < wording.SURE or in_passing(clause))
        return not (faint or (long and clause.is_prose) or FIGURE.search(subject))
    return not (long and clause.is_prose)


def _rambles(clause: Clause) -> bool:
    return clause.among_talk and len(clause.sentence.split()) > 2 * PHRASE
