"""The workspace: one folder with all of a user's work."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from critic.backend import Backend
from critic.critique import Critic, Override, Standard
from critic.critique.calibration import Calibration
from critic.errors import CriticError
from critic.guideline import Guideline
from critic.images import Picture
from critic.judges import open_judge
from critic.judges.references import References
from critic.workspace.database import Database, StoredCache
from critic.workspace.images import Images
from critic.workspace.orders import Terms
from critic.workspace.runs import Runs
from critic.workspace.shelf import STARTERS, Shelf, default_folder, inside


class Workspace:
    def __init__(self, folder: Path | str | None = None) -> None:
        self.folder = Path(folder or default_folder()).expanduser().resolve()
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CriticError(f"Cannot make the workspace {self.folder}: {error.strerror}.") from error
        self.database = Database(
            self.folder / "workspace.db", Path(__file__).with_name("schema.sql").read_text("utf-8")
        )
        self.shelf = Shelf(self.folder)
        self.images = Images(self.folder)
        self.runs = Runs(self.database, self.images, self.shelf)

    @cached_property
    def cache(self) -> StoredCache:
        return StoredCache(self.folder / "cache.db")

    def critic(self, judge: Backend) -> Critic:
        return replace(Critic.of(judge, self.cache), overrides=self.overrides)

    def standard(self, terms: Terms, seed: int | None = None) -> Standard:
        guideline = self.shelf.guideline(terms.guideline)
        rubric = self.shelf.rubric(terms.rubric, seed) if terms.rubric else self.shelf.rubric_of(guideline, seed)
        references = References(
            approved=tuple(
                map(Picture, [*terms.references, *(inside(guideline.folder, n) for n in guideline.references)])
            ),
            rejected=tuple(Picture(inside(guideline.folder, name)) for name in guideline.rejected),
        )
        references.key  # noqa: B018 - a missing picture is refused now, by name.
        # A rubric that the user picks outranks the guideline's front matter, as far as it states a pass mark.
        picked = rubric.pass_mark if terms.rubric and "pass_mark" in rubric.model_fields_set else None
        pass_mark = terms.pass_mark or picked or guideline.pass_mark or rubric.pass_mark
        standard = Standard(guideline, rubric, pass_mark, references, self.calibration(guideline, terms.judge))
        return standard.under(terms.variant) if terms.variant else standard

    def overrides(self, picture: Picture, standard: Standard) -> list[Override]:
        sql = "SELECT record FROM overrides WHERE image = ? AND guideline = ?"
        return [
            Override.model_validate_json(row[0])
            for row in self.database.query(sql, picture.digest, standard.guideline.name)
        ]

    def override(self, picture: Picture, guideline: str, override: Override) -> None:
        values = picture.digest, guideline, override.criterion or "", override.model_dump_json()
        self.database.query("INSERT OR REPLACE INTO overrides VALUES (?, ?, ?, ?)", *values)

    def withdraw(self, picture: Picture, guideline: str, criterion: str | None) -> None:
        """Take back the override of a criterion or, without one, of the score."""
        sql = "DELETE FROM overrides WHERE image = ? AND guideline = ? AND criterion = ?"
        self.database.query(sql, picture.digest, guideline, criterion or "")

    def calibration(self, guideline: Guideline, judge: Backend) -> Calibration | None:
        sql = "SELECT record FROM calibrations WHERE guideline = ? AND judge = ?"
        rows = self.database.query(sql, *self._pairing(guideline, judge))
        return Calibration.model_validate_json(rows[0][0]) if rows else None

    def calibrate(self, guideline: Guideline, judge: Backend, calibration: Calibration) -> None:
        values = *self._pairing(guideline, judge), calibration.model_dump_json()
        self.database.query("INSERT OR REPLACE INTO calibrations VALUES (?, ?, ?)", *values)

    def _pairing(self, guideline: Guideline, backend: Backend) -> tuple[str, str]:
        """A guideline from elsewhere goes by its folder too, since two clients may each have a brand.md."""
        folder, judge = guideline.folder, open_judge(backend, {})
        elsewhere = folder and folder not in (self.folder / "guidelines", STARTERS / "guidelines")
        name = f"{folder}/{guideline.name}" if elsewhere else guideline.name
        return name, f"{judge.name} {judge.model}" if judge else backend.name
