"""Setting up a brand: its guideline, colours, pictures and rubric, all as plain files in the workspace."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from slugify import slugify

from critic.color import Swatch
from critic.color.notation import parse_color
from critic.color.palette_files import read_palette
from critic.errors import InputError
from critic.files import write_whole
from critic.guideline import Guideline, editing
from critic.guideline.editing import Side
from critic.guideline.front_matter import read_front_matter
from critic.images import Picture
from critic.jobs.brands import origins, pictures
from critic.judges.references import MOST_REFERENCES
from critic.records import fingerprint
from critic.rubric import Rubric
from critic.studio.editor import Editor
from critic.workspace import Workspace


def create(workspace: Workspace, title: str) -> str:
    """A new guideline with only its title. Gives its name."""
    if not (title := " ".join(title.split())):
        raise InputError("Give the new guideline a name.")
    name = workspace.add_guideline(title, f"# {title}\n\n")
    origins.forget(workspace.catalog, name)  # A deleted guideline may have had this name.
    return name


def set_palette(editor: Editor, source: Path | str) -> None:
    if not (swatches := read_palette(source)):
        raise InputError(f"{Path(source).name} holds no colours.")
    editor.change(lambda text: editing.with_palette(text, swatches), "Palette loaded")


def recolor(editor: Editor, old: str, new: str) -> None:
    """Change a colour, given by its hex value or, where the text gives it none, by its name."""
    if not (value := parse_color(new)):
        raise InputError(f"{new!r} is not a colour. Give a hex value, such as #1F6F6B.")

    def edit(text: str) -> str:
        if not old.startswith("#"):
            return editing.with_color(text, old, value)
        changed, count = re.subn(rf"{re.escape(old)}\b", value, text, flags=re.IGNORECASE)
        if count:
            return changed
        palette = Guideline.parse(text).palette  # The text gives it in another notation.
        return editing.with_palette(text, (Swatch(hex=value, name=s.name) if s.hex == old else s for s in palette))

    editor.change(edit, f"Colour {old} changed to {value}")


def add_pictures(editor: Editor, side: Side, paths: Sequence[Path]) -> None:
    """Copy pictures into the guidelines' folder, and name them in the front matter."""
    names = []
    before = read_front_matter(editor.stored())
    if len(before.references) + len(before.rejected) + len(paths) > MOST_REFERENCES:
        raise InputError(f"A guideline takes up to {MOST_REFERENCES} pictures.")
    for path in paths:
        picture = Picture(path)
        picture.size  # noqa: B018 - a file that is no image is refused by name.
        names.append(pictures.keep(editor.workspace.catalog, picture))
    editor.change(lambda text: editing.with_pictures(text, names, side), "Pictures added")


def move_picture(editor: Editor, name: str, side: Side) -> None:
    front = read_front_matter(editor.stored())
    if name not in (*front.references, *front.rejected):
        raise InputError(f"The guideline no longer has the picture {name}.")
    editor.change(lambda text: editing.with_pictures(text, [name], side), "Picture moved")


def remove_picture(editor: Editor, name: str) -> None:
    """Its file stays, for the versions that name it."""
    editor.change(lambda text: editing.with_pictures(text, [name], None), "Picture removed")


def rubric_of(workspace: Workspace, guideline: Guideline) -> tuple[Path, Rubric]:
    """The guideline's rubric as its file states it, without what it inherits."""
    path = workspace.catalog.rubric_path(guideline)
    return path, Rubric.load(path) if guideline.rubric else workspace.catalog.rubric_of(guideline)


def save_rubric(editor: Editor, seen: str, goal: str, aggregation: str, rows: Sequence[dict[str, Any]]) -> None:
    """Change the guideline's rubric, or a copy of a starter. `seen` is the fingerprint of what the form showed."""
    workspace = editor.workspace
    path, before = rubric_of(workspace, workspace.catalog.guideline(editor.name))
    if fingerprint(before.stated()) != seen:
        raise InputError("The rubric was changed elsewhere meanwhile. Look over it, and save again.")
    stated = {criterion.id: criterion.model_dump(exclude_unset=True) for criterion in before.criteria}
    criteria = [_criterion(row, stated) for row in rows if row["id"].strip() or row["description"].strip()]
    fields = {"goal_text": goal.strip() or None, "criteria": criteria}
    if aggregation != before.aggregation:
        fields["aggregation"] = aggregation
    rubric = Rubric.parse(before.stated() | fields, "in the form")
    own = path.is_relative_to(workspace.folder)
    if not own:
        path = workspace.catalog.own("rubric", workspace.catalog.free_name("rubric", f"{editor.name}-rubric"))
    write_whole(path, json.dumps(rubric.stated(), indent=2, ensure_ascii=False).encode(errors="replace") + b"\n")
    if not own:
        editor.change(lambda text: editing.with_settings(text, rubric=path.stem), "Rubric of its own")


def _criterion(row: dict[str, Any], stated: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """An unticked gate is written only where one was stated, since it would open the brief's or a base rubric's."""
    id = row["id"].strip() or slugify(row["description"], max_length=30, word_boundary=True)
    criterion = {"id": id, "description": row["description"].strip(), "weight": row["weight"] or 1}
    return (
        criterion | {"required": row["required"]} if row["required"] or "required" in stated.get(id, {}) else criterion
    )
