"""Reading users' files and writing ours."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from critic.errors import CriticError, InputError

MEGABYTE = 1_000_000


def read_bytes(path: Path, limit_mb: float) -> bytes:
    try:
        if path.stat().st_size > limit_mb * MEGABYTE:
            raise InputError(f"{path.name} is larger than the limit of {limit_mb} MB.")
        if not path.is_file():  # A pipe or a device may never end.
            raise InputError(f"{path.name} is {'a folder' if path.is_dir() else 'a pipe or a device'}, not a file.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path, limit_mb: float = 10) -> str:
    return decoded(read_bytes(path, limit_mb), path.name)


def decoded(data: bytes, name: str) -> str:
    """A file's text in any encoding that editors and spreadsheets commonly save, with plain line ends."""
    from bs4.dammit import UnicodeDammit

    text = (data and UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup) or ""
    if "\0" in text:
        raise InputError(f"{name} is not text in a known encoding. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_whole(path: Path, data: bytes) -> None:
    with writing_whole(path) as file:
        file.write(data)


@contextmanager
def writing_whole(path: Path) -> Iterator[BinaryIO]:
    """Write so that a crash or a full disk leaves the old file or the new one, never a part."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise CriticError(f"Cannot write {path}: {error.strerror}.") from error


def without_folders(text: str) -> str:
    """A message or a model's name for others to read: each full path in it is cut down to its last part."""
    return re.sub(r"(?<![\w:/.])(?:[A-Za-z]:[\\/]|~?/(?=\S)|\\\\)(?:[^\\/\n]+[\\/])+", "", text)


def state_of(path: Path) -> tuple[Path, int, int] | None:
    """Quick to take, and different once the file has changed."""
    try:
        status = path.stat()
    except OSError:  # Some editors take a file away for a moment as they save it.
        return None
    return path, status.st_mtime_ns, status.st_size


def is_file(source: str | Path) -> bool:
    """Whether a path or a name is a file. Unlike pathlib's, it also answers for text that no path could be."""
    return os.path.isfile(source)  # noqa: PTH113
