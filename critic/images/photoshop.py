"""Photoshop documents, by the flattened picture that Photoshop saves beside the layers."""

import io
import logging

from PIL import Image
from psd_tools import PSDImage
from psd_tools.api.utils import get_transparency_index, has_transparency
from psd_tools.constants import AlphaChannelMode, ColorMode, Resource

from critic.errors import InputError
from critic.images.formats import check_size
from critic.images.profiles import in_srgb

logging.getLogger("psd_tools").setLevel(logging.ERROR)  # It warns of each setting that it does not know.


def read_photoshop(data: bytes, notes: list[str]) -> Image.Image:
    check_size(int.from_bytes(data[14:18]) * int.from_bytes(data[18:22]))
    document = PSDImage.open(io.BytesIO(data))
    if document.color_mode in (ColorMode.DUOTONE, ColorMode.MULTICHANNEL) or document.depth == 32:
        mode = "32-bit" if document.depth == 32 else document.color_mode.name.lower()
        raise InputError(f"is a {mode} Photoshop document, whose colours are not read. Export it as PNG")
    channels = getattr(document.image_resources.get_data(Resource.DISPLAY_INFO), "alpha_channels", ())
    if any(channel.mode == AlphaChannelMode.SPOT for channel in channels):
        raise InputError("has spot colour channels, which are not drawn. Merge them, or export it as PNG")
    # Drawing the layers ourselves would lose effects and adjustments.
    if (image := document.topil(apply_icc=False)) is None:
        raise InputError("holds no flattened picture. Save it with “Maximize Compatibility”, or export it as PNG")
    image.info["icc_profile"] = document.image_resources.get_data(Resource.ICC_PROFILE)
    flat = in_srgb(image, notes)
    if image.mode in ("CMYK", "LAB") and has_transparency(document):  # Pillow has no alpha in these modes.
        alpha = document.topil(channel=get_transparency_index(document) % document.channels, apply_icc=False)
        flat.putalpha(alpha or 255)
    return flat
