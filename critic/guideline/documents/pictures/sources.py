"""The bytes behind a picture's address. Nothing is fetched, and nothing outside the guide's folder is read."""

import base64
import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from critic.errors import InputError
from critic.files import is_file, read_bytes
from critic.images import SUFFIXES

MAX_PICTURE_MB = 50
MOST_FOLDERS = 500  # Searched for a picture that is not where its address says.
OUTSIDE = "It lies outside the guide's folder."


def path_in(source: str) -> str:
    """The path that an address names, without a template's prefix such as {{ site.baseurl }}."""
    if re.match(r"(?i)(?!file:)[a-z][a-z+.-]+:|//", source):
        raise InputError("It is on the web, and nothing is fetched.")
    path = unquote(re.split(r"[?#]", re.sub(r"^(?:\{\{[^{}]*\}\}|@site)", "", source))[0]).replace("\\", "/")
    if re.match(r"(?i)file:|[a-z]:|~|//", path):
        raise InputError(OUTSIDE)
    return path


def data_in(url: str) -> bytes:
    kind, _, body = url.partition(",")
    try:
        return base64.b64decode(unquote_to_bytes(body) + b"==") if kind.endswith("base64") else unquote_to_bytes(body)
    except ValueError as error:
        raise InputError("Its data is damaged.") from error


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()

    def read(self, source: str) -> bytes:
        name = path_in(source).replace("\0", "")
        file = self._inside(self.path / name.lstrip("/"))
        if file.suffix.lower() not in SUFFIXES:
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
