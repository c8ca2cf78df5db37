"""How well the critic agrees with a designer's own ratings, and thresholds fitted to them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from critic.critique.calibration import Calibration
from critic.critique.record import Critique, conclude
from critic.critique.standard import Standard
from critic.errors import InputError
from critic.records import Record
from critic.rubric.scoring import closed_gates, five_point

FEWEST, FEWEST_TO_FIT = 3, 12
SHIFTS = (0.0, -0.5, 0.5, -1.0, 1.0, -2.0, 2.0, -3.0, 3.0)  # The smaller wins a tie.
FOLDS = 5
WORST = 5


@dataclass(frozen=True)
class Rated:
    critique: Critique  # With no calibration and no override: the critic's own word.
    rating: float
    brief: str = ""


class Point(Record):
    image: str
    brief: str
    rating: float
    score: int
    image_pass: bool
    feedback: str


class Fit(Record):
    calibration: Calibration
    wins: bool
    error_before: float  # The mean gap in points between score and rating, plus 1 for each wrong pass or fail.
    error_after: float  # The same on ratings that the fit did not see.


class Agreement(Record):
    count: int
    spearman: float | None  # None where either side gives every image the same.
    spearman_interval: tuple[float, float] | None  # 95%, by bootstrap.
    weighted_kappa: float | None  # Quadratic.
    bar: int  # A rating that rounds to this or more is the designer's pass.
    designer_passes: int
    false_passes: int
    false_fails: int
    points: tuple[Point, ...]
    worst: tuple[Point, ...]
    fit: Fit | None  # None with too few ratings.
    applied: bool = False
    calibrated: bool = False  # An earlier calibration was in force for these figures.
    skipped: tuple[str, ...] = ()  # Why each image that is left out could not be judged.


def compare(rated: Sequence[Rated], standard: Standard) -> Agreement:
    """The figures are those of the standard's present calibration. The fit is tried against none."""
    from scipy.stats import rankdata

    if len(rated) < FEWEST:
        raise InputError(
            f"Agreement needs at least {FEWEST} rated images that can be judged, and there are {len(rated)}."
        )
    # With only a brief to go by, the critic never passes a "Fair" image, whatever the pass mark.
    bar = standard.pass_mark if standard.style else max(standard.pass_mark, 3)
    critiques = [_calibrated(each.critique, standard.calibration or Calibration(), standard) for each in rated]
    points = [
        Point(
            image=c.image,
            brief=each.brief,
            rating=each.rating,
            score=c.score or 1,
            image_pass=c.image_pass,
            feedback=c.feedback,
        )
        for each, c in zip(rated, critiques, strict=True)
    ]
    order = {rank: place for place, rank in enumerate(sorted({critique.rank for critique in critiques}))}
    places, ratings = np.array([order[c.rank] for c in critiques]), np.array([each.rating for each in rated])

    def spearman(picks: np.ndarray) -> float:
        a, b = rankdata(places[picks]), rankdata(ratings[picks])
        return float(np.corrcoef(a, b)[0, 1]) if a.std() and b.std() else np.nan

    rho, draws = spearman(np.arange(len(rated))), np.random.default_rng(0)
    interval = None
    if not np.isnan(rho):
        low, high = np.nanquantile(
            [spearman(draws.integers(len(rated), size=len(rated))) for _ in range(1000)], [0.025, 0.975]
        )
        interval = round(low, 3), round(high, 3)
    liked = [_liked(point.rating, bar) for point in points]
    faults = [(_error(point.score, point.image_pass, point.rating, bar), point) for point in points]
    return Agreement(
        count=len(rated),
        spearman=round(rho, 3) if interval else None,
        spearman_interval=interval,
        weighted_kappa=weighted_kappa([point.score for point in points], [int(rating + 0.5) for rating in ratings]),
        bar=bar,
        designer_passes=sum(liked),
        false_passes=sum(point.image_pass and not good for point, good in zip(points, liked, strict=True)),
        false_fails=sum(good and not point.image_pass for point, good in zip(points, liked, strict=True)),
        points=tuple(points),
        worst=tuple(point for error, point in sorted(faults, key=lambda pair: -pair[0])[:WORST] if error > 0.5),
        fit=fit(rated, standard, bar) if len(rated) >= FEWEST_TO_FIT else None,
    )


def weighted_kappa(ours: Sequence[int], theirs: Sequence[int]) -> float | None:
    a, b = np.array(ours), np.array(theirs)
    by_chance = np.mean(np.subtract.outer(a, b) ** 2)
    return round(float(1 - np.mean((a - b) ** 2) / by_chance), 3) if by_chance else None


def fit(rated: Sequence[Rated], standard: Standard, bar: int) -> Fit:
    """It wins if, on ratings that it did not see, it gains more than twice the standard error of that gain."""

    @cache
    def errors(calibration: Calibration) -> np.ndarray:
        outcomes = ([calibration.apply(result) for result in each.critique.criteria] for each in rated)
        scored = ((five_point(results), not closed_gates(results)) for results in outcomes)
        return np.array(
            [
                _error(s, clear and s >= standard.pass_mark, each.rating, bar)
                for (s, clear), each in zip(scored, rated, strict=True)
            ]
        )

    def best(seen: np.ndarray) -> Calibration:
        chosen = Calibration()
        for _, field in product(range(2), Calibration.model_fields):
            tried = [chosen.model_copy(update={field: shift}) for shift in SHIFTS]
            chosen = min(tried, key=lambda calibration: errors(calibration)[seen].mean())
        return chosen

    folds, before = _folds(rated), errors(Calibration())
    after = np.zeros(len(rated))
    for fold in set(folds):
        after[folds == fold] = errors(best(folds != fold))[folds == fold]
    gain = before - after
    return Fit(
        calibration=best(folds >= 0),
        wins=bool(gain.mean() > 2 * gain.std(ddof=1) / np.sqrt(len(gain))),
        error_before=round(before.mean(), 3),
        error_after=round(after.mean(), 3),
    )


def _folds(rated: Sequence[Rated]) -> np.ndarray:
    """Images of one brief stay together, where there are briefs enough."""
    by_brief = len({each.brief for each in rated}) >= FOLDS
    groups = [each.brief if by_brief else str(index) for index, each in enumerate(rated)]
    shuffled = sorted(set(groups))
    random.Random(0).shuffle(shuffled)
    fold = {group: place % FOLDS for place, group in enumerate(shuffled)}
    return np.array([fold[group] for group in groups])


def _calibrated(critique: Critique, calibration: Calibration, standard: Standard) -> Critique:
    return conclude(
        critique.image, list(map(calibration.apply, critique.criteria)), standard.rubric, standard.pass_mark
    )


def _liked(rating: float, bar: int) -> bool:
    return rating >= bar - 0.5


def _error(score: int, passed: bool, rating: float, bar: int) -> float:
    return abs(score - rating) + (passed != _liked(rating, bar))
