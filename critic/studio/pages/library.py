"""Find and hand over: search past images, approve, delete, export, and make a review sheet."""

from collections import Counter
from pathlib import Path
from typing import Any

import gradio as gr

from critic.errors import InputError
from critic.files import write_whole
from critic.jobs import exporting
from critic.jobs.queue import Task
from critic.records import valid
from critic.reports import export
from critic.reports.export import Contents
from critic.rubric import BRIEF, LABELS
from critic.studio import following
from critic.studio.session import Session
from critic.studio.shell import Shell
from critic.watch import Watch
from critic.workspace.library import Card, Search

MOST_EXPORTED = 2000
PAGE = 24
SHOWING = {
    "all": "All images",
    "passed": "Passed",
    "not_passed": "Did not pass",
    "approved": "Approved",
    "not_approved": "Not approved",
    "deleted": "Deleted",
}


def build(shell: Shell) -> None:
    def choice(label: str, pairs: list[tuple[str, Any]]) -> gr.Dropdown:
        return gr.Dropdown(pairs, value=pairs[0][1], label=label, filterable=False, interactive=True, min_width=140)

    with gr.Row(elem_classes="filters"):
        text = gr.Textbox(label="Search", placeholder="Words of the brief", max_lines=1, scale=2)
        guideline = choice("Made under", [("Any guideline", "")])
        score = choice("Score", [("Any score", 0), *((f"{n} · {label}", n) for n, label in LABELS.items())])
        failed = choice("Failed rule", [("Any", "")])
        showing = choice("Show", [(label, key) for key, label in SHOWING.items()])
    shell.view("library", _library)
    filters = text, guideline, score, failed, showing
    shell.show([guideline], _guidelines)
    shell.show([failed], _rules)
    shell.on([text.change], _search, *filters, typing=True)
    shell.on([field.input for field in filters[1:]], _search, *filters)
    shell.follow(following.references)
    shell.actions(pick, unpick, turn, approve, delete, undelete, purge, export_images, review_sheet)


def pick(session: Session, id: int, picked: bool) -> None:
    session.picked = session.picked | {id} if picked else session.picked - {id}


def unpick(session: Session) -> None:
    session.picked = set()


def turn(session: Session, of: str, skip: int) -> None:
    session.skipped[of] = max(skip, 0)


def approve(session: Session, approved: bool, id: int | None = None) -> None:
    session.library.mark([id] if id else _picked(session), approved=approved)


def delete(session: Session, id: int | None = None) -> None:
    ids = (id,) if id else tuple(_picked(session))
    session.library.mark(ids, deleted=True)
    session.picked -= set(ids)
    session.say(
        f"Deleted {len(ids)} image{'s' * (len(ids) != 1)}.", undo={"act": "undelete", "ids": " ".join(map(str, ids))}
    )


def undelete(session: Session, ids: str) -> None:
    session.library.mark(map(int, ids.split()), deleted=False)


def purge(session: Session) -> None:
    def tell(task: Task) -> None:
        if task.result:
            session.say(f"Removed {task.result}.")

    session.start("purge", "files", exporting.purge(session.workspace), tell)


def export_images(session: Session, format: str, rejects: bool, prompts: bool, costs: bool) -> None:
    if len(cards := _chosen(session)) > MOST_EXPORTED:
        raise InputError(f"That is {len(cards):,} images, and the limit is {MOST_EXPORTED:,}. Narrow the search.")
    contents = Contents(format=format, rejects=rejects, prompts=prompts, costs=costs)
    session.offer_export("images", [card.run.id for card in cards], contents, {card.id for card in cards})


def review_sheet(session: Session, title: str, rejects: bool, prompts: bool, costs: bool) -> None:
    cards = _chosen(session)

    def write(to: Path, watch: Watch) -> list[export.LeftOut]:
        page, left_out = export.review_sheet(cards, title, Contents(rejects=rejects, prompts=prompts, costs=costs))
        if len(left_out) == len(cards):
            raise InputError("None of these images has passed or been approved.")
        write_whole(to, page)
        return left_out

    session.offer(f"{export.slug(title or 'review')}.html", write)


def _chosen(session: Session) -> list[Card]:
    """The ticked images or, with none, all that the search finds, the oldest first."""
    return session.library.find(session.search.replace(ids=tuple(_picked(session)) or None))[::-1]


def _picked(session: Session) -> list[int]:
    """A tick counts only while the search shows its image."""
    return [card.id for card in session.library.find(session.search.replace(ids=tuple(session.picked)))]


def _search(session: Session, text: str | None, guideline: str, score: int, failed: str, showing: str) -> None:
    failed = failed if guideline == session.search.guideline else ""
    search = valid(Search, text=text or "", guideline=guideline, score=score or None, failed=failed, showing=showing)
    if search != session.search:
        session.search, session.skipped["library"] = search, 0


def _guidelines(session: Session) -> list[Any]:
    """Two of one name are told apart by their folders."""
    used = set(session.library.guidelines())
    known = [each for each in session.workspace.identities.all("guideline") if each.id in used and each.name]
    count = Counter(each.name for each in known)
    names = ((f"{each.name} ({Path(each.place).parent.name})" if count[each.name] > 1 else each.name) for each in known)
    return [gr.update(choices=[("Any guideline", ""), *sorted(zip(names, (each.id for each in known), strict=True))])]


def _rules(session: Session) -> list[Any]:
    """Those of the guideline that is searched, or else of the one that is open."""
    choices = {"": "Any", BRIEF: "The subject"}
    searched = session.search.guideline
    if source := session.workspace.identities.path(searched) if searched else session.settings.guideline:
        standard = session.state.setup(session.judging.replace(guideline=source)).standard
        choices |= {check.id: check.description[:60] for each in standard.choices for check in each.style}
    choices.setdefault(session.search.failed, session.search.failed)
    return [gr.update(choices=[(text, id) for id, text in choices.items()], value=session.search.failed)]


def _library(session: Session) -> dict[str, Any]:
    skip = session.skipped["library"]
    cards = session.library.find(session.search, PAGE + 1, skip)
    searching = session.search != Search()
    scoring = session.queue.get(following.REFERENCES)
    return {
        "scoring": scoring,
        "picked": _picked(session),
        "cards": cards[:PAGE],
        "skip": skip,
        "step": PAGE,
        "more": len(cards) > PAGE,
        "searching": searching,
    }
