"""The designer's last word on an image."""

import re
from collections.abc import Sequence

from slugify import slugify

from critic.critique.record import FEEDBACK, Critique, Override, conclude
from critic.rubric import BRIEF, Result, Rubric

OWN_SCORE = "The score is the designer's"


def with_overrides(
    critique: Critique, overrides: Sequence[Override], rubric: Rubric, pass_mark: int, brief: str
) -> Critique:
    """The critique under exactly these overrides. Any others that it was under are taken back. No judge is asked."""
    if not critique.criteria or not (overrides or critique.overrides):
        return critique
    overruled = {result.id: result for result in critique.overruled}
    own = [overruled.get(r.id) or (_unchecked(r) if r.source == "designer" else r) for r in critique.criteria]
    words = {r.id: word for r in own if (word := _word_on(r, own, overrides, brief))}
    notes = [note for note in critique.notes if not note.startswith(OWN_SCORE)]
    if given := next((override for override in overrides if override.score), None):
        notes.append(f"{OWN_SCORE}{f': {given.note}' if given.note else '.'}")
    score = given.score if given else None
    results = [_overridden(result, words[result.id]) if result.id in words else result for result in own]
    concluded = conclude(critique.image, results, rubric, pass_mark, notes=notes, score=score)
    reworded = next((override for override in overrides if override.criterion == FEEDBACK), None)
    return concluded.replace(
        feedback=reworded.note if reworded else concluded.feedback,
        variant=critique.variant,
        overrides=tuple(override for override in overrides if override in (given, reworded, *words.values())),
        overruled=tuple(result for result in own if result.id in words),
    )


def _word_on(result: Result, results: Sequence[Result], overrides: Sequence[Override], brief: str) -> Override | None:
    """A word on a rule still holds once that rule shares its criterion with an earlier one."""
    for override in sorted(overrides, key=lambda override: override.criterion != result.id):
        id = _renamed(override.criterion, results) if override.by_words and override.criterion else override.criterion
        if id in (result.id, *result.aliases) and (result.id != BRIEF or override.brief == brief):
            return override
    return None


def _renamed(id: str, results: Sequence[Result]) -> str:
    """An unknown id stands for the one criterion that has all its words, and points the same way."""
    if any(id in (result.id, *result.aliases) for result in results):
        return id
    words = set(re.sub(r"^no-|(-[0-9a-f]{4})?(\.\d+)?$", "", id).split("-"))
    alike = (result for result in results if result.id.startswith("no-") == id.startswith("no-"))
    fitting = [r.id for r in alike if r.id != BRIEF and words <= set(slugify(f"{r.id} {r.description}").split("-"))]
    return fitting[0] if len(fitting) == 1 else id


def _overridden(result: Result, override: Override) -> Result:
    if not override.status:
        return result.replace(evidence=f"{result.evidence} The designer's note: {override.note}", fix=override.note)
    return result.replace(
        source="designer",
        status=override.status,
        value={"met": 1.0, "unmet": 0.0}.get(override.status or ""),
        evidence=f"The designer's word{f': {override.note}' if override.note else '.'}",
        required=result.required or result.required_if_checked,
        fix=override.note or result.fix,
    )


def _unchecked(result: Result) -> Result:
    """Format 1 did not keep what the critic said under an override."""
    return result.replace(source="eye", status="by_eye", value=None, evidence="It has not been judged again yet.")
