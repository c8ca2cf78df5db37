"""SigLIP 2: an image and a phrase each become a vector once, and any pair of them is then a dot product."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from critic import devices, hardware
from critic.cache import Cache
from critic.images import Picture
from critic.judges.local.loading import TURN, load, remembered
from critic.records import fingerprint
from critic.regions import Region, peaks_of
from critic.watch import Watch

MODEL = "google/siglip2-base-patch16-224"
EDGE, TOKENS = 224, 64
WHOLE = ((0, 0, 1, 1),)
# Two closer views show the texture, and less of the subject.
CORNERS = ((0, 0, 0.55, 0.55), (0.45, 0.45, 1, 1))
MEDIA = (
    *("colour photograph", "black-and-white photograph", "flat vector illustration", "3d render", "pencil sketch"),
    *("cartoon", "anime", "pixel art", "digital painting", "acrylic painting", "paper collage", "woodcut print"),
    *("technical diagram", "pop art poster", "children's book illustration", "abstract art"),
)
MOODS = ("cheerful, sunny mood", "sombre, moody atmosphere", "calm, quiet mood", "energetic, dynamic mood")
LIGHTS = ("bright daylight", "warm golden light", "cold blue light", "night lighting")
MANNERS = (
    *("pastel colours", "vivid colours", "minimalist composition", "highly detailed scene"),
    *("retro look", "futuristic look", "elegant and luxurious", "rough, gritty texture"),
)
# A cosine means little alone, so a rule is held against this spread of other looks.
LOOKS = (*MEDIA, *MOODS, *LIGHTS, *MANNERS)
# What `Siglip.styles` makes of them, which would take longer at the first start than all the rest of the judging.
LOOK_VECTORS: np.ndarray = np.load(Path(__file__).with_name("looks.npy"))

Boxes = Sequence[tuple[float, ...]]

_phrases: dict[str, np.ndarray] = {}  # For a cluster's worker, which has a new cache for each image.


class Siglip:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def prepare(self, watch: Watch) -> Path:
        from critic.hub import fetch

        hardware.require_local()
        return fetch(MODEL, watch)

    def whole(self, picture: Picture) -> np.ndarray:
        return self._view(picture, WHOLE)

    def patches(self, picture: Picture) -> dict[str, np.ndarray]:
        """The whole picture's vector, which is kept, and its patches after several layers."""
        output = self._see(picture, WHOLE)
        layers = {f"s{depth}": output.hidden_states[depth] for depth in (3, 6, 9)}
        layers |= {"s12": output.last_hidden_state, "pooled": output.pooler_output}
        patches = {name: layer[0].numpy() for name, layer in layers.items()}
        remembered(self._cache, _key(picture, WHOLE), lambda: unit(patches["pooled"]))
        return patches

    def texture(self, picture: Picture) -> np.ndarray:
        """The whole and two closer views together, which tells style better than the whole does."""
        return unit(self.whole(picture) + self._view(picture, CORNERS))

    def where(self, picture: Picture, thing: str) -> tuple[Region, ...]:
        """Where a thing that is in the picture lies: the model pools each small window of patches as if it were all."""
        import torch

        patches = self._see(picture, WHOLE).last_hidden_state[0]
        side = round(len(patches) ** 0.5)
        windows = patches.reshape(side, side, -1).unfold(0, 2, 1).unfold(1, 2, 1).flatten(3).flatten(0, 1).mT
        with TURN, devices.hold(self.network.vision_model) as device, torch.inference_mode():
            pooled = unit(self.network.vision_model.head(windows.to(device)).cpu().numpy())
        match = (pooled @ np.subtract(*self.phrases([thing, "a picture"]))).reshape(side - 1, side - 1)
        around = np.pad(match, 1, "edge")
        return peaks_of(around[:-1, :-1] + around[1:, :-1] + around[:-1, 1:] + around[1:, 1:])

    def phrases(self, texts: Sequence[str]) -> np.ndarray:
        keys = {text.lower(): fingerprint(MODEL, text.lower()) for text in texts}
        with TURN:
            if new := [text for text, key in keys.items() if text not in _phrases and self._cache.get(key) is None]:
                _phrases.update(zip(new, self._embed(new), strict=True))
        vectors = {
            text: remembered(self._cache, key, partial(_phrases.__getitem__, text)) for text, key in keys.items()
        }
        return np.stack([vectors[text.lower()] for text in texts])

    def styles(self, texts: Sequence[str]) -> np.ndarray:
        plain, named = np.split(self.phrases([*texts, *(f"{text} style" for text in texts)]), 2)
        return unit(plain + named)

    @property
    def network(self) -> Any:
        return load("AutoModel", self._folder, "float32")

    @property
    def tokenizer(self) -> Any:
        return load("AutoTokenizer", self._folder)

    @cached_property
    def _folder(self) -> Path:
        return self.prepare(Watch())

    def _view(self, picture: Picture, boxes: Boxes) -> np.ndarray:
        def embed() -> np.ndarray:
            return unit(self._see(picture, boxes).pooler_output.numpy()).sum(0)

        return remembered(self._cache, _key(picture, boxes), embed)

    def _see(self, picture: Picture, boxes: Boxes) -> Any:
        import torch

        image = picture.on_paper(4 * EDGE)
        sides = image.size * 2
        crops = [image.resize((EDGE, EDGE), Image.Resampling.BILINEAR, tuple(np.multiply(box, sides))) for box in boxes]
        pixels = torch.from_numpy(np.array(crops)).permute(0, 3, 1, 2) / 127.5 - 1
        with TURN:
            tower = self.network.vision_model
            with devices.hold(tower) as device, torch.inference_mode():
                output = tower(pixels.to(device), output_hidden_states=True)
                # Nothing may touch the GPU once the hold has ended.
                output.hidden_states = tuple(layer.cpu() for layer in output.hidden_states)
                output.last_hidden_state, output.pooler_output = (
                    output.last_hidden_state.cpu(),
                    output.pooler_output.cpu(),
                )
                return output

    def _embed(self, texts: list[str]) -> np.ndarray:
        import torch

        tokenizer, tower = self.tokenizer, self.network.text_model
        ids = tokenizer(texts, padding="max_length", max_length=TOKENS, truncation=True, return_tensors="pt").input_ids
        with devices.hold(tower) as device, torch.inference_mode():
            return unit(torch.cat([tower(part.to(device)).pooler_output for part in ids.split(16)]).cpu().numpy())


def _key(picture: Picture, boxes: Boxes) -> str:
    return fingerprint(picture.key, MODEL, "on paper", boxes)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
