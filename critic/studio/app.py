"""The Gradio app: the bar on top, a tab for each page, and the status line."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, get_args
from weakref import WeakValueDictionary

import gradio as gr
from fastapi import FastAPI, Response

from critic.guards import MOST_UPLOAD_MB, is_loopback
from critic.records import fingerprint
from critic.studio.links import ROUTE, Links
from critic.studio.pages import audits, batches, guideline, library, make, rate
from critic.studio.rendering import render
from critic.studio.session import Session
from critic.studio.settings import Role, Settings
from critic.studio.shell import STATIC, Shell
from critic.studio.state import StudioState
from critic.studio.theme import theme

CHANGES = "/changes/{token}"


def mount(app: FastAPI, state: StudioState, scratch: Path, *, local: bool) -> FastAPI:
    """`local` says that whoever visits sits at this computer, and so may name its folders."""
    links, sessions = Links(), WeakValueDictionary[str, Session]()

    def arrive(window: str) -> Session:
        session = Session(state, links, scratch, window)
        return sessions.setdefault(session.token, session)

    def changes(token: str) -> Response:
        session = sessions.get(token)
        return Response(
            fingerprint(session and (state.revision(), session.turns, session.live_notice)),
            headers={"Cache-Control": "no-store"},
        )

    app.get(ROUTE)(links.answer)
    app.get(CHANGES)(changes)
    for route in ("file", "proxy"):  # Gradio's own ways to a file or another site, of which the page needs neither.
        app.api_route(f"/gradio_api/{route}{{rest:path}}", methods=["GET", "HEAD"])(lambda: Response(status_code=403))
    return gr.mount_gradio_app(
        app,
        lay_out(arrive, local=local)[0],
        "/",
        theme=theme(),
        head=render(
            "head",
            css=_static("studio.css"),
            script=_static("page.js"),
            idiomorph=_static("idiomorph/idiomorph.min.js"),
        ),
        favicon_path=str(STATIC / "icon.svg"),
        pwa=True,
        max_file_size=f"{MOST_UPLOAD_MB}mb",
        footer_links=[],
        run_history=False,
        enable_monitoring=False,
        show_error=False,
        ssr_mode=False,
        mcp_server=False,
    )


def lay_out(arrive: Callable[[str], Session], *, local: bool) -> tuple[gr.Blocks, Shell]:
    pages: dict[str, Callable[[Shell], None]] = {
        "make": make.build,
        "guideline": guideline.build,
        "rate": rate.build,
        "library": library.build,
        "batches": batches.build,
        "audits": partial(audits.build, local=local),
    }
    with gr.Blocks(title="Style Critic", fill_width=True, analytics_enabled=False) as blocks:
        shell = Shell()
        gr.HTML(render("wordmark"), js_on_load=None, apply_default_css=False, elem_id="wordmark")
        chosen = gr.Dropdown([], label="Guideline", container=False, filterable=False, elem_id="chosen")
        shell.show([chosen], _guidelines)
        shell.on([chosen.input], _choose, chosen)
        with gr.Tabs(elem_id="pages"):
            for shell.page, build in pages.items():
                with gr.Tab(shell.page.title(), elem_id=f"{shell.page}-page") as tab:
                    build(shell)
                shell.on([tab.select], partial(_turn_to, page=shell.page), looking=True)
        shell.page = ""
        shell.follow(_keep_up)
        shell.view("status", _status)
        shell.actions(agree, stop, retry, dismiss, show_more)
        shell.finish(blocks, arrive)
    return blocks, shell


def agree(session: Session, slot: str, question: str) -> None:
    session.queue.agree(slot, question)


def stop(session: Session, slot: str) -> None:
    session.queue.stop(slot)


def retry(session: Session, slot: str) -> None:
    """Without its stamp, the task is out of date, and its follower starts another."""
    if task := session.queue.get(slot):
        task.stamp = None


def dismiss(session: Session) -> None:
    session.notice = None


def show_more(session: Session, of: str, shown: int) -> None:
    session.lengths[of] = 4 * shown


def _keep_up(session: Session) -> None:
    if (name := session.settings.guideline) not in session.workspace.catalog.files("guideline"):
        session.set(guideline=Settings().guideline)
        session.say(f"The guideline {name} has been renamed or deleted.", fault=True)
    session.catch_up()


def _static(name: str) -> str:
    return (STATIC / name).read_text("utf-8")


def _turn_to(session: Session, page: str) -> None:
    session.page = page


def _guidelines(session: Session) -> list[Any]:
    return [gr.update(choices=sorted(session.workspace.catalog.files("guideline")), value=session.settings.guideline)]


def _choose(session: Session, name: str) -> None:
    session.set(guideline=session.workspace.catalog.find("guideline", name).stem)


def _status(session: Session) -> dict[str, Any]:
    download = session.tasks.get("download")
    servers = {role: session.settings.backend(role).server for role in get_args(Role)}
    return {
        "servers": servers,
        "outside": list(dict.fromkeys(host for host in servers.values() if host and not is_loopback(host))),
        "notice": session.live_notice,
        "changes": CHANGES.format(token=session.token),
        "download": download if download and download.busy else None,
        "queued": len(session.queue.busy("making")),
    }
