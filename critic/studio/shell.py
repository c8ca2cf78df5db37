"""How the pages are wired. An action changes the session, and one function then redraws whatever has changed.

It also runs when the window's poll finds a change, and sends nothing to a display that is up to date.
Drawing only reads. What must happen after a change, such as scoring again, is done by the followers before it.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import gradio as gr
from gradio.blocks import Block
from pydantic import ConfigDict, ValidationError, validate_call

from critic.errors import CriticError
from critic.jobs.queue import UNEXPECTED, log
from critic.records import first_fault
from critic.studio.rendering import render
from critic.studio.session import Session

STATIC = Path(__file__).with_name("static")
FRAME = '<div class="view"></div>'
WINDOW = "() => (sessionStorage.window ??= String(Math.random()))"
TWICE = 1.0  # Seconds within which the same action again is taken for a double click.
# Plain requests. Gradio's queue can close its stream just as an event joins, and that event then never ends.
QUIETLY: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private", "queue": False}
Handler = Callable[..., Any]


@dataclass(frozen=True)
class Display:
    page: str  # Empty if it is on every page.
    components: Sequence[Block]
    values: Callable[[Session], Sequence[Any]]


class Shell:
    def __init__(self) -> None:
        self.session = gr.State()
        self.page = ""  # The one that is being laid out.
        self._displays: list[Display] = []
        self._followers: list[tuple[str, Callable[[Session], object]]] = []
        self._views: list[gr.HTML] = []
        self._actions: dict[str, Handler] = {}
        self._nudge = gr.Textbox(visible="hidden")  # An action changes it, to have the page drawn at once.

    def view(self, template: str, values: Callable[[Session], dict[str, Any]]) -> None:
        """A part of the page that a template draws."""

        def html(session: Session) -> list[str]:
            try:
                return [render(template, session=session, **values(session))]
            except CriticError as error:
                return [render("fault", message=str(error))]

        script = (STATIC / "view.js").read_text("utf-8")
        view = gr.HTML("", html_template=FRAME, js_on_load=script, apply_default_css=False, elem_id=template)
        self._views.append(view)
        self.show([view], html)

    def show(
        self, components: Sequence[Block], values: Callable[[Session], Sequence[Any]], *, ahead: bool = False
    ) -> None:
        """Send the components these values whenever they differ from the last that were sent.

        Values that are sent `ahead` are there before their page is opened, so they cannot land on what is typed.
        """
        self._displays.append(Display("" if ahead else self.page, components, values))

    def follow(self, follower: Callable[[Session], object]) -> None:
        """While this page is open, the follower starts any work that a changed file or an ended task calls for."""
        self._followers.append((self.page, follower))

    def actions(self, *handlers: Handler) -> None:
        """What templates may name in `data-act`. The fields of the button or form are the keyword arguments."""
        check = validate_call(config=ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False))
        self._actions |= {handler.__name__: check(handler) for handler in handlers}

    def on(
        self,
        triggers: Sequence[Any],
        handler: Handler,
        *inputs: Any,
        clears: Sequence[Any] = (),
        typing: bool = False,
        looking: bool = False,
    ) -> None:
        """Call the handler with the session and the inputs' values. Of quick `typing`, only the last is sure to count.

        Listen to a text box's `change`: its `input` misses pasting and deleting.
        """

        def act(session: Session | None, *values: Any) -> Any:
            name = None if typing or looking else (handler, values)
            _perform(session, lambda session: handler(session, *values), name, keep_notice=typing)
            return None if typing else dict.fromkeys(clears, "") | {self._nudge: uuid4().hex}

        mode, outputs = ("always_last", []) if typing else ("multiple", [self._nudge, *clears])
        gr.on(triggers, act, [self.session, *inputs], outputs, trigger_mode=mode, **QUIETLY)

    def act(self, session: Session | None, name: str, fields: dict[str, Any]) -> None:
        _perform(session, partial(self._actions[name], **fields), (name, fields))

    def finish(self, app: gr.Blocks, arrive: Callable[[str], Session]) -> None:
        def act(session: Session | None, event: gr.EventData) -> str:
            self.act(session, event.act, event.fields)
            return uuid4().hex

        submits, outputs = [view.submit for view in self._views], [self.session, self._nudge]
        gr.on(submits, act, self.session, self._nudge, trigger_mode="multiple", **QUIETLY)
        app.load(lambda window: (arrive(window), uuid4().hex), self._nudge, outputs, js=WINDOW, **QUIETLY)
        # One listener for both, so that a page has one drawing under way at most. Two could arrive in either order.
        triggers = [self._views[-1].input, self._nudge.change]
        parts = [component for display in self._displays for component in display.components]
        gr.on(triggers, self.redraw, self.session, parts, trigger_mode="always_last", **QUIETLY)

    def redraw(self, session: Session | None) -> Any:
        if session is None:  # The page is from before a restart, or has not finished loading.
            return {self._views[-1]: render("stale")}
        updates: dict[Block, Any] = {}
        with session.turn:
            for page, follower in reversed(self._followers):
                if page in ("", session.page):
                    _safely(follower, session)
            for index, display in enumerate(self._displays):
                values = _safely(display.values, session) if display.page in ("", session.page) else ()
                if values and repr(values) != session.shown.get(index):
                    session.shown[index] = repr(values)
                    updates |= zip(display.components, values, strict=True)
        return updates or gr.skip()


def _safely(part: Callable[[Session], Any], session: Session) -> Any:
    """Nothing if it fails: one broken part does not stop the others, and a view shows its own fault."""
    try:
        return part(session)
    except CriticError:
        return ()
    except Exception:
        if not session.notice or session.notice.text != UNEXPECTED:
            log.exception("A part of the page could not be drawn")
            session.say(UNEXPECTED, fault=True)
        return ()


def _perform(
    session: Session | None, action: Callable[[Session], object], name: object, *, keep_notice: bool = False
) -> None:
    """`name` tells one action from another. Typing and turning the pages have none, and count as no action."""
    if session is None:
        return
    with session.turn:
        if name and name == session.last_action[0] and time.monotonic() - session.last_action[1] < TWICE:
            return
        session.turns += 1
        session.acted |= bool(name)
        session.last_action = None, 0
        if not keep_notice:
            session.notice = None
        try:
            action(session)
            session.last_action = name, time.monotonic()
            return
        except ValidationError as error:
            session.say(f"Bad value for {first_fault(error)}.", fault=True)
        except CriticError as error:
            session.say(str(error), fault=True)
        except Exception:
            log.exception("An action failed")
            session.say(UNEXPECTED, fault=True)
        session.refusals += 1
