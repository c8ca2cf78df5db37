"""The designer's corrections, applied to the rules that they name."""

import re
from collections.abc import Mapping, Sequence

from critic.guideline.front_matter import Correction
from critic.guideline.language.asking import as_measured, asking, meaning_of
from critic.guideline.language.identity import RESERVED_IDS, slug_of
from critic.guideline.language.measuring import measure_of
from critic.guideline.language.subjects import core_of
from critic.guideline.rule import Kind, Rule, Source


def corrections_of(
    rules: Sequence[Rule], corrections: Mapping[str, Correction]
) -> tuple[dict[str, Correction], list[str]]:
    """The corrections by rule id, and the ids of those that fit no rule.

    A rule can be cut differently once its title changes, so an unknown id goes to the one rule that has all its words.
    """
    ids = {rule.id for rule in rules}
    placed, strays = {id: correction for id, correction in corrections.items() if id in ids}, []
    for id in sorted(corrections.keys() - ids):
        words = set(re.sub(r"^no-|(?:-[0-9a-f]{4})?(?:\.\d+)?$", "", id).split("-"))
        alike = [rule for rule in rules if rule.kind == "not_scored" or (rule.kind == "avoid") == id.startswith("no-")]
        fitting = [rule for rule in alike if words <= set(slug_of(rule.subject).split("-"))] or [
            rule for rule in alike if words <= set(slug_of(f"{rule.subject} {rule.text}").split("-"))
        ]
        if len(fitting) == 1 and id not in RESERVED_IDS:
            stated = placed.get(fitting[0].id, Correction()).model_dump(exclude_none=True)
            placed[fitting[0].id] = corrections[id].model_copy(update=stated)
        else:
            strays.append(id)
    return placed, strays


def corrected(rule: Rule, correction: Correction) -> Rule:
    kind = correction.kind or rule.kind
    subject = correction.subject or (core_of(rule.text) if kind != rule.kind == "not_scored" else "") or rule.subject
    confirmed = bool(correction.confirmed or correction.required)
    answered = confirmed or correction.kind is not None
    waited = answered and rule.doubt and rule.rest == "unseen"  # It was out of the score until the designer answered.
    if waited or (kind, subject) != (rule.kind, rule.subject):
        rule = _read_anew(rule, kind, subject)
    if correction.source and correction.source != rule.source and kind != "not_scored":
        rule = _checked_by(rule, correction.source)
    stated = correction.model_dump(include={"weight", "required"}, exclude_none=True)
    said = {"insisted": bool(correction.required), "confirmed": confirmed, "answered": answered}
    return rule.model_copy(update=stated | said | {"doubt": None if answered else rule.doubt})


def _read_anew(rule: Rule, kind: Kind, subject: str) -> Rule:
    """The rule with what this subject asks. Its measure and traits state an outcome, which no longer holds."""
    reworded = kind == "must" and (rule.kind == "avoid" or subject != rule.subject)
    rule = rule.left_to_eye(None).model_copy(update={"kind": kind, "subject": subject, "sentence": ""})
    if kind == "not_scored":
        return rule
    if reworded:  # Its words as written would now say something else.
        rule = rule.replace(text=subject[:1].upper() + subject[1:])
    if measure := measure_of(subject, kind == "avoid"):
        return as_measured(rule.model_copy(update={"measure": measure}))
    meaning = meaning_of(f"avoid: {subject}" if kind == "avoid" else subject)
    return asking(rule, meaning, thing=meaning.rest == "thing")


def _checked_by(rule: Rule, source: Source) -> Rule:
    """The rule as that source checks it. One that cannot be measured stays as it is."""
    if source != "measured":
        rest = "unseen" if source == "eye" else "thing" if rule.concrete else "look"
        return rule.model_copy(update={"measure": None, "wishes": (), "rest": rest})
    measure = measure_of(rule.subject, rule.kind == "avoid")
    return rule.model_copy(update={"measure": measure, "wishes": (), "rest": None}) if measure else rule
