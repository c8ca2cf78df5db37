"""The workspace's image files, named by their content, so that a stored file never changes."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from critic.errors import InputError
from critic.files import read_bytes, state_of, write_whole
from critic.images import MAX_FILE_MB, SUFFIXES, Picture, digest_of


def digest_now(path: Path) -> str | None:
    """The hash of a file, or None if it cannot be read. It is read again only once it has changed."""
    return _digest(path, state_of(path))


def is_intact(image: Path | str) -> bool:
    """Whether a stored file still has the content that it is named by."""
    return digest_now(Path(image)) == Path(image).stem


@lru_cache(maxsize=20_000)
def _digest(path: Path, state: object) -> str | None:
    try:
        return Picture(path).digest
    except InputError:
        return None


@dataclass(frozen=True)
class Images:
    workspace: Path

    def add(self, data: bytes, suffix: str = ".png") -> Picture:
        if not is_intact(path := self._path(digest_of(data), suffix)):
            write_whole(path, data)
        return Picture(path)

    def adopt(self, picture: Picture) -> Picture:
        """The workspace's own copy of a user's file, byte for byte."""
        if is_intact(path := self.place_of(picture)):
            return Picture(path)
        if (copy := self.add(read_bytes(picture.path, MAX_FILE_MB), path.suffix)).path != path:
            raise InputError(f"{picture.path.name} changed while it was being judged. Try again.")
        return copy

    def place_of(self, picture: Picture) -> Path:
        suffix = picture.path.suffix.lower()
        return self._path(picture.digest, suffix if suffix in SUFFIXES else "")

    def relative(self, path: Path | str) -> str:
        """From the workspace, for a file inside it."""
        inside = Path(path).is_relative_to(self.workspace)
        return Path(path).relative_to(self.workspace).as_posix() if inside else str(path)

    def absolute(self, name: Path | str) -> str:
        return str(self.workspace / name)

    def _path(self, digest: str, suffix: str) -> Path:
        return self.workspace / "images" / digest[:2] / f"{digest}{suffix}"
