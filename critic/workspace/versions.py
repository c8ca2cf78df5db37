"""Every text that a guideline has had, whether it was changed in the studio or in another editor."""

import difflib
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from critic.records import Record
from critic.workspace.database import Database

TYPED = "Edited"
ONE_SITTING = timedelta(seconds=20)  # Typing with no longer pause than this makes one version.


class Version(Record):
    number: int
    saved: datetime
    cause: str
    text: str


@dataclass(frozen=True)
class Versions:
    database: Database
    guideline: str  # Its identity.

    def latest(self, count: int) -> list[Version]:
        sql = "SELECT * FROM versions WHERE guideline = ? ORDER BY number DESC LIMIT ?"
        return [Version.model_validate(dict(row)) for row in self.database.query(sql, self.guideline, count)]

    def text(self, number: int) -> str | None:
        sql = "SELECT text FROM versions WHERE guideline = ? AND number = ?"
        return self.database.value(sql, self.guideline, number)

    def number(self, text: str) -> int | None:
        sql = "SELECT max(number) FROM versions WHERE guideline = ? AND text = ?"
        return self.database.value(sql, self.guideline, text)

    def keep(self, text: str, cause: str) -> None:
        now = datetime.now(UTC)
        with self.database.transaction():
            last = next(iter(self.latest(1)), None)
            if last and last.text == text:
                return
            # An edit that takes away much of the text is never folded into the version that had it.
            same_sitting = last and last.cause == cause == TYPED and now - last.saved < ONE_SITTING
            folded = bool(last and same_sitting and len(text) > 0.8 * len(last.text))
            number = (last.number if last else 0) + (not folded)
            values = self.guideline, number, now.isoformat(), cause, text
            self.database.query("INSERT OR REPLACE INTO versions VALUES (?, ?, ?, ?, ?)", *values)


def differences(before: str, after: str) -> list[tuple[str, str]]:
    """The lines that were taken away (-) and added (+)."""
    lines = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))
    return [(line[0], line[1:]) for line in lines[2:] if not line.startswith("@@")]
