"""Keeping stored results up to date, after an edit or a changed file."""

from typing import Any

from critic.jobs import Job
from critic.jobs.rescoring import Rescoring, rescore
from critic.jobs.setup import request_of
from critic.studio.session import Session
from critic.workspace.library import Search

REFERENCES = "changed references"


def run_slot(id: str) -> str:
    return f"scoring {id}"


def run(session: Session, id: str) -> None:
    """The run on screen is judged by its guideline as that now stands."""
    if id:
        images = list(session.library.of_run(id))
        stamp = session.state.stamp(request_of(session.workspace, id)), images
        session.follow(run_slot(id), stamp, lambda: _rescore(session, [id]))


def references(session: Session) -> None:
    """Images whose reference pictures have changed are judged again."""
    outdated = Search(showing="outdated")
    session.follow(REFERENCES, session.library.outdated(), lambda: _rescore(session, session.library.run_ids(outdated)))


def _rescore(session: Session, ids: list[str]) -> Job[Any] | None:
    rescorings = (Rescoring.of(session.workspace, id, session.state.keys.unlock) for id in ids)
    due = [rescoring for rescoring in rescorings if rescoring.attempts]
    return rescore(session.workspace, due, session.judging.judge) if due else None
