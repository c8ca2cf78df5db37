"""One browser window: what it has open and selected, and the tasks that it waits for."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

from critic.errors import InputError
from critic.files import write_whole
from critic.jobs import Job, Request, Setup, exporting
from critic.jobs.audit import Item
from critic.jobs.queue import Lane, Task
from critic.records import fingerprint
from critic.reports.export import Contents
from critic.studio.editor import Editor
from critic.studio.links import Links
from critic.studio.settings import Settings
from critic.studio.state import StudioState
from critic.watch import Watch
from critic.workspace.library import Search

T = TypeVar("T")
NOTICE_SECONDS = 5


class Notice(NamedTuple):
    text: str
    until: float = float("inf")
    fault: bool = False
    undo: Mapping[str, str] | None = None  # The action that takes it back, as its `act` and its arguments.
    link: str | None = None  # The file that the browser is to save.
    details: Sequence[object] = ()


class Session:
    def __init__(self, state: StudioState, links: Links, scratch: Path, window: str = "") -> None:
        """`window` is the browser tab's own name, which outlasts a reload."""
        self.state, self.links, self._scratch = state, links, scratch
        self.workspace, self.library, self.queue = state.workspace, state.workspace.library, state.queue
        self.settings = self.opened_with = state.windows.get(window) or Settings.load(self.workspace)
        self.token, self._window = uuid4().hex, window
        state.warm_up(self.settings.backend("judge"))
        self.turn = threading.Lock()  # An action and a redrawing never overlap.
        self.page = "make"
        self.acted = False  # Until the designer does more than look, no model starts unasked.
        self.last_action: tuple[object, float] = None, 0  # With the time at which it ended.
        self.turns = 0  # Of actions and typing. The poll finds a change to it.
        self.refusals = 0  # After one, a form is drawn anew with the values that are in force.
        self.lengths: dict[str, int] = {}  # How much is shown of each list that has been opened further.
        self.shown: dict[int, object] = {}  # What each display was last sent.
        self.notice: Notice | None = None
        self.tasks: dict[str, Task] = {}  # This window's own, by what they are for.
        self._endings: list[tuple[Task, Callable[[Task], object]]] = []
        self._editor: Editor | None = None

        self.run = next(iter(self.workspace.runs.recent(1)), "")
        self.attempt = 0  # 0 follows the run: its newest attempt while it goes on, and then its best.
        self.versus = 0
        self.awaited = 0  # The number of an attempt that was asked for. Once it is there, the page follows the run.
        self.unjudged: list[Item] = []  # Uploads that the judge failed on.
        self.audit = ""  # Empty for the latest.
        self.served: dict[str, list[str]] = {}  # The models that a local server listed, by its address.
        self.search = Search()
        self.picked: set[int] = set()
        self.skipped = {"library": 0, "batch": 0}  # How many come before the page that is open.
        self.seen: list[int] = []  # The images that were rated or skipped, in order.
        self.revisiting: int | None = None

    @property
    def editor(self) -> Editor:
        if self._editor is None or self._editor.name != self.settings.guideline:
            self._editor = Editor(self.workspace, self.settings.guideline)
        return self._editor

    @property
    def identity(self) -> str:
        """That of the open guideline."""
        return self.workspace.identity(self.settings.guideline).id

    @property
    def judging(self) -> Request:
        return self.settings.judging(self.state.keys)

    @property
    def setup(self) -> Setup:
        return self.state.setup(self.judging)

    def slot(self, work: str) -> str:
        """For work on the open guideline. Windows share it only if they judge alike."""
        return f"{work} {self.identity} {fingerprint(self.settings.backend('judge'), self.settings.pass_mark)}"

    def set(self, **changes: Any) -> None:
        self.settings = self.settings.changed(self.workspace, **changes)
        self.state.windows[self._window] = self.settings

    def open(self, run: str, attempt: int = 0) -> None:
        self.run, self.attempt, self.versus, self.awaited = run, attempt, 0, 0

    def first(self, name: str, items: Iterable[T], count: int) -> list[T]:
        """As much of a list as is shown, which is `count` items until the designer asks for more."""
        return list(islice(items, self.lengths.get(name, count)))

    @property
    def live_notice(self) -> Notice | None:
        return self.notice if self.notice and time.monotonic() < self.notice.until else None

    def say(self, text: str, *, fault: bool = False, undo: Mapping[str, str] | None = None) -> None:
        """A fault, or a notice with a way back, stays until the next action."""
        self.notice = Notice(text, float("inf") if fault or undo else time.monotonic() + NOTICE_SECONDS, fault, undo)

    def start(self, name: str, lane: Lane, job: Job[Any], then: Callable[[Task], object]) -> None:
        """Queue a job of this window's. `then` is called once it has ended."""
        if (before := self.tasks.get(name)) and before.state == "asking":
            self.queue.stop(before.slot)
        self.tasks[name] = task = self.queue.add(f"{name} {uuid4().hex}", lane, job)
        self._endings.append((task, then))

    def catch_up(self) -> None:
        for ending in [ending for ending in self._endings if not ending[0].busy]:
            self._endings.remove(ending)
            ending[1](ending[0])

    def follow(
        self, slot: str, stamp: object, plan: Callable[[], Job[Any] | None], *, quick: Callable[[], bool] = bool
    ) -> None:
        """Keep a result up to date. Work that was due before the studio opened waits for a yes, unless `quick`."""

        def job() -> Job[Any] | None:
            planned, wanted = plan(), self.acted or self.queue.get(slot) or quick()
            return planned and (
                planned if wanted or planned.question else replace(planned, warning="It can take a minute.")
            )

        self.queue.follow(slot, stamp, job)

    def offer(self, name: str, write: Callable[[Path, Watch], Sequence[object] | None]) -> None:
        """Have a file written in the background, for the browser to save. `write` gives what it left out."""
        path = self._scratch / uuid4().hex / name

        def work(watch: Watch) -> Sequence[object]:
            watch.report(f"Preparing {name}")
            return write(path, watch) or ()

        def ready(task: Task) -> None:
            link = None if task.error else self.links.download(path)
            self.notice = Notice(task.error or name, fault=bool(task.error), link=link, details=task.result or ())

        self.start("download", "files", Job(self.workspace, work), ready)

    def offer_page(self, name: str, draw: Callable[[], bytes]) -> None:
        self.offer(name, lambda to, _: write_whole(to, draw()))

    def offer_export(self, name: str, runs: Sequence[str], contents: Contents, only: Collection[int] | None) -> None:
        def write(to: Path, watch: Watch) -> Sequence[object]:
            made = exporting.export(self.workspace, runs, to, contents, only).run(watch)
            if not (made.images or contents.rejects):
                raise InputError(f"No image has passed or been approved. {' '.join(map(str, made.left_out[:1]))}")
            return made.left_out

        self.offer(f"{name}.zip", write)
