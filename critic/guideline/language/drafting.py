"""One statement as one rule: its subject, topic, measure and gate."""

import re
from functools import lru_cache

from slugify import slugify

from critic.color import Swatch
from critic.color.names import describe
from critic.guideline.colors.swatches import TOKEN
from critic.guideline.front_matter import Correction
from critic.guideline.language.asking import as_measured, asking, asks_for_a_trait, meaning_in_sentence, meaning_of
from critic.guideline.language.clauses import Clause, governing_stance
from critic.guideline.language.concreteness import is_known_thing, may_be_thing
from critic.guideline.language.conditions import said_of
from critic.guideline.language.measuring import measure_of
from critic.guideline.language.remarks import only_denies
from critic.guideline.language.sizes import states_size
from critic.guideline.language.statements import Statement
from critic.guideline.language.subjects import all_adjectives, core_of, head_of, is_thing, subject_of
from critic.guideline.measures import Absence, Dimensions, Hues, Measure, NoText, Presence, Share
from critic.guideline.rule import Kind, Rule
from critic.guideline.stance import is_signpost, stance_of
from critic.guideline.topics import known_topic, topic_of
from critic.guideline.vocabulary import REMEMBERED, ends, has, only, pattern, starts

MEASURED_TOPICS: dict[type, str] = {
    NoText: "text",
    Dimensions: "size",
    **dict.fromkeys((Absence, Presence, Share, Hues), "palette"),
}


def rule_of(statement: Statement) -> Rule:
    clause = statement.clause
    names_colors = statement.lists_colors or (
        statement.unresolved and (statement.under_colors or not core_of(clause.text))
    )
    names_group = statement.under_colors and only("color_role|color_noun", clause.text)
    seen = statement.seen or (not (statement.elsewhere or statement.under_colors) and asks_for_a_trait(clause))
    if not seen or clause.stance == "allowed" or names_colors or names_group:
        return unscored(clause)
    label, text = clause.noun or _label(clause), clause.text
    for use in reversed(statement.colors):
        text = f"{text[: use.start]}{in_words(use.swatch)}{text[use.end :]}"
    if governing_stance(clause.passage) == "avoid" or (statement.prohibited and has("verdict", text)):
        text = pattern("<lack>").sub("missing", text)
    text = TOKEN.sub(lambda token: slugify(token[0].rpartition(".")[2], separator=" "), text)
    german = clause.passage.german
    subject = said_of(clause.who, text, german) if clause.who else subject_of(text, label, german)
    if not (re.search(r"[^\W\d]", subject) or states_size(subject)):
        return unscored(clause)
    if clause.condition or clause.exception:  # Pixels cannot tell whether either holds.
        return draft(clause, "avoid" if statement.prohibited else "must", subject)
    words = f"{statement.rest} {label * has('topic.background', label)}" if statement.colors else subject
    measure = measure_of(words, statement.prohibited, statement.swatches)
    if isinstance(measure, Dimensions) and statement.canvas:
        measure = None
    chats = statement.under_colors and not (clause.passage.listed or measure or statement.prohibited)
    if chats and not has("hue|tone|adjective|seen", subject):
        return unscored(clause)
    return draft(clause, "avoid" if statement.prohibited else "must", subject, measure)


@lru_cache(maxsize=REMEMBERED)  # Most of a brand book.
def unscored(clause: Clause) -> Rule:
    text = as_written(clause)
    return Rule(id="", line=clause.line, text=text, topic=_topic(clause), kind="not_scored", subject=text)


def draft(clause: Clause, kind: Kind, subject: str, measure: Measure | None = None) -> Rule:
    """A rule that has no id yet."""
    rule = Rule(
        id="",
        line=clause.line,
        text=as_written(clause),
        topic=MEASURED_TOPICS.get(type(measure)) or _topic(clause),
        kind=kind,
        subject=subject,
        condition=clause.condition,
        exception=clause.exception,
        measure=measure,
    )
    if measure:
        return as_measured(rule)
    meaning, thing = meaning_in_sentence(clause), _is_concrete(clause, kind, subject)
    if meaning.rest == "thing" and not thing and _is_about_looks(clause):
        meaning = meaning.model_copy(update={"rest": "look"})  # "Style: a snow globe"
    return asking(rule, meaning, thing=thing)


