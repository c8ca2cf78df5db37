"""From format 1, where all went by a guideline's name, to format 2. It is one transaction, so a kill undoes it."""

import json
from collections import defaultdict
from itertools import takewhile
from pathlib import Path

from critic.critique import Override
from critic.errors import InputError
from critic.guideline import Guideline
from critic.records import fingerprint
from critic.refine import Attempt
from critic.workspace.catalog import Catalog
from critic.workspace.identities import Identities, Identity
from critic.workspace.runs import Runs

UNCLAIMED, AMBIGUOUS = "unclaimed:", "ambiguous:"
NEW_COLUMNS = {
    "runs": ("guideline TEXT NOT NULL DEFAULT ''", "batch_row TEXT", "listed INTEGER NOT NULL DEFAULT 0"),
    "library": ("image TEXT NOT NULL DEFAULT ''", "standard TEXT NOT NULL DEFAULT ''"),
}


def migrate(runs: Runs, identities: Identities, catalog: Catalog) -> None:
    database = runs.database
    with database.transaction():
        if database.version != 1:  # Another program has just done it.
            return
        for table, columns in NEW_COLUMNS.items():
            for column in columns:
                database.query(f"ALTER TABLE {table} ADD COLUMN {column}")
        database.query("DROP INDEX library_by_guideline")
        database.apply_schema()
        migration = _Migration(runs, identities, catalog)
        migration.runs_and_spend()
        migration.versions_and_calibrations()
        migration.overrides_and_library()


