"""Likeness in style, not in subject: to a guideline's reference pictures, and within a set."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from critic.cache import Cache
from critic.errors import InputError
from critic.images import Picture
from critic.judges.handling import ASPECTS, describe
from critic.judges.local.loading import remembered
from critic.judges.local.siglip import LOOK_VECTORS, Siglip, unit
from critic.judges.protocol import Verdict, sigmoid
from critic.parallel import in_parallel
from critic.records import fingerprint
from critic.watch import Watch

VERSION = 4
MOST_REFERENCES = 100
LEAST_SPREAD = 0.4  # A few references can agree by chance, so each number is allowed at least this much play.
LOOK_WEIGHT = 1 / 3
# The distance that still counts as alike is BAR + BAR_FEW / n, since n references show less of their style's range.
BAR, BAR_FEW = 0.92, 0.75
TWIN = 0.7  # Nearer than this, two pictures are one artwork with a detail changed, as a guide's "do" and "don't" are.
FEWEST_IN_SET, STRAY, SET_BAR = 5, 1.9, 0.85
HANDLING = sum(ASPECTS.values())


@dataclass(frozen=True)
class References:
    approved: tuple[Picture, ...] = ()
    rejected: tuple[Picture, ...] = ()
    held_out: tuple[Picture, ...] = ()  # An approved one that is left out, since it is the one being judged.

    @cached_property
    def key(self) -> str:
        if len(self.approved) + len(self.rejected) > MOST_REFERENCES:
            raise InputError(f"There are more than the limit of {MOST_REFERENCES} reference pictures.")
        sides = self.approved, self.rejected, self.held_out
        return fingerprint(*(sorted(picture.digest for picture in side) for side in sides))


@dataclass(frozen=True)
class Likeness:
    cache: Cache
    siglip: Siglip | None  # Adds the medium and the mood. Without it, pixels alone decide.

    def key(self, references: References) -> str:
        return fingerprint(VERSION, references.key, self.siglip is None)

    def prepare(self, references: References, watch: Watch) -> None:
        if self.siglip:
            self.siglip.prepare(watch)
        for picture in (*references.approved, *references.rejected):
            self.style_features(picture)

    def compare(self, picture: Picture, references: References) -> Verdict:
        own = self._features(picture)
        margin, evidence = np.inf, "It is unlike the rejected pictures."
        fix = ""
        if references.approved:
            gaps = self._gaps(own, references.approved)
            distance, bar = _distance(gaps), BAR + BAR_FEW / len(references.approved)
            margin, evidence = (
                bar - distance,
                f"Its distance in style from the approved pictures is {distance:.2f}, and up to {bar:.2f} is alike.",
            )
            aspects = " and its ".join(_aspects(gaps)[:2])
            fix = f"It differs from the approved pictures in its {aspects}. Set it beside them and match those."
            if margin < 0:
                evidence += f" It differs most in its {aspects}."
        if rejected := [
            r for r in references.rejected if r.digest == picture.digest or not self._is_twin(r, references)
        ]:
            # Rejected pictures share no style, so each counts on its own, against the nearest approved one.
            away, name = min((_distance(self._gaps(own, [other])), other.path.name) for other in rejected)
            near = min((_distance(self._gaps(own, [other])) for other in references.approved), default=BAR + BAR_FEW)
            if away - near < min(margin, 0):
                evidence = f"Its style is nearest to the rejected picture {name}."
                fix = f"It looks like the rejected picture {name}. Take it away from that style."
            margin = min(margin, away - near)
        return Verdict.of(sigmoid(6 * margin), evidence, fix)

    def outliers(self, paths: Sequence[Path | str]) -> set[str]:
        """The paths of the images that lie far further from the middle of their set than the others do."""
        if len(paths) < FEWEST_IN_SET:
            return set()
        names = list(dict.fromkeys(map(str, paths)))
        described = dict(zip(names, in_parallel(lambda name: self.style_features(Picture(name)), names), strict=True))
        gaps = np.abs((features := np.stack(list(described.values()))) - np.median(features, axis=0))
        distances = (gaps / np.hypot(1.48 * np.median(gaps, axis=0), LEAST_SPREAD)).mean(1)
        bar = max(STRAY * np.median(distances), SET_BAR + BAR_FEW / len(described))
        return {path for path, distance in zip(described, distances, strict=True) if distance > bar}

    def _is_twin(self, rejected: Picture, references: References) -> bool:
        """A rejected picture that differs from an approved one only in a detail says nothing about the style."""
        own = self._features(rejected)
        return any(_distance(self._gaps(own, [ours])) < TWIN for ours in (*references.approved, *references.held_out))

    def _gaps(self, own: np.ndarray, pictures: Sequence[Picture]) -> np.ndarray:
        """How far each number is from the pictures' mean and from the nearest one, in units of their own spread."""
        theirs = np.stack([self._features(picture) for picture in pictures])
        spread = np.hypot(theirs.std(0), LEAST_SPREAD)
        nearest = min(np.abs(own - theirs) / spread, key=_distance)
        return (np.abs(own - theirs.mean(0)) / spread + nearest) / 2

    def style_features(self, picture: Picture) -> np.ndarray:
        return remembered(self.cache, fingerprint(picture.digest, "handling", VERSION), lambda: describe(picture))

    def _features(self, picture: Picture) -> np.ndarray:
        if not self.siglip:
            return self.style_features(picture)
        # Only the directions in which looks differ are kept, which leaves out most of the subject.
        looks = unit(LOOK_VECTORS - LOOK_VECTORS.mean(0))
        return np.concatenate([self.style_features(picture), 30 * looks @ self.siglip.whole(picture)])


def _distance(gaps: np.ndarray) -> float:
    made, look = np.split(gaps, [HANDLING])
    return float((1 - LOOK_WEIGHT) * made.mean() + LOOK_WEIGHT * look.mean() if look.size else made.mean())


def _aspects(gaps: np.ndarray) -> list[str]:
    """The aspects, the most different first."""
    parts = dict(
        zip(
            [*ASPECTS, "medium and mood"],
            np.split(gaps, np.cumsum(list(ASPECTS.values()))),
            strict=True,
        )
    )
    return sorted((name for name in parts if parts[name].size), key=lambda name: -parts[name].mean())
