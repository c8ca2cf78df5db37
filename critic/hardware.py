"""What this machine has for local models."""

import os
import shutil
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from critic.errors import UnavailableError
from critic.records import Record

# Else PyTorch's idle threads spin, and a model is several times slower while anything else needs a core.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

GIB = 1 << 30
Device = Literal["cuda", "mps", "cpu"]


class Machine(Record):
    """Sizes are in bytes."""

    device: Device
    name: str
    capability: tuple[int, int] = (0, 0)  # A CUDA card's architecture.
    bfloat16: bool = False  # Whether the device computes in it natively.
    free: int  # The device's memory that other programs do not hold.
    taken: int = 0  # What they hold.
    memory: int  # Main memory.
    disk: int  # Free where models are kept.

    @property
    def float16(self) -> bool:
        """Cards without tensor cores are no faster in it, and the GTX 16 series draws black frames."""
        untrusted = any(series in self.name for series in ("GTX", "MX", "T400", "T500", "T600", "T1000", "T1200"))
        return self.device == "mps" or (self.capability >= (7, 0) and not untrusted)

    def __str__(self) -> str:
        own = f", {self.free / GIB:.1f} GB free" * (self.device != "cpu")
        return f"{self.name} ({self.device}{own}), {self.memory / GIB:.0f} GB of main memory"


def require_local(*more: str) -> None:
    packages = ("torch", "transformers", "diffusers", "accelerate", *more)
    if missing := [name for name in packages if not find_spec(name)]:
        raise UnavailableError(
            f'Local models need {", ".join(missing)}: install the `local` extra, with pip install ".[local]".'
        )


@cache
def device() -> Device:
    require_local()
    import torch

    if torch.cuda.is_available() and not unusable_card():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def unusable_card() -> str | None:
    """Why the NVIDIA card that PyTorch sees is not used, if it is not."""
    import torch

    if not torch.cuda.is_available() or has_kernels(torch.cuda.get_device_capability(), torch.cuda.get_arch_list()):
        return None
    return f"This build of PyTorch has no kernels for the {torch.cuda.get_device_name()}, so models run on the CPU."


def has_kernels(capability: tuple[int, int], built: Sequence[str]) -> bool:
    """`sm_80` runs on 8.0 and later cards of that generation, and `compute_80` on all later cards."""
    targets = [(kind, divmod(int(number.rstrip("af")), 10)) for kind, number in _nvidia_targets(built)]
    return not targets or any(
        target <= capability and (kind == "compute" or target[0] == capability[0]) for kind, target in targets
    )


def _nvidia_targets(built: Sequence[str]) -> list[list[str]]:
    """A build for AMD cards has none."""
    return [name.split("_") for name in built if name.startswith(("sm_", "compute_"))]


def measure() -> Machine:
    """The machine as it is now."""
    kind = device()
    import psutil
    import torch
    from huggingface_hub import constants

    memory = psutil.virtual_memory().total
    base = Machine(device=kind, name="CPU", free=memory, memory=memory, disk=free_disk(Path(constants.HF_HUB_CACHE)))
    if kind == "cuda":
        unused, total = torch.cuda.mem_get_info()
        free = unused + torch.cuda.memory_reserved()
        return base.replace(
            name=torch.cuda.get_device_name(),
            capability=torch.cuda.get_device_capability(),
            bfloat16=torch.cuda.is_bf16_supported(including_emulation=False),
            free=free,
            taken=max(total - free, 0),
        )
    if kind == "mps":
        return base.replace(name="Apple GPU", bfloat16=True, free=torch.mps.recommended_max_memory())
    return base.replace(bfloat16=bool(torch.cpu.get_capabilities().get("avx512_bf16")))


def free_disk(folder: Path) -> int:
    """The free bytes where this folder is, or would be made."""
    return shutil.disk_usage(next(path for path in (folder, *folder.absolute().parents) if path.exists())).free
