"""Yes-or-no questions to a vision-language model. The answer is read from the logits, and no text is generated."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from critic import devices, hardware
from critic.backend import Backend
from critic.cache import Cache
from critic.errors import UnavailableError
from critic.images import Picture
from critic.judges.local.loading import TURN, load, remembered
from critic.records import fingerprint
from critic.watch import Watch

if TYPE_CHECKING:
    from torch import Tensor

DEFAULT_MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"
LARGE_MODEL = "Qwen/Qwen3.5-4B"
PACKED_TYPES = ("idefics3", "smolvlm")
MOST_PACKED = 32  # Questions in one pass, whose mask grows with the square of its length.
SLOT = "{question}"
MOST_RECENT = 12
BLANK = Picture(Path(__file__).with_name("blank.png"))

# The language model's state after each of the last few images, so that an edited rule costs only its own words.
_recent: dict[tuple[str, str, str], Any] = {}


class Vlm:
    def __init__(self, backend: Backend, cache: Cache) -> None:
        self.model = backend.model or DEFAULT_MODEL
        self._cache = cache

    def prepare(self, watch: Watch) -> Path:
        from critic.hub import fetch

        if "smolvlm" not in self.model.lower():  # Most others' processors need it, and would say so after the download.
            hardware.require_local("torchvision")
        if self.model == LARGE_MODEL and (machine := hardware.measure()).memory < devices.SYSTEM + devices.LARGE_JUDGE:
            raise UnavailableError(
                f"{self.model} needs more memory than there is on {machine}. The default judge fits."
            )
        return fetch(self.model, watch)

    def odds(self, picture: Picture, questions: Sequence[str]) -> list[float]:
        """The log-odds of yes against no for each question."""
        import torch

        with TURN, devices.hold(self.network), torch.inference_mode():
            if not self._packs:
                return [self.ask_alone(picture, question) for question in questions]
            groups = (questions[start : start + MOST_PACKED] for start in range(0, len(questions), MOST_PACKED))
            return [odds for group in groups for odds in self._ask_packed(picture, group)]

    def blind_odds(self, questions: Sequence[str]) -> np.ndarray:
        """The same for a blank picture, which tells how much of an answer comes from the question alone."""
        key = fingerprint(self.model, "blind", *questions)
        return remembered(self._cache, key, lambda: np.array(self.odds(BLANK, questions)))

    def ask_alone(self, picture: Picture, question: str) -> float:
        """The model's own way, which suits any architecture."""
        options = {"do_image_splitting": False} if self._packs else {}
        text = self._chat.replace(SLOT, self._plain(question))
        inputs = self._processor(text=text, images=[picture.flat(768)], return_tensors="pt", **options)
        logits = self.network(**inputs.to(self.network.device, self.network.dtype), logits_to_keep=1).logits
        return _log_odds(logits[:, -1, self._answers])[0]

    def _ask_packed(self, picture: Picture, questions: Sequence[str]) -> list[float]:
        """One pass, in which each question sees the image and itself, and tokens that questions share stand once."""
        import torch

        network, tokenizer = self.network, self._processor.tokenizer
        opening, closing = self._opening
        tree: dict[tuple[int, int], int] = {}  # From a parent's place and a token to that token's place.
        ends = []
        for question in questions:
            place = -1
            for token in opening + tokenizer.encode(self._plain(question) + closing, add_special_tokens=False):
                place = tree.setdefault((place, token), len(tree))
            ends.append(place)
        sees = torch.eye(len(tree), dtype=torch.bool)
        for (parent, _), place in tree.items():
            if parent >= 0:
                sees[place] |= sees[parent]
        ids, sees = torch.tensor([token for _, token in tree], device=network.device), sees.to(network.device)
        vectors = network.get_input_embeddings()(ids)
        image = torch.tensor(self._look(picture)).reshape(-1, vectors.shape[1])
        vectors[ids == network.config.image_token_id] = image.to(vectors)
        key = picture.key, self.model, network.device.type
        memory = _recent.pop(key, None)
        start = len(opening) if memory else 0
        output = network.model.text_model(
            inputs_embeds=vectors[None, start:],
            attention_mask=sees[None, None, start:],
            position_ids=sees.sum(1)[None, start:] - 1,
            cache=memory,
            use_cache=True,
        )
        output.past_key_values.crop(len(opening) - len(tree))
        _recent[key] = output.past_key_values
        if len(_recent) > MOST_RECENT:
            del _recent[next(iter(_recent))]
        hidden = output.last_hidden_state[0, [end - start for end in ends]]
        return _log_odds(hidden @ network.lm_head.weight[self._answers].T)

    def _look(self, picture: Picture) -> np.ndarray:
        def encode() -> np.ndarray:
            import torch

            edge = self.network.config.vision_config.image_size
            image = picture.flat(2 * edge).resize((edge, edge), Image.Resampling.LANCZOS)
            pixels = torch.from_numpy(np.array(image)).permute(2, 0, 1)[None] / 127.5 - 1
            model = self.network.model
            patches = model.vision_model(pixels.to(model.device, model.dtype)).last_hidden_state
            return model.connector(patches).float().cpu().numpy()

        return remembered(self._cache, fingerprint(picture.key, self.model), encode)

    def _plain(self, text: str) -> str:
        """Text in which nothing can be taken for one of the model's own markers."""
        return text.replace("<", "‹").replace(">", "›")

    @cached_property
    def _folder(self) -> Path:
        return self.prepare(Watch())

    @cached_property
    def network(self) -> Any:
        # Single precision gives a team the same verdicts on every device. A large model could not afford it.
        return load("AutoModelForImageTextToText", self._folder, "float32" if self._packs else "auto")

    @cached_property
    def _packs(self) -> bool:
        return load("AutoConfig", self._folder).model_type in PACKED_TYPES

    @cached_property
    def _processor(self) -> Any:
        return load("AutoProcessor", self._folder)

    @cached_property
    def _chat(self) -> str:
        content = [{"type": "image"}, {"type": "text", "text": SLOT}]
        turn = [{"role": "user", "content": content}]
        chat = self._processor.apply_chat_template(turn, add_generation_prompt=True, enable_thinking=False)
        # A model that always thinks is given an empty thought, so that its next token is the answer.
        return f"{chat}\n</think>\n\n" if chat.rstrip().endswith("<think>") else chat

    @cached_property
    def _opening(self) -> tuple[list[int], str]:
        """The tokens before a question, with the image's places among them, and the text after it."""
        before, after = self._chat.split(SLOT)
        inputs = self._processor(text=before, images=[Image.new("RGB", (64, 64))], do_image_splitting=False)
        return list(map(int, inputs["input_ids"][0])), after

    @cached_property
    def _answers(self) -> list[int]:
        words = [
            f"{space}{word}" for answer in ("Yes", "No") for word in (answer, answer.lower()) for space in ("", " ")
        ]
        return [self._processor.tokenizer.encode(word, add_special_tokens=False)[0] for word in words]


def _log_odds(logits: Tensor) -> list[float]:
    yes, no = logits.float().chunk(2, dim=-1)
    return (yes.logsumexp(-1) - no.logsumexp(-1)).tolist()