class _Migration:
    def __init__(self, runs: Runs, identities: Identities, catalog: Catalog) -> None:
        self.runs, self.identities, self.catalog, self.query = runs, identities, catalog, runs.database.query
        self._texts: dict[str, set[str]] = defaultdict(set)  # Of the guidelines that came from Python, by their names.
        for (standard,) in self.query(
            "SELECT standard FROM runs WHERE json_extract(request, '$.terms.guideline') IS NULL"
        ):
            stored = runs.standards.stored(standard)
            self._texts[stored.name].add(stored.guideline)

    def runs_and_spend(self) -> None:
        for row in self.query("SELECT * FROM runs ORDER BY created"):
            id, old, header = row["id"], json.loads(row["request"]), json.loads(row["record"])
            request = old["job"] | old["terms"] | {"generator": old["generator"]}
            stored = self.runs.standards.stored(row["standard"])
            identity = self._identity(request.pop("guideline"), stored.name, stored.guideline)
            self._name_sources(id, request.pop("references"))
            in_batch = id.startswith("batch-")
            if in_batch:  # A row held what was left of its batch's budget.
                request["budget"] = None
            if spent := header.pop("spent"):
                self.query("INSERT INTO ledger VALUES (NULL, ?, '', '', ?, ?, 1)", row["created"], id, spent)
            self.query(
                "UPDATE runs SET request = ?, record = ?, guideline = ?, batch_row = ?, listed = ? WHERE id = ?",
                *(json.dumps(request), json.dumps(header | {"first": request["first"]}), identity),
                *("" if in_batch else None, not in_batch, id),
            )

    def versions_and_calibrations(self) -> None:
        for name, text, _ in self.query("SELECT guideline, text, max(number) FROM versions GROUP BY guideline"):
            self.query("UPDATE versions SET guideline = ? WHERE guideline = ?", self._identity(name, name, text), name)
        for (old,) in self.query("SELECT DISTINCT guideline FROM calibrations"):
            # A guideline from elsewhere went by its path without the ending.
            path, source = Path(old), old if old in self.catalog.files("guideline") else None
            if path.is_absolute():
                places = [Path(each.place) for each in self.identities.all("guideline")]
                files = [*places, *sorted(path.parent.glob("*"), key=lambda file: file.suffix != ".md")]
                source = str(next((file for file in files if file.parent / file.stem == path), f"{old}.md"))
            id = self._identity(source, path.name, None)
            self.query("UPDATE OR REPLACE calibrations SET guideline = ? WHERE guideline = ?", id, old)

    def overrides_and_library(self) -> None:
        chosen = self.query("SELECT attempts.*, guideline FROM attempts JOIN runs ON runs.id = run WHERE chosen")
        attempts = [(row, Attempt.model_validate_json(row["record"])) for row in chosen]
        judged_under = defaultdict(set)
        for row, attempt in attempts:
            judged_under[Path(attempt.critique.image).stem].add(row["guideline"])
        old = self.query("SELECT * FROM overrides")
        self.query("DELETE FROM overrides")
        words = defaultdict(list)
        for image, name, criterion, record in old:
            words[image].append(word := Override.model_validate_json(record).replace(by_words=bool(criterion)))
            owner = self._owner(name, judged_under[image])
            self.query("REPLACE INTO overrides VALUES (?, ?, ?, ?)", image, owner, criterion, word.model_dump_json())
        self.query("UPDATE library SET guideline = (SELECT guideline FROM runs WHERE id = run)")
        for row, attempt in attempts:
            # Any of the image's overrides may have gone into this critique, so all are taken back, and its own applied.
            critique = attempt.critique.replace(overrides=tuple(words[Path(attempt.critique.image).stem]))
            self.runs.write(row["run"], attempt.replace(critique=critique), row["standard"])

    def _owner(self, name: str, judged_under: set[str]) -> str:
        """The one guideline of this name that the image was made under, or else the only one that is known."""
        if name in self.catalog.files("guideline"):
            self._identity(name, name, None)
        named = {identity.id for identity in self.identities.all("guideline") if identity.name == name}
        owners = named & judged_under or named
        return owners.pop() if len(owners) == 1 else f"{AMBIGUOUS if owners else UNCLAIMED}{name}"

    def _identity(self, source: str | None, name: str, text: str | None) -> str:
        """`source` is a full path or a name in the catalog. None was a guideline from Python, or none at all."""
        if source:
            identity = self.identities.of_file("guideline", self._path(source), text or "")
        else:  # It may have come from a file, which takes it over if name and text are the same.
            identity = self.identities.of_guideline(Guideline(name=name, text=text or ""))
            identity = identity.replace(content=fingerprint(text or ""), inodes=None)
            if text is not None and len(self._texts[name]) > 1:  # They may be two clients' files.
                identity = self.identities.known(
                    identity.replace(place=f"{identity.place.partition('#')[0]}#{identity.content}")
                )
        if text is not None or not self._known(identity):
            self.identities.keep(identity)
        return identity.id

    def _known(self, identity: Identity) -> bool:
        return bool(self.query("SELECT 1 FROM identities WHERE id = ?", identity.id))

    def _path(self, source: str) -> Path:
        try:
            return Path(source) if Path(source).is_absolute() else self.catalog.find("guideline", source)
        except InputError:  # It has been deleted.
            return self.catalog.folder / "guidelines" / f"{Path(source).stem}.md"

    def _name_sources(self, run: str, references: list[str]) -> None:
        """The references that came with a request are now told apart in its standards."""
        sql = "SELECT standard FROM attempts WHERE run = ?1 UNION SELECT standard FROM runs WHERE id = ?1"
        for (old,) in self.query(sql, run) if references else ():
            stored = self.runs.standards.stored(old)
            given = takewhile(lambda copy: Path(copy).stem in {Path(r).stem for r in references}, stored.approved)
            new = self.runs.standards.keep_record(stored.replace(sources=tuple(given)[: len(references)]))
            own = "attempt IN (SELECT id FROM attempts WHERE run = ?3)"
            for table, where in ("verdicts", own), ("attempts", "run = ?3"), ("runs", "id = ?3"):
                self.query(f"UPDATE {table} SET standard = ?1 WHERE standard = ?2 AND {where}", new, old, run)
