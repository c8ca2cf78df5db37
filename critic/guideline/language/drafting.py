"""One statement as one rule: its subject, topic, measure and gate."""

from functools import lru_cache

from slugify import slugify

from critic.color import Swatch
from critic.color.names import describe
from critic.guideline.colors.swatches import TOKEN
from critic.guideline.front_matter import Correction
from critic.guideline.language.asking import FIGURE, as_measured, asking, meaning_of, words_of
from critic.guideline.language.clauses import Clause, trim
from critic.guideline.language.measuring import measure_of
from critic.guideline.language.prose import as_whole_thought, credible, gated, in_passing
from critic.guideline.language.sizes import dimensions_in, states_size
from critic.guideline.language.statements import Statement
from critic.guideline.language.subjects import antecedent, are_qualities, core_of, said_of, subject_of
from critic.guideline.measures import Absence, ColorCount, Dimensions, Hues, Measure, NoText, Presence, Share
from critic.guideline.rule import Kind, Rule
from critic.guideline.stance import is_signpost, stance_of
from critic.guideline.topics import known_topic, topic_of
from critic.guideline.vocabulary import REMEMBERED, ends, has, only, pattern, starts
from critic.traits.wording import SURE

MEASURED_TOPICS: dict[type, str] = {
    NoText: "text",
    Dimensions: "size",
    **dict.fromkeys((Absence, Presence, Share, Hues), "palette"),
}


def rule_of(statement: Statement) -> Rule:
    clause = statement.clause
    kind: Kind = "avoid" if statement.prohibited else "must"
    names_colors = statement.lists_colors or (statement.unresolved and statement.under_colors)
    heads = clause.passage.title and not statement.prohibited
    names_group = statement.under_colors and (heads or only("color_role|color_noun", clause.text))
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
    measure = size or measure_of(subject, avoid=False) or measure_of(f"{clause.text} {label}", avoid=False)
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
        sentence=trim(clause.sentence),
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
    agreed = not clause.among_talk or meaning.rest == "thing" or meaning.wishes
    named = (clause.thing and bool(agreed)) or (
        kind == "avoid" and clause.is_bullet and meaning.odds.get("thing", 0) > SURE
    )
    thing = named and not (starts("comparison", clause.text) or ends("topic.line|topic.shape|topic.texture", subject))
    if thing and starts("cast", subject) and not meaning.wishes:
        meaning = meaning.model_copy(update={"rest": "thing"})  # "No people in the rain"
    elif meaning.rest == "thing" and not thing and _is_about_looks(clause):
        meaning = meaning.model_copy(update={"rest": "look"})  # "Style: a snow globe"
    return as_whole_thought(gated(asking(rule, credible(meaning, clause, subject), thing=thing), clause), clause)


def corrected(rule: Rule, correction: Correction) -> Rule:
    kind = correction.kind or rule.kind
    subject = correction.subject or (core_of(rule.text) if kind != rule.kind == "not_scored" else "") or rule.subject
    confirmed = bool(correction.confirmed or correction.required)
    answered = confirmed or correction.kind is not None
    if (kind, subject) != (rule.kind, rule.subject) or (answered and rule.doubt and rule.rest == "unseen"):
        # A measure states the wanted outcome, so it does not survive a change of meaning.
        measure = None if kind == "not_scored" else measure_of(subject, kind == "avoid")
        blank = {"wishes": (), "rest": None, "required": False, "concrete": False}
        rule = rule.model_copy(update=blank | {"kind": kind, "subject": subject, "measure": measure, "sentence": ""})
        if measure:
            rule = as_measured(rule)
        elif kind != "not_scored":
            words = f"avoid: {subject}" if kind == "avoid" else subject
            rule = asking(rule, meaning_of(words), thing=meaning_of(words).rest == "thing")
    if correction.source not in (None, rule.source) and kind != "not_scored":
        rest = "unseen" if correction.source == "eye" else "thing" if rule.concrete else "look"
        if correction.source != "measured":
            rule = rule.model_copy(update={"measure": None, "wishes": (), "rest": rest})
        elif measure := measure_of(subject, kind == "avoid"):
            rule = rule.model_copy(update={"measure": measure, "wishes": (), "rest": None})
    settled = {"doubt": None} if answered else {}
    stated = correction.model_dump(include={"weight", "required"}, exclude_none=True)
    return rule.model_copy(update=stated | {"insisted": bool(correction.required), "confirmed": confirmed} | settled)


def in_words(color: Swatch | str) -> str:
    """A model makes nothing of a hex code, and draws a harbour for a colour called Harbour."""
    if isinstance(color, str):
        return color
    plain = has("hue", color.name) and color.name.replace(" ", "").isalpha()
    return color.name.lower() if plain else describe(color.hex)


def as_written(clause: Clause) -> str:
    """The whole thought, with a label that it needs: "Mood: calm"."""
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
