"""Audits, as stored. They name the images that were checked, whose verdicts are in the library."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path

from pydantic import Field

from critic.critique import Critique
from critic.records import Record
from critic.workspace.library import Library, Search

OUTLIER = "Its style does not belong with that of the other images."


class Checked(Record):
    image: str  # The original's path.
    run: str = ""  # Empty if it could not be judged.
    error: str | None = None
    outlier: bool = False


class Skipped(Record):
    """What a folder or a workbook holds beside the images that were checked."""

    path: str
    reason: str


class Audit(Record):
    id: str  # Follows from the guideline and the images' content, so a move changes nothing.
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    guideline: str  # Its name.
    judge: str
    standard: str = ""
    images: tuple[Checked, ...]
    skipped: tuple[Skipped, ...] = ()

    def __str__(self) -> str:
        names = zip(*(Path(each.image).parent.parts for each in self.images), strict=False)
        shared = [parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, names)]
        folder, day = "".join(shared[-1:]) or "Images", f"{self.created.astimezone():%d %B %Y at %H:%M}"
        return f"{folder} against {self.guideline}, judged by {self.judge} on {day}."


def as_outlier(critique: Critique) -> Critique:
    return critique.replace(outlier=True, notes=(*critique.notes, OUTLIER))


@dataclass(frozen=True)
class Audits:
    library: Library

    def keep(self, audit: Audit, guideline: str) -> None:
        values = audit.id, guideline, audit.created.isoformat(), audit.model_dump_json()
        self.library.runs.database.query("REPLACE INTO audits VALUES (?, ?, ?, ?)", *values)

    def get(self, guideline: str, id: str = "") -> Audit | None:
        """This one of the guideline's audits, or else its latest."""
        sql = "SELECT record FROM audits WHERE guideline = ? ORDER BY id = ? DESC, created DESC LIMIT 1"
        record = self.library.runs.database.value(sql, guideline, id)
        return record and Audit.model_validate_json(record)

    def listing(self, guideline: str) -> list[tuple[str, datetime, int]]:
        """The id, the time and the number of images of each, the latest first."""
        sql = "SELECT id, created, json_array_length(record, '$.images') FROM audits WHERE guideline = ?"
        rows = self.library.runs.database.query(f"{sql} ORDER BY created DESC", guideline)
        return [(id, datetime.fromisoformat(created).astimezone(), count) for id, created, count in rows]

    def about(self, audit: Audit) -> str:
        """What it was of, and how many of its images a later check or edit has judged in another way."""
        again = self.library.runs.database.value(
            "SELECT count(*) FROM attempts WHERE number = 1 AND run IN (SELECT value FROM json_each(?))"
            " AND (standard != ? OR json_extract(record, '$.judge') != ?)",
            *(json.dumps([each.run for each in audit.images]), audit.standard, audit.judge),
        )
        return f"{audit} Judged again since, by another judge or standard: {again}." if again else str(audit)

    def critiques(self, audit: Audit) -> tuple[list[Critique], dict[str, str]]:
        """Each image's critique as it stands now, and the stored copy of each original. Deleted ones are left out."""
        found = self.library.find(Search(runs=tuple(each.run for each in audit.images)))
        stored = {card.run.id: card.attempt.critique for card in found if card.attempt.number == 1}
        critiques = []
        for each in audit.images:
            if critique := Critique.unjudged("", each.error) if each.error else stored.get(each.run):
                critiques.append((as_outlier(critique) if each.outlier else critique).replace(image=each.image))
        return critiques, {each.image: stored[each.run].image for each in audit.images if each.run in stored}
