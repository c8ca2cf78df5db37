"""Freeing the disk of deleted images and unused drafts."""

import re
import time
from dataclasses import dataclass
from pathlib import Path

from critic.errors import CriticError
from critic.files import MEGABYTE
from critic.workspace.store import Workspace

DIGEST = re.compile(r"[0-9a-f]{32}")
ON_ITS_WAY = 3600  # Seconds for which a file without a record may belong to work that is going on.
DELETED = "id IN (SELECT attempt FROM library WHERE deleted)"
# The candidates of a round that was cut short may have been paid for, and are kept until it has a winner.
UNUSED = "NOT chosen AND (run, number) IN (SELECT run, number FROM library)"


@dataclass(frozen=True)
class Waste:
    deleted: int
    drafts: int
    files: dict[Path, int]  # With their sizes.

    @property
    def size(self) -> int:
        return sum(self.files.values())

    def __str__(self) -> str:
        deleted, drafts = f"{self.deleted} deleted image{'s' * (self.deleted != 1)}", f"{self.drafts} unused draft"
        return f"{deleted} and {drafts}{'s' * (self.drafts != 1)}, {self.size / MEGABYTE:,.1f} MB"


def find_waste(workspace: Workspace) -> Waste:
    """A file that anything else still names, such as a reference or another attempt, is no waste."""
    database = workspace.database

    def named(*queries: str) -> set[str]:
        return {digest for sql in queries for text in database.column(sql) for digest in DIGEST.findall(text)}

    images = "SELECT json_extract(record, '$.critique.image') FROM attempts WHERE"
    unwanted = named(f"{images} {DELETED} OR {UNUSED}")
    wanted = named(
        f"{images} NOT ({DELETED} OR {UNUSED})",
        "SELECT record FROM standards UNION ALL SELECT request FROM runs UNION ALL SELECT record FROM settings",
    )
    states = ((path, path.stat()) for path in workspace.folder.glob("images/*/[!.]*") if path.stem not in wanted)
    old = time.time() - ON_ITS_WAY
    return Waste(
        database.value("SELECT count(*) FROM library WHERE deleted = 1"),
        database.value(f"SELECT count(*) FROM attempts WHERE {UNUSED}"),
        {path: state.st_size for path, state in states if path.stem in unwanted or state.st_mtime < old},
    )


def purge(workspace: Workspace, shown: Waste) -> Waste:
    """Remove the waste for good. The records go first, so that none ever names a missing file."""
    with workspace.database.transaction():
        waste = find_waste(workspace)
        if waste.deleted > shown.deleted:
            raise CriticError("More images have been deleted since you were asked. Ask for the purge again.")
        workspace.database.query(f"DELETE FROM attempts WHERE {UNUSED}")
        workspace.database.query("UPDATE library SET deleted = 2 WHERE deleted")
    for path in waste.files:
        path.unlink(missing_ok=True)
    return waste
