"""Setting up a brand: its guideline, colours, pictures and rubric, all as plain files in the workspace."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from slugify import slugify

from critic.color import Swatch
from critic.color.palette_files import read_palette
from critic.errors import InputError
from critic.files import write_whole
from critic.guideline import Guideline, editing
from critic.guideline.colors.swatches import unique
from critic.guideline.editing import Side
from critic.guideline.front_matter import read_front_matter
from critic.guideline.limits import check_colors
from critic.images import Picture
from critic.jobs.brands import colors, origins, pictures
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


def rename(workspace: Workspace, name: str, title: str) -> str:
    """Gives the new name."""
    catalog = workspace.catalog
    if not (new := slugify(title, max_length=60)):
        raise InputError("Give the guideline a name.")
    if new != name:
        if new != catalog.free_name("guideline", new):
            raise InputError(f"There is a guideline named {new} already.")
        workspace.move_guideline(catalog.own("guideline", name), catalog.own("guideline", new))
        origins.record(catalog, new, origins.origin_of(catalog, name) or origins.Origin())
    return new


def set_palette(editor: Editor, source: Path | str) -> list[Swatch]:
    """Gives any other colours that stay in the palette, since a rule names them."""
    if not (swatches := unique(read_palette(source))):
        raise InputError(f"{Path(source).name} holds no colours.")
    check_colors(swatches, "The palette")
    editor.change(lambda text: colors.with_listed_palette(text, swatches), "Palette loaded")
    return [each for each in Guideline.parse(editor.stored()).palette if each.hex not in {s.hex for s in swatches}]


def recolor(editor: Editor, old: str, new: str) -> None:
    editor.change(lambda text: colors.recolored(text, old, new), f"Colour {old} changed to {new.upper()}")


def add_pictures(editor: Editor, side: Side, paths: Sequence[Path]) -> None:
    """Copy pictures into the guidelines' folder. Any that cannot be read are named once the others are in."""
    names, faults = [], []
    before = read_front_matter(editor.stored())
    if len(before.references) + len(before.rejected) + len(paths) > MOST_REFERENCES:
        raise InputError(f"A guideline takes up to {MOST_REFERENCES} pictures.")
    for picture in map(Picture, paths):
        try:
            picture.size  # noqa: B018 - a file that is no image is refused by name.
            names.append(pictures.keep(editor.workspace.catalog, picture))
        except InputError as error:
            faults.append(str(error))
    if names:
        editor.change(lambda text: editing.with_pictures(text, names, side), "Pictures added")
    if faults:
        raise InputError(" ".join([*faults, *["The other pictures were added."] * bool(names)]))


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
