"""`critic doctor --try`: draw and judge one small image, and tell how it went in words that are safe to share."""

import platform
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path

from critic import hardware
from critic.backend import Backend
from critic.errors import CancelledError, ConsentError, CriticError, first_line
from critic.files import without_folders
from critic.generators.diffusion import DiffusionGenerator
from critic.generators.protocol import DrawRequest
from critic.images import encode
from critic.jobs.request import Request
from critic.jobs.setup import prepare
from critic.records import Record
from critic.rubric import BRIEF as SUBJECT
from critic.watch import Watch
from critic.workspace import Workspace

BRIEF, GUIDELINE, SIZE = "a red apple on a table", "flat-icons", (512, 512)
PACKAGES = ("style-critic", "torch", "torchvision", "diffusers", "transformers", "bitsandbytes")


class Trial(Record):
    """It holds no path, key or user name, and nothing of the user's own work."""

    system: str
    packages: dict[str, str]
    machine: str = ""
    plan: str = ""
    seconds: dict[str, float]  # For each step that ended.
    subject_seen: bool | None = None  # Whether the judge found the brief in the image.
    error: str | None = None

    def lines(self) -> list[str]:
        seen = "It works." if self.subject_seen else "It ran, but the judge does not see the subject in the image."
        return [
            "Style Critic trial (safe to paste into a bug report)",
            f"System: {self.system}",
            f"Packages: {', '.join(f'{name} {version}' for name, version in self.packages.items())}",
            f"Machine: {self.machine or 'not examined'}",
            f"Plan: {self.plan or 'none'}",
            *(f"{step}: {seconds:.1f} s" for step, seconds in self.seconds.items()),
            self.error or seen,
        ]


def try_machine(model: str | None, judge_model: str | None, watch: Watch) -> Trial:
    seconds: dict[str, float] = {}
    packages = {}
    for name in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            packages[name] = metadata.version(name)
    system = f"{platform.system()} {platform.release()} on {platform.machine()}, Python {platform.python_version()}"
    trial, step = Trial(system=system, packages=packages, seconds={}), "Examining the machine"
    generator = None

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        nonlocal step
        step, start = name, time.perf_counter()
        yield
        seconds[name] = round(time.perf_counter() - start, 2)

    try:
        trial = trial.replace(machine=f"{hardware.measure()}. {hardware.unusable_card() or ''}".strip())
        # A workspace of its own has no cache that could answer for the judge.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            request = Request(guideline=GUIDELINE, judge=Backend(name="local", model=judge_model))
            setup = prepare(workspace := Workspace(folder), request)
            generator = DiffusionGenerator(Backend(name="diffusers", model=model), large_judge=setup.large_judge)
            with timed("Fetching and loading the generator"):
                generator.prepare(watch)
            with timed("Fetching the judge"):
                setup.critic.prepare(setup.standard, BRIEF, watch)
            with timed("Drawing"):
                [draft] = generator.draw(DrawRequest(BRIEF, BRIEF, (1,), SIZE), watch)
            with timed("Loading the judge and judging"):
                picture = workspace.images.add(encode(draft.image))
                critique = setup.critic.critique(picture, setup.standard, BRIEF, watch)
                if critique.error:
                    raise CriticError(critique.error)
            trial = trial.replace(subject_seen=all(result.id != SUBJECT for result in critique.failed))
    except (CancelledError, ConsentError):
        raise
    except Exception as error:  # What nobody foresaw is what the report is for.
        cause = str(error) if isinstance(error, CriticError) else f"{type(error).__name__}: {first_line(error)}"
        for own in filter(None, (model, judge_model)):
            cause = cause.replace(str(Path(own).expanduser()), _public(own))
        trial = trial.replace(error=f"{step} failed. {without_folders(cause.replace(str(Path.home()), ''))}")
    plan = generator.plan.replace(model=_public(generator.model)) if generator and generator.plan else ""
    return trial.replace(seconds=seconds, plan=str(plan))


def _public(model: str) -> str:
    """The name of a model on this disk may be a client's."""
    return "a model on this disk" if Path(model).expanduser().exists() else model
