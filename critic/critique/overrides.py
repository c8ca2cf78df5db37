"""The designer's last word on an image."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import model_validator

from critic.critique.checks import Check
from critic.records import Record
from critic.rubric import BRIEF, Result
from critic.rubric.model import Score


class Override(Record):
    """Either a criterion with its status, or a score."""

    criterion: str | None = None
    status: Literal["met", "unmet", "not_applicable"] | None = None
    score: Score | None = None
    note: str = ""
    brief: str = ""  # A word on `brief` holds only for the brief that it was about.

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.criterion is None) != (self.status is None) or (self.criterion is None) == (self.score is None):
            raise ValueError("give a criterion and its status, or a score")
        return self


def overridden(result: Result, check: Check, overrides: Sequence[Override], brief: str) -> Result:
    # A word on a rule still holds once that rule shares its criterion with an earlier one.
    merged = {rule.id for rule in check.rules[1:]} - {rule.id for rule in check.rules[:1]} if check.lines else set()
    merged |= {id for rule in check.rules for id in rule.restated_ids}
    for override in sorted(overrides, key=lambda override: override.criterion != result.id):
        about_it = override.criterion in (result.id, *merged)
        if about_it and override.status and (result.id != BRIEF or override.brief == brief):
            word = {
                "source": "designer",
                "status": override.status,
                "value": {"met": 1.0, "unmet": 0.0}.get(override.status),
                "evidence": f"The designer's word{f': {override.note}' if override.note else '.'}",
                "required": check.required,
                "fix": override.note or (result.fix if result.status == "unmet" else ""),
            }
            return result.model_copy(update=word)
    return result
