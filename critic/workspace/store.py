"""The workspace: one folder with all of a user's work."""

from pathlib import Path

from slugify import slugify

from critic.critique import Override, Standard
from critic.critique.calibration import Calibration
from critic.errors import CriticError, InputError
from critic.files import read_text, write_whole
from critic.guideline import Guideline
from critic.guideline.limits import check_length
from critic.images import Picture
from critic.workspace.audits import Audits
from critic.workspace.catalog import Catalog
from critic.workspace.database import Database, StoredCache
from critic.workspace.identities import Identities, Identity
from critic.workspace.images import Images
from critic.workspace.library import Library
from critic.workspace.migration import UNCLAIMED, migrate
from critic.workspace.runs import Runs
from critic.workspace.standards import Standards
from critic.workspace.versions import Versions

FORMAT = 2
SCHEMA = Path(__file__).with_name("schema.sql")


class Workspace:
    def __init__(self, folder: Path | str | None = None) -> None:
        self.catalog = Catalog.at(folder)
        self.folder = self.catalog.folder
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CriticError(f"Cannot make the workspace {self.folder}: {error.strerror}.") from error
        self.database = Database(self.folder / "workspace.db", SCHEMA.read_text("utf-8"), FORMAT)
        self.cache = StoredCache(self.folder / "cache.db")
        self.images = Images(self.folder)
        self.identities = Identities(self.database, self.folder)
        self.standards = Standards(self.database, self.images, self.identities)
        self.runs = Runs(self.database, self.images, self.standards)
        self.library = Library(self.runs)
        self.audits = Audits(self.library)
        if self.database.version < FORMAT:
            migrate(self.runs, self.identities, self.catalog)

    def overrides(self, picture: Picture, standard: Standard) -> list[Override]:
        """One from format 1 that names no known guideline goes to the first of its name that judges the image."""
        unclaimed = f"{UNCLAIMED}{standard.guideline.name}"
        for override in self.runs.overrides(picture.digest, unclaimed):
            with self.database.transaction():
                if override in self.runs.overrides(picture.digest, unclaimed):
                    self.runs.override(picture.digest, unclaimed, override.criterion, None)
                    newer = {word.criterion for word in self.runs.overrides(picture.digest, standard.identity)}
                    if override.criterion not in newer:
                        self.runs.override(picture.digest, standard.identity, override.criterion, override)
        return self.runs.overrides(picture.digest, standard.identity)

    def calibration(self, guideline: str, judge: str) -> Calibration | None:
        record = self.database.value(
            "SELECT record FROM calibrations WHERE (guideline, judge) = (?, ?)", guideline, judge
        )
        return record and Calibration.model_validate_json(record)

    def calibrate(self, guideline: str, judge: str, calibration: Calibration) -> None:
        self.database.query(
            "REPLACE INTO calibrations VALUES (?, ?, ?)", guideline, judge, calibration.model_dump_json()
        )

    def guideline_text(self, name: str) -> str:
        return read_text(self.catalog.find("guideline", name))

    def identity(self, name: str) -> Identity:
        """That of a guideline in the catalog."""
        return self.identities.of_file("guideline", self.catalog.find("guideline", name), self.guideline_text(name))

    def versions(self, name: str) -> Versions:
        return Versions(self.database, self.identity(name).id)

    def add_guideline(self, title: str, text: str) -> str:
        """Save a new guideline under a name that is free, and give that name."""
        Guideline.parse(text)  # One that cannot be read is refused.
        name = self.catalog.free_name("guideline", slugify(title, max_length=60) or "guideline")
        write_whole(path := self.catalog.own("guideline", name), text.encode(errors="replace"))
        self.identities.keep_as_new(path, self.guideline_text(name))
        self.keep_version(name, self.guideline_text(name), "Created")
        return name

    def move_guideline(self, old: Path, new: Path) -> None:
        """Rename one of the workspace's own, put it in the bin, or take it out again. It keeps its identity."""
        if new.exists():
            raise InputError(f"There is a guideline named {new.stem} already.")
        identity = self.identities.of_file("guideline", old, text := read_text(old))
        self.identities.keep(identity)
        new.parent.mkdir(exist_ok=True)
        old.rename(new)
        self.identities.keep(self.identities.of_file("guideline", new, text).replace(id=identity.id))

    def save_guideline(self, name: str, text: str, cause: str) -> None:
        """Replace a guideline's text. Both the old text and the new are kept as versions."""
        check_length(len(text), "The guideline")
        self.keep_version(name, self.guideline_text(name))
        write_whole(self.catalog.own("guideline", name), text.encode(errors="replace"))
        self.keep_version(name, self.guideline_text(name), cause)

    def keep_version(self, name: str, text: str, cause: str = "") -> None:
        """Without a cause, it is a text that was found in the file."""
        self.identities.keep(identity := self.identity(name))
        versions = Versions(self.database, identity.id)
        versions.keep(text, cause or ("Changed outside this window" if versions.latest(1) else "As first opened"))
