"""Choices that a text box cannot offer: a ComfyUI workflow, a local server's models, and the larger judge."""

from pathlib import Path
from typing import Any, Literal

from critic.errors import InputError
from critic.files import read_text, write_whole
from critic.generators.comfyui.workflow import Workflow
from critic.judges.local import LARGE_MODEL
from critic.records import fingerprint
from critic.remote import local_servers
from critic.studio.session import Session
from critic.studio.state import WARMING


def take_workflow(session: Session, upload: str) -> None:
    """Each version has its own folder, so a run that is resumed finds the one that it began with."""
    source = Path(upload)
    Workflow(source)
    text = read_text(source)
    write_whole(path := session.workspace.folder / "workflows" / fingerprint(text)[:12] / source.name, text.encode())
    session.set(workflow=str(path), prompt_node="")


def pick_prompt_node(session: Session, node: str) -> None:
    session.set(prompt_node=node)


def use_server(session: Session, name: Literal["Ollama", "LM Studio"]) -> None:
    _fill_in(session, judge="openai", judge_url=local_servers.ADDRESSES[name], judge_model="")
    backend = session.state.keys.unlock(session.settings.backend("judge"))
    session.served = {session.settings.judge_url: (models := local_servers.chat_models(backend))}
    if not models:
        raise InputError(f"{name} has no model yet. Download one there that reads images, such as Qwen3.5.")
    use_model(session, models[0])


def use_model(session: Session, model: str) -> None:
    _fill_in(session, judge_model=model)


def use_large_judge(session: Session) -> None:
    _fill_in(session, judge="local", local_judge_model=LARGE_MODEL)
    session.say(f"{LARGE_MODEL} judges from now on. To go back, clear its name under Advanced.")


def workflow(session: Session) -> dict[str, Any]:
    if session.settings.generator != "comfyui" or not session.settings.workflow:
        return {"name": "", "choices": {}}
    read = Workflow(Path(session.settings.workflow))
    return {"name": read.name, "choices": {} if read.is_plain else read.choices}


def judges(session: Session) -> dict[str, Any]:
    settings, warming = session.settings, session.queue.get(WARMING)
    return {
        "servers": local_servers.ADDRESSES,
        "models": session.served.get(settings.judge_url, ()) if settings.judge == "openai" else (),
        "larger": warming and warming.result and settings.backend("judge").model != LARGE_MODEL,
    }


def _fill_in(session: Session, **changes: str) -> None:
    """Change settings, and the controls that show them."""
    session.set(**changes)
    session.opened_with = session.settings
    session.shown.clear()
