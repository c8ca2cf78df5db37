"""Files of pixels, such as PNG and JPEG."""

import io

import pillow_heif
from PIL import Image, ImageOps

from critic.images.formats import MAX_MEGAPIXELS, check_size
from critic.images.profiles import cicp_of, in_srgb

# Named, because some of Pillow's other readers start outside programs.
FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 1_000_000


def read_raster(data: bytes, notes: list[str]) -> Image.Image:
    """The first frame, upright and in sRGB."""
    image = Image.open(io.BytesIO(data), formats=FORMATS)
    check_size(image.width * image.height)
    if image.format != "MPO" and (frames := getattr(image, "n_frames", 1)) > 1:  # MPO: a photo and its depth map.
        part = {"TIFF": "Page", "HEIF": "Picture"}.get(image.format or "", "Frame")
        notes.append(f"{part} {image.tell() + 1} of {frames} was judged.")
    ImageOps.exif_transpose(image, in_place=True)
    upright = in_srgb(image, notes, cicp_of(data))
    return upright.copy() if upright.format == "WEBP" else upright  # Its decoder reads `info` again at each use.
