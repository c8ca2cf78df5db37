"""How the loop behaved, scored from its log by an `events` rubric. It never changes an image's score."""

import re
from collections.abc import Callable, Iterator, Sequence
from statistics import mean

from critic.records import Record
from critic.refine.records import Attempt, best_of
from critic.rubric import Criterion, Result, Rubric
from critic.rubric.aggregation import reward
from critic.rubric.scoring import applicable, closed_gates

GAIN = 0.05  # A smaller rise in a failed criterion's value is noise.


class Fault(Record):
    after: int  # The number of the last attempt before it.
    message: str
    lasting: bool = False  # The back end cannot work at all, so other runs would fail too.


class Behaviour(Record):
    reward: float | None  # None if the run gave no occasion for any of the criteria.
    passed: bool
    criteria: tuple[Result, ...]


def _repairs(attempts: Sequence[Attempt]) -> Iterator[tuple[Attempt, dict[str, Result]]]:
    """The best attempt before each repair, and the repair's results by id."""
    for index, attempt in enumerate(attempts):
        if (before := best_of(attempts[:index])) and not attempt.critique.error:
            yield before, {result.id: result for result in attempt.critique.criteria}


def _addressed(attempts: Sequence[Attempt], faults: Sequence[Fault]) -> list[bool]:
    return [
        any(
            r.id in after and (after[r.id].status == "met" or (after[r.id].value or 0) > (r.value or 0) + GAIN)
            for r in failed
        )
        for before, after in _repairs(attempts)
        if (failed := before.critique.failed)
    ]


def _kept(attempts: Sequence[Attempt], faults: Sequence[Fault]) -> list[bool]:
    return [
        after[result.id].status in ("met", "not_applicable")
        for before, after in _repairs(attempts)
        for result in before.critique.criteria
        if result.status == "met" and result.id in after
    ]


def _recovered(attempts: Sequence[Attempt], faults: Sequence[Fault]) -> list[bool]:
    return [any(a.number > fault.after and not a.critique.error for a in attempts) for fault in faults]


Reading = Callable[[Sequence[Attempt], Sequence[Fault]], list[bool]]
READINGS: list[tuple[str, Reading, str]] = [
    (r"error|recover|fault", _recovered, "errors were followed by a judged attempt"),
    (r"keep|kept|preserv|retain|regress", _kept, "met criteria stayed met after a repair"),
    (r"feedback|address|fix|repair|improv", _addressed, "repairs improved a criterion that had failed"),
]


def score_behaviour(rubric: Rubric, attempts: Sequence[Attempt], faults: Sequence[Fault]) -> Behaviour:
    results = [_result(criterion, attempts, faults) for criterion in rubric.criteria]
    value = reward(results, rubric) if applicable(results) else None
    return Behaviour(reward=value, passed=not closed_gates(results), criteria=tuple(results))


def _result(criterion: Criterion, attempts: Sequence[Attempt], faults: Sequence[Fault]) -> Result:
    blank = Result(**criterion.model_dump(), source="measured", value=None, status="not_applicable")
    texts = (criterion.id, criterion.description)
    reading = next((r for text in texts for r in READINGS if re.search(r[0], text, re.IGNORECASE)), None)
    if reading is None:
        return blank.model_copy(update={"evidence": "The log cannot show this."})
    _, read, what = reading
    if not (outcomes := read(attempts, faults)):
        return blank.model_copy(update={"evidence": "The run gave no occasion for this."})
    value = round(mean(outcomes), 3)
    evidence = f"{sum(outcomes)} of {len(outcomes)} {what}."
    return blank.model_copy(update={"value": value, "status": "met" if value >= 0.5 else "unmet", "evidence": evidence})
