import gc
import threading

import pytest

from critic import devices, hardware
from critic.errors import CriticError, UnavailableError
from critic.hardware import GIB, Machine

torch = pytest.importorskip("torch", reason="needs the `local` extra")


def model(gibibytes):
    return torch.nn.Linear(1, int(gibibytes * GIB / 4), bias=False, device="meta")


class Generator:
    pass


class CountedGpu(devices.SharedGpu):
    """The real decisions, over a card that only notes what is moved."""

    def __init__(self):
        super().__init__()
        self.moves, self.free, self.kind = [], 8 * GIB, "cuda"

    def move(self, module, device):
        self.moves.append((module, device))


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(devices, "_gpu", gpu := CountedGpu())
    monkeypatch.setattr(hardware, "device", lambda: gpu.kind)
    monkeypatch.setattr(hardware, "measure", lambda: Machine(device=gpu.kind, name="", free=gpu.free, memory=0, disk=0))
    return gpu


def place(module):
    with devices.hold(module) as device:
        return device


def test_a_judge_that_does_not_fit_runs_on_the_cpu_until_it_does(gpu):
    judge, gpu.free = model(2), GIB
    assert place(judge) == "cpu" and not gpu.moves
    gpu.free = 8 * GIB
    assert [place(judge), place(judge)] == ["cuda"] * 2
    assert gpu.moves == [(judge, "cuda")]


def test_a_generator_gets_its_room_and_rounds_then_move_nothing(gpu):
    small, large, generator = model(0.4), model(2), Generator()
    assert [place(small), place(large)] == ["cuda"] * 2
    devices.reserve(generator, 6 * GIB)
    assert [place(each) for each in (small, large) * 3] == ["cuda", "cpu"] * 3
    assert gpu.moves[2:] == [(large, "cpu")]
    del generator
    gc.collect()
    assert place(large) == "cuda"


def test_running_out_of_memory_takes_the_judge_off_the_card_for_a_while(gpu, monkeypatch):
    place(judge := model(2))
    with pytest.raises(devices.OutOfMemoryError, match="GPU ran out"), devices.drawing("cuda"):
        raise torch.OutOfMemoryError("CUDA out of memory")
    assert gpu.moves[-1] == (judge, "cpu") and place(judge) == "cpu"
    monkeypatch.setattr(devices, "SHORTAGE", 0)
    gpu.recover()
    assert place(judge) == "cuda"


@pytest.mark.parametrize(("kind", "together"), [("mps", False), ("cuda", True)])
def test_only_one_thread_uses_an_apple_gpu(kind, together, gpu):
    gpu.kind, judged = kind, threading.Event()
    with devices.drawing(kind):
        threading.Thread(target=lambda: place(model(1)) and judged.set(), daemon=True).start()
        assert judged.wait(10 if together else 0.2) == together
    assert judged.wait(10)


def test_hold_gives_the_device_with_the_module_on_it():
    layer = torch.nn.Linear(2, 2)
    with devices.hold(layer) as device:
        assert layer(torch.ones(2, device=device)).device.type == device == hardware.measure().device


def test_running_out_of_memory_is_named_and_other_errors_pass():
    with pytest.raises(CriticError, match="ran out of memory"), devices.drawing("cpu"):
        torch.empty(1 << 60, dtype=torch.uint8)
    with pytest.raises(RuntimeError, match="shapes"), devices.drawing("cpu"):
        torch.ones(2, 3) @ torch.ones(2, 3)


@pytest.mark.parametrize(
    ("capability", "built", "device"),
    [
        ((6, 1), "sm_75 sm_80 sm_90 compute_120", "cpu"),
        ((7, 0), "sm_75 sm_80 sm_90 compute_120", "cpu"),
        ((6, 1), "sm_50 sm_60 sm_70", "cuda"),
        ((8, 9), "sm_75 sm_86 sm_90a", "cuda"),
        ((12, 0), "sm_80 sm_90", "cpu"),
        ((13, 0), "sm_120 compute_120", "cuda"),
        ((11, 0), "gfx1100", "cuda"),
    ],
)
def test_a_card_is_used_only_if_pytorch_has_kernels_for_it(capability, built, device, monkeypatch):
    facts = {"is_available": True, "get_device_capability": capability, "get_arch_list": built.split()}
    for name, value in (facts | {"get_device_name": "GTX 1060"}).items():
        monkeypatch.setattr(torch.cuda, name, lambda value=value: value)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    assert hardware.device.__wrapped__() == device
    assert ("no kernels for the GTX 1060" in str(hardware.unusable_card())) == (device == "cpu")


def test_a_missing_package_names_the_extra(monkeypatch):
    monkeypatch.setattr(hardware, "find_spec", lambda name: name != "torch")
    with pytest.raises(UnavailableError, match=r"need torch: .*`local` extra"):
        hardware.require_local()
