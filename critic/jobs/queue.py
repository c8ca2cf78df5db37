"""Jobs that go on in the background, whatever becomes of the page that asked for them."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from critic.errors import CancelledError, CriticError
from critic.jobs.job import Job
from critic.watch import Progress, Watch

# Each lane does one task at a time, so a long run holds up neither an audit nor the scoring of an edit.
# Tasks that wait for a server have lanes of their own, so that free local work never queues behind one.
Lane = Literal["making", "checking", "live", "files"]
UNEXPECTED = "Something went wrong inside Style Critic. The terminal that started it has the details."
PAUSE = 0.2  # Seconds for the next keystroke to make live work needless.
log = logging.getLogger("critic")


@dataclass(eq=False)
class Task:
    slot: str
    lane: Lane
    servers: tuple[str, ...] = ()
    stamp: object = None  # What its result depends on.
    result: Any = None
    state: Literal["asking", "waiting", "running", "done"] = "done"
    question: str = ""  # While it is asking.
    error: str = ""
    progress: Progress = field(default=Progress("Starting"))
    watch: Watch = field(default_factory=Watch)
    thread: threading.Thread | None = None

    @property
    def busy(self) -> bool:
        return self.state != "done"

    def hear(self, progress: Progress) -> None:
        self.progress = Progress(progress.message, progress.fraction, progress.preview or self.progress.preview)


class Queue:
    """The latest task of each slot. A slot is a name for what is being done, such as a run's id."""

    def __init__(self) -> None:
        self._slots: dict[str, Task] = {}
        self._alive: list[Task] = []  # In the order in which they came.
        self._changed = threading.Condition()
        self._turns = 0

    def get(self, slot: str) -> Task | None:
        return self._slots.get(slot)

    @property
    def revision(self) -> object:
        """Different once any task has begun, moved on or ended."""
        with self._changed:
            return self._turns, [
                (task.progress.message, task.progress.fraction, id(task.progress.preview)) for task in self._alive
            ]

    def busy(self, lane: Lane) -> list[str]:
        with self._changed:
            return [slot for slot, task in self._slots.items() if task.lane == lane and task.busy]

    def add(self, slot: str, lane: Lane, job: Job[Any], stamp: object = None) -> Task:
        """Queue the job. One that has a question waits for its yes."""
        with self._changed:
            if (before := self.get(slot)) and before.state in ("waiting", "running"):
                raise CriticError("That is already under way. Wait for it, or stop it first.")
            return self._start(Task(slot, lane, stamp=stamp), job)

    def follow(self, slot: str, stamp: object, plan: Callable[[], Job[Any] | None]) -> None:
        """Keep a result up to date. A new stamp ends the older task, whose result is shown until there is a newer."""
        if (before := self.get(slot)) and before.stamp == stamp:
            return
        task, job = Task(slot, "live", stamp=stamp), None
        try:
            job = plan()
        except CriticError as error:
            task.error = str(error)
        task.result = before.result if before and job else None
        with self._changed:
            self._start(task, job)

    def agree(self, slot: str, question: str) -> None:
        """A yes holds only for the question that was on screen."""
        with self._changed:
            if (task := self.get(slot)) and task.state == "asking" and task.question == question:
                self._set(task, "waiting")

    def stop(self, slot: str) -> None:
        with self._changed:
            if task := self.get(slot):
                task.watch.stop.set()
                self._set(task, "running" if task.state == "running" else "done")

    def wait(self) -> None:
        """Until all that is queued has ended or has a question."""
        with self._changed:
            self._changed.wait_for(lambda: all(task.state == "asking" for task in self._alive))

    def close(self) -> None:
        for slot in list(self._slots):
            self.stop(slot)
        self.wait()

    def _start(self, task: Task, job: Job[Any] | None) -> Task:
        before = self.get(task.slot)
        self.stop(task.slot)
        self._slots[task.slot] = task
        self._turns += 1
        if job:
            task.servers, task.question = job.servers, job.question
            task.state, task.watch = "asking" if job.question else "waiting", Watch(task.hear, previews=True)
            task.watch.ask = partial(self._ask, task)
            task.thread = threading.Thread(
                target=self._perform, args=(task, job, before and before.thread), daemon=True
            )
            self._alive.append(task)
            task.thread.start()
        return task

    def _perform(self, task: Task, job: Job[Any], before: threading.Thread | None) -> None:
        try:
            if before:
                before.join()
            task.watch.stop.wait(PAUSE * (task.lane == "live"))
            self._take_turn(task)
            task.result = job.run(task.watch)
        except CancelledError:
            pass
        except CriticError as error:
            task.error = str(error)
        except Exception:
            log.exception("A task failed")
            task.error = UNEXPECTED
        with self._changed:
            self._alive.remove(task)
            self._set(task, "done")

    def _ask(self, task: Task, question: str) -> bool:
        """A question in the midst of work. Others may use the lane meanwhile."""
        with self._changed:
            task.question = question
            self._set(task, "asking")
        self._take_turn(task)
        return True

    def _take_turn(self, task: Task) -> None:
        def is_next() -> bool:
            lane = [other for other in self._alive if (other.lane, other.servers) == (task.lane, task.servers)]
            waiting = [other for other in lane if other.state == "waiting"]
            return waiting[:1] == [task] and all(other.state != "running" for other in lane)

        with self._changed:
            self._changed.wait_for(lambda: task.watch.stop.is_set() or is_next())
            if task.watch.stop.is_set():
                raise CancelledError
            self._set(task, "running")

    def _set(self, task: Task, state: Any) -> None:
        task.state = state
        self._turns += 1
        self._changed.notify_all()
