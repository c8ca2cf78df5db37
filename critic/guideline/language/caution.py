"""Prose mentions more than it demands. So it needs plainer words than a typed bullet to be scored, or to be a gate."""

from critic.guideline.language.asking import FIGURE
from critic.guideline.language.clauses import SHORT, Clause
from critic.guideline.language.negation import governing_stance
from critic.guideline.measures import Dimensions
from critic.guideline.rule import Rule
from critic.guideline.stance import negates
from critic.guideline.vocabulary import has
from critic.traits.wording import LIKELY, SURE, Meaning

CERTAIN = 0.95  # A chance.
NAME, PHRASE = 4, 8  # The most words in the name of a thing that is a gate, and in a thing or look that is judged.


def credible(meaning: Meaning, clause: Clause, subject: str) -> Meaning:
    """The meaning less what the prose only brushes. That is left to the eye."""
    wishes, rest = meaning.wishes, meaning.rest
    colors = meaning.colors and not rambles(clause)
    if _is_prose(clause):
        enough = LIKELY if clause.among_talk or len(clause.sentence.split()) > SHORT else 0
        wishes = tuple(wish for wish in wishes if meaning.odds[str(wish)] > enough)
        shows_people = has("cast|topic.characters", subject)  # "We are a friendly team" shows none.
        wishes = tuple(wish for wish in wishes if wish.trait != "people" or shows_people)
        mentioned = rest == "thing" and clause.stance == "must" and not has("presence|always", clause.sentence)
        rest = "eye" if mentioned or (rest in ("thing", "look") and len(subject.split()) > PHRASE) else rest
    if clause.among_talk:
        rest = "eye" if rest == "look" and meaning.odds.get("look", SURE) < SURE else rest
    rest = "eye" if rest == "look" and FIGURE.search(subject) else rest
    return meaning.model_copy(update={"wishes": wishes, "rest": rest, "colors": colors})


def gated(rule: Rule, clause: Clause) -> Rule:
    """The rule without its gate, if it is hedged or loosely worded. A ban that talk only implies is asked about."""
    loose = clause.chance < CERTAIN or (rule.rest == "thing" and len(rule.subject.split()) > NAME)
    implied = rule.kind == "avoid" and not (negates(clause.sentence) or governing_stance(clause.passage) == "avoid")
    if implied and clause.among_talk and not rule.doubt:
        rule = rule.model_copy(update={"doubt": "Is this unwanted, as it was read?"})
    loose = loose or implied or rule.exception is not None
    firm = isinstance(rule.measure, Dimensions) or not (has("hedged", clause.sentence) or (loose and _is_prose(clause)))
    return rule if firm else rule.model_copy(update={"required": False})


def rambles(clause: Clause) -> bool:
    """Whether it is a long sentence among talk, which may name colours without asking for them."""
    return clause.among_talk and len(clause.sentence.split()) > 2 * PHRASE


def _is_prose(clause: Clause) -> bool:
    return clause.among_talk or clause.passage.title or not clause.passage.listed
