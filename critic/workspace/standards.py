"""What images were judged by, as stored, and whether its reference pictures are still the brand's."""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import Any

from critic.critique import Standard
from critic.critique.calibration import Calibration
from critic.errors import InputError
from critic.files import read_text, state_of
from critic.guideline import Guideline
from critic.guideline.front_matter import read_front_matter
from critic.images import Picture
from critic.judges.references import References
from critic.records import Record, fingerprint
from critic.rubric import Rubric
from critic.workspace.catalog import inside
from critic.workspace.database import Database
from critic.workspace.identities import Identities
from critic.workspace.images import Images, digest_now


class StoredStandard(Record):
    name: str
    guideline: str
    rubric: dict[str, Any]
    pass_mark: int
    approved: tuple[str, ...]  # The workspace's copies. The first are those of `sources`.
    rejected: tuple[str, ...]
    calibration: Calibration | None
    variant: str | None = None
    sources: tuple[str, ...] = ()

    @property
    def given(self) -> list[tuple[str, str]]:
        """Each reference that came with the request: where it was, and its copy."""
        return list(zip(self.sources, self.approved, strict=False))


_parsed = lru_cache(maxsize=256)(StoredStandard.model_validate_json)


class Standards:
    def __init__(self, database: Database, images: Images, identities: Identities) -> None:
        self._database, self._images, self._identities = database, images, identities

    def stored(self, id: str) -> StoredStandard:
        return _parsed(self._database.value("SELECT record FROM standards WHERE id = ?", id))

    def record(self, standard: Standard) -> StoredStandard:
        """As it would be stored."""
        relative, sides = self._images.relative, (standard.references.approved, standard.references.rejected)
        approved, rejected = (tuple(relative(self._images.place_of(picture)) for picture in side) for side in sides)
        return StoredStandard(
            name=standard.guideline.name,
            guideline=standard.guideline.text,
            rubric=standard.rubric.stated(),
            pass_mark=standard.pass_mark,
            approved=approved,
            rejected=rejected,
            calibration=standard.calibration,
            variant=standard.variant,
            sources=tuple(map(relative, standard.sources)),
        )

    def keep(self, standard: Standard) -> str:
        """Store it with a copy of each reference, and give its id."""
        for picture in (*standard.references.approved, *standard.references.rejected):
            self._images.adopt(picture)
        return self.keep_record(self.record(standard))

    def keep_record(self, stored: StoredStandard) -> str:
        record = stored.model_dump_json()
        self._database.query("INSERT OR IGNORE INTO standards VALUES (?, ?)", id := fingerprint(record), record)
        return id

    def open(self, id: str, identity: str) -> Standard:
        stored, absolute = self.stored(id), self._images.absolute
        sides = (tuple(Picture(absolute(name)) for name in names) for names in (stored.approved, stored.rejected))
        return Standard(
            Guideline.parse(stored.guideline, stored.name),
            Rubric.model_validate(stored.rubric),
            stored.pass_mark,
            References(*sides),
            stored.calibration,
            identity=identity,
            sources=tuple(Path(absolute(source)) for source in stored.sources),
        ).keeping(stored.variant)

    def outdated(self, pairs: Collection[tuple[str, str]]) -> set[tuple[str, str]]:
        """Those of these standards, each with its guideline, of which a reference has been replaced, added or removed.

        One that cannot be found has not.
        """
        paths = {identity: self._identities.path(identity) for identity in {identity for _, identity in pairs}}
        named = {identity: named_pictures(path) if path else None for identity, path in paths.items()}

        def changed(stored: StoredStandard, now: list[list[str]] | None) -> bool:
            given = ((digest_now(self._images.workspace / file), Path(copy).stem) for file, copy in stored.given)
            sides = stored.approved[len(stored.sources) :], stored.rejected
            then = [sorted(Path(copy).stem for copy in side) for side in sides]
            return now not in (None, then) or any(digest not in (None, before) for digest, before in given)

        return {(id, identity) for id, identity in pairs if changed(self.stored(id), named[identity])}

    def sources(self) -> list[Path]:
        """Every file that was given as a reference with a request."""
        sql = "SELECT DISTINCT value FROM standards, json_each(record, '$.sources')"
        return [self._images.workspace / file for file in self._database.column(sql)]


def named_pictures(guideline: Path) -> list[list[str]] | None:
    """The hashes of the approved and the rejected pictures that a guideline names, or None if one cannot be read."""
    sides = [[digest_now(path) or "" for path in side] for side in picture_paths(guideline, state_of(guideline))]
    return list(map(sorted, sides)) if sides and all(map(all, sides)) else None


@lru_cache(maxsize=256)
def picture_paths(guideline: Path, state: object) -> list[list[Path]]:
    """The approved and the rejected. There are no lists for a guideline that cannot be read."""
    try:
        front = read_front_matter(read_text(guideline))
        return [[inside(guideline.parent, name) for name in side] for side in (front.references, front.rejected)]
    except InputError:
        return []
