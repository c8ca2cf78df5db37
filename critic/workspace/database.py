"""SQLite files that several threads and processes share."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from critic.errors import CriticError


class DamagedError(CriticError):
    """The file is no longer a sound database."""


class Database:
    def __init__(self, path: Path, schema: str, version: int, *, durable: bool = True) -> None:
        self._path, self._schema, self._version = path, schema, version
        self._lock = threading.RLock()
        with self._faults(), FileLock(path.with_suffix(".lock")):
            self._connection = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
            self._connection.row_factory = sqlite3.Row
            try:
                if self.version > version:
                    raise CriticError(f"The workspace {path.parent} is from a newer Style Critic. Upgrade to open it.")
                self.query("PRAGMA journal_mode = WAL")
                self.query(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                if self.version == 0:
                    self.apply_schema()
            except CriticError:
                self.close()
                raise

    def close(self) -> None:
        with suppress(AttributeError), self._lock:
            self._connection.close()

    __del__ = close

    @property
    def version(self) -> int:
        return self.value("PRAGMA user_version")

    @property
    def revision(self) -> tuple[int, int]:
        """Different after any write, by this program or another."""
        return self.value("PRAGMA data_version"), self._connection.total_changes

    def apply_schema(self) -> None:
        """Make the tables and indexes that are missing, and set the version."""
        with self.transaction():
            for statement in [*self._schema.split(";\n"), f"PRAGMA user_version = {self._version}"]:
                self.query(statement)

    def query(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        with self._lock, self._faults():
            return self._connection.execute(sql, values).fetchall()

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.query(sql, *values)]

    def value(self, sql: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(sql, *values)), None)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """One inside another is a part of it."""
        with self._lock, self._faults():
            if self._connection.in_transaction:
                yield
                return
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            damaged = getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
            raise (DamagedError if damaged else CriticError)(f"Cannot use {self._path}: {error}.") from error


class StoredCache:
    """Verdicts and image features. They can all be worked out again, so a damaged file is replaced by an empty one."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._database: Database | None = None

    def get(self, key: str) -> bytes | None:
        return self._value("SELECT value FROM cache WHERE key = ?", key)

    def __setitem__(self, key: str, value: bytes) -> None:
        self._value("INSERT OR REPLACE INTO cache VALUES (?, ?)", key, value)

    def _value(self, sql: str, *values: Any) -> Any:
        with self._lock:
            with suppress(DamagedError):
                return self._open().value(sql, *values)
            if self._database:
                self._database.close()
            self._database = None
            for file in self._path.parent.glob(f"{self._path.name}*"):
                file.unlink(missing_ok=True)
            return self._open().value(sql, *values)

    def _open(self) -> Database:
        schema = "CREATE TABLE cache (key TEXT PRIMARY KEY, value BLOB NOT NULL)"
        self._database = self._database or Database(self._path, schema, 1, durable=False)
        return self._database
