"""A sheet of briefs: a trial, the whole batch, its contact sheet, and redoing a row."""

import json
from pathlib import Path
from typing import Any

import gradio as gr

from critic import sheets
from critic.errors import InputError
from critic.files import read_bytes, read_text, state_of, write_whole
from critic.jobs.batch import UPLOADS, Batch
from critic.records import fingerprint
from critic.reports.export import Contents, slug
from critic.reports.pages import render
from critic.studio import following
from critic.studio.session import Session
from critic.studio.settings import Settings
from critic.studio.shell import Shell
from critic.workspace import Run
from critic.workspace.catalog import inside
from critic.workspace.library import Search

PAGE = 24
GENERATOR = (
    "generator",
    "local_model",
    "lora",
    "comfy_url",
    "workflow",
    "prompt_node",
    "generator_url",
    "generator_model",
)
# The settings that tell one batch from another, by their labels.
PINNED = {
    "guideline": "guideline",
    "size": "size",
    "seed": "seed",
    "candidates": "drafts per attempt",
} | dict.fromkeys(GENERATOR, "generator")


def build(shell: Shell) -> None:
    with gr.Row(elem_classes="starter"):
        sheet = gr.UploadButton("Open a sheet of briefs", size="sm", elem_id="sheet", elem_classes="drop", scale=0)
    shell.view("batch", _batch)
    shell.on([sheet.upload], _open, sheet)
    shell.follow(following.references)
    shell.actions(run_batch, start_anew, set_reference, export_batch, contact_sheet)


def run_batch(session: Session, trial: bool = False, redo: int | None = None) -> None:
    batch = _plan(session)
    if _pin(session).is_file() and not _begun(session, batch):
        _pin(session).unlink(missing_ok=True)
        batch = _plan(session)
    if not (due := batch.due(trial=trial, redo=[redo] if redo else [])):
        raise InputError("Those briefs are finished. Redo one to draw it again.")
    (job := batch.job(due)).require_budget()
    batch.setup.keep_identity()
    session.queue.add(_slot(session), "making", job)
    pinned = _settings(session).model_dump(include=set(PINNED)) | {"guideline": batch.setup.standard.identity}
    write_whole(_pin(session), json.dumps(pinned).encode())


def start_anew(session: Session) -> None:
    """The images that were made stay in the library."""
    _pin(session).unlink(missing_ok=True)
    session.set(references=[])


def set_reference(session: Session, run: str = "", attempt: int = 0) -> None:
    """Approve a row's image and have the rest look like it. Without a run, there is no reference."""
    cards = [card for number, card in session.library.of_run(run).items() if number == attempt]
    session.library.mark([card.id for card in cards], approved=True)
    session.set(references=[session.workspace.images.relative(card.attempt.critique.image) for card in cards])


def export_batch(session: Session, full: bool = False) -> None:
    """Each row's best image, and any other that is approved."""
    best = {run.id: run.best_attempt.number for run in _runs(session, _plan(session), slice(None)) if run.best_attempt}
    if not best:
        raise InputError("Nothing of this sheet has been made yet.")
    cards = session.library.find(Search(runs=tuple(best)))
    chosen = {card.id for card in cards if card.marks.approved or card.attempt.number == best[card.run.id]}
    contents = Contents(rejects=full, prompts=full, costs=full)
    session.offer_export(slug(Path(session.settings.sheet).stem), list(best), contents, chosen)


def contact_sheet(session: Session) -> None:
    runs = _runs(session, _plan(session), slice(None))
    session.offer_page("contact-sheet.html", lambda: render("contact", runs=runs))


def _open(session: Session, upload: str) -> None:
    """The sheet is kept by its content, so that its batch goes on after a restart and no other takes its place."""
    sheets.read_sheet(path := Path(upload), ["brief"])
    name = f"{fingerprint(data := read_bytes(path, limit_mb=50), session.identity)[:12]}/{path.name}"
    write_whole(_sheet(session, name), data)
    before = (
        _pin(session) if session.settings.sheet and _settings(session).guideline == session.settings.guideline else None
    )
    session.set(sheet=name, references=[])
    if before and before.is_file() and not _pin(session).is_file():  # It may be that sheet again, edited.
        write_whole(_pin(session), before.read_bytes())
        if not _begun(session, _plan(session)):
            _pin(session).unlink()
    session.skipped["batch"] = 0


def _sheet(session: Session, name: str) -> Path:
    return inside(session.workspace.folder / UPLOADS, name)


def _pin(session: Session) -> Path:
    return _sheet(session, session.settings.sheet).with_name("begun-with.json")


def _settings(session: Session) -> Settings:
    """The window's own, apart from those that the batch was begun with and that would make it another."""
    if not (pin := _pin(session)).is_file():
        return session.settings
    pinned = json.loads(read_text(pin))
    path = session.workspace.identities.path(pinned["guideline"])
    known = path and path == session.workspace.catalog.files("guideline").get(path.stem)
    return session.settings.replace(
        **pinned | {"guideline": path.stem if path and known else session.settings.guideline}
    )


def _slot(session: Session) -> str:
    return f"batch {_pin(session)}"


def _plan(session: Session) -> Batch:
    settings = _settings(session)
    if not (sheet := _sheet(session, settings.sheet)).is_file():
        raise InputError(f"The sheet {sheet.name} is no longer in the workspace. Open it again.")
    references = tuple(inside(session.workspace.folder, name) for name in settings.references)
    return Batch(session.workspace, sheet, settings.request(session.state.keys).replace(references=references))


def _begun(session: Session, batch: Batch) -> bool:
    return bool(session.library.find(Search(runs=tuple(row.blank.id for row in batch.rows)), 1))


def _runs(session: Session, batch: Batch, rows: slice) -> list[Run]:
    """These rows as stored, with what only the batch's last task knows: outliers, and why a row never began."""
    task = session.queue.get(_slot(session))
    told = {run.id: run for run in (task and task.result) or ()}
    pairs = ((run, told.get(run.id, run)) for run in map(batch.state, batch.rows[rows]))
    return [run.replace(outlier=last.outlier) if run.id in session.workspace.runs else last for run, last in pairs]


def _batch(session: Session) -> dict[str, Any]:
    if not session.settings.sheet:
        return {"batch": None}
    settings = _settings(session)
    differing = (label for name, label in PINNED.items() if getattr(settings, name) != getattr(session.settings, name))
    key = settings, session.state.stamp(settings.judging(session.state.keys)), state_of(_sheet(session, settings.sheet))
    batch, skip = session.state.remember(key, lambda: _plan(session)), session.skipped["batch"]
    made = Search(runs=tuple(row.blank.id for row in batch.rows))
    return {
        "batch": batch,
        "differing": list(dict.fromkeys(differing)),
        "begun": _begun(session, batch),
        "passed": len(session.library.run_ids(made.replace(showing="passed"))),
        "cost": session.state.remember(("cost", key), batch.whole_cost),
        "task": session.queue.get(_slot(session)),
        "scoring": session.queue.get(following.REFERENCES),
        "runs": _runs(session, batch, slice(skip, skip + PAGE)),
        "skip": skip,
        "step": PAGE,
        "more": len(batch.rows) > skip + PAGE,
    }
