"""Set up a brand and edit it live: the text, the rules as they were read, and images scored by them."""

from functools import partial
from pathlib import Path
from typing import Any, Literal

import gradio as gr

from critic.errors import InputError
from critic.guideline import Guideline, editing
from critic.guideline.rule import Kind, Source
from critic.records import fingerprint
from critic.studio.shell import Shell
from critic.studio.visit import Visit
from critic.workspace import Terms
from critic.workspace.brands.pictures import Offer, named_in
from critic.workspace.desk import brands, importing, rescoring
from critic.workspace.desk.versions import differences
from critic.workspace.library import Search

VERSIONS_SHOWN = 20
HINT = "Paste or drop your guide here, in your own words. For example:\n- Flat shapes, soft light.\n- Never show text."


def build(shell: Shell) -> None:
    with gr.Row(elem_classes="columns"):
        with gr.Column(elem_classes="writing"):
            shell.view("editing", _editing)
            text = gr.Textbox(
                label="The guideline’s text", container=False, lines=18, max_lines=18, placeholder=HINT, elem_id="text"
            )
            token = gr.Textbox(visible="hidden")
            with gr.Row(elem_classes="uploads"):
                guide = _upload("Import a guide", "multiple", "import")
                palette = _upload("Palette file", "single", "palette-file")
                approved = _upload("Approved pictures", "multiple", "approved")
                rejected = _upload("Rejected pictures", "multiple", "rejected")
            shell.view("versions", _versions)
        with gr.Column(elem_classes="middle"):
            shell.view("scored", _scored)
            shell.view("brand", _brand)
            shell.view("rules", _rules)
            shell.view("rubric", _rubric)
    shell.show([text, token], lambda visit: visit.editor.sync())
    shell.on([text.change], lambda visit, *typed: visit.editor.type(*typed), text, token, typing=True)
    shell.on([guide.upload], _import, guide)
    shell.on([palette.upload], lambda visit, path: brands.set_palette(visit.editor, Path(path)), palette)
    shell.on([approved.upload], partial(_add_pictures, side="references"), approved)
    shell.on([rejected.upload], partial(_add_pictures, side="rejected"), rejected)
    shell.actions(create, resolve, restore, correct, confirm, recolor, set_terms, save_rubric, check_library)
    shell.actions(move_picture, remove_picture)


def create(visit: Visit, title: str) -> None:
    visit.set(guideline=brands.create(visit.workspace, title))


def resolve(visit: Visit, mine: bool) -> None:
    visit.editor.resolve(mine=mine)


def restore(visit: Visit, number: int) -> None:
    visit.editor.restore(number)


def correct(
    visit: Visit,
    rule: str,
    kind: Kind | None = None,
    subject: str | None = None,
    weight: float | None = None,
    required: bool | None = None,
    source: Source | None = None,
) -> None:
    edit = partial(editing.correct, rule_id=rule, kind=kind, subject=subject, weight=weight, required=required)
    visit.editor.change(partial(edit, source=source), "Rule corrected")


def confirm(visit: Visit, rules: str) -> None:
    """These rules, given by their ids, are meant as they were read."""

    def edit(text: str) -> str:
        for rule in rules.split():
            text = editing.correct(text, rule, confirmed=True)
        return text

    visit.editor.change(edit, "Rule confirmed")


def recolor(visit: Visit, old: str, new: str) -> None:
    brands.recolor(visit.editor, old, new)


def move_picture(visit: Visit, name: str, side: editing.Side) -> None:
    brands.move_picture(visit.editor, name, side)


def remove_picture(visit: Visit, name: str) -> None:
    brands.remove_picture(visit.editor, name)


def set_terms(visit: Visit, **terms: str) -> None:
    """The guideline's `rubric`, `pass_mark` or `variant`."""
    values = {name: int(value) if name == "pass_mark" and value else value for name, value in terms.items()}
    visit.editor.change(lambda text: editing.with_settings(text, **values), "Scoring changed")


def save_rubric(visit: Visit, seen: str, goal_text: str, aggregation: str, criteria: list[dict[str, Any]]) -> None:
    brands.save_rubric(visit.editor, seen, goal_text, aggregation, criteria)
    visit.say("The rubric is saved.")


def check_library(visit: Visit) -> None:
    rescoring.check_library(visit.desk, visit.settings.guideline, visit.settings.backend("judge"))


