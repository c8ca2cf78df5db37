"""Runs and their attempts, as stored."""

import json
import secrets
from datetime import UTC, datetime
from typing import Any

from pydantic import Field, computed_field

from critic.critique import Critique, Standard
from critic.critique.calibration import Calibration
from critic.errors import InputError
from critic.guideline import Guideline
from critic.images import Picture
from critic.judges.references import References
from critic.records import Record, fingerprint
from critic.refine import Attempt, Stop, best_of
from critic.refine.behaviour import Behaviour, Fault
from critic.rubric import Rubric
from critic.workspace.database import Database
from critic.workspace.images import Images
from critic.workspace.orders import Order
from critic.workspace.shelf import Shelf

UPLOAD = "upload"  # Stands for the generator of an image that the designer brought.


class Run(Record):
    id: str = Field(default_factory=lambda: f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}")
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    name: str = ""  # For its files, where the brief will not do.
    brief: str
    guideline: str = ""
    variant: str | None = None  # The one of the guideline's styles that it draws in.
    generator: str = ""
    model: str = ""
    notice: str | None = None  # What was chosen for the user: another generator than was meant, or a variant.
    stopped: Stop | None = None  # None while it runs, or if it was interrupted.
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
    def best_attempt(self) -> Attempt | None:
        return best_of(self.attempts)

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
            "cancelled": "The run was stopped.",
            "error": self.error,
        }.get(self.stopped)
        if not (best := self.best_attempt):
            return f"{why} No image was judged."
        critique = best.critique
        score = f"{critique.score} of 5 ({critique.label})" if critique.score else "no score"
        if self.passed:
            return f"{why or ''} Attempt {best.number} passed with {score}, {critique.tally}.".strip()
        eye = f" {critique.held_back_by}.{' It needs your eye.' * critique.needs_review}"
        return f"{why or ''} Nothing passed. The best is attempt {best.number}, with {score}.{eye}".strip()


class StoredStandard(Record):
    name: str
    guideline: str
    rubric: dict[str, Any]
    pass_mark: int
    approved: tuple[str, ...]
    rejected: tuple[str, ...]
    calibration: Calibration | None
    variant: str | None = None


