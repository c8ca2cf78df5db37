"""A request, put in the terms of one kind of pipeline."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from PIL import Image

from critic.errors import InputError
from critic.generators.diffusion.presets import Recipe
from critic.generators.protocol import DrawRequest
from critic.images import fit

MOST_REFERENCES, REFERENCE_SIDE = 4, 512  # Their pixels lengthen every step.


@dataclass(frozen=True)
class Drawing:
    request: DrawRequest
    pipeline: str
    size: tuple[int, int]
    negative: str
    arguments: dict[str, Any]

    @classmethod
    def plan(cls, request: DrawRequest, recipe: Recipe, side: int) -> Self:
        edit = request.edit
        if edit and not recipe.edit:
            raise InputError("This model cannot edit an image: choose one that can, or draw afresh.")
        # An edit never goes above the model's own area, since pipelines would scale it down unasked.
        size = (
            recipe.nearest_size(edit.image.size, side, grow=False) if edit else recipe.nearest_size(request.size, side)
        )
        pipeline, arguments = recipe.pipeline, dict[str, Any](width=size[0], height=size[1])
        references = []
        if recipe.edit == "instruction":
            references = [
                fit(_opaque(image), recipe.nearest_size(image.size, min(side, REFERENCE_SIDE), grow=False))
                for image in request.references[:MOST_REFERENCES]
            ]
            arguments["image"] = references or None
        if edit:
            pipeline = recipe.edit_pipeline or pipeline
            if edit.mask and recipe.mask_pipeline:
                pipeline, arguments["mask_image"] = recipe.mask_pipeline, edit.mask.resize(size)
            # Scaled there and back, and never cropped, so that edits in a row do not zoom in.
            image = _opaque(edit.image).resize(size, Image.Resampling.LANCZOS)
            if recipe.edit_angle:
                angle = math.asin(min(max(edit.strength, 0.05), 0.95))  # Its sine is the share of noise.
                arguments |= {"image": image, "strength": 0.5, recipe.edit_angle: angle}
            elif recipe.edit == "img2img":
                one_step = 1.001 / recipe.options.get("num_inference_steps", 50)
                arguments |= {"image": image, "strength": min(max(edit.strength, one_step), 1)}
            elif edit.mask:
                arguments |= {"image": image, "strength": 1.0, "image_reference": next(iter(references), None)}
            else:
                arguments["image"] = [image, *references]
        return cls(request, pipeline, size, request.negative if recipe.negative_prompt else "", arguments)

    @property
    def prompt(self) -> str:
        return self.request.prompt

    def progress(self, seeds: Sequence[int], done: int = 0, steps: int = 1) -> tuple[str, float]:
        """The message, and the share of all candidates that is drawn, when these seeds have had `done` steps."""
        first, count = self.request.seeds.index(seeds[0]), len(self.request.seeds)
        which = f"candidate {first + 1}" if len(seeds) == 1 else f"candidates {first + 1} to {first + len(seeds)}"
        message = f"Drawing {which} of {count}" if count > 1 else "Drawing"
        return message + (f", step {done} of {steps}" if done else ""), (first + len(seeds) * done / steps) / count

    def deliver(self, image: Image.Image) -> Image.Image:
        return self.request.edit.deliver(image) if self.request.edit else image


def _opaque(image: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
