"""The pictures that are offered for a brand, and keeping them beside its guideline."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from slugify import slugify

from critic.errors import InputError
from critic.files import read_bytes, write_whole
from critic.guideline.documents.pictures import examples_in
from critic.guideline.editing import Side
from critic.guideline.front_matter import read_front_matter
from critic.images import MAX_FILE_MB, Picture
from critic.jobs.folders import images_in
from critic.records import Record
from critic.workspace.catalog import Catalog, inside


class Offer(Record):
    source: str  # The file as it was given, or the place in the guide.
    side: Side
    path: Path | None = None
    caption: str = ""
    proposed: bool = False  # It was found in the guide, and nobody has said that it is an example.
    left_out: str = ""

    def leaving_out(self, reason: str) -> "Offer":
        return self.model_copy(update={"left_out": reason})


def given(sources: Iterable[Path], side: Side) -> Iterator[Offer]:
    """Files, and the pictures in folders."""
    for source in sources:
        if not source.exists():
            raise InputError(f"There is no file or folder {source}.")
        if not source.is_dir():
            yield Offer(source=source.name, side=side, path=source)
            continue
        if not (paths := list(images_in(source))):
            yield Offer(source=source.name, side=side, left_out="The folder holds no pictures.")
        for path in paths:
            yield Offer(source=path.relative_to(source.absolute().parent).as_posix(), side=side, path=path)


def named_in(text: str, folder: Path) -> Iterator[Offer]:
    """Those that a guide's front matter names."""
    front = read_front_matter(text)
    sides: dict[Side, tuple[str, ...]] = {"references": front.references, "rejected": front.rejected}
    for side, names in sides.items():
        for name in names:
            try:
                yield Offer(source=name, side=side, path=inside(folder, name))
            except InputError as error:
                yield Offer(source=name, side=side, left_out=str(error))


def shown_in(guide: Path, scratch: Path) -> Iterator[Offer]:
    """The guide's own examples, written into the scratch folder."""
    for number, example in enumerate(examples_in(guide)):
        caption = example.caption or example.heading
        path = scratch / f"example-{number}" / f"{slugify(caption, max_length=40) or 'example'}{example.suffix}"
        if not example.left_out:
            write_whole(path, example.data)
        yield Offer(
            source=example.place,
            side="references" if example.side == "approved" else "rejected",
            path=None if example.left_out else path,
            caption=caption,
            proposed=True,
            left_out=example.left_out,
        )


def keep(catalog: Catalog, picture: Picture) -> str:
    """Copy a picture into the guidelines' folder. Gives its name for the front matter."""
    path = picture.path
    name = f"pictures/{slugify(path.stem, max_length=40)}-{picture.digest[:8]}{path.suffix.lower()}"
    write_whole(catalog.folder / "guidelines" / name, read_bytes(path, MAX_FILE_MB))
    return name
