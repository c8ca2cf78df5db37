from functools import cache

import pytest

torch = pytest.importorskip("torch", reason="needs the `local` extra")

from critic import hardware  # noqa: E402
from critic.generators.diffusion.planning import Part  # noqa: E402
from tests import tiny_pipelines  # noqa: E402
from tests.generators.diffusion.helpers import prepared  # noqa: E402


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return cache(lambda kind: getattr(tiny_pipelines, f"save_{kind}")(tmp_path_factory.mktemp(kind)))


@pytest.fixture(scope="session")
def ready(folder):
    return cache(lambda kind, **options: prepared(folder(kind), **options))


@pytest.fixture
def hook():
    """Puts a forward hook on a module for the length of one test."""
    handles = []
    yield lambda module, function: handles.append(module.register_forward_hook(function))
    for handle in handles:
        handle.remove()


@pytest.fixture
def calls(hook):
    def count(module):
        seen = []
        hook(module, lambda *_: seen.append(1))
        return seen

    return count


@pytest.fixture
def four_bit(monkeypatch):
    """A plan's changes. bitsandbytes has kernels for a CPU too, though diffusers asks for a GPU."""
    quantizer = "diffusers.quantizers.bitsandbytes.BnB4BitDiffusersQuantizer"
    monkeypatch.setattr(f"{quantizer}.validate_environment", lambda *_, **__: None)
    monkeypatch.setattr(f"{quantizer}.update_device_map", lambda _, given: given or {"": hardware.device()})
    with torch.compiler.set_stance("force_eager"):  # Those kernels would first compile, for half a minute.
        yield dict.fromkeys(("denoiser", "text"), Part(precision="float32", four_bit=True))
