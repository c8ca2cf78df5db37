"""Check existing images against the guideline, and see them by the rule that they fail."""

import shutil
import tempfile
from pathlib import Path
from typing import Any, Literal

import gradio as gr

from critic import sheets
from critic.errors import InputError
from critic.jobs.audit import Checker, gather
from critic.reports import findings
from critic.studio import following
from critic.studio.session import Session
from critic.studio.shell import Shell


def build(shell: Shell, *, local: bool) -> None:
    with gr.Row(elem_classes="starter"):
        if local:
            hint = "A folder on this computer, or a CSV list of images"
            folder = gr.Textbox(label="Folder", placeholder=hint, container=False, max_lines=1)
            check = gr.Button("Check", variant="primary", size="sm", scale=0)
            shell.on([check.click, folder.submit], _check_folder, folder)
        files = gr.UploadButton(
            "Choose or drop images", file_count="multiple", size="sm", elem_id="assets", elem_classes="drop", scale=0
        )
    shell.view("findings", _findings)
    shell.on([files.upload], _check_files, files)
    shell.follow(following.references)
    shell.actions(open_audit, save_report)


def open_audit(session: Session, id: str) -> None:
    session.audit = id


def save_report(session: Session, suffix: Literal[".csv", ".html"]) -> None:
    if audit := session.workspace.audits.get(session.identity, session.audit):
        critiques, copies = session.workspace.audits.critiques(audit)
        session.offer_page(
            f"audit{suffix}",
            lambda: findings.report(critiques, suffix, session.workspace.audits.about(audit), copies, audit.skipped),
        )


def _check_folder(session: Session, typed: str | None) -> None:
    if not (name := (typed or "").strip().strip("\"'")):  # Windows copies a path with quotes round it.
        raise InputError("Name a folder, or choose some images.")
    _check(session, [Path(name).expanduser()])


def _check_files(session: Session, uploads: list[str]) -> None:
    """They go into one new folder, so that a report gives them by their own names."""
    folder = Path(tempfile.mkdtemp(dir=Path(uploads[0]).parent), "uploads")
    folder.mkdir()
    paths: list[Path] = []
    for upload in map(Path, uploads):
        if upload.suffix.lower() in sheets.SUFFIXES:  # It could name any file on the studio's computer.
            raise InputError(f"{upload.name} is a list, and its images did not come with it. Choose the images.")
        path = folder / upload.name
        paths.append(path.with_stem(f"{path.stem} ({len(paths) + 1})") if path.exists() else path)
        shutil.copy(upload, paths[-1])
    _check(session, paths)


def _check(session: Session, sources: list[Path]) -> None:
    session.queue.add(f"audit {session.identity}", "checking", Checker(session.setup, *gather(sources)).check())
    session.audit = ""


def _findings(session: Session) -> dict[str, Any]:
    workspace, identity = session.workspace, session.identity

    def work_out() -> dict[str, Any] | None:
        if not (audit := workspace.audits.get(identity, session.audit)):
            return None
        critiques, copies = workspace.audits.critiques(audit)
        return {
            "audit": audit,
            "about": workspace.audits.about(audit),
            "others": workspace.audits.listing(identity),
            "copies": copies,
            "passing": findings.passing(critiques),
            "summary": findings.summary(critiques, audit.skipped),
            "skipped": findings.skipped_names(critiques, audit.skipped),
            "by_rule": findings.by_rule(critiques),
        }

    key = "audit", identity, session.audit, workspace.database.revision, tuple(session.library.outdated())
    return {
        "task": session.queue.get(f"audit {identity}"),
        "found": session.state.remember(key, work_out),
        "pictured": findings.PICTURED,
    }
