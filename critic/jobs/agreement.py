"""A designer's ratings against the critic: reading them, comparing, and keeping the calibration."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from critic import sheets
from critic.critique import Critique
from critic.critique.agreement import Agreement, Rated, compare
from critic.critique.calibration import Calibration
from critic.errors import InputError
from critic.jobs.audit import Checker, Item, listed
from critic.jobs.job import Job
from critic.jobs.setup import Setup

Rating = tuple[Item, float]


def read_ratings(sheet: Path) -> list[Rating]:
    """The rows that have been rated. A blank rating is one that the designer has not come to yet."""
    ratings = []
    for row in sheets.read_sheet(sheet, ["image", "rating"], ["brief"]):
        if row.fault:
            raise InputError(f"{sheet.name}: {row.fault}")
        if row["rating"]:
            ratings.append((listed(sheet, row), _number(row["rating"], f"Row {row.number} of {sheet.name}")))
    return ratings


def _number(text: str, place: str) -> float:
    with suppress(ValueError):
        if 1 <= (rating := float(re.sub(r"^'|/\s*5$", "", text).replace(",", "."))) <= 5:
            return rating
    raise InputError(f"{place}: the rating {text!r} is not a number from 1 to 5.")


def compare_with(setup: Setup, ratings: Sequence[Rating]) -> Job[Agreement]:
    """The critic's own word on the images, free of what the designer has told it, against the ratings."""

    def finish(critiques: list[Critique]) -> Agreement:
        pairs = zip(critiques, ratings, strict=True)
        rated = [Rated(critique, rating, item.brief) for critique, (item, rating) in pairs if not critique.error]
        skipped = tuple(critique.error for critique in critiques if critique.error)
        try:
            return compare(rated, setup.standard).replace(
                skipped=skipped, calibrated=setup.standard.calibration not in (None, Calibration())
            )
        except InputError as error:
            raise InputError(" ".join([str(error), *skipped[:1]])) from error

    critic = replace(setup.critic, overrides=lambda picture, standard: ())
    untold = replace(setup, critic=critic, standard=replace(setup.standard, calibration=None))
    return Checker(untold, [item for item, _ in ratings]).job(finish)


def apply_fit(setup: Setup, agreement: Agreement) -> Agreement:
    """Keep the fitted thresholds for this guideline and judge if they won. Else those in use stay."""
    if not (fit := agreement.fit):
        return agreement
    calibrate(setup, fit.calibration if fit.wins else setup.standard.calibration or Calibration())
    return agreement.replace(applied=fit.wins)


def calibrate(setup: Setup, calibration: Calibration) -> None:
    setup.keep_identity()
    setup.workspace.calibrate(setup.standard.identity, setup.critic.calibration_key, calibration)
