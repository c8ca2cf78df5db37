"""Web pages, slides and printed PDFs as Markdown. `exports/printed.pdf` is Chromium's print of `printed.html`."""

import io
import zipfile
from pathlib import Path

import pptx
import pypdfium2
import pytest
from pptx.util import Inches

from critic.errors import InputError
from critic.guideline import Guideline
from critic.guideline.documents import archives, markdown_of
from critic.guideline.documents.passages import passages_of
from tests.guideline.test_documents import reading, write_pdf

EXPORTS = Path(__file__).with_name("exports")


def lines_of(path):
    return [line for line in markdown_of(path).split("\n") if line]


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def add_text(shapes, text, left, top, height=0.5):
    (box := shapes.add_textbox(Inches(left), Inches(top), Inches(4), Inches(height))).text = text
    return box


@pytest.mark.parametrize(
    ("name", "banned"), [("min", ["logos"]), ("gdocs", ["gradients", "logos"]), ("notion", ["gradients", "logos"])]
)
def test_an_exported_page_gives_its_palette_and_prohibitions(name, banned):
    path = EXPORTS / f"{name}.html"
    assert [str(swatch) for swatch in Guideline.load(path).palette] == ["Teal (#1F6F6B)", "Oat (#F6EFE2)"]
    assert reading(path) == [("avoid", subject) for subject in banned]


def test_google_docs_gives_bold_and_list_levels_by_class(tmp_path):
    html = (
        '<style>.c1{font-weight:700}.c2{text-decoration:line-through}</style><p class="c4 title">Fernway</p>'
        '<p><span class="c1">Li</span><span class="c1">ght: </span>soft <span class="c2">hard</span>'
        '<sup><a href="#cmnt1">[a]</a></sup></p><ul class="lst-kix_a-0"><li>Plants</li></ul>'
        '<ul class="lst-kix_a-1"><li>Ferns</li></ul><p><img src="images/image1.png"></p>'
        '<div><p><a href="#cmnt_ref1">[a]</a>No cats?</p></div>'
    )
    (path := tmp_path / "a.zip").write_bytes(zipped({"Guide.html": html}))
    assert lines_of(path) == ["# Fernway", "**Light:** soft ~~hard~~", "- Plants", "  - Ferns", "![]()"]


def test_a_minified_page_may_leave_out_closing_tags_and_hide_things(tmp_path):
    html = "<nav>Home</nav><h2>Rules</h2><ul><li>Sea<li>Sky</ul><p hidden>Old<div class=dont><p>Cars</div><p>End"
    assert lines_of(write(tmp_path / "a.htm", html)) == ["## Rules", "- Sea", "- Sky", "- Don't: Cars", "End"]


TABLES = """<h2>Pictures</h2>
<table>
  <tr>
    <th>Do</th>
    <th>Don't</th>
  </tr>
  <tr>
    <td>Paper grain</td>
    <td><ul>
      <li>Palm trees</li>
      <li>Mascots</li>
    </ul></td>
  </tr>
</table>
<table><tr><th>Do</th><th>Don't</th></tr>
<tr><td>Ferns</td><td>Cars</td></tr>
</table>
"""
PAGE = "<html>\n<h1>Guide</h1>\n<p>Calm scenes.</p>\n<p>\n  Soft light.\n</p>\n<ul>\n<li>Ferns\n<li>Moss\n</ul>\n<p>End"


@pytest.mark.parametrize(
    ("name", "text", "phrases"),
    [
        ("a.md", TABLES, ["Paper grain", "Palm trees", "Mascots", "Ferns", "Cars"]),
        ("a.html", TABLES, ["Paper grain", "Palm trees", "Mascots"]),
        ("a.html", PAGE, ["Calm scenes.", "Soft light.", "Ferns", "Moss", "End"]),
    ],
)
def test_words_stay_on_their_source_lines(tmp_path, name, text, phrases):
    found = {passage.text: passage.line for passage in passages_of(markdown_of(write(tmp_path / name, text)))}
    for phrase in phrases:
        assert phrase in text.split("\n")[found[phrase] - 1]


