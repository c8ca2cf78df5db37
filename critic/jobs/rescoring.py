"""Judging stored images again after a change. Nothing is drawn, and only what changed is asked."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

from critic.backend import Backend
from critic.errors import CriticError, InputError
from critic.images import Picture
from critic.jobs.job import Job
from critic.jobs.setup import Setup, prepare_run, request_of
from critic.refine import Attempt
from critic.watch import Watch
from critic.workspace import Run, Workspace
from critic.workspace.library import Card, Search

Unlock = Callable[[Backend], Backend]  # Gives a judge its key.


@dataclass(frozen=True)
class Rescoring:
    """A run under its guideline as that now stands. Its judge, its variant and any pass mark of its own stay."""

    run: Run
    setup: Setup

    @classmethod
    def of(cls, workspace: Workspace, id: str, unlock: Unlock = lambda judge: judge) -> Self:
        request = request_of(workspace, id)
        return cls(workspace.runs.get(id), prepare_run(workspace, id, request.replace(judge=unlock(request.judge))))

    @property
    def attempts(self) -> list[Attempt]:
        """Those that were judged by anything else. A round that is still being played is left to the loop."""
        runs, standards = self.setup.workspace.runs, self.setup.workspace.standards
        now = standards.record(self.setup.standard)
        judged = (attempt for attempt in self.run.attempts if attempt.chosen and not attempt.critique.error)
        return [a for a in judged if standards.stored(runs.standard_id(self.run.id, a)).replace(name=now.name) != now]

    def bill(self) -> list[float]:
        """The worst cost of each image that would go to a server."""
        critic, standard, brief = self.setup.critic, self.setup.standard, self.run.brief
        pictures = (Picture(attempt.critique.image) for attempt in self.attempts) if critic.remote else ()
        return [
            critic.worst_cost(standard, brief, each) for each in pictures if not critic.knows(each, standard, brief)
        ]

    def perform(self, watch: Watch) -> None:
        if not (attempts := self.attempts):
            return
        self.setup.keep_identity()
        critic, watch = self.setup.critic, watch.charging(watch.account.for_run(self.run.id))
        standard = critic.proved(self.setup.standard, watch)
        for attempt in attempts:
            critique = critic.critique(Picture(attempt.critique.image), standard, self.run.brief, watch)
            if critique.error:
                raise InputError(critique.error)
            watch.report("Scoring again")  # After a stop, a newer text is on its way.
            self.setup.workspace.runs.note(self.run.id, attempt.replace(critique=critique), standard)


@dataclass(frozen=True)
class Changes:
    checked: int
    faults: Sequence[str]
    failing: Sequence[Card] = field(default_factory=list)
    passing: Sequence[Card] = field(default_factory=list)


def rescore(workspace: Workspace, rescorings: Sequence[Rescoring], chosen: Backend) -> Job[Changes]:
    """Nothing is sent unasked to the server of an older run, while `chosen` is another judge."""

    def work(watch: Watch) -> Changes:
        checked, faults = 0, []
        for done, rescoring in enumerate(rescorings):
            watch.report(
                f"Checked {done} of {len(rescorings)} runs" if done else "Scoring again", done / len(rescorings)
            )
            try:
                rescoring.perform(watch)
                checked += len(rescoring.run.attempts)
            except InputError as error:
                faults.append(f"{rescoring.run.title}: {error}")
        return Changes(checked, faults)

    bills = [(rescoring.setup.request.judge.server, bill) for rescoring in rescorings if (bill := rescoring.bill())]
    servers = sorted({server for server, _ in bills})
    others = " and ".join(server for server in servers if server != chosen.server)
    warning = others and f"Images would go to {others}, which judged them before."
    return Job(workspace, work, cost=sum(sum(bill) for _, bill in bills), warning=warning, servers=tuple(servers))


def check_library(workspace: Workspace, guideline: str, chosen: Backend, unlock: Unlock) -> Job[Changes]:
    """Judge all of a guideline's images again, and give those that newly pass or fail."""
    ids = workspace.library.run_ids(Search(guideline=guideline))
    job = rescore(workspace, [Rescoring.of(workspace, id, unlock) for id in ids], chosen)

    def work(watch: Watch) -> Changes:
        changes, changed = job.work(watch), workspace.library.take_changes(guideline)
        failing = [card for card in changed if not card.attempt.critique.image_pass]
        return replace(changes, failing=failing, passing=[card for card in changed if card not in failing])

    return replace(job, work=work)


def follow_references(workspace: Workspace, runs: Iterable[str], watch: Watch) -> None:
    """Judge again, where that needs no server, the runs whose references have changed. The others stay outdated."""
    for id in runs:
        if any(attempt.critique.outdated for attempt in workspace.runs.get(id).attempts):
            with suppress(CriticError):
                if not (rescoring := Rescoring.of(workspace, id)).bill():
                    rescoring.perform(watch)
