"""What a folder holds: the files to judge, and every other one with the reason why it is not."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from critic.errors import InputError
from critic.files import is_file
from critic.images import PICTURE_SUFFIXES, SUFFIXES
from critic.images.formats import HEAD, UNREAD, is_image, why_unread

NOT_AN_IMAGE = why_unread(b"text")


class Entry(NamedTuple):
    path: Path
    skipped: str = ""  # Why it is not judged.
    fault: str = ""  # Why it could not be looked into.


def contents(folder: Path, *, links: bool = True) -> Iterator[Entry]:
    """Each file, to any depth. A folder that is not entered is one entry. With `links`, linked folders are entered."""
    top = folder.absolute()
    waiting, real_top, entered = [top], top.resolve(), set[Path]()
    while waiting:
        real = (current := waiting.pop()).resolve()
        # Following a link to a folder above would search all that lies beside this one.
        is_back = (
            current != top and current.is_symlink() and (real.is_relative_to(real_top) or real in real_top.parents)
        )
        if is_back or real in entered:
            yield Entry(current, "It links to a folder that is already searched, or to one above it.")
            continue
        entered.add(real)
        try:
            paths = sorted(current.iterdir(), key=lambda path: path.name)
        except OSError as error:
            yield Entry(current, fault=f"Cannot read the folder {current}: {error.strerror}.")
            continue
        folders = []
        for path in paths:
            if path.name.startswith("._") or path.name in (".DS_Store", "__MACOSX"):
                continue  # What macOS keeps about the other files.
            if path.name.startswith("."):
                yield Entry(path, "It is hidden.")
            elif not os.path.isdir(path):  # noqa: PTH112 - pathlib's raises where it may not look.
                yield _file(path)
            elif links or not path.is_symlink():
                folders.append(path)
        waiting += reversed(folders)


def images_in(folder: Path) -> Iterator[Path]:
    """The pictures among a brand's files. Someone else may have packed them, so linked folders are not entered."""
    for entry in contents(folder, links=False):
        if entry.fault:
            raise InputError(entry.fault)
        if not entry.skipped and entry.path.suffix.lower() in PICTURE_SUFFIXES:
            yield entry.path


def _file(path: Path) -> Entry:
    if path.suffix.lower() in SUFFIXES:
        return Entry(path)
    if not is_file(path):
        return Entry(path, "It is a broken link, a pipe or a device.")
    try:
        with path.open("rb") as file:
            head = file.read(HEAD)
    except OSError as error:
        return Entry(path, f"It cannot be read: {error.strerror}.")
    cause = why_unread(head, path.suffix)
    if is_image(head) and not UNREAD.fullmatch(path.suffix.lower()):  # A camera's raw file starts as a TIFF does.
        return Entry(path)
    return Entry(path, "It is not an image." if cause == NOT_AN_IMAGE else f"It {cause}.")
