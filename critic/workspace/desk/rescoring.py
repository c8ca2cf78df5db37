"""Judging stored images again after an edit. Nothing is drawn, and only what changed is asked."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from critic.backend import Backend
from critic.critique import Standard
from critic.errors import InputError
from critic.images import Picture
from critic.refine import Attempt
from critic.workspace.desk.desk import Desk
from critic.workspace.desk.settings import destination
from critic.workspace.desk.tasks import Task, price
from critic.workspace.library import Card
from critic.workspace.orders import Terms
from critic.workspace.runs import Run

PAUSE = 0.15  # Seconds for the next keystroke to make the work needless.


@dataclass(frozen=True)
class Rescoring:
    """A run under its guideline as that now stands. Its judge, its variant and any pass mark of its own stay."""

    desk: Desk
    run: Run
    terms: Terms
    standard: Standard

    @classmethod
    def of(cls, desk: Desk, run: Run) -> Self:
        terms = desk.workspace.runs.order(run.id).terms
        if isinstance(terms.rubric, str) and "://" in terms.rubric:  # Looking at a run asks nothing of a task app.
            terms = terms.model_copy(update={"rubric": desk.workspace.runs.standard(run.id).rubric})
        if _at_hand(desk, terms):
            return cls(desk, run, terms, desk.standard(terms).keeping(run.variant))
        terms = Terms(judge=terms.judge)
        return cls(desk, run, terms, desk.workspace.runs.standard(run.id))

    @property
    def attempts(self) -> list[Attempt]:
        """A round that is still being played is left to the loop."""
        return [a for a in self.run.attempts if not a.critique.error and (a.chosen or self.run.stopped)]

    def bill(self) -> list[float]:
        """The worst cost of each image that would go to a server."""
        if not (critic := self.desk.critic(self.terms)).remote:
            return []
        pictures = (Picture(attempt.critique.image) for attempt in self.attempts)
        new = (picture for picture in pictures if not critic.knows(picture, self.standard, self.run.brief))
        return [critic.worst_cost(self.standard, self.run.brief, picture) for picture in new]

    def perform(self, task: Task) -> None:
        critic = self.desk.critic(self.terms, task)
        standard = critic.proved(self.standard, task.watch) if self.attempts else self.standard
        for attempt in self.attempts:
            critique = critic.critique(Picture(attempt.critique.image), standard, self.run.brief, task.watch)
            if critique.error:
                raise InputError(critique.error)
            if not task.watch.stop.is_set():
                judged = attempt.model_copy(update={"critique": critique})
                self.desk.workspace.runs.note(self.run.id, judged, self.standard)

    def follow(self, chosen: Backend) -> Task:
        """Keep the stored critiques up to date for as long as the run is on screen. `chosen` is the judge in use."""

        def work(task: Task) -> None:
            task.watch.stop.wait(PAUSE)
            task.watch.report("Scoring again")
            self.perform(task)

        stamp = self.desk.stamp(self.terms), [(attempt.number, attempt.seed) for attempt in self.attempts]
        return self.desk.tasks.follow(f"scoring {self.run.id}", stamp, work, lambda: _question([self], chosen))


@dataclass(frozen=True)
class Changes:
    checked: int
    failing: Sequence[Card]
    passing: Sequence[Card]
    faults: Sequence[str]


def check_library(desk: Desk, guideline: str, chosen: Backend) -> None:
    """Judge all of a guideline's images again. The task's result is the `Changes`."""
    rescorings = [Rescoring.of(desk, desk.library.run(id)) for id in desk.library.runs(guideline)]

    def work(task: Task) -> Changes:
        checked, faults = 0, []
        for done, rescoring in enumerate(rescorings):
            task.watch.report(f"Checked {done} of {len(rescorings)} runs", done / len(rescorings))
            try:
                rescoring.perform(task)
                checked += len(rescoring.attempts)
            except InputError as error:
                faults.append(f"{rescoring.run.title}: {error}")
        task.watch.report("Comparing")
        changed = desk.library.take_changes(guideline)
        failing = [card for card in changed if not card.attempt.critique.image_pass]
        return Changes(checked, failing, [card for card in changed if card.attempt.critique.image_pass], faults)

    desk.tasks.add(library_slot(guideline), Task("checking", work), _question(rescorings, chosen))


def library_slot(guideline: str) -> str:
    return f"library {guideline}"


def _question(rescorings: Sequence[Rescoring], chosen: Backend) -> str:
    """Nothing is paid for unasked, or sent to the server of an older run while the page names another judge."""
    bills = [(rescoring.terms.judge, rescoring.bill()) for rescoring in rescorings]
    others = {destination(judge) for judge, bill in bills if bill and destination(judge) != destination(chosen)}
    sending = f"Images would go to {' and '.join(sorted(others))}, which judged them before. " if others else ""
    return (sending + price(sum(usd for _, bill in bills for usd in bill))).strip()


def _at_hand(desk: Desk, terms: Terms) -> bool:
    """A run from Python may have had no guideline file, and another's may have stayed on another machine."""
    with suppress(InputError):
        return bool(terms.guideline and desk.workspace.shelf.guideline_path(str(terms.guideline)))
    return False
