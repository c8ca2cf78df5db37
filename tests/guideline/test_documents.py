import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from critic.errors import InputError
from critic.guideline import Guideline


def reading(path):
    guideline = Guideline.load(path)
    assert Guideline.parse(guideline.text).rules == guideline.rules
    return [(rule.kind, rule.subject) for rule in guideline.rules if rule.kind != "not_scored" and rule.id != "palette"]


def write_pdf(path, *pages):
    """Each page is a list of (x, y, type size, words)."""
    font = "<</Font<</F <</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        drawing = "".join(f"BT /F {size} Tf {x} {y} Td ({words}) Tj ET\n" for x, y, size, words in page)
        objects.append(f"<</Type/Page/MediaBox[0 0 600 800]/Resources{font}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(drawing)}>>stream\n{drawing}endstream")
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    path.write_bytes(f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>".encode("cp1252"))
    return path


def write_word(path, body):
    with zipfile.ZipFile(path, "w") as file:
        namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        file.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')
    return path


def paragraph(words, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{words}</w:t></w:r></w:p>'


def test_word_headings_and_tables(tmp_path):
    cells = [[["Do"], ["Don't"]], [["Paper grain"], ["Drop shadows", "Mascots"]]]
    rows = ("".join(f"<w:tc>{''.join(map(paragraph, cell))}</w:tc>" for cell in row) for row in cells)
    body = paragraph("Colours", "Heading1") + paragraph("Navy #112233") + paragraph("Oat #F6EFE2")
    body += paragraph("Avoid", "Heading1") + paragraph("Palm trees") + paragraph("Rules", "Heading1")
    body += f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"
    path = write_word(tmp_path / "Guide.DOCX", body)
    assert reading(path) == [
        *(("avoid", "palm trees"), ("must", "paper grain"), ("avoid", "drop shadows"), ("avoid", "mascots"))
    ]
    assert [str(swatch) for swatch in Guideline.load(path).palette] == ["Navy (#112233)", "Oat (#F6EFE2)"]


def test_pdf_columns_are_read_one_after_the_other(tmp_path):
    page = [
        (50, 760, 20, "Pictures"),
        *((50, 720, 11, "Do"), (320, 720, 11, "Don't")),
        *((50, 700, 11, "• Soft morning light"), (320, 700, 11, "• Palm trees on a")),
        *((50, 686, 11, "• One large subject"), (328, 686, 11, "tropical beach")),
        (320, 672, 11, "• Drop shadows"),
    ]
    assert reading(write_pdf(tmp_path / "a.pdf", page)) == [
        *(("must", "soft morning light"), ("must", "one large subject")),
        *(("avoid", "palm trees on a tropical beach"), ("avoid", "drop shadows")),
    ]


def test_a_pdf_list_runs_on_past_a_footer_and_a_table_gives_colours(tmp_path):
    rows = [("Name", "RGB"), ("Navy", "17, 34, 51"), ("Oat", "246, 239, 226")]
    table = [(50 + 150 * x, 730 - 16 * y, 11, text) for y, row in enumerate(rows) for x, text in enumerate(row)]
    first = [(50, 760, 18, "Colours"), *table, (50, 600, 18, "Avoid"), (50, 570, 11, "• Cars"), (50, 30, 9, "Acme 1")]
    path = write_pdf(tmp_path / "a.pdf", first, [(50, 760, 11, "• Mascots"), (50, 30, 9, "Acme 2")])
    assert reading(path) == [("avoid", "cars"), ("avoid", "mascots")]
    assert [str(swatch) for swatch in Guideline.load(path).palette] == ["Navy (#112233)", "Oat (#F6EFE2)"]


@pytest.mark.parametrize(("pages", "cause"), [(1, "no text"), (1001, "limit of 1,000 pages")])
def test_a_scanned_or_endless_pdf_is_refused(tmp_path, pages, cause):
    with pytest.raises(InputError, match=cause):
        Guideline.load(write_pdf(tmp_path / "a.pdf", *[[]] * pages))


def test_a_palette_file_is_a_guideline_of_one_rule(tmp_path):
    (path := tmp_path / "brand.css").write_text(":root { --link: #112233; --old-red: #aa0000 }")
    (rule,) = Guideline.load(path).rules
    assert (rule.id, [swatch.hex for swatch in rule.measure.swatches]) == ("palette", ["#112233", "#AA0000"])


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.pdf", "not a PDF"), ("a.docx", "not a Word"), ("a.doc", "Save it as"), ("a.css", "no colours")],
)
def test_a_file_that_is_not_what_it_says_names_the_cause(tmp_path, name, cause):
    (tmp_path / name).write_text("plain words")
    with pytest.raises(InputError, match=cause):
        Guideline.load(tmp_path / name)


RUNS = st.tuples(
    *(st.sampled_from([50, 60, 200, 320]), st.sampled_from([760, 744, 728, 600]), st.sampled_from([11, 20])),
    st.sampled_from(["Do", "Don't", "• Cars", "RGB", "1, 2, 3", "photo-", "a line that runs across the columns"]),
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(RUNS, min_size=1, max_size=12))
def test_words_anywhere_on_a_page_are_read(tmp_path_factory, runs):
    assert Guideline.load(write_pdf(tmp_path_factory.getbasetemp() / "any.pdf", runs)).text.strip()


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.sampled_from([".pdf", ".docx", ".md"]), st.integers(0, 600), st.binary(min_size=1, max_size=4))
def test_a_damaged_document_is_read_or_refused(tmp_path_factory, suffix, at, noise):
    path = tmp_path_factory.getbasetemp() / f"damaged{suffix}"
    if suffix == ".pdf":
        write_pdf(path, [(50, 700, 11, "No cars")])
    elif suffix == ".docx":
        write_word(path, paragraph("No cars"))
    else:
        path.write_text("---\ncolors: {sea: &a '#123', oat: *a}\ncorrections:\n  no-cars: {weight: 2}\n---\n- No cars")
    whole = path.read_bytes()
    at %= len(whole)
    path.write_bytes(whole[:at] + noise + whole[at + len(noise) :])
    with suppress(InputError):
        Guideline.load(path)


def test_a_word_with_no_place_on_the_page_marks_the_pdf_as_damaged(tmp_path):
    page = [(50, 700, 11, "No cars"), (50, 600, "9" * 50 + ".0", "Lost")]
    with pytest.raises(InputError, match="damaged"):
        Guideline.load(write_pdf(tmp_path / "a.pdf", page))


@pytest.mark.parametrize("text", ["h2. Avoid\n\n* Logos\n", "[10:42] Dana: no logos\n"])
def test_text_from_a_wiki_or_a_chat_is_read_without_its_marks(text):
    assert [(rule.kind, rule.subject.lower()) for rule in Guideline.parse(text).rules] == [("avoid", "logos")]


def test_a_tables_when_column_is_a_condition():
    [rule] = Guideline.parse("| Rule | When |\n|---|---|\n| Soft daylight | People appear |\n").rules
    assert rule.condition == "people appear"
