"""How the generator and the judge share a GPU. The generator's room is planned, and the judge gets what is left."""

from __future__ import annotations

import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from critic import hardware
from critic.errors import CriticError
from critic.hardware import GIB

if TYPE_CHECKING:
    from torch.nn import Module

SYSTEM = 3 * GIB  # The main memory of the operating system, a browser and this program.
JUDGE, LARGE_JUDGE = int(3.4 * GIB), int(10.2 * GIB)  # Their weights, with SigLIP 2 and DINOv2.
JUDGE_WORKING = GIB // 2  # What a judge's forward pass needs beside its weights.
SHORTAGE = 120.0  # Seconds for which the judge stays off a GPU that ran out of memory.
# Loading a model patches torch for the whole process, so only one thread may do it at a time.
LOADING = threading.RLock()


class OutOfMemoryError(CriticError):
    """The device was full. Room has been made since, so the same work or a smaller piece may now succeed."""


@contextmanager
def drawing(device: str) -> Iterator[None]:
    """For the generator's work. PyTorch crashes if two threads use an Apple GPU at once."""
    with _shortage_named(device), _gpu.lock if device == "mps" else nullcontext():
        yield


@contextmanager
def hold(module: Module) -> Iterator[str]:
    """For work by one of the judge's models. Gives the device that it is on: the GPU if it fits, else the CPU."""
    device = hardware.device()
    with _shortage_named(device), _gpu.lock:
        yield "cpu" if device == "cpu" else _gpu.place(module)


def reserve(generator: object, size: int) -> None:
    """Keep this many bytes of the GPU for a generator, for as long as it exists."""
    if hardware.device() != "cpu":
        _gpu.reserve(generator, size)


@contextmanager
def _shortage_named(device: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        signs = ("out of memory", "can't allocate memory", "not enough memory", "alloc_failed")
        if not isinstance(error, MemoryError) and not any(sign in str(error).lower() for sign in signs):
            raise
        error.__traceback__ = None  # Its frames keep the failed pass's tensors alive.
        gc.collect()
        if device != "cpu":
            _gpu.recover()
        raise OutOfMemoryError(
            f"The {'computer' if device == 'cpu' else 'GPU'} ran out of memory: "
            "close other programs, or choose a smaller size or model."
        ) from None


def weight(module: Module) -> int:
    return sum(tensor.nbytes for tensor in (*module.parameters(), *module.buffers()))


class SharedGpu:
    """The judge's models move on when there is room, and off only for a new generator or when memory runs out."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._reserved: WeakKeyDictionary[object, int] = WeakKeyDictionary()
        self._judges: WeakKeyDictionary[Module, int] = WeakKeyDictionary()
        self._closed_until = 0.0

    def place(self, module: Module) -> str:
        if module not in self._judges:
            if time.monotonic() < self._closed_until or (size := weight(module)) > self._room():
                return "cpu"
            self._judges[module] = size  # First, so that a move that fails half way is undone by `recover`.
            self.move(module, hardware.device())
        return hardware.device()

    def reserve(self, generator: object, size: int) -> None:
        with self.lock:
            self._reserved[generator] = size
            for module in sorted(self._judges, key=self._judges.__getitem__, reverse=True):
                if self._room() < 0:
                    self._evict(module)

    def recover(self) -> None:
        with self.lock:
            self._closed_until = time.monotonic() + SHORTAGE
            for module in list(self._judges):
                self._evict(module)

    def _room(self) -> int:
        return hardware.measure().free - sum(self._reserved.values()) - sum(self._judges.values()) - JUDGE_WORKING

    def _evict(self, module: Module) -> None:
        self.move(module, "cpu")
        del self._judges[module]

    def move(self, module: Module, device: str) -> None:
        import torch

        with torch.inference_mode(False):  # Weights copied in inference mode could not be used outside it.
            module.to(device)


_gpu = SharedGpu()
