"""Any guideline file as Markdown."""

import io
import json
import re
import zipfile
from functools import lru_cache
from pathlib import Path

from critic.color.palette_files import PALETTE_SUFFIXES, read_palette
from critic.errors import InputError
from critic.files import MEGABYTE, read_bytes, read_text, state_of
from critic.guideline.colors.swatches import unique
from critic.guideline.limits import check_colors, check_length

DOCUMENT_LIMIT_MB = 300
WORD_TEXT_LIMIT_MB = 40  # Unpacked, without the pictures.
UNREADABLE = re.compile(r"\.(?:doc|rtf|odt|pages|pptx?|key|indd|xlsx|zip|png|jpe?g)")
WORD_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Bullet 2'] => ul > li > ul > li:fresh
p[style-name='List Bullet 3'] => ul > li > ul > li > ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
"""


def markdown_of(path: Path) -> str:
    suffix = path.suffix.lower()
    if UNREADABLE.fullmatch(suffix):
        raise InputError(f"{path.name} cannot be read as a guideline. Save it as .docx, PDF or text.")
    if suffix in PALETTE_SUFFIXES:
        return _palette(path)
    if suffix in (".docx", ".pdf"):
        return _converted(path.absolute(), state_of(path))
    text = read_text(path)
    if text.startswith("%PDF-"):
        raise InputError(f"{path.name} is a PDF. Give it that ending.")
    return text


@lru_cache(maxsize=4)
def _converted(path: Path, state: object) -> str:
    if path.suffix.lower() == ".docx":
        return _word(path)
    from critic.guideline.documents.pdf import pdf_markdown

    return pdf_markdown(read_bytes(path, DOCUMENT_LIMIT_MB), path.name)


def _palette(path: Path) -> str:
    if not (swatches := unique(read_palette(path))):
        raise InputError(f"{path.name} holds no colours.")
    check_colors(swatches, path.name)
    # A swatch's name is not prose: "link", "error" or "old red" must not decide whether it counts.
    entries = "".join(f"- {json.dumps(swatch.model_dump(), ensure_ascii=False)}\n" for swatch in swatches)
    return f"---\npalette:\n{entries}---\n"


def _word(path: Path) -> str:
    import mammoth
    from markdownify import markdownify

    file = io.BytesIO(read_bytes(path, DOCUMENT_LIMIT_MB))
    try:
        archive = zipfile.ZipFile(file)
        parts = archive.infolist()
        if sum(part.file_size for part in parts if "/media/" not in part.filename) > WORD_TEXT_LIMIT_MB * MEGABYTE:
            raise InputError(f"{path.name} holds more than the limit of {WORD_TEXT_LIMIT_MB} MB of text.")
        # Converting takes seconds for each megabyte, so the words are counted first.
        bodies = (archive.read(part) for part in parts if part.filename == "word/document.xml")
        check_length(sum(len(re.sub(r"<[^<>]*+>\s*", "", body.decode(errors="ignore"))) for body in bodies), path.name)
        html = mammoth.convert_to_html(file, style_map=WORD_STYLES, convert_image=lambda _: []).value
        # Paragraphs in a table's cell would otherwise run together.
        html = re.sub(r"<table>.*?</table>", lambda table: re.sub(r"</p><p>|</li><li>", " ; ", table[0]), html)
        return markdownify(html, heading_style="ATX", bullets="-", table_infer_header=True).strip() + "\n"
    except InputError:
        raise
    except Exception as error:  # A damaged file can fail anywhere in the zip and XML readers.
        raise InputError(f"{path.name} is not a Word file that can be opened; it may be damaged or locked.") from error
