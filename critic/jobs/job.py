"""Work that has been priced. Cost and consent are asked here, and what was agreed becomes a hard limit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from critic.background import until_stopped
from critic.errors import CancelledError, InputError
from critic.money import ROUNDING, dollars
from critic.watch import Watch
from critic.workspace import Workspace
from critic.workspace.ledger import Ledger

T = TypeVar("T")


@dataclass(frozen=True)
class Job(Generic[T]):
    workspace: Workspace
    work: Callable[[Watch], T]
    cost: float = 0.0  # The worst case, in US dollars.
    least: float = 0.0  # That of its first step. A budget may have cut `cost` to less.
    count: int = 1  # Of the things that it is paid for.
    things: str = ""
    warning: str = ""  # What else needs a yes.
    servers: tuple[str, ...] = ()  # Those that it waits for.
    run_id: str = ""
    batch_id: str = ""  # Its spend counts against the batch's budget until a pass over the batch has ended.
    if_stopped: Callable[[], T] | None = None  # The result, where a stop leaves one.

    @property
    def question(self) -> str:
        """What the user agrees to by starting it. Empty for free work."""
        subject = f"The {self.count} {self.things}" if self.count > 1 else "This"
        return f"{self.warning} {f'{subject} can cost up to {dollars(self.cost)}.' * bool(self.cost)}".strip()

    def confirm(self, watch: Watch) -> None:
        """For commands and programs, where choosing a paid back end for one image or brief is consent enough."""
        if self.warning or (self.cost and self.count > 1):
            watch.confirm(self.question)
        if self.cost:
            watch.report(self.question)

    def require_budget(self) -> None:
        """Refuse work that would stop before it began."""
        if self.least > self.cost + ROUNDING:
            left = f"${self.cost:.2f}"
            raise InputError(
                f"One attempt can cost up to {dollars(self.least)}, and the budget leaves {left}. Raise it."
            )

    def run(self, watch: Watch) -> T:
        watch = watch.charging(ledger := Ledger(self.workspace.database, self.cost, self.batch_id))
        try:
            result = until_stopped(lambda: self.work(watch), watch.stop) if self.servers else self.work(watch)
        except CancelledError:
            if not self.if_stopped:
                raise
            return self.if_stopped()
        if self.batch_id and not watch.stop.is_set():
            ledger.close_batch()
        return result
