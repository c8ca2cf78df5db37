"""The generators, by name."""

from functools import lru_cache
from pathlib import Path

from critic.backend import Backend
from critic.errors import InputError, UnavailableError
from critic.files import state_of
from critic.generators.protocol import Generator
from critic.watch import Watch

NAMES = ("auto", "diffusers", "openai", "sketch")


def generator_name(backend: Backend) -> str:
    """The kind of generator that is meant. `auto` is `diffusers`, unless a server is named."""
    name = backend.name if backend.name != "auto" else "openai" if backend.base_url else "diffusers"
    if name not in NAMES:
        raise InputError(f"There is no generator named {name!r}. Choose from {', '.join(NAMES)}.")
    if backend.base_url and name != "openai":
        raise InputError(f"A base URL is for the openai generator, not for {name}.")
    if backend.lora and name != "diffusers":
        raise InputError(f"A LoRA is for the diffusers generator, not for {name}.")
    if backend.model and name == "sketch":
        raise InputError("The sketch generator takes no model.")
    return name


def generator_key(backend: Backend) -> tuple[str | None, ...]:
    """What tells two generators apart. Naming the default model, or moving a model's folder, changes nothing."""
    name, model = generator_name(backend), backend.model
    if model and model == _default_model(name):
        model = None
    return name, (backend.model_dump()["base_url"] or "").rstrip("/"), *map(_wherever, (model, backend.lora))


def open_generator(backend: Backend) -> Generator:
    """The generator, not yet prepared."""
    if (name := generator_name(backend)) == "sketch":
        from critic.generators.sketch import SketchGenerator

        return SketchGenerator()
    if name == "openai":
        from critic.generators.openai import OpenAIGenerator

        return OpenAIGenerator(backend)
    return _loaded(Backend(name=name, model=backend.model, lora=backend.lora))


def ready_generator(backend: Backend, watch: Watch) -> tuple[Generator, str | None]:
    """The prepared generator and, if `auto` fell back on `sketch`, a notice that says why."""
    generator = open_generator(backend)
    try:
        generator.prepare(watch)
    except UnavailableError as error:
        if backend.name != "auto" or backend.model or backend.base_url or backend.lora:
            raise
        notice = f"{error} These drafts are from the sketch generator, which draws icons and is no diffusion model."
        return open_generator(Backend(name="sketch")), notice
    return generator, None


def _wherever(model: str | None) -> str | None:
    """A model on this disk goes by its name and its time, which a move leaves as they are."""
    state = model and state_of(Path(model).expanduser())
    return f"{state[0].name} {state[1] // 10**9}" if state else model


def _default_model(name: str) -> str:
    from critic.generators.diffusion import default_model
    from critic.remote.prices import GENERATOR

    return GENERATOR.default if name == "openai" else default_model()


@lru_cache(maxsize=1)
def _loaded(backend: Backend) -> Generator:
    """The last local model stays in memory between runs."""
    from critic.generators.diffusion import DiffusionGenerator

    return DiffusionGenerator(backend)
