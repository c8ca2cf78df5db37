"""Files from design programs, from the folder that holds them to the export."""

import csv
import gzip
import io
import shutil
import struct
import zipfile
import zlib
from pathlib import Path

import pytest
from PIL import Image
from psd_tools import PSDImage

import critic
from critic.cli import main
from critic.color.palette_files import read_palette
from critic.errors import InputError
from critic.guideline import Guideline
from critic.guideline.documents import markdown_of
from critic.guideline.language.sizes import dimensions_in
from critic.images import Picture, digest_of, encode
from critic.sheets import read_sheet
from tests.test_images import distance, written

FILES = Path(__file__).parent / "design_files"
TEAL, OAT = "#1F6F6B", "#F6EFE2"


@pytest.fixture
def assets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("brand.md").write_text(f"- Only {TEAL}, #F2A65A and {OAT}")
    Path("assets").mkdir()
    return Path("assets")


def check(*images, **options):
    return critic.check(images, "brand.md", judge="measured", workspace="work", **options)


def teal_png():
    return encode(Image.new("RGB", (64, 64), TEAL))


def pdf(content, more=""):
    """Two pages of 400 × 300 points."""
    page = f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 300]/Contents 5 0 R{more}>>"
    stream = f"<</Length {len(content)}>>stream\n{content}\nendstream"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 2/Kids[3 0 R 4 0 R]>>", page, page, stream]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF"


def test_only_svgs_on_the_palette_pass(assets):
    found = {Path(each.image).stem: each for each in check(FILES / "svg")}
    assert len(found) == 10 and all(each.image_pass != name.startswith("OFFBRAND") for name, each in found.items())
    assert [name for name, each in found.items() if each.error] == ["OFFBRAND-foreign"]


def test_a_page_is_white_and_an_artboard_transparent(tmp_path):
    square = "0.1216 0.4353 0.4196 rg 0 200 100 100 re f"
    page = written(tmp_path / "a.pdf", pdf(square))
    art = written(tmp_path / "a.ai", pdf(square, "/PieceInfo<</Illustrator<</Private<</AIPrivateData1 null>>>>>>"))
    assert (page.size, page.note, art.note) == ((400, 300), "Page 1 of 2 was judged.", "Artboard 1 of 2 was judged.")
    assert distance(page, TEAL) < 0.1 and distance(art, TEAL) < 0.1
    assert page.image.getpixel((300, 200)) == (255, 255, 255) and art.image.getpixel((300, 200))[3] == 0


def test_an_illustrator_file_without_a_drawing_is_refused(tmp_path):
    words = "BT /F1 6 Tf 9 9 Td (This is an Adobe Illustrator File that was saved without PDF Content.) Tj ET"
    with pytest.raises(InputError, match="PDF Compatible"):
        _ = written(tmp_path / "a.ai", pdf(words)).image


def test_a_photoshop_document_gives_its_flattened_picture(tmp_path):
    PSDImage.frompil(Image.new("RGB", (40, 30), TEAL)).save(buffer := io.BytesIO())
    picture = written(tmp_path / "a.psd", buffer.getvalue())
    assert picture.size == (40, 30) and distance(picture, TEAL) < 0.1
    with pytest.raises(InputError, match="cut off"):
        _ = written(tmp_path / "b.psd", buffer.getvalue()[:40]).image


def test_a_png_is_converted_from_the_space_that_it_names(tmp_path):
    assert distance(Picture(FILES / "p3-cicp.png"), OAT) < 0.3
    data, chunk = teal_png(), b"cICP\x09\x10\0\1"
    hdr = data[:33] + struct.pack(">I8sI", 4, chunk, zlib.crc32(chunk)) + data[33:]
    with pytest.raises(InputError, match="HDR"):
        _ = written(tmp_path / "a.png", hdr).image


def test_a_new_way_of_drawing_is_judged_afresh(assets, monkeypatch):
    files = [FILES / "svg/cssvar.svg", FILES / "p3-cicp.png", written(assets / "a.png", teal_png()).path]
    first = check(*files)
    monkeypatch.setattr("critic.images.VERSION", -1)
    monkeypatch.setattr("critic.images.read", lambda path: (Image.new("RGB", (64, 64), "magenta"), []))
    assert [old.criteria == new.criteria for old, new in zip(first, check(*files), strict=True)] == [False, False, True]
    assert all(Picture(file).digest == digest_of(file.read_bytes()) for file in files)


def test_design_files_are_stored_and_exported_as_they_are(assets):
    (assets / "mark.svgz").write_bytes(gzip.compress((FILES / "svg/cssvar.svg").read_bytes()))
    (assets / "poster.pdf").write_text(pdf("0.1216 0.4353 0.4196 rg 0 0 400 300 re f"))
    PSDImage.frompil(Image.new("RGB", (40, 30), TEAL)).save(assets / "hero.psd")
    assert [each.image_pass for each in check(assets, export="out.zip")] == [True] * 3
    with zipfile.ZipFile("out.zip") as archive:
        assert all(archive.read(f"passed/{file.name}") == file.read_bytes() for file in assets.iterdir())
    assert sorted(Picture(file).size for file in Path("work/images").glob("*/*")) == [(40, 30), (400, 300), (600, 600)]


