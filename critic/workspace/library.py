"""Every image that stood for an attempt: finding, approving, rating and deleting. A deleted one can come back."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from critic.records import Record, valid
from critic.refine import Attempt
from critic.rubric.model import Score
from critic.workspace.runs import Run, Runs, searchable

Showing = Literal[
    "all", "passed", "not_passed", "approved", "not_approved", "rated", "not_rated", "changed", "outdated", "deleted"
]
OUTDATED = "guideline || standard IN (SELECT value FROM json_each(?))"
CONDITIONS: dict[Showing, str] = {
    "passed": f"passed AND NOT {OUTDATED}",
    "not_passed": f"(NOT passed OR {OUTDATED})",
    "outdated": OUTDATED,
    "approved": "approved",
    "not_approved": "NOT approved",
    "rated": "rating",
    "not_rated": "rating IS NULL AND score",
    "changed": "passed != passed_before",
}
MOST_WORDS = 30


class Search(Record):
    guideline: str = ""  # Its identity.
    text: str = ""
    score: Score | None = None
    failed: str = ""  # A criterion's id.
    showing: Showing = "all"
    runs: tuple[str, ...] | None = None
    ids: tuple[int, ...] | None = None
    without: tuple[int, ...] = ()


class Marks(Record):
    """What the designer has said of an image, which is kept apart from what the critic says."""

    approved: bool = False
    deleted: bool = False
    rating: Score | None = None


@dataclass(frozen=True)
class Card:
    id: int
    run: Run  # Without its attempts.
    attempt: Attempt
    marks: Marks

    @property
    def accepted(self) -> bool:
        return self.marks.approved or self.attempt.critique.image_pass


@dataclass(frozen=True)
class Library:
    runs: Runs

    def find(self, search: Search, count: int = -1, skip: int = 0) -> list[Card]:
        """The newest first. Only the cards that are given back are read in full."""
        where, values = self._where(search)
        rows = self.runs.database.query(
            f"SELECT found.*, record FROM (SELECT * FROM library WHERE {where} ORDER BY attempt DESC LIMIT ? OFFSET ?)"
            " AS found JOIN attempts ON id = attempt ORDER BY attempt DESC",
            *(*values, count, skip),
        )
        headers = {run: self.runs.header(run) for run in {row["run"] for row in rows}}
        return [
            Card(row["attempt"], headers[row["run"]], attempt, Marks.model_validate(dict(row)))
            for row, attempt in zip(rows, self.runs.current(rows), strict=True)
        ]

    def of_run(self, run: str) -> dict[int, Card]:
        """By the attempt's number."""
        return {card.attempt.number: card for card in self.find(Search(runs=(run,)))}

    def run_ids(self, search: Search) -> list[str]:
        """The runs that have an image that the search finds, the newest first."""
        where, values = self._where(search)
        sql = f"SELECT run FROM library WHERE {where} GROUP BY run ORDER BY max(attempt) DESC"
        return self.runs.database.column(sql, *values)

    def mark(self, ids: Iterable[int], **marks: bool | int | None) -> None:
        """Set any of the fields of `Marks`. A purged image stays as it is."""
        listed = json.dumps(list(ids))
        for column, value in valid(Marks, **marks).model_dump(exclude_unset=True).items():
            sql = f"UPDATE library SET {column} = ? WHERE deleted < 2 AND attempt IN (SELECT value FROM json_each(?))"
            self.runs.database.query(sql, value, listed)

    def restore_checked(self, run: str) -> None:
        """An image that is checked again is back in the library, also after a purge."""
        self.runs.database.query("UPDATE library SET deleted = 0 WHERE run = ? AND number = 1", run)

    def guidelines(self) -> list[str]:
        return self.runs.database.column("SELECT DISTINCT guideline FROM library WHERE deleted < 2")

    def outdated(self) -> list[tuple[str, str]]:
        """Each standard whose references have changed since it judged an image, with its guideline."""
        rows = self.runs.database.query("SELECT DISTINCT standard, guideline FROM library WHERE NOT deleted")
        return sorted(self.runs.standards.outdated(list(map(tuple, rows))))

    def take_changes(self, guideline: str) -> list[Card]:
        """The images that newly pass or newly fail, since they were made or since this was last asked."""
        with self.runs.database.transaction():
            changed = self.find(Search(guideline=guideline, showing="changed"))
            self.runs.database.query("UPDATE library SET passed_before = passed WHERE guideline = ?", guideline)
        return changed

    def _where(self, search: Search) -> tuple[str, list[object]]:
        shown = CONDITIONS.get(search.showing, "1")
        outdated = OUTDATED in shown and json.dumps([guideline + standard for standard, guideline in self.outdated()])
        # A plural finds its singular, and quotes and commas are no part of a word.
        words = [word.removesuffix("s") if len(word) > 3 else word for word in searchable(search.text).split()]
        given = [
            (shown, outdated),
            ("guideline = ?", search.guideline),
            ("run IN (SELECT value FROM json_each(?))", search.runs is not None and json.dumps(search.runs)),
            ("score = ?", search.score),
            ("instr(failed, ?)", search.failed and json.dumps(search.failed)),
            ("attempt IN (SELECT value FROM json_each(?))", search.ids is not None and json.dumps(search.ids)),
            ("attempt NOT IN (SELECT value FROM json_each(?))", search.without and json.dumps(search.without)),
            *(("instr(words, ?)", word) for word in words[:MOST_WORDS]),
        ]
        fixed = [f"deleted = {search.showing == 'deleted':d}", "1" if outdated else shown]
        return " AND ".join([sql for sql, value in given if value] + fixed), [value for _, value in given if value]
