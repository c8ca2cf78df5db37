"""What to keep and what to fix, in words."""

from collections.abc import Sequence

from critic.rubric import BRIEF, Result
from critic.rubric.scoring import applicable

MOST_KEPT, MOST_FIXES = 6, 3


def write_feedback(results: Sequence[Result], failed: Sequence[Result], notes: Sequence[str]) -> str:
    """`failed` holds the unmet and unsure results, the most pressing first."""
    kept = sorted((r for r in results if r.status == "met"), key=lambda r: (r.avoid, -r.weight * (r.value or 0)))
    keep = [name_of(result) for result in kept[:MOST_KEPT]]
    if len(kept) > MOST_KEPT:
        keep.append(f"{len(kept) - MOST_KEPT} more")
    fixes = [result.fix for result in top_fixes(failed)]
    doubts = [_doubt(result) for result in failed if result.status == "unsure"][:MOST_FIXES]
    if count := sum(result.status == "by_eye" for result in results):
        doubts.append(f"{count} rule{'s are' if count > 1 else ' is'} left to your eye.")
    parts = [f"Keep: {'; '.join(keep) or 'nothing yet'}.", f"Fix: {' '.join(fixes) or 'nothing.'}"]
    if doubts:
        parts.append(f"Look at: {' '.join(doubts)}")
    if all(result.id != BRIEF for result in applicable(results)):
        parts.append("The subject was not checked against a brief.")
    return " ".join([*parts, *notes])


def top_fixes(failed: Sequence[Result]) -> list[Result]:
    """The most pressing of the unmet results, each with a fix of its own."""
    unmet = [result for result in failed if result.status == "unmet"]
    if any(result.required and result.trait == "medium" for result in unmet):
        unmet = [result for result in unmet if result.required]  # It must be made anew, so the finer points can wait.
    by_fix: dict[str, Result] = {}
    return [result for result in unmet if by_fix.setdefault(result.fix, result) is result][:MOST_FIXES]


def with_its_fix(result: Result) -> Result:
    """A fix and its regions belong to what is unmet, and all that is unmet has a fix."""
    if result.status != "unmet":
        return result.model_copy(update={"fix": "", "regions": ()})
    return result if result.fix else result.model_copy(update={"fix": f"Rework it to meet “{name_of(result)}”."})


def name_of(result: Result) -> str:
    return "the subject" if result.id == BRIEF else result.description.rstrip(".")


def _doubt(result: Result) -> str:
    name = name_of(result)
    return f"{name[:1].upper()}{name[1:]} – {result.evidence.rstrip('.')}."
