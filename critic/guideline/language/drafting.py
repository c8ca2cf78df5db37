"""One statement as one rule: its subject, topic, measure and gate."""

from functools import lru_cache

from slugify import slugify

from critic.color import Swatch
from critic.color.names import describe
from critic.guideline.colors.swatches import TOKEN
from critic.guideline.language.asking import FIGURE, as_measured, asking, meaning_of, words_of
from critic.guideline.language.clauses import SHORT, Clause, trim
from critic.guideline.language.measuring import measure_of
from critic.guideline.language.prose import as_whole_thought, credible, gated, in_passing
from critic.guideline.language.sizes import dimensions_in, states_size
from critic.guideline.language.statements import Statement
from critic.guideline.language.subjects import antecedent, are_qualities, core_of, said_of, subject_of
from critic.guideline.measures import Absence, ColorCount, Dimensions, Hues, Measure, NoText, Presence, Share
from critic.guideline.rule import Kind, Rule
from critic.guideline.stance import is_signpost, stance_of
from critic.guideline.topics import known_topic, topic_of
from critic.guideline.vocabulary import REMEMBERED, has, only, pattern, starts
from critic.traits.wording import SURE, Meaning

MEASURED_TOPICS: dict[type, str] = {
    NoText: "text",
    Dimensions: "size",
    **dict.fromkeys((Absence, Presence, Share, Hues), "palette"),
}


def rule_of(statement: Statement) -> Rule:
    clause = statement.clause
    kind: Kind = "avoid" if statement.prohibited else "must"
    names_colors = statement.lists_colors or (statement.unresolved and statement.under_colors)
    names_group = statement.under_colors and only("color_role|color_noun", clause.text)
    if not statement.seen or clause.stance == "allowed" or names_colors or names_group:
        return unscored(clause)
    subject = _subject(statement)
    if only("negation|aside|pronoun|verb", subject) and not states_size(subject):
        return unscored(clause)
    if clause.condition or clause.exception:  # Pixels cannot tell whether either holds.
        return draft(clause, kind, subject)
    label = clause.passage.label * has("topic.background", clause.passage.label)
    if statement.colors or statement.prohibited:
        words = f"{statement.rest} {label}" if statement.colors else subject
        return draft(clause, kind, subject, measure_of(words, statement.prohibited, statement.swatches))
    # The words around a size tell what it is the size of.
    size = None if statement.canvas else dimensions_in(clause.text)
    measure = size or measure_of(subject, avoid=False)
    if isinstance(measure, Hues | Presence | ColorCount) and in_passing(clause):
        measure = None
    return draft(clause, kind, subject, size if isinstance(measure, Dimensions) else measure)


def _subject(statement: Statement) -> str:
    clause, words = statement.clause, statement.clause.words
    for use in reversed(statement.colors):
        if written := clause.text[use.start : use.end]:
            words = words.replace(written, in_words(use.swatch))
    words = TOKEN.sub(lambda token: slugify(token[0].rpartition(".")[2], separator=" "), words)
    if noun := antecedent(clause.sentence, clause.condition) or clause.noun:
        return said_of(noun, words, clause.sentence, clause.passage.german)
    return subject_of(words, _label(clause), clause.passage.german)


@lru_cache(maxsize=REMEMBERED)  # Most of a brand book.
def unscored(clause: Clause) -> Rule:
    text = as_written(clause)
    return Rule(id="", line=clause.line, text=text, topic=_topic(clause), kind="not_scored", subject=text)


def draft(clause: Clause, kind: Kind, subject: str, measure: Measure | None = None) -> Rule:
    """A rule that has no id yet."""
    rule = Rule(
        id="",
        line=clause.line,
        text=trim(clause.sentence) if isinstance(measure, Share) and clause.stance == "avoid" else as_written(clause),
        sentence=trim(clause.sentence) or clause.thought,
        topic=MEASURED_TOPICS.get(type(measure)) or _topic(clause),
        kind=kind,
        subject=subject,
        condition=clause.condition,
        exception=clause.exception,
        measure=measure,
        doubt=clause.doubt,
    )
    if measure:
        return as_whole_thought(gated(as_measured(rule), clause), clause)
    meaning = meaning_of(words_of(clause))
    thing = kind == "avoid" and _bans_thing(clause, meaning)
    if thing and starts("cast", subject) and not meaning.wishes:
        meaning = meaning.model_copy(update={"rest": "thing"})  # "No people in the rain"
    elif meaning.rest == "thing" and not thing and _is_about_looks(clause):
        meaning = meaning.model_copy(update={"rest": "look"})  # "Style: a snow globe"
    return as_whole_thought(gated(asking(rule, credible(meaning, clause, subject), thing=thing), clause), clause)


def _bans_thing(clause: Clause, meaning: Meaning) -> bool:
    """Whether it firmly bans something that is there or not. In a long sentence among talk, both models must say so."""
    doubted = (
        clause.among_talk and len(clause.sentence.split()) > SHORT and meaning.rest != "thing" and not meaning.wishes
    )
    if doubted or starts("comparison", clause.text):
        return False
    return clause.thing or (clause.is_bullet and meaning.odds.get("thing", 0) > SURE)


def in_words(color: Swatch | str) -> str:
    """The colour in plain words. A generator ignores a hex code, and draws a harbour for the name Harbour."""
    if isinstance(color, str):
        return color
    plain = has("hue", color.name) and color.name.replace(" ", "").isalpha()
    return color.name.lower() if plain else describe(color.hex)


def as_written(clause: Clause) -> str:
    """The clause's own words, after its label if they mean nothing alone: "Stroke: 2 px"."""
    label = clause.passage.label
    needed = label and not stance_of(label) and only("negation|verdict", FIGURE.sub("", clause.thought))
    return f"{label}: {clause.thought}" if needed else clause.thought


def _is_about_looks(clause: Clause) -> bool:
    label = clause.passage.label
    return not stance_of(label) and known_topic(label) in ("style", "mood", "lighting")


def _label(clause: Clause) -> str:
    passage = clause.passage
    if passage.label and not stance_of(passage.label):
        return passage.label
    if not are_qualities(core_of(clause.words)):
        return ""  # A heading lends its word to a quality, and not to a thing that stands alone.
    titles = (title for title in passage.context[:2] if len(title.split()) <= 3 and is_signpost(title))
    return next((match[0] for title in titles if (match := pattern("<topic>").search(title))), "")


def _topic(clause: Clause) -> str:
    passage = clause.passage
    if passage.label and not stance_of(passage.label) and not passage.leads:
        return topic_of(passage.label) or "style"
    titles = [title for title in passage.context if len(title.split()) <= 5]
    # The document's title names a topic only if it names nothing else.
    titles = [title for title in titles if title not in passage.headings[:1] or is_signpost(title)]
    noun = pattern(r",|\s<preposition>\s").split(clause.words)[0].rpartition(" ")[2]
    known = filter(None, map(known_topic, (*titles, noun)))
    named = (topic_of(title.lstrip("0123456789. ")) for title in titles if not (is_signpost(title) or stance_of(title)))
    return next(known, None) or next(named, None) or "style"
