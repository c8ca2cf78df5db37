"""Word files and zipped web pages as HTML, with the pictures that they hold."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from critic.errors import InputError
from critic.files import MEGABYTE, decoded
from critic.guideline.limits import check_length

MAX_UNPACKED_MB = 600
MAX_TEXT_MB = 40  # Unpacked, without the pictures.
MAX_PARTS = 20_000
TEXT_PART = re.compile(r"(?i).*\.(?:xml|rels|html?)")
WORD_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Bullet 2'] => ul > li > ul > li:fresh
p[style-name='List Bullet 3'] => ul > li > ul > li > ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
"""


class WebPage(NamedTuple):
    html: str
    read: Callable[[str], bytes]  # Gives the picture at a path that the HTML names.


@contextmanager
def opened(data: bytes, name: str, kind: str) -> Iterator[zipfile.ZipFile]:
    """The archive, if it unpacks to a bearable size. Any failure in reading it is reported as damage."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        parts = archive.infolist()
        if len(parts) > MAX_PARTS:
            raise InputError(f"{name} holds more than the limit of {MAX_PARTS:,} files.")
        if sum(part.file_size for part in parts if TEXT_PART.fullmatch(part.filename)) > MAX_TEXT_MB * MEGABYTE:
            raise InputError(f"{name} holds more than the limit of {MAX_TEXT_MB} MB of text.")
        if sum(part.file_size for part in parts) > MAX_UNPACKED_MB * MEGABYTE:
            raise InputError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_MB} MB.")
        if archive.testzip():  # It reads in small pieces, and so safely finds a part that is larger than it claims.
            raise zipfile.BadZipFile
        yield archive
    except InputError:
        raise
    except Exception as error:  # A damaged file can fail anywhere in the zip and XML readers.
        raise InputError(f"{name} is not {kind} that can be opened; it may be damaged or locked.") from error


def check_words(archive: zipfile.ZipFile, parts: str, name: str) -> None:
    """Refuse too much text before it is converted, which takes seconds for each megabyte."""
    bodies = (archive.read(part).decode(errors="ignore") for part in archive.namelist() if re.fullmatch(parts, part))
    check_length(sum(len(re.sub(r"<[^<>]*+>\s*", "", body)) for body in bodies), name)


def word_page(data: bytes, name: str) -> WebPage:
    import mammoth

    pictures: list[Any] = []

    def numbered(picture: Any) -> dict[str, str]:
        pictures.append(picture)
        return {"src": str(len(pictures) - 1)}

    def read(number: str) -> bytes:
        try:
            with pictures[int(number)].open() as file:
                return bytes(file.read())
        except Exception as error:  # Mammoth's errors for a linked or missing picture are not public.
            raise InputError("It is not stored in the document.") from error

    with opened(data, name, "a Word file") as archive:
        check_words(archive, r"word/document\.xml", name)
        convert = mammoth.images.img_element(numbered)
        return WebPage(
            mammoth.convert_to_html(io.BytesIO(data), style_map=WORD_STYLES, convert_image=convert).value, read
        )


def zipped_page(data: bytes, name: str, nested: bool = False) -> WebPage:
    """The top page of an export from Google Docs or Notion."""
    with opened(data, name, "a zip file") as archive:
        files = [file for file in archive.namelist() if not file.startswith("__MACOSX/")]
        if len(files) == 1 and files[0].endswith(".zip") and not nested:  # Notion wraps its zip in another.
            return zipped_page(archive.read(files[0]), name, nested=True)
        pages = [file for file in files if file.lower().endswith((".html", ".htm"))]
        if not pages:
            raise InputError(f"{name} holds no web page. Export the guide as HTML, or unpack it and choose its file.")
        top = min(pages, key=lambda page: (page.count("/"), -archive.getinfo(page).file_size))

        def read(path: str) -> bytes:
            if (file := posixpath.normpath(posixpath.join(posixpath.dirname(top), path))) not in files:
                raise InputError("It is not in the zip file.")
            return archive.read(file)

        return WebPage(decoded(archive.read(top), top), read)
