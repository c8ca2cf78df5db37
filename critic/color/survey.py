"""One look at an image's pixels, from which its colours are measured."""

from functools import cached_property

import cv2
import numpy as np
from PIL import Image

from critic.color.space import Floats, Mask, delta_e, hex_of, lab_of, to_lab
from critic.images import within

LONGEST = 512
MOST_KEPT = 64  # Colours whose distances are kept, at up to a megabyte each.


class Survey:
    """A grid of the picture's own pixels, and the far shorter list of its colours.

    Distances are worked out for the list (`rgb`, `lab`), and `index` spreads them over the grid.
    """

    def __init__(self, image: Image.Image) -> None:
        self.pixels = np.asarray(_sample(image).convert("RGBA"))
        self.alpha = (self.pixels[..., 3] / np.float32(255)).astype(np.float32)
        self.blank = not self.alpha.any()
        self.weight = self.alpha / max(float(self.alpha.sum()), 1e-6)  # Each pixel's part of the visible area.

        channels = [self.pixels[..., channel] * (self.alpha > 0) for channel in range(3)]
        red, green, blue = (channel.astype(np.int32) >> 2 for channel in channels)
        cell = red << 12 | green << 6 | blue
        counts = np.bincount(cell.ravel())
        self.index = (np.cumsum(counts > 0) - 1)[cell]
        sums = np.stack([np.bincount(self.index.ravel(), channel.ravel()) for channel in channels], axis=-1)
        self.rgb = (sums / counts[counts > 0, None]).astype(np.float32)
        self.lab = to_lab(self.rgb)
        self.shares = self.shares_in(self.alpha > 0)
        self._distances: dict[str, Floats] = {}

    def distance(self, hex: str) -> Floats:
        """How far each listed colour is from this one."""
        if (distances := self._distances.get(hex)) is None:
            distances = delta_e(self.lab, lab_of(hex))
            if len(self._distances) < MOST_KEPT:
                self._distances[hex] = distances
        return distances

    def area(self, mask: Mask) -> float:
        return float((self.weight * mask).sum())

    def shares_in(self, mask: Mask) -> Floats:
        """The part of the visible area that each listed colour covers inside the mask."""
        return np.bincount(self.index.ravel(), (self.weight * mask).ravel(), len(self.rgb)).astype(np.float32)

    def main_color(self, shares: Floats) -> str:
        """The commonest colour. Like colours vote together, so that a shaded area is not outvoted by a flat speck."""
        red, green, blue = self.rgb.astype(np.int32).T >> 5
        cell = red << 6 | green << 3 | blue
        return hex_of(self.rgb[(shares * (cell == np.bincount(cell, shares).argmax())).argmax()])

    @cached_property
    def grid(self) -> Floats:
        """The pixels in Lab."""
        return self.lab.take(self.index, axis=0)

    @cached_property
    def solid(self) -> Mask:
        """Pixels that have a colour of their own, and are not on the way from one neighbour's to another's."""
        square = np.ones((3, 3), np.uint8)
        between = np.minimum(cv2.dilate(self.grid, square) - self.grid, self.grid - cv2.erode(self.grid, square))
        return np.maximum(between[..., 0], np.maximum(between[..., 1], between[..., 2]) / 2) < 4


def _sample(image: Image.Image) -> Image.Image:
    """Pick pixels, since averaging would invent colours and wash out thin lines.

    The grid leans by one cell from end to end, so that no ruled line or pattern can lie between its rows.
    """
    width, height = size = within(image.size, LONGEST)
    lean_x, lean_y = image.width / width - 1, image.height / height - 1
    matrix = ((image.width - lean_x) / width, lean_x / height, 0, lean_y / width, (image.height - lean_y) / height, 0)
    return image.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.NEAREST)