def corrected(rule: Rule, correction: Correction) -> Rule:
    kind = correction.kind or rule.kind
    subject = correction.subject or (core_of(rule.text) if kind != rule.kind == "not_scored" else "") or rule.subject
    if (kind, subject) != (rule.kind, rule.subject):
        # A measure states the wanted outcome, so it does not survive a change of meaning.
        measure = None if kind == "not_scored" else measure_of(subject, kind == "avoid")
        blank = {"wishes": (), "rest": None, "required": False, "concrete": False}
        rule = rule.model_copy(update=blank | {"kind": kind, "subject": subject, "measure": measure})
        if measure:
            rule = as_measured(rule)
        elif kind != "not_scored":
            words = f"avoid: {subject}" if kind == "avoid" else subject
            rule = asking(rule, meaning_of(words), thing=may_be_thing(subject))
    if correction.source not in (None, rule.source) and kind != "not_scored":
        rest = "unseen" if correction.source == "eye" else "thing" if rule.concrete else "look"
        if correction.source != "measured":
            rule = rule.model_copy(update={"measure": None, "wishes": (), "rest": rest})
        elif measure := measure_of(subject, kind == "avoid"):
            rule = rule.model_copy(update={"measure": measure, "wishes": (), "rest": None})
    confirmed = bool(correction.confirmed or correction.required)
    stated = correction.model_dump(include={"weight", "required"}, exclude_none=True)
    return rule.model_copy(update=stated | {"insisted": bool(correction.required), "confirmed": confirmed})


def in_words(color: Swatch | str) -> str:
    """A model makes nothing of a hex code, and draws a harbour for a colour called Harbour."""
    if isinstance(color, str):
        return color
    plain = has("hue", color.name) and color.name.replace(" ", "").isalpha()
    return color.name.lower() if plain else describe(color.hex)


def as_written(clause: Clause) -> str:
    """The clause, with its label where the label carries the meaning: "Text: none"."""
    label = clause.passage.label
    return f"{label}: {clause.text}" if label and not stance_of(label) and not core_of(clause.text) else clause.text


def _is_about_looks(clause: Clause) -> bool:
    label = clause.passage.label
    return not stance_of(label) and known_topic(label) in ("style", "mood", "lighting")


def _is_concrete(clause: Clause, kind: Kind, subject: str) -> bool:
    """A wish is for a look unless it names a known thing, since styles are described in endless ways."""
    about_looks = _is_about_looks(clause)
    core = subject if subject.startswith("missing ") else core_of(clause.text) or subject
    if re.search(r" ha(?:s|ve) no ", clause.text):
        core = core.rpartition(" with ")[2]  # "Icons have no outlines" bans no icons.
    if kind != "avoid":
        return not about_looks and is_known_thing(core)
    # The lone word in "bold, never slick" is a quality, though no list may know it.
    quality = (
        starts("afterthought", clause.text) and not is_thing(core) and (" " not in core or clause.text[:4] == "not ")
    )
    if starts("comparison", clause.text):
        return False  # "People rather than products" prefers, and bans nothing.
    # Prose denies all manner of things, and only the plural shows that one can be counted.
    terse = clause.passage.listed or clause.passage.german or len(clause.sentence.split()) < 6
    chatty = only_denies(clause) or not terse
    unsure = about_looks or quality or ends("hue", subject) or (chatty and not re.search(r"[^\Wsu]s\b", core))
    return is_known_thing(core) if unsure else may_be_thing(core, clause.passage.german)


def _label(clause: Clause) -> str:
    passage = clause.passage
    if passage.label and not stance_of(passage.label):
        return passage.label
    core = core_of(clause.text)
    if not all_adjectives(core):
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
    noun = head_of(core_of(clause.text)).rpartition(" ")[2] if clause.stance else ""
    known = filter(None, map(known_topic, (*titles, noun)))
    named = (topic_of(title.lstrip("0123456789. ")) for title in titles if not (is_signpost(title) or stance_of(title)))
    return next(known, None) or next(named, None) or "style"
