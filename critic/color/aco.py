"""Photoshop's swatch files, which no maintained library reads."""

import struct

from critic.color import Swatch
from critic.color.notation import from_cmyk, to_hex


def aco_swatches(data: bytes) -> list[Swatch]:
    """Raises ValueError, with the cause, for a file that is not whole."""
    if data[:2] not in (b"\0\1", b"\0\2"):
        raise ValueError("it is not a Photoshop swatch file")
    try:
        version, count = struct.unpack_from(">HH", data)
        if version == 1 and data[4 + 10 * count :].startswith(b"\0\2"):  # The same colours follow, with names.
            return aco_swatches(data[4 + 10 * count :])
        swatches, offset = [], 4
        for _ in range(count):
            hex, name = _hex(data, offset), ""
            offset += 10
            if version == 2:
                length = 2 * struct.unpack_from(">I", data, offset)[0]
                name = struct.unpack_from(f"{length}s", data, offset + 4)[0].decode("utf-16-be", errors="replace")
                offset += 4 + length
            swatches.append(Swatch(hex=hex, name=name.rstrip("\0")))
    except struct.error as error:
        raise ValueError("it is cut off") from error
    return swatches


def _hex(data: bytes, offset: int) -> str:
    space, *words = struct.unpack_from(">5H", data, offset)
    shares = [word / 65535 for word in words]
    match space:
        case 0:
            return to_hex("srgb", shares[:3])
        case 1:
            return to_hex("hsv", [shares[0] * 360, *shares[1:3]])
        case 2:
            return from_cmyk(*(1 - share for share in shares))
        case 7:
            return to_hex("lab", [value / 100 for value in struct.unpack_from(">Hhh", data, offset + 2)])
        case 8:
            return to_hex("srgb", [1 - words[0] / 10_000] * 3)
    raise ValueError("a swatch is from an ink book, such as Pantone's, and has no screen value")
