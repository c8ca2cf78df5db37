"""Set up a brand and edit it live: the text, the rules as they were read, and images scored by them."""

from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

import gradio as gr

from critic.errors import InputError
from critic.guideline import Guideline, editing
from critic.guideline.front_matter import read_front_matter
from critic.guideline.rule import Kind, Source
from critic.jobs import Job, Request, rescoring
from critic.jobs.brands import origins
from critic.jobs.brands.importing import Importer
from critic.jobs.brands.pictures import Offer, named_in
from critic.jobs.brands.proving import Proving, prove
from critic.jobs.queue import Task
from critic.jobs.setup import critic_of, request_of
from critic.records import fingerprint
from critic.rubric import Rubric
from critic.rubric.model import PASS_MARK
from critic.studio import brands, following
from critic.studio.session import Session
from critic.studio.settings import Settings
from critic.studio.shell import Shell
from critic.studio.wording import method_of
from critic.workspace.library import Search
from critic.workspace.versions import differences

VERSIONS_SHOWN = 20
BIN = ".deleted"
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
            shell.view("brand", _brand)
            shell.view("scored", _scored)
            shell.view("rules", _rules)
            shell.view("rubric", _rubric)
    shell.show([text, token], lambda session: session.editor.given, ahead=True)
    shell.follow(follow_proof)
    shell.follow(lambda session: following.run(session, _scored_run(session)))
    shell.follow(lambda session: session.editor.sync())
    shell.on([text.change], lambda session, *typed: session.editor.type(*typed), text, token, typing=True)
    shell.on([guide.upload], _import, guide)
    shell.on([palette.upload], _load_palette, palette)
    shell.on([approved.upload], partial(_add_pictures, side="references"), approved)
    shell.on([rejected.upload], partial(_add_pictures, side="rejected"), rejected)
    shell.actions(create, resolve, restore, correct, confirm, recolor, set_terms, save_rubric, check_library)
    shell.actions(rename, discard, undiscard, uncorrect, leave_out, move_picture, remove_picture, confirm_examples)


def create(session: Session, title: str) -> None:
    session.set(guideline=brands.create(session.workspace, title))


def rename(session: Session, title: str) -> None:
    session.set(guideline=brands.rename(session.workspace, session.settings.guideline, title))


def discard(session: Session) -> None:
    """Its file goes into a bin in the workspace, and its images stay in the library."""
    name, catalog = session.settings.guideline, session.workspace.catalog
    binned = f"{BIN}/{uuid4().hex[:8]}/{name}"
    catalog.own("guideline", binned).parent.mkdir(parents=True)
    session.workspace.move_guideline(catalog.own("guideline", name), catalog.own("guideline", binned))
    session.set(guideline=name if name in catalog.files("guideline") else Settings().guideline)
    session.say(f"Deleted the guideline {name}.", undo={"act": "undiscard", "binned": binned})


def undiscard(session: Session, binned: str) -> None:
    own, name = session.workspace.catalog.own, Path(binned).name
    session.workspace.move_guideline(own("guideline", binned), own("guideline", name))
    session.set(guideline=name)


def resolve(session: Session, mine: bool) -> None:
    session.editor.resolve(mine=mine)


def restore(session: Session, number: int) -> None:
    session.editor.restore(number)


def correct(
    session: Session,
    rule: str,
    kind: Kind | None = None,
    subject: str | None = None,
    weight: float | None = None,
    required: bool | None = None,
    source: Source | None = None,
) -> None:
    if subject is not None and not (subject := subject.strip()):
        raise InputError("Say what to look for. To take the rule out, read it as “Not scored”.")
    edit = partial(editing.correct, rule_id=rule, kind=kind, subject=subject, weight=weight, required=required)
    session.editor.change(partial(edit, source=source), "Rule corrected")


def uncorrect(session: Session, rule: str) -> None:
    session.editor.change(lambda text: editing.without_correction(text, rule), "Correction undone")


def confirm(session: Session, rules: str) -> None:
    """These rules, given by their ids, are meant as they were read."""
    _correct_all(session, rules, "Rule confirmed", confirmed=True)


