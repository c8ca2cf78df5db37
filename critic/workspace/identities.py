"""Knowing a guideline or a sheet again after a move or a rename, and telling two of one name apart.

Nothing is written into the user's files. Where the evidence is in doubt, a file is a new one.
"""

import time
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Literal

from critic.guideline import Guideline
from critic.records import Record, fingerprint
from critic.workspace.catalog import STARTERS
from critic.workspace.database import Database

Kind = Literal["guideline", "sheet"]
NO_FILE = "python:"  # Starts the place of a guideline that was made in code.
COARSEST_CLOCK = 2  # Seconds. Zip files and some disks round a file's time to this.


class Identity(Record):
    id: str = ""
    kind: Kind
    place: str
    name: str
    content: str  # A hash of its text.
    lines: tuple[str, ...] = ()  # A hash of each line.
    inodes: tuple[int, int] | None = None  # Of the file and its folder. None if its file was never seen.
    modified: float = 0
    seen: float = 0  # When it was first seen like this.


@dataclass(frozen=True)
class Identities:
    database: Database
    folder: Path

    def of_guideline(self, guideline: Guideline) -> Identity:
        """One that was made in code goes by the name that it was given, or else by its text."""
        if guideline.path:
            return self.of_file("guideline", guideline.path, guideline.text)
        name = fingerprint(guideline.text) if guideline.name == "guideline" else guideline.name
        place = f"{NO_FILE}{guideline.folder or ''}/{name}"
        made = Identity(kind="guideline", place=place, name=guideline.name, content="", inodes=(0, 0))
        migrated = self._at("guideline", f"{place}#{fingerprint(guideline.text)}")
        return migrated or self.known(made)

    def of_file(self, kind: Kind, path: Path, text: str) -> Identity:
        """Only reads. A file that is new has the id that `keep` will store."""
        path, (content, lines) = path.resolve(), _hashes(text)
        file = Identity(kind=kind, place=self._place(path), name=path.stem, content=content, lines=lines)
        try:
            status = path.stat()
            file = file.replace(inodes=(status.st_ino, path.parent.stat().st_ino), modified=status.st_mtime)
        except OSError:
            return self.known(file)
        here = self._at(kind, file.place)
        if here and here.replace(id="", seen=0) == file:
            return here
        if here and Path(file.place).is_absolute() and _replaced(here, file):
            here = None
        others = [other for other in self.all(kind) if other != here]
        same = [other for other in others if _untouched(other, file)]
        if not (same or here):
            same = [o for o in others if not self.path(o.id) and _moved(o, file, path, status.st_ctime)]
            same = [other for other in same if other.inodes and other.inodes[0] == status.st_ino] or same
            nearest = max((_shared_folders(other, path) for other in same), default=0)
            same = [other for other in same if _shared_folders(other, path) == nearest]
        file = file.replace(seen=time.time())
        if len(same) == 1:
            return file.replace(id=same[0].id)
        return file.replace(id=here.id) if here else self._new(file)

    def keep(self, identity: Identity) -> None:
        if self._at(identity.kind, identity.place) != identity:
            with self.database.transaction():
                sql = "UPDATE identities SET place = NULL WHERE kind = ? AND place = ?"
                self.database.query(sql, identity.kind, identity.place)
                values = identity.id, identity.kind, identity.place, identity.model_dump_json()
                self.database.query("INSERT OR REPLACE INTO identities VALUES (?, ?, ?, ?)", *values)

    def keep_as_new(self, path: Path, text: str) -> None:
        """A guideline that was just made has nothing to do with any that was in its place, or had its text."""
        self.keep(self._new(self.of_file("guideline", path, text)))

    def all(self, kind: Kind) -> list[Identity]:
        records = self.database.column("SELECT record FROM identities WHERE kind = ?", kind)
        return list(map(Identity.model_validate_json, records))

    def path(self, id: str) -> Path | None:
        """Where its file was last seen, if a file is still there."""
        place = self.database.value("SELECT place FROM identities WHERE id = ?", id)
        paths = (self.folder / place, STARTERS / place) if place and not place.startswith(NO_FILE) else ()
        return next((path for path in paths if path.exists()), None)

    def _place(self, path: Path) -> str:
        """A starter and the workspace's edited copy of it have one place."""
        if path.parent == STARTERS / "guidelines":
            return f"guidelines/{path.name}"
        return path.relative_to(self.folder).as_posix() if path.is_relative_to(self.folder) else str(path)

    def _at(self, kind: Kind, place: str) -> Identity | None:
        record = self.database.value("SELECT record FROM identities WHERE kind = ? AND place = ?", kind, place)
        return record and Identity.model_validate_json(record)

    def known(self, file: Identity) -> Identity:
        """With the id that its place has, or else with a free one."""
        here = self._at(file.kind, file.place)
        return file.replace(id=here.id) if here else self._new(file)

    def _new(self, file: Identity) -> Identity:
        ids = (fingerprint(file.kind, file.place, number)[:16] for number in count())
        taken = "SELECT 1 FROM identities WHERE id = ?"
        return file.replace(id=next(id for id in ids if not self.database.value(taken, id)))


@lru_cache(maxsize=16)
def _hashes(text: str) -> tuple[str, tuple[str, ...]]:
    return fingerprint(text), tuple(sorted({fingerprint(line)[:8] for line in text.splitlines() if line.strip()}))


def _untouched(old: Identity, new: Identity) -> bool:
    """Whether it is the very same file, whatever has taken its old place."""
    same_inode = bool(old.inodes and new.inodes and old.inodes[0] == new.inodes[0])
    return same_inode and (old.modified, old.content) == (new.modified, new.content)


def _replaced(old: Identity, new: Identity) -> bool:
    """Whether another folder, with another text, has taken the old one's path. An editor replaces only the file."""
    return bool(old.inodes and new.inodes and old.inodes[1] != new.inodes[1] and old.lines) and _kept(old, new) <= 0.5


def _kept(old: Identity, new: Identity) -> float:
    """The share of the old lines that are still there."""
    return len(set(old.lines) & set(new.lines)) / max(len(old.lines), 1)


def _moved(old: Identity, new: Identity, path: Path, arrived: float) -> bool:
    """Whether a file that is gone became this one: on its disk, and perhaps edited, or unchanged to another disk."""
    if not (old.inodes and new.inodes):
        return old.content == new.content and old.name == new.name
    in_its_folder = old.inodes[1] == new.inodes[1] and old.name == new.name
    if old.content != new.content:
        # Inodes are given out again, and two clients' guides may share a template, so more must bear them out.
        borne_out = _kept(old, new) == 1 or (_kept(old, new) > 0.5 and _shared_folders(old, path) > 0)
        return borne_out and (in_its_folder or old.inodes[0] == new.inodes[0])
    alike = in_its_folder or abs(old.modified - new.modified) <= COARSEST_CLOCK or _shared_folders(old, path)
    return bool(alike) and arrived >= old.seen  # A file that was there all along is another one.


def _shared_folders(old: Identity, path: Path) -> int:
    """How many of the folders round the file, from the inside out, have kept their names."""
    pairs = list(zip(Path(old.place).parent.parts[::-1], path.parent.parts[::-1], strict=False))
    return next((depth for depth, (before, now) in enumerate(pairs) if before != now), len(pairs))
