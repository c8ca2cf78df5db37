"""Make an image: the brief and the queue, the run's attempts, and the critique of one."""

import base64
import io
from pathlib import Path
from typing import Any, Literal

import gradio as gr
from PIL import Image

from critic.critique import Override
from critic.errors import InputError
from critic.images import Picture
from critic.refine import Attempt
from critic.studio.pages import controls
from critic.studio.shell import Shell
from critic.studio.visit import Visit
from critic.workspace import Run, Terms
from critic.workspace.desk import making
from critic.workspace.desk.rescoring import Rescoring
from critic.workspace.desk.versions import Versions
from critic.workspace.export import export, slug
from critic.workspace.library import Search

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
            shell.view("stage", _stage)
        with gr.Column(elem_classes="inspector"):
            shell.view("critique", _critique)

    def start(visit: Visit, *values: Any) -> None:
        visit.set(**dict(zip(fields, values, strict=True)))
        visit.open(making.start(visit.desk, visit.settings))

    shell.on([generate.click, brief.submit], start, *fields.values())
    shell.on([own.upload], _bring, own, shown)
    shell.actions(open_run, compare, finish, go_on, use_sketch, overrule, withdraw, export_run)


def open_run(visit: Visit, run: str, attempt: int = 0) -> None:
    versus = visit.versus if run == visit.run and attempt else 0
    visit.open(run, attempt)
    visit.versus = versus


def compare(visit: Visit, attempt: int, versus: int) -> None:
    visit.attempt, visit.versus = attempt, versus


def finish(visit: Visit, run: str) -> None:
    making.go_on(visit.desk, visit.settings, run)
    visit.open(run)


def use_sketch(visit: Visit, run: str) -> None:
    making.go_on(visit.desk, visit.settings.model_copy(update={"generator": "sketch"}), run)


def go_on(visit: Visit, run: str, attempt: int, note: str, mask: str = "") -> None:
    """`mask` is the painted area as a data URL, opaque where it was painted."""
    painted = Image.open(io.BytesIO(base64.b64decode(mask.partition(",")[2])), formats=["PNG"]) if mask else None
    area = painted and painted.getchannel("A")
    making.go_on(visit.desk, visit.settings, run, attempt, note.strip(), area if area and area.getbbox() else None)
    visit.open(run)


def overrule(
    visit: Visit,
    run: str,
    attempt: int,
    criterion: str | None = None,
    status: Literal["met", "unmet", "not_applicable"] | None = None,
    score: int | None = None,
    note: str = "",
) -> None:
    whole, picture = _picture(visit, run, attempt)
    word = Override(criterion=criterion, status=status, score=score, note=note.strip(), brief=whole.brief)
    visit.workspace.override(picture, whole.guideline, word)


def withdraw(visit: Visit, run: str, attempt: int, criterion: str | None = None) -> None:
    whole, picture = _picture(visit, run, attempt)
    visit.workspace.withdraw(picture, whole.guideline, criterion)


def export_run(visit: Visit, run: str) -> None:
    approved = {card.attempt.number for card in visit.desk.library.find(Search(run=run, showing="approved"))}
    visit.offer(
        f"{slug(visit.workspace.runs.get(run).title)}.zip",
        lambda to: export(visit.workspace, [run], to, approved=lambda _, attempt: attempt.number in approved),
    )


def _bring(visit: Visit, paths: list[str], brief: str | None) -> None:
    faults = []
    for path in paths:
        try:
            visit.open(making.bring(visit.desk, visit.settings, Path(path), brief or ""))
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError(" ".join(dict.fromkeys(faults)))


def _picture(visit: Visit, id: str, number: int) -> tuple[Run, Picture]:
    """The designer's word is about this attempt, so it stays on screen even if another is now the best."""
    run, visit.attempt = visit.workspace.runs.get(id), number
    return run, Picture(next(attempt for attempt in run.attempts if attempt.number == number).critique.image)


def _runs(visit: Visit) -> dict[str, Any]:
    ids = visit.workspace.runs.recent(RECENT + len(visit.desk.tasks.busy("making")))
    return {"runs": [(visit.desk.library.run(id), visit.desk.tasks.get(id)) for id in ids]}


def _selection(visit: Visit) -> dict[str, Any]:
    if not visit.run:
        return {"run": None, "attempt": None}
    run, task = visit.desk.library.run(visit.run), visit.desk.tasks.get(visit.run)
    busy = bool(task and task.busy)
    attempts = {a.number: a for a in run.attempts if a.chosen or not busy}
    newest = attempts[max(attempts)] if attempts else None
    attempt = attempts.get(visit.attempt) or (newest if busy else visit.desk.latest(run).best_attempt or newest)
    versus = attempts.get(visit.versus) if attempt and visit.versus != attempt.number else None
    return {"run": run, "task": task, "busy": busy, "attempts": attempts, "attempt": attempt, "versus": versus}


def _stage(visit: Visit) -> dict[str, Any]:
    values = _selection(visit)
    if not (run := values["run"]):
        return values | {"guideline": visit.desk.standard(visit.settings.terms()).guideline}
    latest = visit.desk.latest(run)
    values["outcome"] = (latest if latest.passed else run).outcome
    values["cards"] = {card.attempt.number: card for card in visit.desk.library.find(Search(run=run.id))}
    try:
        rescoring = Rescoring.of(visit.desk, run)
        scoring = rescoring.follow(visit.settings.backend("judge"))
    except InputError as error:  # A guideline that cannot be read does not hide the images.
        return values | {"scoring": None, "palette": None, "fault": str(error)}
    palette = rescoring.standard.guideline.closed_palette_in(values["attempt"] and values["attempt"].critique.variant)
    return values | {"scoring": scoring, "palette": palette, "fault": ""}


def _critique(visit: Visit) -> dict[str, Any]:
    values = _selection(visit)
    attempt: Attempt | None = values["attempt"]
    if not attempt:
        return values | {"scale": visit.desk.standard(Terms()).rubric.scale}
    run, runs = values["run"], visit.workspace.runs
    standard, versions = runs.standard(run.id, attempt), Versions(visit.workspace.database, run.guideline)
    verdicts = dict(runs.verdicts(run.id, attempt))
    history = [(versions.number(text), critique) for text, critique in verdicts.items()]
    words = visit.workspace.overrides(Picture(attempt.critique.image), standard)
    return values | {
        "standard": standard,
        "history": [(number, critique) for at, (number, critique) in enumerate(history) if number or not at],
        "own_score": any(word.score for word in words),
    }
