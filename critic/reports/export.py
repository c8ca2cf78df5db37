"""A zip of the chosen images with their critique logs. No path of this machine, and no comment, goes with it."""

import json
import re
import zipfile
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slugify import slugify

from critic.errors import InputError
from critic.files import read_bytes, without_folders, writing_whole
from critic.guideline.front_matter import find_block
from critic.images import MAX_FILE_MB, Picture, digest_of, encode
from critic.records import Record
from critic.refine import Attempt
from critic.reports.pages import render
from critic.workspace import Run, Workspace
from critic.workspace.images import is_intact
from critic.workspace.library import Card
from critic.workspace.runs import UPLOAD

FORMATS = {"png": "PNG", "jpeg": "JPEG", "webp": "WEBP"}
MOST_REVIEWED = 300
DAMAGED = "Its stored file is missing or damaged. Make it again, or check the original again."
# HTML, MDX, and the link that Markdown writers use for one.
COMMENT = re.compile(
    r"<!--.*?(?:-->|\Z)|\{/\*.*?(?:\*/\}|\Z)|^\[[^\]\n]*\]: *(?:#|<>)[ (][^\n]*", re.DOTALL | re.MULTILINE
)
# What is quoted, and a bare colour, are values. Any other # after a space starts a comment.
YAML_COMMENT = re.compile(
    r"""(?<!\w)("[^"\n]*"|'[^'\n]*'|(?<=[:,\[-] )#[0-9a-fA-F]{3,8}(?=[ \t]*(?:$|[,\]}#])))|(?<!\S)#.*""", re.M
)


class Contents(Record):
    """What goes with the images."""

    format: str | None = "png"  # None gives each file as it is stored.
    rejects: bool = False  # The log also has the runs' other attempts.
    prompts: bool = False
    costs: bool = False


class LeftOut(Record):
    run: str
    attempt: int
    title: str
    reason: str
    damaged: bool = False

    def __str__(self) -> str:
        return f"Left out {self.title}{f', attempt {self.attempt}' * (self.attempt > 1)}: {self.reason}"


class Export(list[Run]):
    """The runs as the log tells them, and the chosen images that are not in the zip."""

    left_out: Sequence[LeftOut] = ()

    @property
    def images(self) -> list[str]:
        return [attempt.critique.image for run in self for attempt in run.attempts if attempt.critique.image]


@dataclass(frozen=True)
class Entry:
    run: Run  # As it is told in the export.
    originals: list[str]
    standards: list[dict[str, Any]]
    judged_by: list[int]

    def log(self, contents: Contents) -> dict[str, Any]:
        log = self.run.model_dump(mode="json", exclude=set() if contents.costs else {"spent"})
        for attempt, standard in zip(log["attempts"], self.judged_by, strict=True):
            attempt["standard"] = standard
        return log | {"standards": self.standards}


def sort_out(cards: Iterable[Card], *, rejects: bool = False) -> tuple[list[Card], list[LeftOut]]:
    """Those that may leave, and why the others may not. A reject neither passes now nor is approved."""
    sound, left_out = [], []
    for card in cards:
        critique, wanted = card.attempt.critique, card.accepted or rejects
        if wanted and is_intact(critique.image):
            sound.append(card)
            continue
        word = " The designer has overridden it." * bool(critique.overrides)
        reason = DAMAGED if wanted else critique.error or f"It does not pass. {critique.held_back_by}.{word}"
        place = {"run": card.run.id, "attempt": card.attempt.number, "title": card.run.title}
        left_out.append(LeftOut(**place, reason=reason, damaged=wanted))
    return sound, left_out


def write_export(
    workspace: Workspace, ids: Sequence[str], to: Path, contents: Contents, only: Collection[int] | None
) -> Export:
    if contents.format and contents.format not in FORMATS:
        raise InputError(f"Images are exported as {', '.join(FORMATS)}, not as {contents.format}.")
    entries, left_out = [], []
    with writing_whole(to) as file, zipfile.ZipFile(file, "w") as archive:
        for run in [workspace.runs.get(id) for id in dict.fromkeys(ids)]:
            cards = [card for card in workspace.library.of_run(run.id).values() if only is None or card.id in only]
            best = run.best_attempt and run.best_attempt.number
            cards.sort(key=lambda c: (c.attempt.number == best, c.attempt.critique.rank, -c.id), reverse=True)
            sound, others = sort_out(cards)
            names = {card.attempt.number: _add(archive, card, contents.format) for card in sound}
            left_out += others
            if names or contents.rejects:
                entries.append(_entry(workspace, run, names, contents))
        log = json.dumps([entry.log(contents) for entry in entries], indent=2, ensure_ascii=False)
        archive.writestr("critique-log.json", log, zipfile.ZIP_DEFLATED)
        archive.writestr("critique-log.html", render("log", entries=entries, contents=contents), zipfile.ZIP_DEFLATED)
    export = Export(entry.run for entry in entries)
    export.left_out = left_out
    return export


