"""Every dollar that was spent, by job and by run."""

import math
from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Literal, Self
from uuid import uuid4

from critic.money import Account
from critic.workspace.database import Database


def total(database: Database, column: Literal["job", "batch", "run"], value: str) -> float:
    """A request that was never answered counts at its worst case."""
    return round(database.value(f"SELECT total(usd) FROM ledger WHERE {column} = ?", value), 9)


class Ledger(Account):
    """One job's account in the workspace. `limit` is what the user agreed to."""

    def __init__(self, database: Database, limit: float, batch: str = "") -> None:
        super().__init__(limit)
        self._database, self._job, self._batch = database, uuid4().hex, batch
        self._run, self._budget = "", math.inf

    @property
    def spent(self) -> float:
        return total(self._database, "job", self._job)

    @property
    def left(self) -> float:
        return min(super().left, self._budget - total(self._database, "run", self._run) if self._run else math.inf)

    def for_run(self, run: str, budget: float = math.inf) -> Self:
        """The same account, whose entries also count towards this run. `budget` is for all that the run ever spends."""
        other = copy(self)
        other._run, other._budget = run, budget
        return other

    def reserve(self, usd: float) -> Callable[[float], object]:
        if not usd:
            return lambda _: None
        with self._database.transaction():
            self.require(usd)
            sql = "INSERT INTO ledger (job, batch, run, usd) VALUES (?, ?, ?, ?) RETURNING id"
            return partial(self._settle, self._database.value(sql, self._job, self._batch, self._run, usd))

    def close_batch(self) -> None:
        """A pass over the batch has ended, so the next one has its whole budget. One that was cut short has not."""
        self._database.query("UPDATE ledger SET batch = '' WHERE batch = ?", self._batch)

    def _settle(self, id: int, usd: float) -> None:
        self._database.query("UPDATE ledger SET usd = ?, settled = 1 WHERE id = ?", usd, id)
