"""Carrying out an order: the loop runs, and all that it makes is on disk before anyone is told of it."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from filelock import FileLock, Timeout

from critic.critique import Critic, Standard
from critic.errors import CriticError, InputError, UnavailableError
from critic.files import MEGABYTE
from critic.generators import ready_generator
from critic.generators.protocol import Generator
from critic.refine import Attempt, Loop, Noted, Stopped, worst_cost
from critic.refine.behaviour import Fault, score_behaviour
from critic.watch import Watch, dollars
from critic.workspace.orders import Order
from critic.workspace.runs import Run
from critic.workspace.store import Workspace

ROOM_MB = 200  # For the images of twelve runs side by side.


@dataclass(frozen=True)
class Runner:
    workspace: Workspace
    watch: Watch
    on_attempt: Callable[[Run, Attempt], object] = lambda run, attempt: None  # Hears of each round's best.

    def start(self, order: Order) -> Run:
        """Raises CriticError if the run cannot start. After that, a fault ends the run and is told in it."""
        standard = self.workspace.standard(order.terms, order.job.seed)
        return self._carry_out(Run(brief=order.job.brief), order, standard)

    def resume(self, id: str, order: Order | None = None) -> Run:
        """Go on with a run. `order` is its stored one with any changes: a key, a note, new limits."""
        run, order = self.workspace.runs.get(id), order or self.workspace.runs.order(id)
        if order.job.start and all(attempt.number != order.job.start for attempt in run.attempts):
            raise InputError(f"The run {id} has no attempt {order.job.start}.")
        standard = self.workspace.runs.standard(id)
        if order.terms.guideline:
            with suppress(InputError):  # Its files may have stayed behind on another machine.
                standard = self.workspace.standard(order.terms, order.job.seed)
        return self._carry_out(run, order, standard)

    def _carry_out(self, run: Run, order: Order, standard: Standard) -> Run:
        standard = standard.keeping(run.variant or (run.best.variant if run.best else None))
        standard, unpicked = standard.for_run(), standard.run_notice
        critic = self.workspace.critic(order.terms.judge)
        critic.prepare(standard, run.brief, self.watch)
        generator, notice = ready_generator(order.generator, self.watch)
        if notice := f"{notice or ''} {unpicked}".strip():
            self.watch.report(notice)
        if cost := worst_cost(order.job, standard, generator, critic):
            self.watch.report(f"This run can cost up to {dollars(cost)}.")
        return self.loop(run.model_copy(update={"notice": notice or run.notice}), order, standard, generator, critic)

    def loop(self, run: Run, order: Order, standard: Standard, generator: Generator, critic: Critic) -> Run:
        """Run with back ends that are ready, and that other runs may share."""
        run = run.model_copy(update={"generator": generator.name, "model": generator.model})
        loop = Loop(
            order.job,
            generator,
            critic,
            self._following(order, standard),
            self.workspace.images.keeper(generator),
            self.watch,
        )
        return self.record(run, order, standard, loop.run(worth_keeping(run, generator)))

    def record(self, run: Run, order: Order, standard: Standard, events: Iterable[Noted | Stopped]) -> Run:
        """Store a loop's events, wherever it runs."""
        runs = self.workspace.runs
        spent_before = run.spent - self.watch.spent
        judged_by = {"guideline": standard.guideline.name, "variant": standard.variant}
        run = run.model_copy(update=judged_by | {"stopped": None, "error": None})
        if run.generator == "openai" and shutil.disk_usage(self.workspace.folder).free < ROOM_MB * MEGABYTE:
            raise CriticError(
                f"The disk has under {ROOM_MB} MB free, so a paid image might not be kept. Make room first."
            )
        with self._claim(run.id):
            runs.begin(run, order, standard)
            for event in events:
                if (spent := round(spent_before + self.watch.spent, 6)) != run.spent:
                    runs.update(run := run.model_copy(update={"spent": spent}))
                if isinstance(event, Stopped):
                    runs.update(_ended(runs.get(run.id), event, standard))
                else:
                    runs.note(run.id, event.attempt, standard := event.standard)
                    if event.attempt.chosen:
                        self.on_attempt(run, event.attempt)
        return runs.get(run.id)

    def _following(self, order: Order, standard: Standard) -> Callable[[], Standard]:
        """The standard, with its guideline as it now stands on disk."""

        def current() -> Standard:
            nonlocal standard
            # A file that is half saved, or gone, must not end a run: its last good reading holds.
            with suppress(CriticError):
                if (
                    self.workspace.shelf.guideline(order.terms.guideline or standard.guideline).text
                    != standard.guideline.text
                ):
                    standard = self.workspace.standard(order.terms, order.job.seed).keeping(standard.variant).for_run()
            return standard

        return current

    @contextmanager
    def _claim(self, id: str) -> Iterator[None]:
        try:
            lock = FileLock(self.workspace.folder / "locks" / f"{id}.lock").acquire(blocking=False)
        except Timeout as error:
            raise CriticError(f"The run {id} is already under way in another window or command.") from error
        with lock:
            try:
                yield
            except CriticError as error:  # The run's own record could not be written, as on a full disk.
                going_on = f" The run {id} can be resumed." if id in self.workspace.runs else ""
                raise CriticError(f"{error}{going_on}") from error


def worth_keeping(run: Run, generator: Generator) -> list[Attempt]:
    """A round that was cut short is drawn again from its seeds, unless its image was paid for."""
    return [attempt for attempt in run.attempts if attempt.chosen or generator.abilities.remote]


def _ended(run: Run, event: Stopped, standard: Standard) -> Run:
    faults = run.faults
    if event.error:
        faults = (
            *faults,
            Fault(
                after=max((a.number for a in run.attempts if not a.critique.error), default=0),
                message=str(event.error),
                lasting=isinstance(event.error, UnavailableError),
            ),
        )
    behaviour = standard.rubric.events and score_behaviour(standard.rubric.events, run.attempts, faults)
    error = str(event.error) if event.error else None
    return run.model_copy(update={"stopped": event.why, "error": error, "faults": faults, "behaviour": behaviour})
