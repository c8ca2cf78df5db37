"""All that an image is judged by."""

from collections.abc import Sized
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from critic.critique.calibration import Calibration
from critic.critique.checklist import brief_check, style_checks
from critic.critique.checks import Check
from critic.critique.proof import SetAside, can_be_set_aside
from critic.errors import InputError
from critic.guideline import Guideline
from critic.judges.protocol import Context
from critic.judges.references import References
from critic.rubric import Rubric
from critic.rubric.aggregation import aggregator

LONGEST_BRIEF = 4000
MOST_CRITERIA = 400


def clean_brief(brief: str) -> str:
    if len(brief) > LONGEST_BRIEF:
        raise InputError(f"The brief has {len(brief):,} characters, and the limit is {LONGEST_BRIEF:,}.")
    return " ".join(brief.split())


@dataclass(frozen=True)
class Standard:
    guideline: Guideline
    rubric: Rubric
    pass_mark: int
    references: References = field(default_factory=References)
    calibration: Calibration | None = None  # None until the judge has been compared with the designer's ratings.
    variant: str | None = None  # None judges each picture under the one that fits it.
    set_aside: tuple[SetAside, ...] | None = None  # None until `Critic.proved` has looked at the references.
    identity: str = ""  # The guideline's, in the workspace. Overrides go by it.
    sources: tuple[Path, ...] = ()  # Where the first references came from: those that the guideline does not name.

    def __post_init__(self) -> None:
        if self.pass_mark not in range(1, 6):
            raise InputError(f"The pass mark must be a whole number from 1 to 5, not {self.pass_mark}.")
        aggregator(self.rubric)  # An unknown one is refused before any work is done.

    def under(self, name: str) -> Self:
        """This standard held to one variant. A wrong name is refused."""
        return replace(self, variant=self.guideline.variant_named(name).name)

    def keeping(self, name: str | None) -> Self:
        """Held to the variant that earlier work was under, unless another is picked or the guideline has lost it."""
        return self.under(name) if name and not self.variant and self.guideline.find_variant(name) else self

    def for_run(self) -> Self:
        """Held to the variant that a run draws in: the picked one, else the front matter's, else the first."""
        if self.variant or not self.guideline.variants:
            return self
        return self.under(self.guideline.variant or self.guideline.variants[0].name)

    @property
    def run_notice(self) -> str:
        """What a run says if it has several variants to choose from, and none was picked."""
        names = [f"“{variant.name}”" for variant in self.guideline.variants]
        if len(names) < 2 or self.variant or self.guideline.variant:
            return ""
        return (
            f"No variant was picked, so the first is used: {names[0]}. The guideline also has {', '.join(names[1:])}."
        )

    @cached_property
    def choices(self) -> list[Self]:
        """This standard under each variant that a picture may be judged by."""
        return [self.under(variant.name) for variant in self.guideline.variants if not self.variant] or [self]

    @cached_property
    def in_force(self) -> Guideline:
        """The guideline under one variant, which is the first while none is picked."""
        variant = self.guideline.find_variant(self.variant) or next(iter(self.guideline.variants), None)
        return self.guideline.under(variant) if variant else self.guideline

    def aside(self, check: Check) -> SetAside | None:
        found = (aside for aside in self.set_aside or () if aside.check.clauses == check.clauses)
        return next(found, None) if can_be_set_aside(check) else None

    @cached_property
    def style(self) -> list[Check]:
        _few_enough(self.rubric.criteria)  # Before each of them is read.
        _few_enough(scored := [rule for rule in self.guideline.rules if rule.kind != "not_scored"])
        others = [rule for rule in scored if rule.variants and rule not in self.in_force.rules]
        return style_checks(self.in_force, self.rubric, self.references, others)

    def checks(self, brief: str) -> list[Check]:
        checks = [brief_check(brief, self.rubric), *self.style] if brief else self.style
        if not checks:
            raise InputError(
                "There is nothing to judge by: give a guideline with rules, a rubric, references or a brief."
            )
        _few_enough(checks)
        return checks

    def context(self, brief: str) -> Context:
        return Context(
            brief=brief,
            goal=self.rubric.goal_text or "",
            guideline=self.guideline.text,
            rubric=self.rubric.model_dump_json(include={"goal_text", "criteria"}),
        )


def _few_enough(criteria: Sized) -> None:
    if len(criteria) > MOST_CRITERIA:
        raise InputError(f"There are {len(criteria):,} criteria to judge, and the limit is {MOST_CRITERIA}.")
