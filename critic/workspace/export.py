"""A zip of the passing images, with the critique log of every attempt. No path of this machine goes with it."""

import json
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slugify import slugify

from critic.errors import InputError
from critic.files import read_bytes, without_folders, writing_whole
from critic.images import Picture, encode
from critic.refine import Attempt
from critic.workspace.library import Library
from critic.workspace.pages import render
from critic.workspace.runs import UPLOAD, Run
from critic.workspace.store import Workspace

FORMATS = {"png": "PNG", "jpeg": "JPEG", "webp": "WEBP"}
Wanted = Callable[[Run, Attempt], bool]


@dataclass(frozen=True)
class Entry:
    run: Run  # As it is told in the export.
    originals: list[str]
    standards: list[dict[str, Any]]
    judged_by: list[int]

    def log(self) -> dict[str, Any]:
        log = self.run.model_dump(mode="json")
        for attempt, standard in zip(log["attempts"], self.judged_by, strict=True):
            attempt["standard"] = standard
        return log | {"standards": self.standards}


def export(
    workspace: Workspace,
    ids: Sequence[str],
    to: Path,
    format: str = "png",
    wanted: Wanted = lambda run, attempt: True,
    approved: Wanted = lambda run, attempt: False,
) -> list[Run]:
    """Write the zip, and give the runs as its log tells them.

    `wanted` narrows down the images. One that is `approved` but did not pass goes in a folder of its own.
    """
    if format not in FORMATS:
        raise InputError(f"Images are exported as {', '.join(FORMATS)}, not as {format}.")
    if to.suffix.lower() != ".zip":
        raise InputError(f"An export is a zip file, so its name must end in .zip, which {to.name} does not.")
    runs = [Library(workspace).run(id) for id in dict.fromkeys(ids)]
    entries = []
    with writing_whole(to) as file, zipfile.ZipFile(file, "w") as archive:
        for run in runs:
            names = {}
            for attempt in sorted(run.attempts, key=lambda attempt: attempt.critique.rank, reverse=True):
                if wanted(run, attempt) and (attempt.critique.image_pass or approved(run, attempt)):
                    folder = "passed" if attempt.critique.image_pass else "approved-but-not-passed"
                    names[attempt.number] = name = _free_name(archive, f"{folder}/{slug(run.title)}", format)
                    archive.writestr(name, _image(attempt, format))
            entries.append(_entry(workspace, run, names))
        log = json.dumps([entry.log() for entry in entries], indent=2, ensure_ascii=False)
        archive.writestr("critique-log.json", log, zipfile.ZIP_DEFLATED)
        archive.writestr("critique-log.html", render("log", entries=entries), zipfile.ZIP_DEFLATED)
    return [entry.run for entry in entries]


def slug(title: str) -> str:
    return slugify(title, max_length=60, word_boundary=True) or "image"


def _free_name(archive: zipfile.ZipFile, stem: str, format: str) -> str:
    name, count = f"{stem}.{format}", 1
    while name in archive.NameToInfo:
        name = f"{stem}-{(count := count + 1)}.{format}"
    return name


def _image(attempt: Attempt, format: str) -> bytes:
    picture = Picture(attempt.critique.image)
    if format == "png":
        return read_bytes(picture.path, limit_mb=500)
    return encode(picture.image, FORMATS[format], generated=attempt.generator not in ("sketch", UPLOAD))


def _entry(workspace: Workspace, run: Run, names: dict[int, str]) -> Entry:
    standards: list[dict[str, Any]] = []
    attempts, judged_by = [], []
    for attempt in run.attempts:
        standard = workspace.runs.standard(run.id, attempt)
        guideline = standard.guideline
        told = {
            "name": guideline.name,
            "guideline": guideline.text,
            "rubric": standard.rubric.stated(),
            "pass_mark": standard.pass_mark,
        } | ({"variant": attempt.critique.variant} if attempt.critique.variant else {})
        if told not in standards:
            standards.append(told)
        judged_by.append(standards.index(told))
        attempts.append(attempt.at(names.get(attempt.number, "")))
    public = Run.model_validate(_public(run.model_copy(update={"attempts": tuple(attempts)}).model_dump()))
    return Entry(public, [attempt.critique.image for attempt in run.attempts], standards, judged_by)


def _public(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _public(part, name) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_public(part, key) for part in value]
    told_by_us = key in ("model", "judge", "error", "notice", "message", "feedback", "evidence", "notes")
    return without_folders(value) if isinstance(value, str) and told_by_us else value
