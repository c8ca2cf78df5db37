"""Runs: the loop draws and judges, and all that it makes is on disk before anyone is told of it."""

import math
import secrets
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from filelock import FileLock, Timeout

from critic.backend import Backend
from critic.critique import Standard
from critic.errors import CriticError, InputError, UnavailableError
from critic.files import MEGABYTE
from critic.generators import generator_name, open_generator, ready_generator, refuse_unfit
from critic.generators.manual import ManualGenerator
from critic.generators.protocol import Generator
from critic.images import Picture
from critic.jobs.job import Job
from critic.jobs.request import Request
from critic.jobs.setup import Setup, prepare, prepare_run, request_of
from critic.refine import Attempt, Loop, Noted, Stopped, best_of, worst_cost
from critic.refine.behaviour import Fault, score_behaviour
from critic.refine.records import FINISHED, worth_keeping
from critic.watch import Watch
from critic.workspace import Run, Workspace
from critic.workspace.images import is_intact

ROOM_MB = 200  # For the images of twelve runs side by side.
# Plays a run's loop, given the attempts that it goes on from and the last number that is taken.
Player = Callable[[Setup, list[Attempt], int, Watch], Iterable[Noted | Stopped]]


def start(workspace: Workspace, request: Request, *, queued: bool = False) -> Job[Run]:
    """A new run. One that is `queued` is stored at once, so that it outlasts a restart."""
    if not request.brief:
        raise InputError("The brief is empty. Say what the image should show.")
    seed = secrets.randbelow(1_000_000) if request.seed is None else request.seed
    setup = prepare(workspace, request.replace(seed=seed), seed=seed)
    job = _job(setup, run := Run(brief=request.brief, guideline=setup.standard.guideline.name))
    if queued:
        job.require_budget()
        setup.keep_identity()
        workspace.runs.begin(run, setup.stored_request(), setup.standard, listed=True)
    return job


def resume(
    workspace: Workspace, id: str, image: Picture | None = None, /, *, defaults: Collection[str] = (), **changes: Any
) -> Job[Run]:
    """Finish a run that was cut short. A finished one, or one given a `note` or a `start`, gets new attempts.

    What is not given stays as it was, apart from the fields that are named in `defaults`. An `image` from another
    tool is the next attempt, and nothing is drawn.
    """
    run, request = workspace.runs.get(id), request_of(workspace, id).replace(**dict.fromkeys(defaults))
    if not run.brief:
        raise InputError("This image came without a brief, so there is nothing to draw again.")
    if (start := changes.get("start")) and all(attempt.number != start for attempt in run.attempts):
        raise InputError(f"The run {id} has no attempt {start}.")
    if start or changes.get("note") or run.stopped in FINISHED:
        request = request.replace(
            first=next_number(workspace, run), start=None, afresh=False, focus=None, note="", mask=None
        )
    setup = prepare_run(workspace, id, request.changed(**changes), lenient=True)
    if image:
        image.image  # noqa: B018 - a file that is no picture is refused now, and costs no attempt.
    return _job(setup.under(setup.standard.keeping(run.best.variant if run.best else None)), run, image)


def next_number(workspace: Workspace, run: Run) -> int:
    return 1 + max([workspace.runs.last_number(run.id), *(attempt.number for attempt in _kept(workspace, run.id))])


def cost_of(setup: Setup, run: Run) -> float:
    """The most that the run can cost from here on, which is never more than is left of its budget."""
    generator, request = setup.paid_generator, setup.request
    if not (generator or setup.critic.remote):
        return 0.0
    earlier = [attempt for attempt in _kept(setup.workspace, run.id) if is_intact(attempt.critique.image)]
    if request.generator.name == "manual":  # A job judges one new picture at most.
        made = {attempt.number for attempt in earlier if attempt.number >= request.first}
        request = request.replace(attempts=len(made) + 1)
    worst = worst_cost(request, earlier, setup.standard, generator, setup.critic)
    return max(min(worst, request.run_budget - run.spent), 0.0)


def least_cost(setup: Setup, run: Run) -> float:
    """The worst case of the next attempt alone. It is nothing while an image that was paid for waits to be judged."""
    if any(attempt.critique.error for attempt in run.attempts):
        return 0.0
    made = sum(attempt.number >= setup.request.first for attempt in run.attempts)
    request = setup.request.replace(attempts=min(made + 1, setup.request.attempts), budget=math.inf)
    return cost_of(replace(setup, request=request), run)


def play_with(generator: Generator) -> Player:
    """The loop in this process."""

    def play(setup: Setup, earlier: list[Attempt], last: int, watch: Watch) -> Iterable[Noted | Stopped]:
        loop = Loop(setup.request, generator, setup.critic, _following(setup), setup.workspace.images.add, watch)
        return loop.run(earlier, last)

    return play


