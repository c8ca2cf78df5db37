import base64
import io

import pptx
import pytest
from PIL import Image, ImageDraw, ImageFont
from pptx.util import Inches

from critic.guideline.documents import markdown_of
from critic.guideline.documents.pictures import examples_in
from critic.images import encode
from tests.guideline.test_documents import paragraph
from tests.guideline.test_exports import EXPORTS, add_text, write, zipped


def drawing(color, size=(200, 160)):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).ellipse((10, 10, size[0] - 30, size[1] - 10), color)
    return encode(image)


GOOD, BAD = drawing("teal"), drawing("red")
PAIR = [(GOOD, "approved", ""), (BAD, "rejected", "")]


def proposed(path):
    return [(example.data, example.side, example.left_out) for example in examples_in(path)]


@pytest.fixture
def folder(tmp_path):
    (pictures := tmp_path / "guide/static/img").mkdir(parents=True)
    for name, data in {"a.png": GOOD, "b.png": BAD, "hill-dont.png": BAD}.items():
        (pictures / name).write_bytes(data)
    return tmp_path / "guide"


@pytest.mark.parametrize(
    "text",
    [
        "![A cat with no hat](static/img/a.png)\n\n![Don't: hats](static/img/b.png)",
        "![Old harbour](/img/a.png) ![]({{ site.baseurl }}/img/hill-dont.png?raw=true)",
        "## Examples\n![][one]\n## What to avoid\n![](b.png 'Hill')\n\n[one]: a.png",
        "![](a.png)\n\nGood example\n\n![](b.png)\n\nBad example",
        "**Do**\n\n![](a.png)\n\n**Don't**\n\n![](b.png)",
        '| Do | Don\'t |\n|---|---|\n| ![](a.png) | <img src="b.png" width=133px> |',
        "| Do | Don't |\n|---|---|\n| Ferns | Cars |\n| ![](a.png) | ![](b.png) |",
        "| Do | ![](a.png) |\n|---|---|\n| Don't | ![](b.png) |",
        "| ![](a.png) | ![](b.png) |\n|---|---|\n| ✅ Calm | ❌ Loud |",
        '<figure><img src="a.png"></figure>\n<figure><img src="b.png"><figcaption>Too loud</figcaption></figure>',
        '<Do>\n  ![](a.png)\n</Do>\n<Dont>\n  <img src="b.png" />\n</Dont>',
        'import b from "./static/img/b.png"\n\n<Example src="a.png" />\n<Example type="dont" src={b} />',
        "<Compare\n  yep={{ imgSrc: 'a.png', text: 'Calm.' }}\n  nope={{ imgSrc: 'b.png', text: 'Loud.' }}\n/>",
        "![](a.png)\n\n:::dont\n![](b.png)\n:::\n\n```\n![](a.png)\n```\n<!-- ![](a.png) -->",
        f"![](data:image/png;base64,{base64.b64encode(GOOD).decode()})\n\n![Wrong](b.png)",
    ],
    ids=lambda text: text[:30],
)
def test_markdown_pictures_take_their_side_from_the_words_around_them(folder, text):
    assert proposed(write(folder / "guide.mdx", text)) == PAIR


@pytest.mark.parametrize("name", ["a.md", "a.html"])
def test_an_example_knows_its_caption_heading_and_line(folder, name):
    (example,) = examples_in(write(folder / name, '<h2>Hills</h2>\n\n<img src="a.png">\n\n<p>A quiet hill</p>'))
    assert (example.caption, example.heading, example.place) == ("A quiet hill", "Hills", "line 3")
    assert example.suffix == ".png"


def test_nothing_is_read_from_outside_the_folder(folder):
    (outside := folder.parent / "other.png").write_bytes(GOOD)
    (folder / "link.png").symlink_to(outside)
    (folder / "linked").symlink_to(folder.parent)
    (folder / "loop.png").symlink_to(folder / "loop.png")
    write(folder / "notes.txt", "private")
    sources = ["../other.png", "%2e%2e/other.png", outside, outside.as_uri(), "link.png", "linked/other.png"]
    sources += ["loop.png", "notes.txt", "https://example.invalid/a.png", "x" * 5000 + ".png", "%00.png"]
    examples = examples_in(write(folder / "a.md", "\n\n".join(f"![]({source})" for source in sources)))
    assert [(example.data, bool(example.left_out)) for example in examples] == [(b"", True)] * len(sources)


