"""Find and hand over: search past images, approve, delete, export, and make a review sheet."""

from typing import Any

import gradio as gr

from critic.files import write_whole
from critic.records import valid
from critic.rubric import BRIEF, LABELS
from critic.studio.shell import Shell
from critic.studio.visit import Visit
from critic.workspace.desk import handover
from critic.workspace.export import slug
from critic.workspace.library import Card, Search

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
    shell.actions(pick, unpick, turn, approve, delete, undelete, export_images, review_sheet)


def pick(visit: Visit, id: int, picked: bool) -> None:
    visit.picked = visit.picked | {id} if picked else visit.picked - {id}


def unpick(visit: Visit) -> None:
    visit.picked = set()


def turn(visit: Visit, of: str, skip: int) -> None:
    visit.skipped[of] = max(skip, 0)


def approve(visit: Visit, approved: bool, id: int | None = None) -> None:
    visit.desk.library.mark([id] if id else visit.picked, approved=approved)


def delete(visit: Visit, id: int | None = None) -> None:
    ids = (id,) if id else tuple(visit.picked)
    visit.desk.library.mark(ids, deleted=True)
    visit.picked -= set(ids)
    visit.say(f"Deleted {len(ids)} image{'s' * (len(ids) != 1)}.", undo=ids)


def undelete(visit: Visit, ids: str) -> None:
    visit.desk.library.mark(map(int, ids.split()), deleted=False)


def export_images(visit: Visit, format: str) -> None:
    cards = _chosen(visit)
    visit.offer("images.zip", lambda to: handover.export_cards(visit.workspace, cards, to, format))


def review_sheet(visit: Visit, title: str, prompts: bool, costs: bool, rejects: bool) -> None:
    cards = _chosen(visit)
    visit.offer(
        f"{slug(title or 'review')}.html",
        lambda to: write_whole(to, handover.review_sheet(cards, title, prompts=prompts, costs=costs, rejects=rejects)),
    )


def _chosen(visit: Visit) -> list[Card]:
    """The ticked images or, with none, all that the search finds."""
    return visit.desk.library.find(Search(ids=tuple(visit.picked)) if visit.picked else visit.search)


def _search(visit: Visit, text: str | None, guideline: str, score: int, failed: str, showing: str) -> None:
    failed = failed if guideline == visit.search.guideline else ""
    search = valid(Search, text=text or "", guideline=guideline, score=score or None, failed=failed, showing=showing)
    if search != visit.search:
        visit.search, visit.skipped["library"] = search, 0


def _guidelines(visit: Visit) -> list[Any]:
    names = sorted({*visit.workspace.shelf.files("guideline"), *visit.desk.library.guidelines()})
    return [gr.update(choices=[("Any guideline", ""), *((name, name) for name in names)])]


def _rules(visit: Visit) -> list[Any]:
    """Those of the guideline that is searched, or else of the one that is open."""
    choices = {"": "Any", BRIEF: "The subject"}
    if (name := visit.search.guideline or visit.settings.guideline) in visit.workspace.shelf.files("guideline"):
        standard = visit.desk.standard(visit.settings.terms().model_copy(update={"guideline": name}))
        choices |= {check.id: check.description[:60] for each in standard.choices for check in each.style}
    choices.setdefault(visit.search.failed, visit.search.failed)
    return [gr.update(choices=[(text, id) for id, text in choices.items()], value=visit.search.failed)]


def _library(visit: Visit) -> dict[str, Any]:
    skip = visit.skipped["library"]
    cards = visit.desk.library.find(visit.search, PAGE + 1, skip)
    searching = visit.search != Search()
    return {"cards": cards[:PAGE], "skip": skip, "step": PAGE, "more": len(cards) > PAGE, "searching": searching}
