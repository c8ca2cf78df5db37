"""Serving the studio: its address, its login, and what keeps its page from reaching outside."""

import logging
import os
import secrets
import socket
import sys
import tempfile
import threading
import webbrowser
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from critic.errors import CriticError, InputError
from critic.guards import Guard, is_loopback
from critic.studio.state import StudioState
from critic.workspace import Workspace

LOGIN_VARIABLE = "CRITIC_LOGIN"
USUAL_PORT = 7860  # Tried first, since an installed desktop app remembers its address.
POLICY = "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'"


def launch(workspace: Workspace, *, host: str, port: int | None, open_browser: bool) -> None:
    """Serve until interrupted."""
    with serving(workspace, host, port) as (server, listener, address), suppress(KeyboardInterrupt):
        print(f"The studio is at {address}  (Ctrl+C closes it)", file=sys.stderr, flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()  # Some browsers block.
        server.run([listener])


@contextmanager
def serving(workspace: Workspace, host: str, port: int | None) -> Iterator[tuple[uvicorn.Server, socket.socket, str]]:
    """A server that is ready to run, the socket for it to run on, and its address."""
    login = os.environ.get(LOGIN_VARIABLE, "")
    if (login or not is_loopback(host)) and not all(login.partition(":")):
        raise InputError(f"Away from loopback the studio needs a login: set {LOGIN_VARIABLE} to user:password.")
    state = StudioState(workspace)
    with _listen(host, port) as listener, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # Gradio's own cache is shared between apps and never cleaned.
        os.environ.update(GRADIO_ANALYTICS_ENABLED="False", GRADIO_TEMP_DIR=str(Path(scratch, "uploads").resolve()))
        from critic.studio.app import mount

        app = mount(FastAPI(openapi_url=None), state, Path(scratch), local=is_loopback(host))
        server = _Server(
            uvicorn.Config(Guard(AuthMiddleware(app, login), host), log_level="error", timeout_graceful_shutdown=1)
        )
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}/"
        try:
            yield server, listener, address
        finally:
            state.queue.close()


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with suppress(OSError):
        return socket.create_server((host, port or USUAL_PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "there is no such address"
        where = f"port {port} of {host}" if port else host
        raise CriticError(f"Cannot listen on {where}: {cause}. Choose another, or leave it out.") from error


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """An open page never ends its stream, so it is cut off. That is no fault to print a traceback for."""
        logging.getLogger("uvicorn.error").setLevel(logging.CRITICAL)
        await super().shutdown(sockets)


class AuthMiddleware:
    """ASGI middleware: it asks for the login, if there is one, and tells the browser to load nothing from elsewhere."""

    def __init__(self, app: ASGIApp, login: str) -> None:
        self._app = app
        self._expected = b"Basic " + b64encode(login.encode()) if login else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Content-Security-Policy", POLICY)
            await send(message)

        app = self._app
        if self._expected and scope["type"] != "lifespan":
            offered = Headers(scope=scope).get("authorization", "").encode()
            if not secrets.compare_digest(offered, self._expected):
                ask = {"WWW-Authenticate": 'Basic realm="Style Critic", charset="UTF-8"'}
                app = PlainTextResponse("The studio needs its login.", 401, ask)
        await app(scope, receive, with_policy)