def test_slides_are_read_in_order_without_notes_or_hidden_ones(tmp_path):
    deck = pptx.Presentation()
    first, second, third, hidden = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 5, 5, 1))
    for slide, title in zip(deck.slides, ("Style", "Subjects", "Colours", "Draft"), strict=True):
        slide.shapes.title.text = title
    first.placeholders[1].text = "Plants\nFerns"
    first.placeholders[1].text_frame.paragraphs[1].level = 1
    first.notes_slide.notes_text_frame.text = "Never say this"
    group = second.shapes.add_group_shape()
    add_text(second.shapes, "Cars\nLogos", 5, 2.5, 2)
    add_text(group.shapes, "Don't", 5, 2)
    add_text(group.shapes, "Do", 0.5, 2)
    add_text(second.shapes, "Paper grain", 0.5, 2.5, 2)
    table = third.shapes.add_table(2, 2, 0, Inches(2), Inches(6), Inches(1)).table
    for cell, text in zip(table.iter_cells(), ("Name", "Hex", "Teal", "#1F6F6B"), strict=True):
        cell.text = text
    hidden.element.set("show", "0")
    deck.save(path := tmp_path / "a.pptx")
    assert lines_of(path) == [
        *("# Style", "- Plants", "  - Ferns", "## Subjects", "**Do**", "Paper grain", "**Don't**", "Cars", "Logos"),
        *("## Colours", "| Name | Hex |", "| --- | --- |", "| Teal | #1F6F6B |"),
    ]


@pytest.mark.parametrize(
    ("name", "banned"),
    [
        ("harbour", ["Gradients", "Logos", "Lettering", "Cars", "Watermarks"]),
        ("plain", ["Gradients", "Logos", "Text", "People"]),
        ("quillmoor", ["Gradients", "Lettering", "Watermarks"]),
    ],
)
def test_a_printed_page_keeps_its_drawn_bullets_and_its_table(name, banned):
    lines = lines_of(EXPORTS / f"{name}.pdf")
    assert lines[lines.index("## Avoid") + 1 :] == [f"- {subject}" for subject in banned]
    table = ["| Name | Hex | CMYK |", "| --- | --- | --- |", "| Pond teal | #1F6F6B | 85 35 55 20 |"]
    assert [line for line in lines if "|" in line][:3] == ([] if name == "plain" else table)


def test_columns_spaced_letters_and_wrapped_lines_come_out_whole():
    assert lines_of(EXPORTS / "printed.pdf") == [
        "# Fernway pictures",
        "## OUR STYLE",
        "We draw quiet gardens in flat colour, with one large plant in front and a plain sky behind it, so that each "
        "picture still reads well when it is shown on a very small screen.",
        *("| Topic | Rule |", "| --- | --- |"),
        "| Light | Soft morning light that falls from the left and leaves only faint shadows |",
        "| Mood | Calm |",
        *("## Do", "- Rounded leaves that overlap each other like cut Japanese paper", "   - Ferns", "- Paper grain"),
        *("A quiet hill", "## Don't", "- Logos", "- Cars", "A loud hill"),
    ]


def test_a_footer_that_changes_with_the_chapter_is_dropped(tmp_path):
    chapters = {name: f"This chapter is about {name}." for name in ("Light", "Plants", "People")}
    pages = [[(50, 700, 11, chapters[name]), (50, 30, 9, f"{n} Acme / {name}")] for n, name in enumerate(chapters, 4)]
    assert lines_of(write_pdf(tmp_path / "a.pdf", *pages)) == list(chapters.values())


def test_a_page_that_is_stored_on_its_side_is_read_upright(tmp_path):
    with pypdfium2.PdfDocument(EXPORTS / "plain.pdf") as document:
        page = document[0]
        for part in page.get_objects(max_depth=1):
            part.transform(pypdfium2.PdfMatrix(0, 1, -1, 0, 792, 0))
            pypdfium2.raw.FPDFPageObj_TransformClipPath(part, 0, 1, -1, 0, 792, 0)
        page.set_mediabox(0, 0, 792, 612)
        page.set_rotation(90)
        page.gen_content()
        document.save(tmp_path / "a.pdf")
    assert lines_of(tmp_path / "a.pdf") == lines_of(EXPORTS / "plain.pdf")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pptx", b"\xd0\xcf\x11\xe0 locked", "not a PowerPoint file"),
        ("a.pptx", zipped({"a.txt": ""}), "not a PowerPoint file"),
        ("a.zip", b"words", "not a zip"),
        ("a.zip", zipped({"a.md": "# A"}), "no web page"),
        ("a.zip", zipped({"a.html": "A", "b.png": bytes(2_000_000)}), "unpacks to more"),
        ("a.html", b"", "no text"),
        ("a.html", b"<div>" * 1500 + b"A", "nested too deeply"),
        ("a.html", b"<p>" * 500_001, "tags"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_or_huge_export_names_the_cause(tmp_path, monkeypatch, name, data, cause):
    monkeypatch.setattr(archives, "MAX_UNPACKED_MB", 1)
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=cause):
        markdown_of(tmp_path / name)
