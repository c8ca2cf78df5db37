"""The brand's own pictures prove the checklist: a rule that most of them break is set aside."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from critic.critique.checklist import ENOUGH_REFERENCES, REFERENCES
from critic.critique.checks import Check, Clause
from critic.guideline.measures import Dimensions
from critic.rubric import Result


@dataclass(frozen=True)
class SetAside:
    check: Check
    broken_by: tuple[Path, ...]
    judged: int  # How many approved pictures were held to it. With variants, that may be fewer than all.

    @property
    def evidence(self) -> str:
        return f"Set aside: {len(self.broken_by)} of {self.judged} approved pictures break it."

    def applied_to(self, result: Result) -> Result:
        """The result out of the score, and without its gate."""
        out = {"status": "by_eye", "source": "eye", "value": None, "required": False, "set_aside": True}
        return result.model_copy(update=out | {"required_if_checked": False, "evidence": self.evidence})


def can_be_set_aside(check: Check) -> bool:
    """Not what the designer has confirmed or required, and not the size, since examples come in any size."""
    firm = check.id == REFERENCES or check.insisted or any(rule.confirmed for rule in check.rules)
    return not firm and not any(isinstance(clause.test, Dimensions) for clause in check.clauses)


def broken_by_most(outcomes: Iterable[tuple[Path, Sequence[Check], Sequence[Result]]]) -> tuple[SetAside, ...]:
    """From each approved picture's checks and results. Checks that ask the same count together across variants."""
    checks: dict[tuple[Clause, ...], Check] = {}
    broken: dict[tuple[Clause, ...], dict[Path, bool]] = defaultdict(dict)
    for path, asked, results in outcomes:
        for check, result in zip(asked, results, strict=True):
            if can_be_set_aside(check):
                checks.setdefault(check.clauses, check)
                broken[check.clauses][path] = result.status == "unmet"
    return tuple(
        SetAside(checks[clauses], tuple(path for path in pictures if pictures[path]), len(pictures))
        for clauses, pictures in broken.items()
        if len(pictures) >= ENOUGH_REFERENCES and 2 * sum(pictures.values()) > len(pictures)
    )