def review_sheet(cards: Sequence[Card], title: str, contents: Contents) -> tuple[bytes, list[LeftOut]]:
    """One page for a client, which needs no network."""
    shown, left_out = sort_out(cards, rejects=contents.rejects)
    if len(shown) > MOST_REVIEWED:
        raise InputError(f"That is {len(shown):,} images, and the limit is {MOST_REVIEWED:,}. Narrow the search.")
    spent = sum({card.run.id: card.run.spent for card in shown}.values()) if contents.costs else None
    title = title.strip() or "Images for review"
    return render("review", title=title, cards=shown, prompts=contents.prompts, spent=spent), left_out


def slug(title: str) -> str:
    return slugify(title, max_length=60, word_boundary=True) or "image"


def without_comments(guideline: str) -> str:
    """Its lines keep their numbers."""
    text = COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), guideline)
    if not (block := find_block(text)):
        return text
    start, end = block.span("yaml")
    return text[:start] + YAML_COMMENT.sub(lambda found: found[1] or "", block["yaml"]) + text[end:]


def _add(archive: zipfile.ZipFile, card: Card, format: str | None) -> str:
    """Write the image under a name that is free, and give that name."""
    picture = Picture(card.attempt.critique.image)
    if digest_of(data := read_bytes(picture.path, MAX_FILE_MB)) != picture.path.stem:
        raise InputError(f"The stored file of {card.run.title} changed during the export. Try again.")
    if format and (format != "png" or card.attempt.generator == UPLOAD):
        data = encode(picture.image, FORMATS[format], generated=picture.generated)
    stem = f"{'passed' if card.attempt.critique.image_pass else 'approved-but-not-passed'}/{slug(card.run.title)}"
    suffix, count = f".{format}" if format else picture.path.suffix, 1
    name = stem + suffix
    while name in archive.NameToInfo:
        name = f"{stem}-{(count := count + 1)}{suffix}"
    archive.writestr(name, data)
    return name


def _entry(workspace: Workspace, run: Run, names: dict[int, str], contents: Contents) -> Entry:
    standards: list[dict[str, Any]] = []
    attempts, originals, judged_by = [], [], []
    for attempt in (attempt for attempt in run.attempts if contents.rejects or attempt.number in names):
        stored = workspace.standards.stored(workspace.runs.standard_id(run.id, attempt))
        told = stored.model_dump(include={"name", "rubric", "pass_mark"}) | {
            "guideline": without_comments(stored.guideline)
        }
        told |= {"variant": attempt.critique.variant} if attempt.critique.variant else {}
        if told not in standards:
            standards.append(told)
        judged_by.append(standards.index(told))
        originals.append(attempt.critique.image if is_intact(attempt.critique.image) else "")
        attempts.append(_told(attempt, contents, intact=bool(originals[-1])).at(names.get(attempt.number, "")))
    if not contents.rejects:  # These speak of the whole run, and not of the chosen images.
        run = run.replace(error=None, faults=(), behaviour=None, notice=None)
        run = run.replace(generator=attempts[-1].generator, model=attempts[-1].model)
    public = Run.model_validate(_public(run.replace(attempts=tuple(attempts), next=None).model_dump()))
    return Entry(public, originals, standards, judged_by)


def _told(attempt: Attempt, contents: Contents, *, intact: bool) -> Attempt:
    if not intact:
        attempt = attempt.replace(critique=attempt.critique.replace(image_pass=False, error=DAMAGED, feedback=DAMAGED))
    attempt = attempt if contents.prompts else attempt.replace(prompt="", negative="")
    return attempt if contents.prompts and contents.rejects else attempt.replace(reason="")


def _public(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _public(part, name) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_public(part, key) for part in value]
    told_by_us = key in ("model", "judge", "error", "notice", "message", "feedback", "evidence", "notes")
    return without_folders(value) if isinstance(value, str) and told_by_us else value
