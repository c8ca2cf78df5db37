"""Telling the guide from its pictures, in a zip, a folder or several files that came together."""

import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from critic import images
from critic.errors import InputError
from critic.files import read_bytes, read_text, write_whole
from critic.guideline.documents import DOCUMENT_LIMIT_MB
from critic.guideline.documents.archives import opened
from critic.jobs.folders import images_in
from critic.workspace.catalog import inside

PAGES = (".html", ".htm")
LINKING = (".md", ".mdx", ".markdown", *PAGES)  # These name their pictures, and do not hold them.
DOCUMENTS = (*LINKING, ".txt", ".docx", ".pptx", ".pdf")


class Bundle(NamedTuple):
    title: str
    guide: Path | None = None
    approved: Sequence[Path] = ()
    rejected: Sequence[Path] = ()


def bundle_of(paths: Sequence[Path], scratch: Path) -> Bundle:
    """What must be unpacked, or laid out as the guide expects it, goes into the scratch folder."""
    pictures = [path for path in paths if path.suffix.lower() in images.PICTURE_SUFFIXES]
    others = [path for path in paths if path not in pictures]
    if len(others) > 1:
        raise InputError(f"Import one guide at a time, and not both {others[0].name} and {others[1].name}.")
    if not others:
        return Bundle("Our pictures", approved=pictures)
    guide = others[0]
    if guide.is_dir():
        return _of_folder(guide.resolve().name, guide)
    if guide.suffix.lower() == ".zip":
        bundle = _unzipped(guide, scratch / "unzipped")
        return bundle._replace(approved=[*bundle.approved, *pictures])
    if pictures and guide.suffix.lower() in LINKING:
        return _laid_out(guide, pictures, scratch / "together")
    return Bundle(guide.stem, guide, pictures)


def _of_folder(title: str, folder: Path) -> Bundle:
    """With a guide, those in a folder called `approved` are approved, and those beside it that it does not name."""
    pictures = {
        path: {part.lower() for part in path.relative_to(folder.absolute()).parent.parts} for path in images_in(folder)
    }
    rejected = [path for path, folders in pictures.items() if "rejected" in folders]
    guide = _guide_in(folder)
    approved = [path for path in pictures if path not in rejected]
    if guide:
        text = unquote(read_text(guide, DOCUMENT_LIMIT_MB)) if guide.suffix.lower() in LINKING else ""
        beside = {path for path in approved if path.parent == guide.absolute().parent and path.name not in text}
        approved = [path for path in approved if path in beside or "approved" in pictures[path]]
    return Bundle(title, guide, approved, rejected)


def _guide_in(folder: Path) -> Path | None:
    """The largest of the documents that lie nearest the top. A licence or a list of credits is none."""
    documents = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in DOCUMENTS
        and path.is_file()
        and path.resolve().is_relative_to(folder.resolve())
        and not any(re.match(r"(?i)\.|__MACOSX|licen[cs]e|credits", part) for part in path.relative_to(folder).parts)
    ]
    return min(documents, key=lambda path: (len(path.parts), -path.stat().st_size), default=None)


def _unzipped(path: Path, folder: Path) -> Bundle:
    with opened(read_bytes(path, DOCUMENT_LIMIT_MB), path.name, "a zip file") as archive:
        archive.extractall(folder)  # It drops ".." and roots from the names, and makes no links.
    folder.mkdir(exist_ok=True)
    bundle = _of_folder(path.stem, folder)
    # A web export may have several pages, or be a zip within the zip, and is read whole.
    is_page = bundle.guide.suffix.lower() in PAGES if bundle.guide else not (bundle.approved or bundle.rejected)
    return bundle._replace(guide=path) if is_page else bundle


def _laid_out(guide: Path, pictures: Sequence[Path], folder: Path) -> Bundle:
    """Each picture goes where the guide looks for it. Those that it does not name are approved."""
    folder.mkdir()
    text, unnamed = unquote(read_text(guide, DOCUMENT_LIMIT_MB)), []
    for picture in pictures:
        places = re.findall(rf"(?<![\w.-])((?:[\w.-]{{0,99}}/){{0,9}}){re.escape(picture.name)}(?!\w)", text)
        unnamed += [picture] * (not places)
        for place in set(places):
            with suppress(InputError):  # The guide's own list of pictures says that it lies outside.
                write_whole(inside(folder, place.lstrip("/") + picture.name), read_bytes(picture, images.MAX_FILE_MB))
    return Bundle(guide.stem, Path(shutil.copy(guide, folder)), unnamed)
