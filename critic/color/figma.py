"""Figma's colour variables, as its REST API and its export plugins give them."""

from collections.abc import Iterator, Mapping
from typing import Any

from critic.color.notation import to_hex


def figma_values(variable: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """A variable's name with its value in each mode. An alias adds no colour, unless the export has resolved it."""
    resolved = variable.get("resolvedValuesByMode")
    for mode, value in variable["valuesByMode"].items():
        if isinstance(resolved, Mapping) and isinstance(resolved.get(mode), Mapping):
            value = resolved[mode].get("resolvedValue", value)
        if isinstance(value, Mapping) and not variable.get("deletedButReferenced"):
            yield str(variable.get("name", "")), channels_hex(value)


def channels_hex(value: Mapping[str, Any]) -> str:
    """The hex of an opaque colour given as `r`, `g` and `b`, from 0 to 1 or to 255. Else empty."""
    channels = [value[key] for key in "rgb" if isinstance(value.get(key), int | float)]
    if len(channels) < 3 or value.get("a", 1) not in (1, 255) or not all(0 <= each <= 255 for each in channels):
        return ""
    return to_hex("srgb", [each / (255 if max(channels) > 1 else 1) for each in channels])