def painted(paint):
    paint(ImageDraw.Draw(image := Image.new("RGB", (360, 240), "white")))
    return encode(image)


@pytest.mark.parametrize(
    ("text", "data", "reason"),
    [
        ("![Our logo](x.png)", GOOD, "logo"),
        ("# Guide\n## Grid\n![](x.png)", GOOD, "diagram"),
        ("![Screenshot of the export](x.png)", GOOD, "screenshot"),
        ("![](x.png) ![](x.png) ![](x.png)", GOOD, "repeated"),
        ("![](x.png)", drawing("teal", (48, 48)), "tiny"),
        ("![](x.png)", drawing("teal", (900, 60)), "strip"),
        ("![](x.png)", GOOD[:100], "damaged"),
        ("![](x.png)", painted(lambda pen: pen.rectangle((0, 0, 120, 240), "teal")), "swatches"),
        ("![](x.png)", painted(lambda pen: pen.text((9, 80), "Milford", "red", ImageFont.load_default(70))), "letter"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_example_is_left_out_with_the_reason(folder, text, data, reason):
    (folder / "x.png").write_bytes(data)
    assert reason in examples_in(write(folder / "a.md", text))[0].left_out


def test_the_number_of_pictures_is_capped(folder):
    assert len(examples_in(write(folder / "a.md", "![](a.png)\n\n" * 300))) == 200


def test_notion_keeps_its_pictures_in_a_zip_within_a_zip(tmp_path):
    figure = '<figure class="image"><a><img src="My%20guide/{}.png"/></a><figcaption>{}</figcaption></figure>'
    files = {"My guide.html": figure.format("a", "Calm") + figure.format("b", "Not like this")}
    files |= {"My guide/a.png": GOOD, "My guide/b.png": BAD, "My guide/Subpage.html": "Other words" * 99}
    (path := tmp_path / "a.zip").write_bytes(zipped({"Part-1.zip": zipped(files)}))
    assert proposed(path) == PAIR


def test_word_pictures(tmp_path):
    base = "http://schemas.openxmlformats.org"
    spaces = f'xmlns:w="{base}/wordprocessingml/2006/main" xmlns:r="{base}/officeDocument/2006/relationships"'
    picture = '<w:p><w:r><w:pict><v:imagedata xmlns:v="urn:schemas-microsoft-com:vml" r:id="{}"/></w:pict></w:r></w:p>'
    body = picture.format("a") + paragraph("Avoid", "Heading1") + picture.format("b")
    links = "".join(f'<Relationship Id="{name}" Type="image" Target="media/{name}.png"/>' for name in "ab")
    files = {
        "word/document.xml": f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
        "word/_rels/document.xml.rels": f'<Relationships xmlns="{base}/package/2006/relationships">{links}'
        "</Relationships>",
    }
    (path := tmp_path / "a.docx").write_bytes(zipped(files | {"word/media/a.png": GOOD, "word/media/b.png": BAD}))
    assert proposed(path) == PAIR
    assert markdown_of(path) == "![]()\n\n# Avoid\n\n![]()\n"


@pytest.mark.parametrize("label_top", [2, 5.1])
def test_slide_pictures_with_labels_above_or_below(tmp_path, label_top):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for data, label, left in ((BAD, "Don't", 5), (GOOD, "Do", 0.5)):
        shapes.add_picture(io.BytesIO(data), Inches(left), Inches(2.6), Inches(3))
        add_text(shapes, label, left, label_top)
    deck.save(path := tmp_path / "a.pptx")
    assert proposed(path) == PAIR
    assert examples_in(path)[0].place == "slide 1"


def test_vector_art_in_a_pdf_takes_the_side_of_its_column():
    examples = [example for example in examples_in(EXPORTS / "printed.pdf") if not example.left_out]
    assert sorted((example.caption, example.side, example.place) for example in examples) == [
        *(("A loud hill", "rejected", "page 1"), ("A quiet hill", "approved", "page 1"))
    ]


def test_a_photograph_in_a_pdf_is_cut_out(tmp_path):
    page = Image.new("RGB", (600, 800), "white")
    page.paste(Image.effect_mandelbrot((300, 200), (-2, -1, 1, 1), 30), (100, 100))
    page.save(tmp_path / "a.pdf")
    (example,) = examples_in(tmp_path / "a.pdf")
    width, height = Image.open(io.BytesIO(example.data)).size
    assert (example.left_out, width / height) == ("", pytest.approx(1.5, abs=0.05))