def record(setup: Setup, run: Run, play: Player, watch: Watch, batch_row: str | None = None) -> Run:
    """Play the run, wherever that happens, and store its events. A fault in the loop ends the run and is told in it."""
    workspace, request, standard = setup.workspace, setup.request, setup.standard
    runs, watch = workspace.runs, watch.charging(watch.account.for_run(run.id, request.run_budget))
    if generator_name(request.generator) == "openai" and shutil.disk_usage(workspace.folder).free < ROOM_MB * MEGABYTE:
        raise CriticError(f"The disk has under {ROOM_MB} MB free, so a paid image might not be kept. Make room first.")
    run = run.replace(guideline=standard.guideline.name, variant=standard.variant, first=request.first)
    with _claim(workspace, run.id):
        begun = run.replace(stopped=None, error=None, next=None)
        runs.begin(begun, setup.stored_request(), standard, listed=not batch_row, batch_row=batch_row)
        # An image whose file is damaged is given up, so that another is drawn.
        cards = workspace.library.of_run(run.id).values()
        workspace.library.mark([card.id for card in cards if not is_intact(card.attempt.critique.image)], deleted=True)
        earlier = [attempt for attempt in _kept(workspace, run.id) if is_intact(attempt.critique.image)]
        for event in play(setup, earlier, next_number(workspace, run) - 1, watch):
            if isinstance(event, Stopped):
                # A round that is cut short after one of its images has passed has its winner.
                cut = [each for each in runs.candidates(run.id) if each.number > runs.last_number(run.id)]
                if (best := best_of(cut)) and best.critique.image_pass:
                    runs.write(run.id, best.replace(chosen=True), runs.standard_id(run.id, best))
                runs.update(_ended(runs.get(run.id), event, standard))
            else:
                runs.note(run.id, event.attempt, standard := event.standard)
                if event.attempt.chosen:
                    watch.tell(f"Attempt {event.attempt.number}: {event.attempt.critique.verdict}")
    return runs.get(run.id)


def _job(setup: Setup, run: Run, image: Picture | None = None) -> Job[Run]:
    runs, notice = setup.workspace.runs, setup.standard.run_notice
    setup = setup.under(setup.standard.for_run())
    # The run's own generator stays in its stored request, for when it goes on without a picture.
    drawing = replace(setup, request=setup.request.replace(generator=Backend(name="manual"))) if image else setup
    if generator_name(drawing.generator) == "comfyui":
        open_generator(drawing.generator)  # A workflow that cannot be used is refused before the run is queued.

    def end(**ending: Any) -> Run:
        if run.id not in runs:
            return run.replace(**ending)
        runs.update(runs.header(run.id).replace(**ending))
        return runs.get(run.id)

    def work(watch: Watch) -> Run:
        try:
            refuse_unfit(drawing.generator, large_judge=setup.large_judge)
            setup.critic.prepare(setup.standard, run.brief, watch)
            generator, fallback = (
                (ManualGenerator(image), None)
                if image
                else ready_generator(setup.generator, watch, large_judge=setup.large_judge)
            )
            if setup.request.mask and not image and not generator.abilities.edit:
                raise InputError("This generator cannot redraw a painted area. Choose one that edits, or write a note.")
        except CriticError as error:
            if not run.attempts:  # A run that has had an ending keeps it.
                end(stopped="error", error=str(error))
            raise
        if told := f"{fallback or ''} {notice}".strip():
            watch.report(told)
        ready = run.replace(generator=generator.name, model=generator.model, notice=told or None)
        return record(setup, ready, play_with(generator), watch)

    def stopped() -> Run:
        return end(stopped=(run.id in runs and runs.header(run.id).stopped) or "cancelled")

    cost, least = cost_of(drawing, run), least_cost(drawing, run)
    return drawing.job(work, drawing=True, cost=cost, least=least, run_id=run.id, if_stopped=stopped)


def _kept(workspace: Workspace, run: str) -> list[Attempt]:
    return worth_keeping(workspace.runs.candidates(run))


def _following(setup: Setup) -> Callable[[], Standard]:
    """The standard, with its guideline as it now stands on disk."""
    standard, request = setup.standard, setup.request

    def current() -> Standard:
        nonlocal standard
        # A file that is half saved, or gone, must not end a run: its last good reading holds.
        with suppress(CriticError):
            if (
                request.guideline
                and setup.workspace.catalog.guideline(request.guideline).text != standard.guideline.text
            ):
                edited = prepare(setup.workspace, request, seed=request.seed).standard
                standard = edited.keeping(standard.variant).for_run()
        return standard

    return current


@contextmanager
def _claim(workspace: Workspace, id: str) -> Iterator[None]:
    try:
        lock = FileLock(workspace.folder / "locks" / f"{id}.lock").acquire(blocking=False)
    except Timeout as error:
        message = (
            f"The run {id} is under way in another window or command, or still waits for an image that it ordered."
        )
        raise CriticError(message) from error
    with lock:
        try:
            yield
        except CriticError as error:  # The run's own record could not be written, as on a full disk.
            raise CriticError(f"{error}{f' The run {id} can be resumed.' * (id in workspace.runs)}") from error


def _ended(run: Run, event: Stopped, standard: Standard) -> Run:
    run = run.replace(stopped=event.why, next=event.next)
    if run.attempts and not event.next:
        run = run.replace(generator=run.attempts[-1].generator, model=run.attempts[-1].model)
    if event.why == "budget":
        run = run.replace(notice=f"{run.notice or ''} {event.error}".strip())
    elif event.error:
        after = max((attempt.number for attempt in run.attempts if not attempt.critique.error), default=0)
        fault = Fault(after=after, message=str(event.error), lasting=isinstance(event.error, UnavailableError))
        run = run.replace(error=fault.message, faults=(*run.faults, fault))
    events = standard.rubric.events
    return run.replace(behaviour=events and score_behaviour(events, run.attempts, run.faults))
