"""The Critique, and how results become one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

from pydantic import computed_field, model_validator

from critic.critique.feedback import name_of, top_fixes, with_its_fix, write_feedback
from critic.records import Record
from critic.rubric import BRIEF, Result, Rubric
from critic.rubric.aggregation import reward
from critic.rubric.model import Score
from critic.rubric.scoring import applicable, closed_gates, five_point, weighted_mean

FEEDBACK = ":feedback"  # In place of a criterion, for a note that rewords the feedback.


class Override(Record):
    """Either a criterion with its status or a note, or a score."""

    criterion: str | None = None
    status: Literal["met", "unmet", "not_applicable"] | None = None
    score: Score | None = None
    note: str = ""
    brief: str = ""  # A word on `brief` holds only for the brief that it was about.
    by_words: bool = False  # Its criterion was named by an earlier reader, so the id's words may find it.

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        on_criterion = self.criterion and (self.status or self.note) and not self.score
        if not (on_criterion or (self.score and not self.criterion and not self.status)):
            raise ValueError("give a criterion and its status, or a score")
        return self


class Critique(Record):
    image: str
    score: Score | None = None
    label: str | None = None
    reward: float | None = None
    image_pass: bool = False
    feedback: str = ""
    error: str | None = None
    criteria: tuple[Result, ...] = ()
    needs_review: bool = False  # It is held back only by what the critic could not settle.
    outlier: bool = False  # Among the images checked with it, this one does not belong.
    notes: tuple[str, ...] = ()
    variant: str | None = None  # The one of the guideline's styles that it was judged under.
    overrides: tuple[Override, ...] = ()  # The designer's words that are in force.
    overruled: tuple[Result, ...] = ()  # What the critic itself said of the criteria that they replace.
    outdated: bool = False  # The reference pictures have changed since, so it cannot pass until it is judged again.

    @classmethod
    def unjudged(cls, image: Path | str, error: str) -> Self:
        return cls(image=str(image), error=error, feedback=error)

    def outdate(self) -> Self:
        return self.replace(outdated=True, image_pass=False, needs_review=self.needs_review or self.image_pass)

    @property
    def rank(self) -> tuple[bool, bool, int, int, float]:
        """The better of two critiques has the higher rank."""
        gates = -len(closed_gates(self.criteria))
        return self.error is None, self.image_pass, gates, self.score or 0, weighted_mean(self.criteria)

    @property
    def failed(self) -> list[Result]:
        """What is unmet or unsure, the most pressing first."""
        failed = [result for result in self.criteria if result.status in ("unmet", "unsure")]
        return sorted(failed, key=lambda r: (not r.required, r.trait != "medium", -r.weight * (1 - (r.value or 0))))

    @property
    def fixes(self) -> list[Result]:
        """The unmet criteria that the feedback names."""
        return top_fixes(self.failed)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def rules_checked(self) -> int:
        return sum(result.id != BRIEF for result in applicable(self.criteria))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def rules_total(self) -> int:
        return sum(result.id != BRIEF for result in self.criteria)

    @property
    def tally(self) -> str:
        under = f" under “{self.variant}”" if self.variant else ""
        return f"{self.rules_checked} of {self.rules_total} rule{'s' * (self.rules_total != 1)} checked{under}"

    @property
    def waits_for_eye(self) -> bool:
        """Whether no other picture could do better, since all that holds this one back is left to the designer."""
        return self.needs_review and all(gate.status == "by_eye" for gate in closed_gates(self.criteria))

    @property
    def held_back_by(self) -> str:
        """Why it did not pass, in a few words."""
        if self.error or self.image_pass:
            return ""
        if self.outdated:
            return "The reference pictures have changed since it was judged"
        gates = sorted(closed_gates(self.criteria), key=lambda gate: gate.status != "unmet")
        names = [name_of(gate) if gate.id == BRIEF else f"“{name_of(gate)}”" for gate in gates]
        if names:
            return f"Held back by {' and '.join(names[:2])}{f', and {len(names) - 2} more' * (len(names) > 2)}"
        return "No rule could be checked" if self.needs_review else "The score is under the pass mark"

    @property
    def verdict(self) -> str:
        if self.error:
            return "Not judged"
        if self.outdated:
            return "To judge again"
        return "Passed" if self.image_pass else "Needs your eye" if self.needs_review else "Did not pass"


def conclude(
    image: str,
    results: Sequence[Result],
    rubric: Rubric,
    pass_mark: int,
    *,
    notes: Sequence[str] = (),
    score: int | None = None,
) -> Critique:
    """Score the results, unless the designer has given the `score`, and decide the pass."""
    critique = Critique(image=image, criteria=tuple(map(with_its_fix, results)), notes=tuple(notes))
    error = next((result.evidence for result in results if result.status == "error"), None)
    if all(result.status == "not_applicable" for result in results):
        error = "None of the criteria applies to this image, so it has no score."
    if error:
        return critique.model_copy(update={"error": error, "feedback": error})
    critique = critique.model_copy(update={"feedback": write_feedback(critique.criteria, critique.failed, notes)})
    gates = closed_gates(results)
    doubtful = all(gate.status != "unmet" for gate in gates)
    if critique.rules_total and not critique.rules_checked and not score:
        return critique.model_copy(update={"needs_review": doubtful})
    score = score or five_point(results)
    settled = [r.model_copy(update={"status": "met", "value": 1}) if r in gates else r for r in results]
    return critique.model_copy(
        update={
            "score": score,
            "label": rubric.label(score),
            "reward": reward(results, rubric) if applicable(results) else None,
            "image_pass": score >= pass_mark and not gates,
            "needs_review": bool(gates) and doubtful and max(score, five_point(settled)) >= pass_mark,
        }
    )
