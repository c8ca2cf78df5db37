"""Pages that stand alone: one HTML file each, with its pictures inside, that needs no network and prints well."""

from contextlib import suppress
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from critic.errors import InputError
from critic.images import Picture, data_url

STATUSES = {
    "met": "✓ Met",
    "unmet": "✕ Unmet",
    "unsure": "? Unsure",
    "not_applicable": "– Does not apply",
    "by_eye": "○ By eye",
    "error": "! Error",
}


def render(page: str, **values: Any) -> bytes:
    return _environment().get_template(f"{page}.html").render(values).encode(errors="replace")


def thumbnail(path: str, longest: int = 480) -> str:
    """A data URL, which is empty for a file that cannot be read."""
    with suppress(InputError):
        return data_url(Picture(path).flat(longest))
    return ""


@cache
def _environment() -> Environment:
    loader = PackageLoader(__name__, "")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals.update(thumbnail=thumbnail, statuses=STATUSES)
    return environment
