"""The picture files in a guide's folder. Nothing outside it is read."""

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from critic.errors import InputError
from critic.files import is_file, read_bytes
from critic.images import PICTURE_SUFFIXES

MAX_PICTURE_MB = 50
MOST_FOLDERS = 500  # Searched for a picture that is not where its address says.
OUTSIDE = "It lies outside the guide's folder."


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()

    def read(self, name: str) -> bytes:
        file = self._inside(self.path / name.lstrip("/"))
        if file.suffix.lower() not in PICTURE_SUFFIXES:
            raise InputError("It is not a picture file.")
        if not is_file(file):
            # A site serves /img/a.png from a folder such as static/img, and a component adds a folder of its own.
            found = [path for path in self._files if path.as_posix().endswith("/" + name.lstrip("/"))]
            if len(found) != 1:
                raise InputError("It is not in the guide's folder.")
            file = self._inside(self.path / found[0].relative_to("/"))
        return read_bytes(file, MAX_PICTURE_MB)

    def _inside(self, path: Path) -> Path:
        if not (real := Path(os.path.realpath(path))).is_relative_to(self.path):
            raise InputError(OUTSIDE)
        return real

    @cached_property
    def _files(self) -> list[Path]:
        return [
            Path("/", path.relative_to(self.path)) for files in islice(self._walk(), MOST_FOLDERS) for path in files
        ]

    def _walk(self) -> Iterator[list[Path]]:
        for folder, inner, names in os.walk(self.path):
            inner[:] = sorted(name for name in inner if not name.startswith(".") and name != "node_modules")
            yield [Path(folder, name) for name in names]
