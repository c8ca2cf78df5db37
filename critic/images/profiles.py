"""Colour management: pixels in any profile or named colour space become sRGB."""

import io

from PIL import Image, ImageChops, ImageCms

from critic.errors import InputError

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
# By their numbers in ITU-T H.273.
PRIMARIES = {1: "srgb-linear", 9: "rec2020-linear", 12: "display-p3-linear"}
GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0}
SRGB_CURVES = (1, 6, 13, 14, 15)  # Browsers show the curves of video as that of sRGB.
HDR_CURVES = (16, 18)
STRIP = 256  # Rows converted at a time, to spare memory.


def cicp_of(data: bytes) -> bytes:
    """The colour space that a PNG names by number, which outranks its profile. Empty if it names none."""
    place = 8 if data.startswith(b"\x89PNG") else len(data)
    while (name := data[place + 4 : place + 8]).isalpha() and name != b"IDAT":
        if name == b"cICP":
            return data[place + 8 : place + 12]
        place += 12 + int.from_bytes(data[place : place + 4])
    return b""


def in_srgb(image: Image.Image, notes: list[str], cicp: bytes = b"") -> Image.Image:
    """RGB or RGBA, converted from the image's profile or from the colour space that `cicp` names."""
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to white.
        scale = 255 if image.mode == "F" else 1 / 257
        image = image.convert("F").point(lambda level: level * scale + 0.5).convert("L")
    plain = _plain(image)
    if cicp:
        return _from_cicp(plain, cicp)
    if not profile or image.mode == "LAB":
        if image.mode == "CMYK":
            notes.append("The file is CMYK without a colour profile, so its colours are approximate.")
        return plain
    mode = "CMYK" if image.mode == "CMYK" else "L" if profile[16:20] == b"GRAY" else "RGB"
    intent, flags = ImageCms.Intent.RELATIVE_COLORIMETRIC, ImageCms.Flags.BLACKPOINTCOMPENSATION
    try:
        transform = ImageCms.buildTransform(io.BytesIO(profile), SRGB, mode, "RGB", intent, flags)
    except ImageCms.PyCMSError:
        notes.append("The file's colour profile cannot be used, so its colours were taken as sRGB.")
        return plain
    if mode == "RGB" and _changes_nothing(transform):
        return plain
    managed = transform.apply(image if image.mode == mode else plain.convert(mode))
    if plain.mode == "RGBA":
        managed.putalpha(plain.getchannel("A"))
    return managed


def _plain(image: Image.Image) -> Image.Image:
    """RGB, or RGBA if it needs to be. A photograph is not copied, since it can take half a gigabyte."""
    image.load()
    if image.has_transparency_data and (image := image.convert("RGBA")).getchannel("A").getextrema() != (255, 255):
        return image
    return image if image.mode == "RGB" else image.convert("RGB")


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    """Whether the profile is one of the many copies of sRGB, which would only cost time and rounding."""
    probe = Image.frombytes("RGB", (85, 1), bytes(step * 101 % 256 for step in range(255)))
    return max(ImageChops.difference(probe, transform.apply(probe)).tobytes()) <= 1


def _from_cicp(image: Image.Image, cicp: bytes) -> Image.Image:
    import numpy as np
    from coloraide import Color

    primaries, curve, _, full_range = cicp
    if curve in HDR_CURVES:
        raise InputError("is an HDR image, whose colours depend on the screen. Export it in sRGB or Display P3")
    if primaries not in PRIMARIES or curve not in (*GAMMAS, *SRGB_CURVES):
        raise InputError(f"is in a colour space that is not read (cICP {primaries}/{curve}). Export it in sRGB")
    if primaries == 1 and curve in SRGB_CURVES and full_range:
        return image
    levels = np.arange(256) / 255 if full_range else ((np.arange(256) - 16) / 219).clip(0, 1)
    srgb_curve = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    linear = levels ** GAMMAS[curve] if curve in GAMMAS else srgb_curve
    matrix = np.array([Color(PRIMARIES[primaries], row).convert("srgb-linear").coords() for row in np.eye(3).tolist()])
    pixels = np.array(image)
    for top in range(0, image.height, STRIP):
        light = (linear[pixels[top : top + STRIP, :, :3]] @ matrix).clip(0, 1)
        coded = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
        pixels[top : top + STRIP, :, :3] = (coded * 255).round()
    return Image.fromarray(pixels)
