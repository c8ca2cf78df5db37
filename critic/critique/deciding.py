"""From the judges' verdicts on a check's clauses to its result."""

from collections.abc import Mapping

from critic.critique.checks import Check, Clause, Test
from critic.judges.protocol import MET, UNMET, Question, Verdict
from critic.judges.references import References
from critic.rubric import Result
from critic.rubric.scoring import Source
from critic.traits import NEEDS

WORST_FIRST = ("error", "unmet", "unsure", "by_eye", "met", "not_applicable")
BEST_FIRST = ("error", "met", "unsure", "by_eye", "unmet", "not_applicable")


def result_of(check: Check, verdicts: Mapping[Test, Verdict]) -> Result:
    decided = [(_decide(clause, verdicts), clause) for clause in check.clauses]
    choices = sorted((p for p in decided if p[1].choice), key=lambda p: (BEST_FIRST.index(p[0].status), -p[0].value))
    decided = [*choices[:1], *(pair for pair in decided if not pair[1].choice)]
    verdict, clause = min(decided, key=lambda pair: (WORST_FIRST.index(pair[0].status), pair[0].value))
    by_eye = verdict.status == "by_eye"
    return Result(
        id=check.id,
        description=check.description,
        line=min(check.lines, default=None),
        lines=check.lines,
        trait=check.trait,
        source="eye" if by_eye else _source(clause.test),
        weight=check.weight,
        required=check.insisted if by_eye else check.required,
        required_if_checked=check.required,
        aliases=_aliases(check),
        value=verdict.value if verdict.status in ("met", "unmet", "unsure") else None,
        status=verdict.status,
        evidence=verdict.evidence,
        avoid=check.avoid,
        fix=verdict.fix,
        regions=verdict.regions,
    )


def _aliases(check: Check) -> tuple[str, ...]:
    merged = {rule.id for rule in check.rules[1:]} - {rule.id for rule in check.rules[:1]} if check.lines else set()
    return tuple(sorted(merged | {id for rule in check.rules for id in rule.restated_ids}))


def _source(test: Test) -> Source:
    return "judged" if isinstance(test, Question) else "reference" if isinstance(test, References) else "measured"


def _decide(clause: Clause, verdicts: Mapping[Test, Verdict]) -> Verdict:
    """The clause's verdict, given its need, its condition and its exception."""
    verdict = verdicts[clause.test]
    doubt = f"The guideline allows an exception: {clause.exception}." if clause.exception else ""
    if clause.condition:
        holds = verdicts[clause.condition]
        if holds.status in ("error", "by_eye"):
            return holds
        if holds.status == "unmet":
            evidence = f"The condition “{clause.condition.subject}” does not hold."
            return Verdict(value=0, status="not_applicable", evidence=evidence)
        if holds.status == "unsure":
            doubt = f"It is unclear whether “{clause.condition.subject}” holds."
    if clause.need and verdicts[clause.need].status == "unmet":
        need = NEEDS[clause.need.subject]
        if not need.get:
            return Verdict(value=0, status="not_applicable", evidence=need.lacking)
        verdict = Verdict.of(0, need.lacking, f"{need.lacking} {need.get}")
    if doubt and verdict.status == "unmet":
        evidence = f"{verdict.evidence} {doubt}"
        return verdict.model_copy(update={"value": (MET + UNMET) / 2, "status": "unsure", "evidence": evidence})
    return verdict
