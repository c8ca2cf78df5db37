"""Progress and questions on stderr, and Ctrl-C as a stop that loses nothing."""

import signal
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from critic.watch import Progress, Watch


@contextmanager
def attended(yes: bool = False) -> Iterator[Watch]:
    """A watch for someone at a terminal."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    bar = progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
    )
    task = bar.add_task("", visible=False)
    said: deque[object] = deque(maxlen=3)  # Drawing and judging take turns, and would repeat themselves.

    def show(news: Progress) -> None:
        bar.update(
            task, description=news.message, completed=100 * (news.fraction or 0), visible=news.fraction is not None
        )
        # A log gets a line for each tenth, in place of the bar.
        step = news.message if news.fraction is None else None if console.is_terminal else int(news.fraction * 10)
        if step is not None and step not in said:
            console.print(news.message if news.fraction is None else f"{news.message} ({news.fraction:.0%})")
        said.append(step)

    def ask(question: str) -> bool:
        if yes or not (sys.stdin and sys.stdin.isatty()):
            return yes
        bar.stop()
        answer = console.input(f"{question} Go ahead? [y/N] ", markup=False)
        bar.start()
        return answer.strip().lower() in ("y", "yes")

    def stop(*_: object) -> None:
        watch.stop.set()
        signal.signal(signal.SIGINT, usual)
        console.print("Stopping. Press Ctrl-C again to quit at once.")

    watch = Watch(show, ask=ask)
    usual = signal.signal(signal.SIGINT, stop)
    try:
        with bar:
            yield watch
    finally:
        signal.signal(signal.SIGINT, usual)
