"""Images that a server sends."""

import io

from PIL import Image


def opened(data: bytes) -> Image.Image | None:
    """The pixels of a PNG, JPEG or WebP file, or None if it cannot be read."""
    try:
        image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
        return image.convert("RGBA" if image.has_transparency_data else "RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
