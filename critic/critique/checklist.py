"""A guideline's rules, a rubric's criteria, the references and the brief, merged into one checklist."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from critic.critique.checks import Check, Clause, checks_of
from critic.guideline import Guideline, topic_of
from critic.guideline.rule import Rule
from critic.judges.protocol import Question
from critic.judges.references import References
from critic.rubric import BRIEF, Criterion, Rubric

REFERENCES = "references"
ENOUGH_REFERENCES = 3  # Fewer show too little of a style's range to be a gate.


def style_checks(
    guideline: Guideline, rubric: Rubric, references: References, others: Sequence[Rule] = ()
) -> list[Check]:
    """`others` are the rules of other variants. A criterion that only weighs one of those is left out with it."""
    checks = {check.id: check for check in checks_of(list(_scored(guideline)))}
    if references.approved or references.rejected:
        required = len(references.approved) >= ENOUGH_REFERENCES
        likeness = Check(REFERENCES, "The style of the reference pictures", (Clause(references),), required=required)
        checks[REFERENCES] = _weighed(likeness, rubric)
    from_rules = list(checks.values())
    for criterion in rubric.criteria:
        if criterion.id in (BRIEF, REFERENCES):
            continue
        named = [check for check in from_rules if _names(criterion, check.rules)]
        for check in named:
            checks[check.id] = replace(
                check,
                weight=criterion.weight * check.weight / sum(other.weight for other in named),
                required=check.required or criterion.required,
                insisted=check.insisted or criterion.required,
            )
        if not named and not _names(criterion, others):
            checks[criterion.id] = _from_criterion(criterion)
    return list(checks.values())


def brief_check(brief: str, rubric: Rubric) -> Check:
    clause = Clause(Question(about="brief", subject=brief))
    return _weighed(Check(BRIEF, f"Shows: {brief}", (clause,), required=True), rubric)


def _names(criterion: Criterion, rules: Sequence[Rule]) -> bool:
    topic = topic_of(criterion.id)
    return any(rule.topic == topic or criterion.id in (rule.id, *rule.restated_ids) for rule in rules)


def _weighed(check: Check, rubric: Rubric) -> Check:
    """A rubric may set the weight of a built-in criterion and, if it says so outright, its gate."""
    for criterion in rubric.criteria:
        if criterion.id == check.id:
            required = criterion.required if "required" in criterion.model_fields_set else check.required
            return replace(check, weight=criterion.weight, required=required)
    return check


def _scored(guideline: Guideline) -> Iterator[Rule]:
    return (rule for rule in guideline.rules if rule.kind != "not_scored")


@lru_cache(maxsize=256)
def _from_criterion(criterion: Criterion) -> Check:
    """A description is read like a line of a guideline, so its negations and colours count."""
    description = " ".join((criterion.description or criterion.id.replace("_", " ")).split())
    topic = topic_of(criterion.id)
    rules = list(_scored(Guideline.parse(f"- {description}"))) or [
        Rule(id=criterion.id, line=1, text=description, topic=topic, kind="must", subject=description, rest="eye")
    ]
    checks = list(checks_of(rules))
    return Check(
        id=criterion.id,
        description=description,
        clauses=tuple(clause for check in checks for clause in check.clauses),
        weight=criterion.weight,
        required=criterion.required,
        insisted=criterion.required,
        avoid=all(check.avoid for check in checks),
        rules=tuple(part for check in checks for part in check.rules),
    )
