"""Runs and their attempts, as stored. Whether an image passes now is settled here, for every count, page and export."""

import json
import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from sqlite3 import Row

from pydantic import Field, computed_field
from slugify import slugify

from critic.critique import Critique, Override, Standard
from critic.critique.overrides import with_overrides
from critic.errors import InputError
from critic.generators.manual import NextPrompt
from critic.records import Record
from critic.refine import Attempt, Stop, best_of
from critic.refine.behaviour import Behaviour, Fault
from critic.rubric import Rubric
from critic.workspace import ledger
from critic.workspace.database import Database
from critic.workspace.images import Images
from critic.workspace.standards import Standards

UPLOAD = "upload"  # Stands for the generator of an image that was checked, and not drawn here.


class Run(Record):
    id: str = Field(default_factory=lambda: f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}")
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    name: str = ""  # For its files, where the brief will not do.
    brief: str
    guideline: str = ""  # Its name.
    identity: str = Field(default="", exclude=True)  # The guideline's.
    variant: str | None = None  # The one of the guideline's styles that it draws in.
    generator: str = ""  # With `model` and `notice`, this is about its latest attempts. Each attempt names its own.
    model: str = ""
    notice: str | None = None  # What was chosen for the user, such as a fallback generator, or what a budget lacked.
    first: int = 1  # The number of the first attempt since it was last continued or redone.
    stopped: Stop | None = None  # None while it runs, or if it was interrupted.
    next: NextPrompt | None = None  # While it is `waiting`: what to give the other tool.
    error: str | None = None
    faults: tuple[Fault, ...] = ()
    spent: float = 0.0
    behaviour: Behaviour | None = None
    outlier: bool = False  # In its batch, its best image does not belong with the others.
    attempts: tuple[Attempt, ...] = ()

    @property
    def title(self) -> str:
        return self.name or self.brief

    @property
    def latest(self) -> Attempt | None:
        """The best attempt since it was last continued or redone."""
        return best_of(attempt for attempt in self.attempts if attempt.number >= self.first)

    @property
    def best_attempt(self) -> Attempt | None:
        """What the designer last asked for, if that passed, and else the best of all."""
        return latest if (latest := self.latest) and latest.critique.image_pass else best_of(self.attempts)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def best(self) -> Critique | None:
        return self.best_attempt.critique if self.best_attempt else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return self.best is not None and self.best.image_pass

    @property
    def outcome(self) -> str:
        """How the run ended, in a sentence or two."""
        why = {
            None: "The run has not finished.",
            "attempt_limit": "The attempt limit was reached.",
            "budget": "Another attempt could have gone over the budget.",
            "time_limit": "The time limit was reached.",
            "waiting": "The run waits for a picture from your tool.",
            "cancelled": "The run was stopped.",
            "error": self.error,
        }.get(self.stopped)
        if not (best := self.best_attempt):
            return f"{why}{' No image was judged.' * (self.stopped != 'waiting')}"
        critique = best.critique
        score = f"{critique.score} of 5 ({critique.label})" if critique.score else "no score"
        if self.passed:
            return f"{why or ''} Attempt {best.number} passed with {score}, {critique.tally}.".strip()
        eye = f" {critique.held_back_by}.{' It needs your eye.' * critique.needs_review}"
        return f"{why or ''} Nothing passed. The best is attempt {best.number}, with {score}.{eye}".strip()