class Runs:
    def __init__(self, database: Database, images: Images, shelf: Shelf) -> None:
        self._database = database
        self._images = images
        self._shelf = shelf

    def __contains__(self, id: str) -> bool:
        return bool(self._database.query("SELECT 1 FROM runs WHERE id = ?", id))

    def begin(self, run: Run, order: Order, standard: Standard) -> None:
        """Store a new run, or the new order of one that goes on. It names no file that a move would leave behind."""
        terms = order.terms
        named = {kind: self._shelf.name_of(kind, getattr(terms, kind)) for kind in ("guideline", "rubric")}
        order = order.model_copy(update={"terms": terms.model_copy(update=named)})
        order = order.with_pictures(lambda path: self._adopt(Picture(path)))
        self._database.query(
            "INSERT INTO runs (id, created, request, standard, record) VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE"
            " SET request = excluded.request, standard = excluded.standard, record = excluded.record",
            *(run.id, run.created.isoformat(), order.model_dump_json(), self._keep(standard), _header(run)),
        )

    def update(self, run: Run) -> None:
        self._database.query("UPDATE runs SET record = ? WHERE id = ?", _header(run), run.id)

    def note(self, run: str, attempt: Attempt, standard: Standard) -> None:
        """Store a candidate, or its newer critique."""
        stored = attempt.at(self._images.relative(attempt.critique.image))
        judged_by = self._keep(standard)
        with self._database.transaction():
            [(id,)] = self._database.query(
                "INSERT INTO attempts (run, number, seed, draft, chosen, standard, record) VALUES (?, ?, ?, ?, ?, ?, ?)"
                " ON CONFLICT (run, number, seed, draft) DO UPDATE"
                " SET chosen = excluded.chosen, standard = excluded.standard, record = excluded.record RETURNING id",
                *(
                    run,
                    attempt.number,
                    attempt.seed,
                    attempt.draft,
                    attempt.chosen,
                    judged_by,
                    stored.model_dump_json(),
                ),
            )
            if attempt.chosen:
                critique = stored.critique.model_dump_json()
                self._database.query("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?)", id, judged_by, critique)
                self._database.query("UPDATE runs SET standard = ? WHERE id = ?", judged_by, run)
                self._index(id, run, attempt, standard)

    def get(self, id: str) -> Run:
        rounds: dict[int, list[Attempt]] = {}
        for candidate in self.candidates(id):
            if not candidate.draft:
                rounds.setdefault(candidate.number, []).append(candidate)
        # A round that was cut short has chosen none, and its best image stands in.
        attempts = tuple(max(round, key=lambda a: (a.chosen, a.critique.rank)) for round in rounds.values())
        return Run.model_validate_json(self._column("record", id)).model_copy(update={"attempts": attempts})

    def candidates(self, run: str) -> list[Attempt]:
        rows = self._database.query("SELECT record FROM attempts WHERE run = ? ORDER BY number, id", run)
        stored = (Attempt.model_validate_json(row[0]) for row in rows)
        return [attempt.at(self._images.absolute(attempt.critique.image)) for attempt in stored]

    def recent(self, count: int) -> list[str]:
        """The ids of the latest runs, apart from the rows of batches and those whose images are all deleted."""
        sql = (
            "SELECT id FROM runs WHERE id NOT LIKE 'batch-%'"
            " AND NOT coalesce((SELECT min(deleted) FROM library WHERE run = runs.id), 0) ORDER BY created DESC LIMIT ?"
        )
        return [row[0] for row in self._database.query(sql, count)]

    def verdicts(self, run: str, attempt: Attempt) -> list[tuple[str, Critique]]:
        """Each guideline text that the attempt was judged by, with its critique, the oldest first."""
        rows = self._database.query(
            "SELECT json_extract(standards.record, '$.guideline'), critique FROM attempts"
            " JOIN verdicts ON attempt = attempts.id"
            " JOIN standards ON standards.id = verdicts.standard WHERE run = ? AND number = ? ORDER BY verdicts.rowid",
            *(run, attempt.number),
        )
        return [(text, Critique.model_validate_json(critique)) for text, critique in rows]

    def order(self, run: str) -> Order:
        return Order.model_validate_json(self._column("request", run)).with_pictures(self._images.absolute)

    def standard(self, run: str, attempt: Attempt | None = None) -> Standard:
        """What the attempt, or else the run, was last judged by."""
        if attempt:
            sql = "SELECT standard FROM attempts WHERE run = ? AND number = ? AND seed = ? AND draft = ?"
            [(id,)] = self._database.query(sql, run, attempt.number, attempt.seed, attempt.draft)
        else:
            id = self._column("standard", run)
        [(record,)] = self._database.query("SELECT record FROM standards WHERE id = ?", id)
        stored = StoredStandard.model_validate_json(record)
        approved, rejected = (
            tuple(Picture(self._images.absolute(n)) for n in names) for names in (stored.approved, stored.rejected)
        )
        guideline, rubric = Guideline.parse(stored.guideline, stored.name), Rubric.model_validate(stored.rubric)
        standard = Standard(guideline, rubric, stored.pass_mark, References(approved, rejected), stored.calibration)
        return standard.keeping(stored.variant)

    def _index(self, id: int, run: str, attempt: Attempt, standard: Standard) -> None:
        header, critique = Run.model_validate_json(self._column("record", run)), attempt.critique
        self._database.query(
            "INSERT INTO library (attempt, run, number, guideline, words, score, failed, passed, passed_before)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (attempt) DO UPDATE"
            " SET score = excluded.score, failed = excluded.failed, passed = excluded.passed",
            *(id, run, attempt.number, standard.guideline.name, f"{header.name} {header.brief}".casefold()),
            *(critique.score, json.dumps([result.id for result in critique.failed]), *[critique.image_pass] * 2),
        )

    def _keep(self, standard: Standard) -> str:
        approved, rejected = (
            tuple(map(self._adopt, pictures))
            for pictures in (standard.references.approved, standard.references.rejected)
        )
        record = StoredStandard(
            name=standard.guideline.name,
            guideline=standard.guideline.text,
            rubric=standard.rubric.stated(),
            pass_mark=standard.pass_mark,
            approved=approved,
            rejected=rejected,
            calibration=standard.calibration,
            variant=standard.variant,
        ).model_dump_json()
        self._database.query("INSERT OR IGNORE INTO standards VALUES (?, ?)", id := fingerprint(record), record)
        return id

    def _adopt(self, picture: Picture) -> str:
        return self._images.relative(self._images.adopt(picture).path)

    def _column(self, column: str, run: str) -> str:
        for row in self._database.query("SELECT * FROM runs WHERE id = ?", run):
            return row[column]
        raise InputError(f"There is no run {run!r} in the workspace {self._images.workspace}.")


def _header(run: Run) -> str:
    return run.model_dump_json(exclude={"attempts", "best", "passed"})