def leave_out(session: Session, rules: str) -> None:
    _correct_all(session, rules, "Rule taken out", kind="not_scored")


def confirm_examples(session: Session) -> None:
    catalog, name = session.workspace.catalog, session.settings.guideline
    if origin := origins.origin_of(catalog, name):
        origins.record(catalog, name, origin.replace(unconfirmed=False))


def _correct_all(session: Session, rules: str, cause: str, **correction: Any) -> None:
    session.editor.change(lambda text: reduce(partial(editing.correct, **correction), rules.split(), text), cause)


def recolor(session: Session, old: str, new: str) -> None:
    brands.recolor(session.editor, old, new)


def move_picture(session: Session, name: str, side: editing.Side) -> None:
    brands.move_picture(session.editor, name, side)


def remove_picture(session: Session, name: str) -> None:
    brands.remove_picture(session.editor, name)


def set_terms(session: Session, **terms: str) -> None:
    """The guideline's `rubric`, `pass_mark` or `variant`."""
    values = {name: int(value) if name == "pass_mark" and value else value for name, value in terms.items()}
    if (name := terms.get("rubric")) and "pass_mark" in session.workspace.catalog.rubric(name).model_fields_set:
        values["pass_mark"] = ""  # The guideline's own would outrank that of the rubric that was just chosen.
    session.editor.change(lambda text: editing.with_settings(text, **values), "Scoring changed")


def save_rubric(session: Session, seen: str, goal_text: str, aggregation: str, criteria: list[dict[str, Any]]) -> None:
    brands.save_rubric(session.editor, seen, goal_text, aggregation, criteria)
    session.say("The rubric is saved.")


def check_library(session: Session) -> None:
    job = rescoring.check_library(session.workspace, session.identity, session.judging.judge, session.state.keys.unlock)
    session.queue.add(f"library {session.identity}", "checking", job, stamp=_library_stamp(session))


def _library_stamp(session: Session) -> str:
    return session.state.stamp(Request(guideline=session.settings.guideline))


def _load_palette(session: Session, path: str) -> None:
    if others := brands.set_palette(session.editor, Path(path)):
        names = ", ".join(map(str, others))
        session.say(
            f"The palette is loaded. It also keeps {names}, since other lines of the text name them.", fault=True
        )


def _upload(label: str, count: Literal["single", "multiple"], id: str) -> gr.UploadButton:
    return gr.UploadButton(label, file_count=count, size="sm", elem_id=id, elem_classes="drop")


def _import(session: Session, paths: list[str]) -> None:
    def show(task: Task) -> None:
        if task.result:
            session.set(guideline=task.result.name)
            session.say(f"This is now the guideline {task.result.name}.")

    workspace, critic = session.workspace, critic_of(session.workspace, session.judging.judge)
    job = Job(workspace, lambda watch: Importer(workspace, critic, watch).run(list(map(Path, paths))))
    session.start("import", "files", job, show)


def _add_pictures(session: Session, paths: list[str], side: editing.Side) -> None:
    brands.add_pictures(session.editor, side, list(map(Path, paths)))


def _editing(session: Session) -> dict[str, Any]:
    editor = session.editor
    return {
        "editor": editor,
        "clash": editor.unsaved is not None and differences(editor.unsaved, editor.visible(editor.stored())),
    }


def _versions(session: Session) -> dict[str, Any]:
    """Each with how its words differ from those of the one before. What else changed is told by its cause."""
    count, editor = session.lengths.get("versions", VERSIONS_SHOWN), session.editor
    versions = session.workspace.versions(editor.name).latest(count + 1)

    def compared() -> list[list[tuple[str, str]]]:
        bodies = [editing.body_of(version.text) for version in versions]
        return list(map(differences, [*bodies[1:], ""], bodies[:count]))

    diffs = session.state.remember((count, *versions[:1]), compared)
    return {"versions": list(zip(versions, diffs, strict=False)), "text": editor.stored()}


