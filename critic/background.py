"""Work that waits for a server. A request cannot be called back, so a stop ends only the wait for it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from critic.errors import CancelledError

T = TypeVar("T")
GRACE = 1.0  # Seconds for work to end by itself after a stop.
COLLECTOR = "remote work"


def collectors() -> list[threading.Thread]:
    """The threads of stopped work that still wait for a server's answer, to store what was paid for."""
    return [thread for thread in threading.enumerate() if thread.name == COLLECTOR]


def until_stopped(work: Callable[[], T], stop: threading.Event) -> T:
    """The result, or CancelledError soon after a stop. The work's thread then goes on, to collect its answer."""
    result: Future[T] = Future()

    def perform() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    (thread := threading.Thread(target=perform, name=COLLECTOR, daemon=False)).start()
    try:
        while not wait([result], 0.1).done:
            if stop.is_set() and not wait([result], GRACE).done:
                raise CancelledError
    except KeyboardInterrupt:
        stop.set()
        raise
    thread.join()
    return result.result()
