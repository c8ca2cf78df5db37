"""Where each imported guideline came from, so that importing it again finds the copy and spares its edits."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from critic.errors import InputError
from critic.files import read_bytes, write_whole
from critic.guideline.editing import Side
from critic.records import Record
from critic.workspace.catalog import Catalog

LIMIT_MB = 20


class Origin(Record):
    unconfirmed: bool = False  # Examples were taken from the guide, and the designer has not looked them over.
    title: str = ""  # As a slug. The guideline's name differs if that one was taken.
    source: str = ""  # The guide's full path. Empty for pictures alone.
    text: str = ""  # As it was imported.
    offered: tuple[
        tuple[str, Side], ...
    ] = ()  # Pictures, by digest, that were taken. Some may have been removed since.


def origins(catalog: Catalog) -> Iterator[tuple[str, Origin]]:
    """By the guideline's name, for those that are still there."""
    for name in catalog.files("guideline"):
        if catalog.own("guideline", name).is_file() and (origin := origin_of(catalog, name)):
            yield name, origin


def record(catalog: Catalog, name: str, origin: Origin) -> None:
    write_whole(_path(catalog, name), origin.model_dump_json().encode())


def origin_of(catalog: Catalog, name: str) -> Origin | None:
    with suppress(InputError, ValidationError):
        return Origin.model_validate_json(read_bytes(_path(catalog, name), LIMIT_MB))
    return None


def forget(catalog: Catalog, name: str) -> None:
    _path(catalog, name).unlink(missing_ok=True)


def _path(catalog: Catalog, name: str) -> Path:
    return catalog.folder / "guidelines" / ".origins" / f"{name}.json"