def _scored_run(session: Session) -> str:
    """The run that is open, if it is under this guideline, or else the guideline's latest."""
    search = Search(guideline=session.identity)
    cards = session.library.find(search.replace(runs=(session.run,)), 1) or session.library.find(search, 1)
    return cards[0].run.id if cards else ""


def _scored(session: Session) -> dict[str, Any]:
    id, get = _scored_run(session), session.queue.get
    run = id and session.workspace.runs.get(id)
    check = get(f"library {session.identity}")
    return {
        "run": run,
        "own_mark": id and request_of(session.workspace, id).pass_mark,
        "check": check if check and (check.busy or check.stamp == _library_stamp(session)) else None,
        "scoring": get(following.run_slot(id)),
    }


def follow_proof(session: Session) -> None:
    def plan() -> Job[Any] | None:
        references = session.setup.standard.references
        return prove(session.setup) if references.approved or references.rejected else None

    def known() -> bool:
        return Proving(session.setup.standard, session.setup.critic).known

    session.follow(f"proof {session.identity}", session.state.stamp(session.judging), plan, quick=known)


def _brand(session: Session) -> dict[str, Any]:
    guideline = session.state.guideline(session.settings.guideline)
    task, proving = session.tasks.get("import"), session.queue.get(f"proof {session.identity}")
    imported = task.result if task and task.result and task.result.name == guideline.name else None
    offers = imported.offers if imported else ()
    critiques = (*proving.result.approved, *proving.result.rejected) if proving and proving.result else ()
    return {
        "guideline": guideline,
        "questions": session.state.remember(("questions", guideline.text), lambda: guideline.questions),
        "unconfirmed": (origin := origins.origin_of(session.workspace.catalog, guideline.name)) and origin.unconfirmed,
        "importing": task,
        "notes": imported.notes if imported else (),
        "left_out": [offer for offer in offers if offer.left_out],
        "captions": {offer.path: offer.caption for offer in offers},
        "pictures": session.state.remember(
            ("pictures", guideline.folder, guideline.text), lambda: _pictures(guideline)
        ),
        "proving": proving,
        "critiques": {critique.image: critique for critique in critiques},
    }


def _pictures(guideline: Guideline) -> list[Offer]:
    return list(named_in(guideline.text, guideline.folder)) if guideline.folder else []


def _rules(session: Session) -> dict[str, Any]:
    guideline, judge = session.state.guideline(session.settings.guideline), session.settings.backend("judge")
    task = session.queue.get(f"proof {session.identity}")
    asides = task.result.set_aside if task and task.result and guideline.references else ()
    return {
        "guideline": guideline,
        "set_aside": {id for each in asides for id in each.rules},
        "corrected": read_front_matter(guideline.text).corrections,
        "by_rubric": session.state.remember(("weights", _library_stamp(session)), lambda: _by_rubric(session)),
        "method_of": partial(method_of, judge=judge),
    }


def _by_rubric(session: Session) -> dict[str, tuple[float, bool]]:
    """The weight and the gate of each rule for which the rubric changes them."""
    changed: dict[str, tuple[float, bool]] = {}
    with suppress(InputError):  # The rules stay in view while a picture or the rubric is missing.
        for standard in session.setup.standard.choices:
            for check, own in zip(standard.style, replace(standard, rubric=Rubric()).style, strict=False):
                if (check.weight, check.required) != (own.weight, own.required):
                    changed |= {rule.id: (check.weight, check.required) for rule in check.rules}
    return changed


def _rubric(session: Session) -> dict[str, Any]:
    guideline = session.state.guideline(session.settings.guideline)
    key = "rubric", session.state.stamp(Request(guideline=guideline.name))
    path, rubric = session.state.remember(key, lambda: brands.rubric_of(session.workspace, guideline))
    return {
        "guideline": guideline,
        "name": path.stem,
        "rubric": rubric,
        "rubric_mark": session.workspace.catalog.rubric_of(guideline).pass_mark if guideline.rubric else PASS_MARK,
        "seen": fingerprint(rubric.stated()),
        "names": list(session.workspace.catalog.files("rubric")),
    }
