"""Choosing each round's action from what failed."""

from collections.abc import Sequence
from dataclasses import dataclass

from critic.critique import Standard
from critic.critique.checks import Check
from critic.critique.feedback import name_of
from critic.critique.record import conclude
from critic.generators.protocol import Abilities
from critic.guideline.measures import Absence, ClosedPalette, ColorCount, Dimensions
from critic.refine.records import Action, Attempt, RunSettings, best_of
from critic.regions import Region, area_of
from critic.rubric import BRIEF, Result
from critic.traits import TRAITS

PATIENCE = 2  # Rounds without a better image before starting afresh.
LOCAL = 0.6  # Faults that cover more of the picture are mended all over.


@dataclass(frozen=True)
class Repair:
    action: Action
    reason: str
    base: Attempt | None = None  # The image that an edit or a regrade starts from.
    fixes: tuple[Check, ...] = ()  # The most pressing first.
    faults: tuple[Result, ...] = ()  # What the critic said of them.
    regions: tuple[Region, ...] = ()  # The only parts that an edit may change. Empty for the whole picture.


def choose(settings: RunSettings, history: Sequence[Attempt], standard: Standard, abilities: Abilities) -> Repair:
    own = [attempt for attempt in history if attempt.number >= settings.first]
    start = next((attempt for attempt in history if attempt.number == settings.start), None)
    best = best_of(own) or start or best_of(history)
    if best is None:
        return Repair("generate", "A first try at the brief.")
    if (
        not own
        and not (settings.note or settings.mask or settings.focus)
        and (settings.afresh or best.critique.image_pass)
    ):
        return Repair("restart", "The designer asked for another image.")
    checks = {check.id: check for check in standard.checks(settings.brief)}
    failed = tuple(result for result in best.critique.failed if result.id in checks)
    fixes = tuple(checks[result.id] for result in failed)
    names = ["the subject" if fix.id == BRIEF else fix.description for fix in fixes[:3]]
    faults = f"Attempt {best.number} fell short on: {'; '.join(names) or 'the score'}."

    if not own and (fault := next((result for result in failed if result.id == settings.focus), None)):
        return _of_one(fault, checks[fault.id], best, abilities)
    if not own and (settings.note or settings.mask):
        reason = f"The designer's note on attempt {best.number}: {settings.note or 'redraw the painted area'}"
        return Repair("edit", reason, best) if abilities.edit else Repair("reprompt", reason, None, fixes)

    tried = {attempt.action for attempt in own if attempt.parent == best.number}
    last_round = len(own) == settings.attempts - 1
    has_subject = all(result.id != BRIEF or result.status != "unmet" for result in best.critique.criteria)
    can_regrade = best.action != "regrade" and "regrade" not in tried and any(map(_is_palette, fixes))
    if (
        abilities.regrade
        and can_regrade
        and has_subject
        and (last_round or _passes_in_other_colors(best, fixes, standard))
    ):
        return Repair("regrade", f"Attempt {best.number} needs only the brand's colours to do better.", best, fixes)

    since = max([best.number, *(attempt.number for attempt in own if attempt.action == "restart")])
    if sum(attempt.number > since for attempt in own) >= PATIENCE:
        return Repair("restart", f"Nothing has beaten attempt {best.number} in {PATIENCE} rounds.")
    if abilities.edit and has_subject and "edit" not in tried and not any(map(_is_size, fixes)):
        if local := _local(failed):
            regions = tuple(region for fault in local for region in fault.regions)
            reason = f"{faults} Only the part at fault is redrawn."
            return Repair("edit", reason, best, tuple(checks[fault.id] for fault in local), local, regions)
        return Repair("edit", f"{faults} Its subject is right, so it is kept.", best, fixes, failed)
    return Repair("reprompt", f"{faults} The prompt now stresses this.", None, fixes, failed)


def _of_one(fault: Result, fix: Check, base: Attempt, abilities: Abilities) -> Repair:
    """The repair of the one fault that the designer picked."""
    reason = f"The designer asked to repair this in attempt {base.number}: {name_of(fault)}."
    if _is_palette(fix):
        return Repair("regrade", reason, base, (fix,))
    if abilities.edit and fault.id != BRIEF and not _is_size(fix):
        return Repair("edit", reason, base, (fix,), (fault,), fault.regions if _local([fault]) else ())
    return Repair("reprompt", reason, None, (fix,), (fault,))


def _local(failed: Sequence[Result]) -> tuple[Result, ...]:
    """The faults that can be mended inside their regions, if the most pressing is one of them."""
    local = tuple(fault for fault in failed if fault.regions and not (fault.trait and TRAITS[fault.trait].frames))
    small = area_of([region for fault in local for region in fault.regions]) <= LOCAL
    return local if local and local[0] is failed[0] and small else ()


def _tests_only(check: Check, *kinds: type) -> bool:
    return all(isinstance(clause.test, kinds) for clause in check.clauses)


def _is_palette(check: Check) -> bool:
    return _tests_only(check, ClosedPalette)


def _is_size(check: Check) -> bool:
    return _tests_only(check, Dimensions)


def palette_of(fixes: Sequence[Check]) -> ClosedPalette:
    return next(clause.test for fix in fixes for clause in fix.clauses if isinstance(clause.test, ClosedPalette))


def _passes_in_other_colors(attempt: Attempt, fixes: Sequence[Check], standard: Standard) -> bool:
    cured = {fix.id for fix in fixes if _tests_only(fix, ClosedPalette, Absence, ColorCount)}
    results = [
        r.model_copy(update={"status": "met", "value": 1.0}) if r.id in cured else r for r in attempt.critique.criteria
    ]
    return conclude("", results, standard.rubric, standard.pass_mark).image_pass
