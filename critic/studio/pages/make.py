"""Make an image: the brief and the queue, the run's attempts, and the critique of one."""

import base64
import io
from pathlib import Path
from typing import Any, Literal

import gradio as gr
from PIL import Image

from critic.backend import Backend
from critic.critique.record import FEEDBACK, Override
from critic.critique.standard import clean_brief
from critic.errors import InputError
from critic.images import Picture, encode
from critic.jobs import Request, runs
from critic.jobs.audit import Checker, Item
from critic.jobs.queue import Task
from critic.refine import Attempt
from critic.reports.export import Contents, slug
from critic.studio import following
from critic.studio.pages import controls
from critic.studio.session import Session
from critic.studio.shell import Shell
from critic.workspace.versions import Versions

RECENT = 6


def build(shell: Shell) -> None:
    with gr.Row(elem_classes="columns"):
        with gr.Column(elem_classes="side"):
            brief = gr.Textbox(label="Brief", lines=3, max_lines=8, placeholder="What should the image show?")
            generate = gr.Button("Generate", variant="primary")
            fields = controls.build(shell, brief)
            with gr.Accordion("Critique your own images", open=False):
                shown = gr.Textbox(label="What they should show", placeholder="Optional", max_lines=1)
                own = gr.UploadButton("Choose or drop images", file_count="multiple", size="sm", elem_classes="drop")
            shell.view("runs", _runs)
        with gr.Column(elem_classes="middle"):
            back = gr.UploadButton("Choose or drop its picture", size="sm", elem_classes="drop", visible=False)
            shell.view("stage", _stage)
        with gr.Column(elem_classes="inspector"):
            shell.view("critique", _critique)

    def start(session: Session, *values: Any) -> None:
        session.set(**dict(zip(fields, values, strict=True)))
        request = session.settings.request(session.state.keys, session.settings.brief)
        job = runs.start(session.workspace, request, queued=True)
        session.queue.add(job.run_id, "making", job)
        session.open(job.run_id)

    shell.on([generate.click, brief.submit], start, *fields.values())
    shell.on([own.upload], upload, own, shown)
    shell.on([back.upload], take_picture, back)
    shell.show([back], lambda session: [gr.update(visible=_waits_for_picture(session))])
    shell.follow(lambda session: following.run(session, session.run))
    shell.actions(open_run, compare, resume, repair, use_sketch, judge_again, export_run)
    shell.actions(overrule, tick, reword, withdraw)


def open_run(session: Session, run: str, attempt: int = 0) -> None:
    versus = session.versus if run == session.run and attempt else 0
    session.open(run, attempt)
    session.versus = versus


def compare(session: Session, attempt: int, versus: int) -> None:
    session.attempt, session.versus, session.awaited = attempt, versus, 0


def resume(session: Session, run: str, attempt: int | None = None, note: str = "", mask: str = "") -> None:
    """Make more attempts from this one or, without it, finish a run that was cut short.

    The run keeps its guideline and its size. `mask` is the painted area as a data URL, opaque where it was painted.
    """
    painted = Image.open(io.BytesIO(base64.b64decode(mask.partition(",")[2])), formats=["PNG"]) if mask else None
    area = painted and painted.getchannel("A")
    path = session.workspace.images.add(encode(area)).path if area and area.getbbox() else None
    _continue(session, run, start=attempt, note=note.strip() or None, mask=path)


def repair(session: Session, run: str, attempt: int, criterion: str) -> None:
    """One more attempt, which mends this fault and leaves the rest."""
    _continue(session, run, start=attempt, focus=criterion, attempts=1)


def take_picture(session: Session, path: str) -> None:
    """What another tool made of the open run's prompt."""
    _continue(session, session.run, Picture(path))


def _waits_for_picture(session: Session) -> bool:
    task = session.queue.get(session.run)
    return bool(session.run and session.workspace.runs.header(session.run).next and not (task and task.busy))


def use_sketch(session: Session, run: str) -> None:
    _continue(session, run, generator=Backend(name="sketch"))


def overrule(
    session: Session,
    run: str,
    attempt: int,
    criterion: str | None = None,
    status: Literal["met", "unmet", "not_applicable"] | None = None,
    score: int | None = None,
    note: str = "",
) -> None:
    """With neither a status nor a score, the note is saved beside the critic's own verdict."""
    brief, said = session.workspace.runs.header(run).brief, status or score or note.strip()
    word = Override(criterion=criterion, status=status, score=score, note=note.strip(), brief=brief) if said else None
    _override(session, run, attempt, criterion, word)


def tick(session: Session, run: str, attempt: int, criterion: str, met: bool) -> None:
    overrule(session, run, attempt, criterion, "met" if met else None)


def reword(session: Session, run: str, attempt: int, feedback: str) -> None:
    overrule(session, run, attempt, FEEDBACK, note=feedback)


def withdraw(session: Session, run: str, attempt: int, criterion: str | None = None) -> None:
    _override(session, run, attempt, criterion, None)


