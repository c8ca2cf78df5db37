"""Latents become pixels: in full, or cheaply for drafts and previews."""

import random
from functools import cached_property
from typing import Any

import torch
from PIL import Image, ImageDraw, ImageStat
from torch import Tensor
from torch.nn import functional

from critic.errors import CriticError

CARD = 512  # The side of the test card, in pixels.
DETAIL = 4  # A fitted decoder draws this many pixels across for each latent cell.
LIKENESS = 0.9  # The share of the full decode's variance that a fitted decoder must explain to be judged.
FLAT = 1.5  # A frame whose levels, of 255, deviate by less than this shows nothing.


class FrameError(CriticError):
    """The model gave no picture."""


class Decoder:
    """Takes latents as the denoiser leaves them, one image at a time, in the shape (1, channels, height, width)."""

    def __init__(self, vae: Any, tiny: Any) -> None:
        self.vae, self.tiny = vae, tiny

    @property
    def drafts(self) -> str:
        """How drafts are decoded: `tiny`, `fitted`, or `full` where nothing cheaper is good enough or needed."""
        if self.tiny is not None:
            return "tiny"
        return "fitted" if self.has_previews and self._fitted.likeness >= LIKENESS else "full"

    @property
    def has_previews(self) -> bool:
        # Four channels give a fitted decoder too little to go on.
        return self.tiny is not None or self.vae.config.latent_channels >= 16

    def full(self, latents: Tensor) -> Image.Image:
        return checked(to_image(self._decode(latents)))

    def draft(self, latents: Tensor) -> Image.Image:
        return self.full(latents) if self.drafts == "full" else checked(self.preview(latents))

    def preview(self, latents: Tensor) -> Image.Image:
        if (tiny := self.tiny) is None:
            return to_image(self._fitted(latents))
        return to_image(tiny.decode(latents.to(tiny.device, tiny.dtype)).sample)

    def _decode(self, latents: Tensor) -> Tensor:
        scale, shift = self._norm(latents)
        usual = self.vae.dtype
        # Autoencoders that overflow in float16 say so.
        safe = torch.float32 if usual == torch.float16 and self.vae.config.get("force_upcast") else usual
        try:
            scaled = (latents.float().cpu() * scale + shift).to(self.vae.device, safe)
            pixels: Tensor = torch.nn.Module.to(self.vae, safe).decode(scaled).sample
        finally:
            torch.nn.Module.to(self.vae, usual)
        return pixels.float().cpu()

    def _norm(self, latents: Tensor) -> tuple[Tensor | float, Tensor | float]:
        """The scale and shift from the denoiser's latents to the autoencoder's."""
        config = self.vae.config
        if not hasattr(self.vae, "bn"):
            return 1 / config.scaling_factor, config.get("shift_factor") or 0.0
        # FLUX.2 keeps statistics for each place in a patch of 2 by 2 cells.
        spread = (self.vae.bn.running_var.float() + config.batch_norm_eps).sqrt()
        patches = (1, 1, latents.shape[2] // 2, latents.shape[3] // 2)
        scale, shift = (
            functional.pixel_shuffle(value.float().cpu().view(1, -1, 1, 1).repeat(patches), 2)
            for value in (spread, self.vae.bn.running_mean)
        )
        return scale, shift

    @cached_property
    @torch.no_grad()
    def _fitted(self) -> "FittedDecoder":
        pixels = torch.frombuffer(bytearray(draw_card().tobytes()), dtype=torch.uint8).view(1, CARD, CARD, 3)
        encoded = self.vae.encode((pixels.permute(0, 3, 1, 2) / 127.5 - 1).to(self.vae.device, self.vae.dtype))[0]
        encoded = (encoded if isinstance(encoded, Tensor) else encoded.mode()).float().cpu()
        scale, shift = self._norm(encoded)
        latents = (encoded - shift) / scale
        return FittedDecoder(latents, self._decode(latents))


class FittedDecoder:
    """A linear map from each latent cell and its neighbours to its pixels, fitted to one full decode."""

    def __init__(self, latents: Tensor, pixels: Tensor) -> None:
        _, channels, rows, columns = latents.shape
        self._window = 3 if rows * columns > 8 * 9 * channels else 1
        pixels = functional.interpolate(pixels.clamp(-1, 1), (rows * DETAIL, columns * DETAIL), mode="area")
        given = self._features(latents).double()
        wanted = functional.pixel_unshuffle(pixels, DETAIL)[0].flatten(1).T.double()
        seen = len(given) * 3 // 4  # The rest tells how well it does on cells that it has not seen.
        gram = given[:seen].T @ given[:seen]
        ridge = torch.diag(gram.diagonal() * 1e-3 + 1e-9)
        weights = torch.linalg.solve(gram + ridge, given[:seen].T @ wanted[:seen])
        self.likeness = float(
            1 - (given[seen:] @ weights - wanted[seen:]).square().mean() / wanted[seen:].var(0).mean()
        )
        self._weights = weights.float()

    def __call__(self, latents: Tensor) -> Tensor:
        cells = (self._features(latents.float().cpu()) @ self._weights).T.reshape(1, -1, *latents.shape[2:])
        return functional.pixel_shuffle(cells, DETAIL)

    def _features(self, latents: Tensor) -> Tensor:
        padded = functional.pad(latents, [self._window // 2] * 4, mode="replicate")
        return functional.pad(functional.unfold(padded, self._window)[0].T, (0, 1), value=1.0)


def draw_card() -> Image.Image:
    """Overlapping discs, many small and a few large, which have the edges and flat areas of real pictures."""
    chance, card = random.Random(0), Image.new("RGB", (CARD, CARD), "grey")
    for radius in sorted((10 / chance.uniform(0.005, 1) ** 0.5 for _ in range(500)), reverse=True):
        centre = chance.uniform(0, CARD), chance.uniform(0, CARD)
        ImageDraw.Draw(card).circle(centre, radius, fill=tuple(chance.randbytes(3)))
    return card


def to_image(pixels: Tensor) -> Image.Image:
    """From one image's values between -1 and 1."""
    if not pixels.isfinite().all():
        raise FrameError("The model returned numbers that are not a picture (NaN), which is a fault of the generator.")
    levels = (pixels[0].float() / 2 + 0.5).clamp(0, 1).mul(255).round().byte()
    return Image.fromarray(levels.permute(1, 2, 0).cpu().numpy())


def checked(image: Image.Image) -> Image.Image:
    """A frame with nothing in it could pass a sparse guideline, and must not."""
    levels = ImageStat.Stat(image)
    if max(levels.stddev) < FLAT:
        kind = "black" if max(levels.mean) < 4 else "blank"
        raise FrameError(f"The model returned a {kind} frame, which is a fault of the generator.")
    return image
