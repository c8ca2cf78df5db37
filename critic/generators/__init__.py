"""The generators, by name."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from critic.backend import Backend
from critic.errors import InputError, UnavailableError
from critic.files import read_text, state_of
from critic.generators.manual import ManualGenerator
from critic.generators.protocol import Generator
from critic.records import fingerprint
from critic.watch import Watch

if TYPE_CHECKING:
    from critic.generators.diffusion import DiffusionGenerator

NAMES = ("auto", "diffusers", "comfyui", "openai", "manual", "sketch")


def generator_name(backend: Backend) -> str:
    """The kind of generator that is meant. `auto` is `diffusers`, unless a workflow or a server is named."""
    implied = "comfyui" if backend.workflow else "openai" if backend.base_url else "diffusers"
    name = implied if backend.name == "auto" else backend.name
    if name not in NAMES:
        raise InputError(f"There is no generator named {name!r}. Choose from {', '.join(NAMES)}.")
    if backend.base_url and name not in ("openai", "comfyui"):
        raise InputError(f"A base URL is for the openai and comfyui generators, not for {name}.")
    if (backend.workflow or backend.prompt_node) and name != "comfyui":
        raise InputError(f"A workflow is for the comfyui generator, not for {name}.")
    if backend.loras and name != "diffusers":
        raise InputError(f"A LoRA is for the diffusers generator, not for {name}.")
    if backend.model and name not in ("diffusers", "openai"):
        raise InputError(f"The {name} generator takes no model.")
    return name


def generator_key(backend: Backend) -> tuple[str | None, ...]:
    """What tells two generators apart. Naming the default model, or moving a model's folder, changes nothing."""
    name, model = generator_name(backend), backend.model
    if model and model == _default_model(name):
        model = None
    if backend.workflow:  # It is the same work on any ComfyUI.
        return name, fingerprint(read_text(Path(backend.workflow).expanduser())), backend.prompt_node
    loras = [(_wherever(lora.source), lora.strength, lora.trigger) for lora in backend.loras]
    named = [
        source if (strength, trigger) == (1, "") else f"{source}:{strength}:{trigger}"
        for source, strength, trigger in loras
    ]
    return name, (backend.model_dump()["base_url"] or "").rstrip("/"), _wherever(model), *(named or [None])


def open_generator(backend: Backend, *, large_judge: bool = False) -> Generator:
    """The generator, not yet prepared. A local one leaves room on the GPU for a `large_judge`."""
    if (name := generator_name(backend)) == "sketch":
        from critic.generators.sketch import SketchGenerator

        return SketchGenerator()
    if name == "openai":
        from critic.generators.openai import OpenAIGenerator

        return OpenAIGenerator(backend)
    if name == "comfyui":
        from critic.generators.comfyui import ComfyGenerator

        return ComfyGenerator(backend)
    if name == "manual":
        return ManualGenerator()
    return _loaded(Backend(name=name, model=backend.model, lora=backend.lora), large_judge)


def refuse_unfit(backend: Backend, *, large_judge: bool) -> None:
    """Raise for a local model that this machine cannot run, before the judge is downloaded for it."""
    if generator_name(backend) == "diffusers":
        _loaded(Backend(name="diffusers", model=backend.model, lora=backend.lora), large_judge).check()


def ready_generator(backend: Backend, watch: Watch, *, large_judge: bool = False) -> tuple[Generator, str | None]:
    """The prepared generator and, if `auto` fell back on `sketch`, a notice that says why."""
    generator = open_generator(backend, large_judge=large_judge)
    try:
        generator.prepare(watch)
    except UnavailableError as error:
        if backend.name != "auto" or backend.model or backend.lora or generator.name != "diffusers":
            raise
        notice = f"{error} These drafts are from the sketch generator, which draws icons and is no diffusion model."
        return open_generator(Backend(name="sketch")), notice
    return generator, None


def _wherever(model: str | None) -> str | None:
    """A model on this disk goes by its name and its time, which a move leaves as they are."""
    state = model and state_of(Path(model).expanduser())
    return f"{state[0].name} {state[1] // 10**9}" if state else model


def _default_model(name: str) -> str | None:
    from critic.generators.diffusion import default_model
    from critic.remote.prices import GENERATOR

    with suppress(UnavailableError):
        return GENERATOR.default if name == "openai" else default_model()
    return None


@lru_cache(maxsize=1)
def _loaded(backend: Backend, large_judge: bool) -> "DiffusionGenerator":
    """The last local model stays in memory between runs."""
    from critic.generators.diffusion import DiffusionGenerator

    return DiffusionGenerator(backend, large_judge=large_judge)
