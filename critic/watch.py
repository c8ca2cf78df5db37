"""The line between running work and whoever waits for it: progress and questions go out, a stop comes in."""

from __future__ import annotations

import threading
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING

from critic.errors import CancelledError, ConsentError
from critic.money import Account

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class Progress:
    message: str
    fraction: float | None = None
    preview: Image | None = None


class Watch:
    def __init__(
        self,
        listener: Callable[[Progress], object] = lambda _: None,
        *,
        previews: bool = False,
        ask: Callable[[str], bool] = lambda _: False,
    ) -> None:
        self.listener, self.ask = listener, ask
        self.previews = previews  # Whether anyone looks at previews, which take time to make.
        self.stop = threading.Event()
        self.account = Account()  # What paid requests are charged to.

    def report(self, message: str, fraction: float | None = None, preview: Image | None = None) -> None:
        """Tell of progress. This is also where work ends once it has been stopped."""
        if self.stop.is_set():
            raise CancelledError
        self.tell(message, fraction, preview)

    def tell(self, message: str, fraction: float | None = None, preview: Image | None = None) -> None:
        """As `report`, where work may not end."""
        self.listener(Progress(message, fraction, preview))

    def confirm(self, question: str) -> None:
        """Wait for the user's yes, and raise without it."""
        if not self.ask(question):
            raise ConsentError(f"{question} Pass --yes (in Python, yes=True) to go ahead.")

    def part(self) -> Watch:
        """A silent copy for one of many pieces of work, whose progress would hide the count. They stop together."""
        part = copy(self)
        part.listener, part.previews = lambda _: None, False
        return part

    def charging(self, account: Account) -> Watch:
        """A copy that pays from this account."""
        other = copy(self)
        other.account = account
        return other