@dataclass(frozen=True)
class Runs:
    database: Database
    images: Images
    standards: Standards

    def __contains__(self, id: str) -> bool:
        return bool(self.database.value("SELECT 1 FROM runs WHERE id = ?", id))

    def begin(self, run: Run, request: str, standard: Standard, *, listed: bool, batch_row: str | None = None) -> None:
        """Store a new run, or the new request of one that goes on."""
        self.database.query(
            "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE"
            " SET request = excluded.request, standard = excluded.standard, record = excluded.record,"
            " batch_row = coalesce(excluded.batch_row, batch_row), listed = max(excluded.listed, listed)",
            *(run.id, run.created.isoformat(), request, self.standards.keep(standard), _header(run)),
            *(standard.identity, batch_row, listed),
        )

    def update(self, run: Run) -> None:
        self.database.query("UPDATE runs SET record = ? WHERE id = ?", _header(run), run.id)

    def note(self, run: str, attempt: Attempt, standard: Standard) -> None:
        """Store a candidate, or its newer critique."""
        judged_by = self.standards.keep(standard)
        with self.database.transaction():
            self.write(run, attempt, judged_by)
            if attempt.chosen:
                self.database.query("UPDATE runs SET standard = ? WHERE id = ?", judged_by, run)

    def write(self, run: str, attempt: Attempt, standard: str) -> None:
        """Write an attempt and its place in the library, under the overrides that hold at this moment."""
        header, stored, image = self.header(run), self.standards.stored(standard), Path(attempt.critique.image)
        critique = attempt.critique.replace(image=self.images.relative(image), outdated=False)
        overrides, rubric = self.overrides(image.stem, header.identity), Rubric.model_validate(stored.rubric)
        critique = with_overrides(critique, overrides, rubric, stored.pass_mark, header.brief)
        id = self.database.value(
            "INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (run, number, seed, draft) DO UPDATE"
            " SET chosen = excluded.chosen, standard = excluded.standard, record = excluded.record RETURNING id",
            *(run, attempt.number, attempt.seed, attempt.draft, attempt.chosen, standard),
            attempt.replace(critique=critique).model_dump_json(),
        )
        if not attempt.chosen:
            return
        words = f"{searchable(f'{header.name} {header.brief}')} {header.name} {header.brief}"
        self.database.query("REPLACE INTO verdicts VALUES (?, ?, ?)", id, standard, critique.model_dump_json())
        self.database.query(
            "INSERT INTO library VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, NULL, ?, ?) ON CONFLICT (attempt) DO UPDATE"
            " SET words = excluded.words, score = excluded.score, failed = excluded.failed, passed = excluded.passed,"
            " image = excluded.image, standard = excluded.standard",
            *(id, run, attempt.number, header.identity, words, critique.score),
            *(json.dumps([result.id for result in critique.failed]), *[critique.image_pass] * 2, image.stem, standard),
        )

    def holds(self, run: str, attempt: Attempt, standard: str) -> bool:
        """Whether the library has just this, so that there is nothing to write."""
        sql = "SELECT record FROM library JOIN attempts ON id = attempt WHERE library.run = ? AND library.standard = ?"
        records = self.database.column(f"{sql} AND NOT deleted", run, standard)
        return attempt.at(self.images.relative(attempt.critique.image)).model_dump_json() in records

    def overrides(self, image: str, guideline: str) -> list[Override]:
        """By the image's hash and the guideline's identity."""
        sql = "SELECT record FROM overrides WHERE image = ? AND guideline = ? ORDER BY criterion"
        return list(map(Override.model_validate_json, self.database.column(sql, image, guideline)))

    def override(self, image: str, guideline: str, criterion: str | None, override: Override | None) -> None:
        """Give the designer's word on a criterion or, without one, on the score. None takes it back."""
        key = image, guideline, criterion or ""
        with self.database.transaction():
            self.database.query("DELETE FROM overrides WHERE (image, guideline, criterion) = (?, ?, ?)", *key)
            if override:
                self.database.query("INSERT INTO overrides VALUES (?, ?, ?, ?)", *key, override.model_dump_json())
            for row in self.database.query(
                "SELECT attempts.* FROM library JOIN attempts ON id = attempt WHERE image = ? AND guideline = ?",
                *key[:2],
            ):
                self.write(row["run"], Attempt.model_validate_json(row["record"]), row["standard"])

    def get(self, id: str) -> Run:
        """The run as it stands now, without its deleted images."""
        # A round that was cut short has chosen none, and its best image stands in.
        rounds = groupby(self.candidates(id), lambda attempt: attempt.number)
        attempts = (max(round, key=lambda a: (a.chosen, a.critique.rank)) for _, round in rounds)
        return self.header(id).replace(attempts=tuple(map(_standing_in, attempts)))

    def header(self, id: str) -> Run:
        """The run without its attempts."""
        row = self._row(id)
        spent = ledger.total(self.database, "run", id)
        run = Run.model_validate_json(row["record"])
        return run.replace(identity=row["guideline"], guideline=row["name"] or run.guideline, spent=spent)

    def candidates(self, run: str, *, drafts: bool = False) -> list[Attempt]:
        """In order, without the rounds whose image is deleted."""
        rows = self.database.query(
            "SELECT attempts.*, guideline FROM attempts JOIN runs ON runs.id = run WHERE run = ?1 AND draft <= ?2"
            " AND number NOT IN (SELECT number FROM library WHERE run = ?1 AND deleted) ORDER BY number, attempts.id",
            *(run, drafts),
        )
        return self.current(rows)

    def current(self, rows: list[Row]) -> list[Attempt]:
        """Stored attempts as they stand now. One whose references have changed since does not pass."""
        outdated = self.standards.outdated({(row["standard"], row["guideline"]) for row in rows})

        def now(row: Row) -> Attempt:
            attempt = Attempt.model_validate_json(row["record"])
            if (row["standard"], row["guideline"]) in outdated and not attempt.critique.error:
                attempt = attempt.replace(critique=attempt.critique.outdate())
            return attempt.at(self.images.absolute(attempt.critique.image))

        return list(map(now, rows))

    def last_number(self, run: str) -> int:
        """That of the last attempt in the library, deleted or not."""
        return self.database.value("SELECT max(number) FROM library WHERE run = ?", run) or 0

    def recent(self, count: int) -> list[str]:
        """The ids of the latest listed runs, apart from those whose images are all deleted."""
        return self.database.column(
            "SELECT id FROM runs WHERE listed"
            " AND NOT coalesce((SELECT min(deleted) FROM library WHERE run = runs.id), 0)"
            " ORDER BY created DESC LIMIT ?",
            count,
        )

    def of_row(self, batch_row: str) -> list[str]:
        return self.database.column("SELECT id FROM runs WHERE batch_row = ? ORDER BY created", batch_row)

    def claim(self, rows: dict[str, str]) -> None:
        """Give those of these runs that have none the identity of their row."""
        for id in set(self.of_row("")) & rows.keys():
            self.database.query("UPDATE runs SET batch_row = ? WHERE id = ?", rows[id], id)

    def verdicts(self, run: str, attempt: Attempt) -> list[tuple[str, Critique]]:
        """Each guideline text that the attempt was judged by, with its critique, the oldest first."""
        rows = self.database.query(
            "SELECT verdicts.standard, critique FROM attempts JOIN verdicts ON attempt = id"
            " WHERE run = ? AND number = ? ORDER BY verdicts.rowid",
            *(run, attempt.number),
        )
        return [(self.standards.stored(id).guideline, Critique.model_validate_json(critique)) for id, critique in rows]

    def request(self, run: str) -> str:
        return self._row(run)["request"]

    def standard_id(self, run: str, attempt: Attempt | None = None) -> str:
        """What the attempt, or else the run, was last judged by."""
        if not attempt:
            return self._row(run)["standard"]
        sql = "SELECT standard FROM attempts WHERE (run, number, seed, draft) = (?, ?, ?, ?)"
        return self.database.value(sql, run, attempt.number, attempt.seed, attempt.draft)

    def standard(self, run: str, attempt: Attempt | None = None) -> Standard:
        return self.standards.open(self.standard_id(run, attempt), self._row(run)["guideline"])

    def _row(self, run: str) -> Row:
        name = "SELECT json_extract(record, '$.name') FROM identities WHERE id = guideline"
        for row in self.database.query(f"SELECT *, ({name}) AS name FROM runs WHERE id = ?", run):
            return row
        raise InputError(f"There is no run {run!r} in the workspace {self.images.workspace}.")


def _standing_in(attempt: Attempt) -> Attempt:
    """Only an image that is in the library can pass, since only that can be overridden and exported."""
    if attempt.chosen or not attempt.critique.image_pass:
        return attempt
    return attempt.replace(
        critique=Critique.unjudged(attempt.critique.image, "Its round was cut short. Resume the run.")
    )


def searchable(text: str) -> str:
    """The words in lower case, without accents or punctuation. A text with no words stays as it is."""
    return slugify(re.sub("['’]", "", text), separator=" ") or text


def _header(run: Run) -> str:
    return run.model_dump_json(exclude={"attempts", "best", "passed", "spent"})
