"""The `critic` command."""

import io
import json
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from critic.background import collectors
from critic.cli.parser import parse
from critic.errors import CancelledError, CriticError


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status 0 if all passed, 1 if an image did not, and 2 if any of the job could not be done."""
    argv = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A Windows pipe cannot take every character.
    try:
        status = _perform(vars(parse(argv)))
        _collect()
    except BrokenPipeError:  # The reader has seen enough, as `head` has.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except (Exception, KeyboardInterrupt) as error:
        message = _cause(error)
        if "--json" in argv:
            print(json.dumps({"error": message}), flush=True)
        print(message, file=sys.stderr)
        _collect(patient=not isinstance(error, KeyboardInterrupt))
        return 2
    return status


def _perform(arguments: dict[str, Any]) -> int:
    from critic.cli import commands
    from critic.cli.terminal import attended

    name, as_json = arguments.pop("command"), arguments.pop("json")
    if "yes" in arguments and name != "serve":  # It may take a while, or have a question.
        with attended(arguments.pop("yes")) as watch:
            outcome = getattr(commands, name)(**arguments, watch=watch)
    else:
        outcome = getattr(commands, name)(**arguments)
    print(json.dumps(outcome.data, indent=2) if as_json else "\n".join(outcome.lines), flush=True)
    return outcome.status


def _collect(*, patient: bool = True) -> None:
    """Wait for the answers to requests that were out when the work was stopped. The ledger has them either way."""
    if not (threads := collectors()):
        return
    if patient:
        print("A request is still out. Its answer is kept if you wait; Ctrl-C quits.", file=sys.stderr)
        with suppress(KeyboardInterrupt):
            for thread in threads:
                thread.join()
            return
    os._exit(2)  # Python itself would wait for those threads.


def _cause(error: BaseException) -> str:
    match error:
        case CancelledError() | KeyboardInterrupt():
            return "Stopped."
        case MemoryError():
            return "The computer ran out of memory."
        case CriticError() | OSError():
            return str(error)
    traceback.print_exception(error)  # Left to Python, it would exit with 1, which says that an image did not pass.
    return "Something went wrong inside Style Critic. The details are above."