def test_a_folder_is_accounted_for(assets, capsys):
    Path("shared").mkdir()
    for name in "assets/no-ending", "shared/linked.png", "assets/.draft.png":
        Path(name).write_bytes(teal_png())
    (assets / "README.txt").write_text("BMW's files")
    (assets / "page.xml").write_text("<?xml version='1.0'?><page><svg/></page>")
    (assets / "logo.eps").write_text("%!PS-Adobe-3.0 EPSF-3.0")
    for name, target in {
        "assets/more": "shared",
        "assets/up": ".",
        "shared/back": "assets",
        "assets/gone": "x",
    }.items():
        Path(name).symlink_to(Path(target).absolute())
    options = ["-g", "brand.md", "--judge", "measured", "--workspace", "work"]
    assert main(["check", "assets", *options, "--report", "r.csv", "--report", "r.html"]) == 0
    printed = capsys.readouterr()
    assert "2 checked: 2 passed, 0 did not, 0 could not be judged. 7 skipped." in printed.out
    assert "Skipped logo.eps: It is PostScript" in printed.err and "logo.eps" in Path("r.html").read_text("utf-8")
    rows = csv.DictReader(Path("r.csv").read_text("utf-8-sig").splitlines())
    skipped = {Path(row["image"]).as_posix() for row in rows if row["status"] == "skipped"}
    assert skipped == {".draft.png", "README.txt", "page.xml", "logo.eps", "up", "more/back", "gone"}

    for name in "hero.psd", "logo.ai", "poster.pdf":
        shutil.copy(FILES / name, assets)
    found = check(assets)
    assert (len(found), len(found.skipped)) == (5, 7) and not any(each.error for each in found)


def test_a_folder_with_nothing_to_judge_says_what_it_holds(assets):
    (assets / "site.sketch").write_bytes(b"PK\3\4")
    with pytest.raises(InputError, match=r"site\.sketch: .*Export it"):
        check(assets)


@pytest.mark.parametrize("file", sorted((FILES / "palettes").iterdir()), ids=lambda file: file.name)
def test_palette_files(file):
    # The Sass file also has a white. shadcn's has a black, and its oat is rounded to whole percents.
    expected = {"map.scss": {"#FFFFFF", TEAL, OAT}, "shadcn.css": {"#F7F0E4", TEAL, "#000000"}}
    assert {swatch.hex for swatch in read_palette(file)} == expected.get(file.name, {TEAL, OAT})
    assert {swatch.hex for swatch in Guideline.parse(markdown_of(file)).palette} == expected.get(file.name, {TEAL, OAT})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Our colours\n\nColour;Hex code\nTeal;1F6F6B\n;\n"),
        ("a.xml", '<resources><color name="a">#1F6F6B</color><color name="b">#80FF0000</color></resources>'),
        ("a.txt", "; Colours: 2\nff1f6f6b\n80FF0000\n"),
        ("a.css", ":root{--a: 31 111 107; --gap: 4 8}"),
        ("a.scss", "$a: (\n  // old: red,\n  'b': (500: rgb(31, 111, 107), size: 4px)\n);"),
        ("a.json", '{"a": {"$value": {"r": 31, "g": 111, "b": 107}}, "b": {"r": 1, "g": 0, "b": 0, "a": 0.5}}'),
    ],
)
def test_other_spellings_of_a_palette(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert [swatch.hex for swatch in read_palette(tmp_path / name)] == [TEAL]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [("a.csv", b"Name,R,G,B\nTeal,31,411,107", "row 2"), ("a.aco", b"\0\1\0\2\0\0", "cut off")],
)
def test_a_broken_palette_is_named(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=cause):
        markdown_of(tmp_path / name)


def test_a_guide_in_a_text_file_is_no_palette(tmp_path):
    (tmp_path / "a.txt").write_text(text := "Flat colour.\nFF1F6F6B\n")
    assert markdown_of(tmp_path / "a.txt") == text


def test_the_active_tab_is_read_and_the_others_are_named():
    sheet = read_sheet(FILES / "tabs.xlsx", ["brief"])
    assert [row["brief"] for row in sheet] == ["a dog"]
    assert sheet.note == "The tab “Summer” of tabs.xlsx was read, and not “Spring”."


def test_a_merged_cell_applies_to_all_its_rows():
    sheet = read_sheet(FILES / "merged.xlsx", ["brief"], ["size", "guideline"])
    assert [(row["size"], row["guideline"]) for row in sheet] == [("1200x630", "flat-icons")] * 3 and not sheet.note


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("A4 at 300 dpi", [(2480, 3508)]),
        ("A3 landscape, 150 ppi, or A5 at 300 dpi", [(2480, 1754), (1748, 2480)]),
        ("A4 (297 × 210 mm) at 300 dpi", [(3508, 2480)]),
        ("A4 at 300 dpi (2481 × 3507 px)", [(2481, 3507)]),
        ("300 dpi, US Letter or 4 x 6 in", [(2550, 3300), (1200, 1800)]),
    ],
)
def test_print_sizes(text, sizes):
    assert list(dimensions_in(text).sizes) == sizes


@pytest.mark.parametrize("text", ["## Sizes\n- 1080 × 1080\n- A4 at 300 dpi", "Sizes: 1080x1080 or A4, 300 dpi."])
def test_a_print_size_stands_among_a_guides_sizes(text):
    (rule,) = Guideline.parse(text).rules
    assert rule.measure.sizes == ((1080, 1080), (2480, 3508))
