"""An image model at OpenAI or on a compatible server."""

import base64
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image, ImageOps
from pydantic import ValidationError

from critic.backend import Backend
from critic.errors import InputError
from critic.generators.protocol import Abilities, Draft, DrawRequest
from critic.generators.received import opened
from critic.guideline.measures import Size
from critic.images import encode
from critic.records import Record
from critic.remote.prices import GENERATOR, most_image_tokens, most_text_tokens
from critic.remote.server import Server
from critic.watch import Watch

PROMPT_LIMIT = 32_000  # Characters.
MOST_AT_ONCE, MOST_INPUTS = 10, 16
STEP, LONGEST_EDGE, WIDEST = 16, 3840, 3
LEAST_AREA, MOST_AREA = 655_360, 8_294_400
DEFAULT_SIZE = REFERENCE_SIZE = (1024, 1024)
QUALITY = "medium"  # Left on `auto`, the service would choose the price.
MEDIUM_CELLS, MOST_CELLS = 48, 96  # The side of the grid by which GPT image models are known to bill their output.

Upload = tuple[str, bytes, str]


class Delivered(Record):
    b64_json: str | None = None


class Delivery(Record):
    data: list[Delivered]


class OpenAIGenerator:
    name = "openai"
    abilities = Abilities(reads_hex=True, reads_negation=True, edit="instruction", references=True, remote=True)

    def __init__(self, backend: Backend) -> None:
        if backend.lora:
            raise InputError("The openai generator takes no LoRA.")
        self._server = Server(backend, GENERATOR)
        self.model = self._server.model

    def fits(self, prompt: str) -> bool:
        return len(prompt) <= PROMPT_LIMIT

    def worst_cost(self, request: DrawRequest) -> float:
        size = _size(request)
        inputs = len(_references(request)) * most_image_tokens(REFERENCE_SIZE)
        inputs += most_image_tokens(size) * (2 if request.edit.mask else 1) if request.edit else 0
        # Other models are not told a quality, so they may bill for the highest.
        output = math.ceil(
            (MEDIUM_CELLS if self._server.openai_model else MOST_CELLS) ** 2 * (2e6 + size[0] * size[1]) / 4e6
        )
        return len(request.seeds) * self._server.price.of(most_text_tokens(request.prompt) + 50, inputs, output)

    def prepare(self, watch: Watch) -> None:
        self._server.prepare(watch)

    def draw(self, request: DrawRequest, watch: Watch) -> Iterator[Draft]:
        """The service takes no seed, so a seed only names its draft. A stop never drops what was already ordered."""
        if not self.fits(request.prompt):
            raise InputError(f"The prompt does not fit in the {PROMPT_LIMIT:,} characters that {self.model} reads.")
        for start in range(0, len(request.seeds), MOST_AT_ONCE):
            seeds = request.seeds[start : start + MOST_AT_ONCE]
            images = _decoded(self._order(request, len(seeds), watch))
            if not images:
                raise self._server.unusable("holds no image that can be read")
            yield from map(Draft, seeds, images)

    def _order(self, request: DrawRequest, count: int, watch: Watch) -> object:
        size, native = _size(request), self._server.openai_model
        body: dict[str, Any] = {
            "model": self.model,
            "prompt": request.prompt,
            "n": count,
            "size": f"{size[0]}x{size[1]}",
        }
        # Other models answer with a link unless told not to, while OpenAI's refuse to be told.
        body |= {"quality": QUALITY, "output_format": "png"} if native else {"response_format": "b64_json"}
        if uploads := _uploads(request, size):
            body |= uploads | ({"store": False} if native else {})
        endpoint = "edit" if uploads else "generate"
        cost = self.worst_cost(request) * count / len(request.seeds)
        return self._server.order(lambda api: getattr(api.images.with_raw_response, endpoint)(**body), cost, watch)


def legal_size(size: Size) -> Size:
    """The nearest size that the service takes. The ratio counts most, and scaling down later beats scaling up."""
    ratio = min(max(size[0] / size[1], 1 / WIDEST), WIDEST)

    def miss(legal: Size) -> float:
        scale = math.log(min(legal[0] / size[0], legal[1] / size[1]))
        return 8 * abs(math.log(legal[0] / legal[1] / ratio)) + (scale if scale >= 0 else -4 * scale)

    widths = range(STEP, LONGEST_EDGE + 1, STEP)
    near = [(width, STEP * to_whole(width / ratio / STEP)) for width in widths for to_whole in (math.floor, math.ceil)]
    legal = [(w, h) for w, h in near if LEAST_AREA <= w * h <= MOST_AREA and h <= LONGEST_EDGE]
    return min((each for each in legal if max(each) <= WIDEST * min(each)), key=miss)


def _size(request: DrawRequest) -> Size:
    return legal_size(request.size or (request.edit.image.size if request.edit else DEFAULT_SIZE))


def _references(request: DrawRequest) -> tuple[Image.Image, ...]:
    return request.references[: MOST_INPUTS - bool(request.edit)]


def _uploads(request: DrawRequest, size: Size) -> dict[str, Any]:
    """The image to edit comes first, since the mask applies to the first."""
    images = [_canvas(request.edit.image, size)] if request.edit else []
    images += [ImageOps.contain(reference, REFERENCE_SIZE) for reference in _references(request)]
    uploads: dict[str, Any] = {"image": [_upload(f"image-{n}", each) for n, each in enumerate(images, 1)]}
    if request.edit and request.edit.mask:
        mask = Image.new("RGBA", size)
        # Only wholly transparent pixels are changed.
        mask.putalpha(_canvas(request.edit.mask, size).convert("L").point(lambda level: 0 if level > 127 else 255))
        uploads["mask"] = _upload("mask", mask)
    return uploads if images else {}


def _canvas(image: Image.Image, size: Size) -> Image.Image:
    """Scaled to fit, with its edges drawn out to fill the size. Cropping would zoom in a little with every edit."""
    pixels = np.asarray(ImageOps.contain(image.convert("RGBA"), size, Image.Resampling.LANCZOS))
    down, across = size[1] - pixels.shape[0], size[0] - pixels.shape[1]
    margins = ((down // 2, down - down // 2), (across // 2, across - across // 2), (0, 0))
    return Image.fromarray(np.pad(pixels, margins, mode="edge"))


def _upload(name: str, image: Image.Image) -> Upload:
    return f"{name}.png", encode(image), "image/png"


def _decoded(answer: object) -> list[Image.Image]:
    """Every image in the answer that can be read, so that a broken one does not cost the others."""
    try:
        delivery = Delivery.model_validate(answer)
    except ValidationError:
        return []
    images = []
    for item in delivery.data:
        with suppress(ValueError):
            images.append(opened(base64.b64decode(item.b64_json or "")))
    return [image for image in images if image]
