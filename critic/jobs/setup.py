"""From a request to the standard and the critic that it names. Preparing only reads."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from critic.backend import Backend
from critic.critique import Critic, Standard
from critic.errors import InputError
from critic.files import is_file
from critic.generators import generator_name, open_generator
from critic.generators.protocol import Generator
from critic.images import Picture
from critic.jobs.job import Job
from critic.jobs.loras import with_loras
from critic.jobs.request import Request
from critic.judges.local import LARGE_MODEL
from critic.judges.references import References
from critic.rubric import Rubric
from critic.watch import Watch
from critic.workspace import Workspace
from critic.workspace.catalog import inside
from critic.workspace.identities import Identity

T = TypeVar("T")


@dataclass(frozen=True)
class Setup:
    workspace: Workspace
    request: Request
    standard: Standard
    critic: Critic
    identity: Identity | None = None  # The guideline's. None if the standard is a stored one.

    @property
    def generator(self) -> Backend:
        """The one that was asked for, with the guideline's LoRAs."""
        return with_loras(self.request.generator, self.standard.guideline)

    @property
    def large_judge(self) -> bool:
        """Whether a local generator must leave room for it."""
        return (self.request.judge.name, self.request.judge.model) == ("local", LARGE_MODEL)

    @property
    def paid_generator(self) -> Generator | None:
        """A local one is free, and need not be opened to say so."""
        return open_generator(self.request.generator) if generator_name(self.request.generator) == "openai" else None

    def job(self, work: Callable[[Watch], T], *, drawing: bool = False, **details: Any) -> Job[T]:
        """Work by this judge and, if it is `drawing`, by this generator."""

        def perform(watch: Watch) -> T:
            self.keep_identity()
            return work(watch)

        backends = [self.request.judge, *[self.request.generator] * drawing]
        return Job(self.workspace, perform, servers=tuple(b.server for b in backends if b.server), **details)

    def keep_identity(self) -> None:
        if self.identity:
            self.workspace.identities.keep(self.identity)

    def under(self, standard: Standard) -> Self:
        return replace(self, standard=standard)

    def stored_request(self, **changes: Any) -> str:
        """The guideline is found again by its identity, and the references through the standard."""
        request, workspace = self.request, self.workspace
        rubric: object = request.rubric.stated() if isinstance(request.rubric, Rubric) else request.rubric
        if isinstance(rubric, str | Path) and is_file(rubric):
            rubric = workspace.catalog.name_of("rubric", Path(rubric).resolve())
        mask = request.mask and workspace.images.relative(request.mask)
        fields = request.model_dump(mode="json", exclude={"guideline", "references", "rubric"})
        return json.dumps(fields | {"rubric": rubric, "mask": mask} | changes, default=str)


def prepare(workspace: Workspace, request: Request, *, seed: int | None = None) -> Setup:
    """`seed` picks the rubric, if that comes from a task app."""
    catalog, critic = workspace.catalog, critic_of(workspace, request.judge)
    guideline = catalog.guideline(request.guideline)
    rubric = catalog.rubric(request.rubric, seed) if request.rubric else catalog.rubric_of(guideline, seed)
    sources = tuple(path.absolute() for path in request.references)
    references = References(
        approved=tuple(map(Picture, [*sources, *(inside(guideline.folder, name) for name in guideline.references)])),
        rejected=tuple(Picture(inside(guideline.folder, name)) for name in guideline.rejected),
    )
    references.key  # noqa: B018 - a missing picture is refused now, by name.
    # A rubric that the user picks outranks the guideline's front matter, as far as it states a pass mark.
    picked = rubric.pass_mark if request.rubric and "pass_mark" in rubric.model_fields_set else None
    pass_mark = request.pass_mark or picked or guideline.pass_mark or rubric.pass_mark
    identity = workspace.identities.of_guideline(guideline)
    calibration = workspace.calibration(identity.id, critic.calibration_key)
    standard = Standard(guideline, rubric, pass_mark, references, calibration, identity=identity.id, sources=sources)
    return Setup(workspace, request, standard.under(request.variant) if request.variant else standard, critic, identity)


def critic_of(workspace: Workspace, judge: Backend) -> Critic:
    return replace(Critic.of(judge, workspace.cache), overrides=workspace.overrides)


def request_of(workspace: Workspace, run: str) -> Request:
    """A run's request, with its files where they are now. For those that are gone, the stored copies stand in."""
    runs, absolute = workspace.runs, workspace.images.absolute
    request, stored = Request.model_validate_json(runs.request(run)), workspace.standards.stored(runs.standard_id(run))
    # A task app is asked only when a run begins.
    named = isinstance(request.rubric, str) and request.rubric
    gone = named and not is_file(named) and named not in workspace.catalog.files("rubric")
    return request.replace(
        guideline=workspace.identities.path(runs.header(run).identity),
        rubric=Rubric.model_validate(stored.rubric) if gone else request.rubric,
        references=tuple(Path(absolute(file if is_file(absolute(file)) else copy)) for file, copy in stored.given),
        mask=request.mask and Path(absolute(request.mask)),
    )


def prepare_run(workspace: Workspace, run: str, request: Request, *, lenient: bool = False) -> Setup:
    """A stored run under its guideline as that now stands.

    The last stored standard stands in for one that is gone or, if `lenient`, that cannot be read.
    """
    header = workspace.runs.header(run)
    if request.guideline:
        with suppress(*[InputError] * lenient):
            setup = prepare(workspace, request)
            if setup.standard.identity == header.identity:
                return setup.under(setup.standard.keeping(header.variant))
    last = workspace.runs.standard(run)
    approved = (*map(Picture, request.references), *last.references.approved[len(last.sources) :])
    standard = replace(last, references=References(approved, last.references.rejected), sources=request.references)
    standard = replace(standard, pass_mark=request.pass_mark or last.pass_mark)
    return Setup(workspace, request.replace(guideline=None), standard, critic_of(workspace, request.judge))