def _upload(label: str, count: Literal["single", "multiple"], id: str) -> gr.UploadButton:
    return gr.UploadButton(label, file_count=count, size="sm", elem_id=id, elem_classes="drop")


def _import(visit: Visit, paths: list[str]) -> None:
    def show(name: str) -> None:
        with visit.turn:
            visit.set(guideline=name)
            visit.say(f"This is now the guideline {name}.")

    importing.start_import(visit.desk, visit.settings.terms(), list(map(Path, paths)), show)


def _add_pictures(visit: Visit, paths: list[str], side: editing.Side) -> None:
    brands.add_pictures(visit.editor, side, list(map(Path, paths)))
    importing.follow_proof(visit.desk, visit.settings.terms(), wanted=True)


def _editing(visit: Visit) -> dict[str, Any]:
    editor = visit.editor
    return {"editor": editor, "clash": editor.unsaved is not None and differences(editor.unsaved, editor.stored())}


def _versions(visit: Visit) -> dict[str, Any]:
    versions = visit.editor.versions.latest(VERSIONS_SHOWN + 1)
    before = [version.text for version in versions[1:]] + [""]
    pairs = list(zip(versions, before, strict=True))[:VERSIONS_SHOWN]
    diffs = visit.desk.remember(versions[0], lambda: [differences(text, version.text) for version, text in pairs])
    return {"versions": list(zip(versions, diffs, strict=False))}


def _scored(visit: Visit) -> dict[str, Any]:
    desk, name, terms = visit.desk, visit.settings.guideline, visit.settings.terms()
    cards = (visit.run and desk.library.find(Search(guideline=name, run=visit.run), 1)) or []
    cards = cards or desk.library.find(Search(guideline=name), 1)
    run = desk.library.run(cards[0].run.id) if cards else None
    values = {"run": run, "check": desk.tasks.get(rescoring.library_slot(name))}
    try:
        scoring = run and rescoring.Rescoring.of(desk, run).follow(terms.judge)
    except InputError as error:
        return values | {"scoring": None, "fault": str(error)}
    return values | {"scoring": scoring, "fault": ""}


def _brand(visit: Visit) -> dict[str, Any]:
    desk, guideline = visit.desk, visit.desk.guideline(visit.settings.guideline)
    pictures = desk.remember(("pictures", guideline.folder, guideline.text), lambda: _pictures(guideline))
    task = desk.tasks.get(importing.IMPORT)
    imported = task.result if task and task.result and task.result.name == guideline.name else None
    offers = imported.offers if imported else ()
    values = {
        "importing": task,
        "notes": imported.notes if imported else (),
        "left_out": [offer for offer in offers if offer.left_out],
        "captions": {offer.path: offer.caption for offer in offers},
        "pictures": pictures,
    }
    try:
        proving = importing.follow_proof(desk, visit.settings.terms()) if pictures else None
    except InputError as error:  # The pictures stay in view, so that one that is missing can be removed.
        return values | {"proving": None, "critiques": {}, "fault": str(error)}
    critiques = (*proving.result.approved, *proving.result.rejected) if proving and proving.result else ()
    return values | {"proving": proving, "critiques": {c.image: c for c in critiques}, "fault": ""}


def _pictures(guideline: Guideline) -> list[Offer]:
    return list(named_in(guideline.text, guideline.folder)) if guideline.folder else []


def _rules(visit: Visit) -> dict[str, Any]:
    guideline = visit.desk.guideline(visit.settings.guideline)
    questions = visit.desk.remember(("questions", guideline.text), lambda: guideline.questions)
    task = visit.desk.tasks.get(importing.proof_slot(guideline.name))
    asides = task.result.set_aside if task and task.result and guideline.references else ()
    return {"guideline": guideline, "questions": questions, "set_aside": {id for each in asides for id in each.rules}}


def _rubric(visit: Visit) -> dict[str, Any]:
    guideline = visit.desk.guideline(visit.settings.guideline)
    key = "rubric", visit.desk.stamp(Terms(guideline=guideline.name))
    path, rubric = visit.desk.remember(key, lambda: brands.rubric_of(visit.workspace, guideline))
    return {
        "guideline": guideline,
        "name": path.stem,
        "rubric": rubric,
        "seen": fingerprint(rubric.stated()),
        "names": list(visit.workspace.shelf.files("rubric")),
    }
