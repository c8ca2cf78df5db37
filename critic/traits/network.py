"""A multilingual sentence model with a tuning of ours, on onnxruntime.

An .onnx file holds the network and what tuning added to it. The model's own weights are fed to it as inputs, so all
tunings share them.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from critic.watch import Watch

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TABLE = "embeddings.word_embeddings.weight"
START, PADDING, END, UNKNOWN = range(4)  # The first rows of the table.
MOST_AT_ONCE = 32

Ids = tuple[int, ...]
Text = TypeVar("Text")
Answer = TypeVar("Answer")


def prepare() -> Path:
    """The model's folder. Whatever reads a guideline may be the first to need it, so a download tells of itself."""
    from critic.hub import fetch, is_cached

    if not is_cached(MODEL):
        print(f"Downloading {MODEL} (0.5 GB), which reads guidelines. This happens once.", file=sys.stderr)
    return fetch(MODEL, Watch())


def tokens_of(text: str) -> list[tuple[int, int]]:
    """Each token's row in the table of word vectors, and where in the text it ends."""
    found = _pieces().encode(text.encode(errors="replace").decode(), return_type="offset_mapping")
    return [(id + 1 if id else UNKNOWN, end) for id, (_, end) in zip(found["ids"], found["offsets"], strict=True)]


def ids_of(text: str, most: int) -> Ids:
    return tuple(id for id, _ in tokens_of(text)[:most])


class Answers(Generic[Text, Answer]):
    """Remembers what a network said of each text, and has it `read` the new ones together, one thread at a time."""

    def __init__(self, read: Callable[[list[Text]], Iterable[tuple[Text, Answer]]], most: int) -> None:
        self._read, self._most = read, most
        self._known: dict[Text, Answer] = {}
        self._turn = threading.Lock()

    def to(self, texts: Sequence[Text]) -> list[Answer]:
        with self._turn:
            if len(self._known) > self._most:
                self._known.clear()
            if new := [text for text in texts if text not in self._known]:
                self._known.update(self._read(new))
            return [self._known[text] for text in texts]


class Network:
    def __init__(self, file: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session: Any = onnxruntime.InferenceSession(file.read_bytes(), options, ["CPUExecutionProvider"])
        self.labels: list[str] = self._session.get_modelmeta().custom_metadata_map["labels"].split()
        names = [each.name for each in self._session.get_inputs() if each.name != "words"]
        self._weights = {name: _weight(name.removeprefix("base.")) for name in names}

    def run(self, texts: Sequence[Ids]) -> Iterator[tuple[Ids, np.ndarray]]:
        """Texts of one length go together, so none needs padding and none changes another's answer."""
        table = _stored().get_slice(TABLE)  # Only the rows in use are read from disk.
        for _, group in groupby(sorted(dict.fromkeys(texts), key=len), key=len):
            alike = list(group)
            for start in range(0, len(alike), MOST_AT_ONCE):
                batch = alike[start : start + MOST_AT_ONCE]
                words = np.array([[table[id : id + 1][0] for id in ids] for ids in batch])
                yield from zip(batch, self._session.run(None, self._weights | {"words": words})[0], strict=True)


@cache
def _pieces() -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=(prepare() / "sentencepiece.bpe.model").read_bytes())


@cache
def _stored() -> Any:
    from safetensors import safe_open

    return safe_open(prepare() / "model.safetensors", "numpy")


@cache
def _weight(name: str) -> np.ndarray:
    return _stored().get_tensor(name)
