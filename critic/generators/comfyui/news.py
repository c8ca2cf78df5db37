"""A job's progress, from ComfyUI's socket. The work goes on without it, since a proxy may pass no socket."""

import json
from contextlib import ExitStack, suppress
from uuid import uuid4

import httpx2
from httpx2.websockets import HTTPXWSException, WebSocketSession
from wsproto.events import BytesMessage, TextMessage

from critic.generators.received import opened
from critic.watch import Watch

TICK = 0.2  # Seconds between looks for a stop.
FAULTS = (httpx2.HTTPError, HTTPXWSException)
PREVIEW = (1).to_bytes(4, "big")  # Opens a binary message that holds a picture after its eighth byte.
LARGEST_PREVIEW = 8_000_000


class News:
    def __init__(self, http: httpx2.Client, closing: ExitStack, watch: Watch) -> None:
        self.client, self._watch = uuid4().hex, watch
        self._socket: WebSocketSession | None = None
        self._progress: tuple[str, float | None] | None = None  # None until our job has started.
        with suppress(*FAULTS):
            opening = http.websocket("/ws", params={"clientId": self.client}, max_message_size_bytes=LARGEST_PREVIEW)
            self._socket = closing.enter_context(opening)

    def pass_on(self, job: str) -> bool:
        """Tell the watch of the next message, if one comes soon. True if it says that the job has ended."""
        message = self._next()
        if self._watch.stop.is_set():
            self._watch.report("Stopping")
        # A preview does not say whose job it shows.
        if isinstance(message, BytesMessage) and message.data[:4] == PREVIEW and self._progress:
            self._watch.report(*self._progress, opened(bytes(message.data[8:])) if self._watch.previews else None)
        if not isinstance(message, TextMessage):
            return False
        news = json.loads(message.data)
        if not isinstance(data := news.get("data"), dict) or data.get("prompt_id") != job:
            return False
        if news["type"] == "execution_start":
            self._tell("Drawing in ComfyUI", None)
        elif news["type"] == "progress" and data["max"]:
            self._tell(f"Drawing in ComfyUI, step {data['value']} of {data['max']}", data["value"] / data["max"])
        return news["type"] == "executing" and data.get("node") is None

    def _tell(self, message: str, fraction: float | None) -> None:
        self._progress = message, fraction
        self._watch.report(message, fraction)

    def _next(self) -> object:
        try:
            return self._socket.receive(TICK) if self._socket else self._watch.stop.wait(TICK)
        except TimeoutError:
            return None
        except FAULTS:
            self._socket = None
            return None