def export_run(session: Session, run: str, full: bool = False) -> None:
    accepted = (
        None
        if full
        else [c.id for c in session.library.of_run(run).values() if c.accepted or c.attempt.critique.outdated]
    )
    title = slug(session.workspace.runs.header(run).title)
    session.offer_export(title, [run], Contents(rejects=full, prompts=full, costs=full), accepted)


def upload(session: Session, paths: list[str], brief: str | None) -> None:
    _judge(session, [Item(Path(path), clean_brief(brief or "")) for path in paths])


def judge_again(session: Session) -> None:
    _judge(session, session.unjudged)


def _judge(session: Session, items: list[Item]) -> None:
    """The uploads are held until they have been judged, so that a fault or a Cancel loses none."""
    checker, session.unjudged = Checker(session.setup, items), items

    def show(task: Task) -> None:
        if not task.result:
            return
        outcomes = list(zip(items, checker.run_ids, task.result, strict=True))
        session.unjudged = [item for item, _, critique in outcomes if critique.error and _is_image(item.path)]
        if judged := [run for _, run, critique in outcomes if not critique.error]:
            session.open(judged[-1])
        if faults := [critique.error for critique in task.result if critique.error]:
            session.say(" ".join(dict.fromkeys(faults)), fault=True)

    session.start("upload", "checking", checker.check(kind="upload"), show)


def _is_image(path: Path) -> bool:
    try:
        return bool(Picture(path).size)
    except InputError:
        return False


def _continue(session: Session, run: str, image: Picture | None = None, /, **changes: Any) -> None:
    """The attempt that it starts from stays on screen, with its note and its painting, until a new one is there."""
    chosen = session.settings.drawing(session.state.keys)
    job = runs.resume(session.workspace, run, image, defaults=("pass_mark", "candidates", "budget"), **chosen | changes)
    job.require_budget()
    session.queue.add(run, "making", job)
    session.open(run, changes.get("start") or 0)
    session.awaited = session.workspace.runs.last_number(run) + 1


def _override(session: Session, id: str, number: int, criterion: str | None, word: Override | None) -> None:
    """The designer's word is about this attempt, so it stays on screen even if another is now the best."""
    run, session.attempt, session.awaited = session.workspace.runs.get(id), number, 0
    if not (attempt := next((attempt for attempt in run.attempts if attempt.number == number), None)):
        raise InputError("That image has been deleted.")
    if not attempt.chosen:
        raise InputError("This attempt was cut short. Resume the run first.")
    session.workspace.runs.override(Path(attempt.critique.image).stem, run.identity, criterion, word)


def _runs(session: Session) -> dict[str, Any]:
    ids = session.workspace.runs.recent(-1)
    shown = session.first("runs", ids, RECENT + len(session.queue.busy("making")))
    return {"ids": ids, "runs": [(session.workspace.runs.get(id), session.queue.get(id)) for id in shown]}


def _selection(session: Session) -> dict[str, Any]:
    if not session.run:
        return {"run": None, "attempt": None}
    run, task = session.workspace.runs.get(session.run), session.queue.get(session.run)
    busy = bool(task and task.busy)
    attempts = {a.number: a for a in run.attempts if a.chosen or not busy}
    newest = attempts[max(attempts)] if attempts else None
    best = run.latest or run.best_attempt
    arrived = session.awaited and max(attempts, default=0) >= session.awaited
    attempt = (not arrived and attempts.get(session.attempt)) or (best if best and not busy else newest)
    versus = attempts.get(session.versus) if attempt and session.versus != attempt.number else None
    standard = attempt and session.workspace.runs.standard(run.id, attempt)
    chosen = {"attempts": attempts, "attempt": attempt, "versus": versus, "standard": standard}
    return {"run": run, "task": task, "busy": busy} | chosen


def _stage(session: Session) -> dict[str, Any]:
    values = _selection(session)
    if not (run := values["run"]):
        return values | {"guideline": session.setup.standard.guideline}
    attempt = values["attempt"]
    return values | {
        "cards": session.library.of_run(run.id),
        "scoring": session.queue.get(following.run_slot(run.id)),
        "palette": attempt and values["standard"].guideline.closed_palette_in(attempt.critique.variant),
    }


def _critique(session: Session) -> dict[str, Any]:
    values = _selection(session)
    attempt: Attempt | None = values["attempt"]
    if not attempt:
        return values | {"scale": session.state.setup(Request()).standard.rubric.scale}
    versions = Versions(session.workspace.database, values["run"].identity)
    verdicts = dict(session.workspace.runs.verdicts(session.run, attempt))
    history = [(versions.number(text), critique) for text, critique in verdicts.items()]
    return values | {
        "history": [(number, critique) for at, (number, critique) in enumerate(history) if number or not at],
        "words": {word.criterion: word for word in attempt.critique.overrides},
        "reworded": any(word.criterion == FEEDBACK for word in attempt.critique.overrides),
    }
