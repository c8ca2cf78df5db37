"""Disagree: rate images from the keyboard, see how the critic compares, and apply the calibration."""

from pathlib import Path
from typing import Any

import gradio as gr

from critic.critique.agreement import FEWEST
from critic.critique.calibration import Calibration
from critic.errors import InputError
from critic.jobs import agreement
from critic.jobs.audit import Item
from critic.reports.agreement import in_sentences
from critic.studio.session import Session
from critic.studio.shell import Shell
from critic.workspace.library import Card, Search


def build(shell: Shell) -> None:
    with gr.Row(elem_classes="columns"):
        with gr.Column(elem_classes="middle"):
            shell.view("rating", _rating)
        with gr.Column(elem_classes=["inspector", "wide"]):
            shell.view("agreement", _agreement)
    shell.follow(_follow_agreement)
    shell.actions(rate, go_back, rate_skipped, calibrate, uncalibrate)


def rate(session: Session, id: int, rating: int | None = None) -> None:
    """Without a rating, the image is skipped."""
    if rating:
        session.library.mark([id], rating=rating)
    session.seen, session.revisiting = [*(other for other in session.seen if other != id), id], None


def go_back(session: Session, id: int) -> None:
    session.seen, session.revisiting = [other for other in session.seen if other != id], id


def rate_skipped(session: Session) -> None:
    skipped = {card.id for card in _skipped(session)}
    session.seen = [id for id in session.seen if id not in skipped]


def calibrate(session: Session) -> None:
    task = session.queue.get(f"agreement {session.identity}")
    if not task or task.busy or not task.result or task.stamp != _stamp(session):
        raise InputError("The comparison is not up to date yet. Try again in a moment.")
    agreement.apply_fit(session.setup, task.result)
    session.say("The calibration is applied.")


def uncalibrate(session: Session) -> None:
    agreement.calibrate(session.setup, Calibration())


def _ratings(session: Session) -> list[agreement.Rating]:
    cards = session.library.find(Search(guideline=session.identity, showing="rated"))
    return [(Item(Path(card.attempt.critique.image), card.run.brief), card.marks.rating or 0) for card in cards]


def _stamp(session: Session) -> tuple[str, list[agreement.Rating]]:
    return session.state.stamp(session.judging), _ratings(session)


def _follow_agreement(session: Session) -> None:
    rated = (stamp := _stamp(session))[1]
    session.queue.follow(
        f"agreement {session.identity}",
        stamp,
        lambda: agreement.compare_with(session.setup, rated) if len(rated) >= FEWEST else None,
    )


def _coming(session: Session) -> list[Card]:
    search = Search(guideline=session.identity)
    again = session.library.find(search.replace(ids=(session.revisiting,))) if session.revisiting else []
    return again + session.library.find(search.replace(showing="not_rated", without=tuple(session.seen)), 2)


def _skipped(session: Session) -> list[Card]:
    return session.library.find(Search(guideline=session.identity, showing="not_rated", ids=tuple(session.seen)))


def _rating(session: Session) -> dict[str, Any]:
    return {"coming": _coming(session), "skipped": len(_skipped(session)), "rubric": session.setup.standard.rubric}


def _agreement(session: Session) -> dict[str, Any]:
    task, in_use = session.queue.get(f"agreement {session.identity}"), session.setup.standard.calibration
    found = task and task.result
    applied = bool(found and found.fit and found.fit.wins and found.fit.calibration == in_use)
    return {
        "count": len(_ratings(session)),
        "task": task,
        "agreement": found,
        "findings": found and in_sentences(found.replace(applied=applied)),
        "applied": applied,
        "calibrated": in_use not in (None, Calibration()),
    }
