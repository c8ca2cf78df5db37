"""SVGs as a browser draws them. The expected colours are Chromium's."""

import base64
import gzip
import io
from pathlib import Path

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from critic.errors import InputError
from critic.images import Picture
from tests.test_images import distance, svg, written

CASES = Path(__file__).parent / "design_files" / "svg"
TEAL = "#1F6F6B"
HTML = 'xmlns="http://www.w3.org/1999/xhtml"'


def box(attributes=""):
    return f'<rect width="400" height="300" {attributes}/>'


def styled(css, body=None):
    return (f"<style>{css}</style>" + (body or box('class="a" id="b"'))).replace("TEAL", TEAL)


def label(style):
    html = f'<foreignObject width="99" height="99"><div {HTML} style="{style}">Hi</div></foreignObject>'
    return f'<switch>{html}<text y="40" fill="{TEAL}">Hi</text></switch>'


INNER = base64.b64encode(svg(box(f'fill="var(--a, {TEAL})"')).encode()).decode()
ALL_TEAL = {
    "variable of a variable": styled(":root{--b:var(--c);--c:TEAL}.a{fill:var(--b, red)}"),
    "nearest variable": styled(":root{--c:red}g{--c:TEAL}", "<g>" + box('fill="var(--c)"') + "</g>"),
    "variable of a use": styled("use{--c:TEAL}", box('id="r" fill="var(--c,red)"') + '<use href="#r"/>'),
    "variable in a function": styled(".a{--c:31 111 107;fill:rgb(var(--c) / 100%)}"),
    "missing variable": styled("svg{fill:TEAL}.a{fill:red;fill:var(--none)}"),
    "circular variable": styled(".a{--x:var(--y);--y:var(--x);fill:var(--x,TEAL)}"),
    "broken value": styled(".a{fill:TEAL;fill:tealish}"),
    "specificity": styled("#b{fill:TEAL}.a{fill:red}"),
    "important": styled(".a{fill:TEAL!important}", box('class="a" style="fill:red"')),
    "selector": styled("svg>rect:not(.z):nth-of-type(1){fill:TEAL}.a:hover{fill:red}"),
    "light": styled(".a{fill:red}@media screen and (prefers-color-scheme:light){.a{fill:TEAL}}"),
    "print": styled(".a{fill:TEAL}@media print,(max-width:100px){.a{fill:red}}"),
    "supports": styled("@supports (color:light-dark(#000,#fff)){.a{fill:TEAL}}"),
    "dark scheme": styled("svg{color-scheme:dark}.a{fill:light-dark(red,TEAL)}"),
    "current colour": styled(".a{color:hwb(177 12.2% 56.5%);fill:currentcolor}"),
    "mix": styled(".a{fill:color-mix(in srgb, #3e6e6a, #00706c)}"),
    "gradient": styled("stop{stop-color:var(--x,TEAL)}", '<linearGradient id="g"><stop/></linearGradient>')
    + box("fill=\"url('#g')\""),
    "background": styled("svg{background:TEAL}", "<g/>"),
    "geometry": styled("circle{r:900px;fill:TEAL}", "<circle/>"),
    "path": styled('path{d:path("M0 0H400V300H0z");fill:TEAL}', "<path/>"),
    "transform": styled(".a{fill:TEAL;transform:translateX(400px) rotate(.5turn) translateY(-300px)}"),
    "embedded": f'<image width="400" height="300" href="data:image/svg+xml;base64,{INNER}"/>',
    "illustrator": '<switch><foreignObject requiredExtensions="http://ns.adobe.com/AdobeIllustrator/10.0/"><p/>'
    "</foreignObject>" + box(f'fill="{TEAL}"') + "</switch>",
    "wrong kind of reference": styled(".a{fill:TEAL;clip-path:url(#b);mask:url(#b);filter:url(#none)}"),
    "length in a variable": styled(
        "svg{--w:400px}rect{fill:TEAL;opacity:null}", '<rect width="var(--w)" height="300"/>'
    ),
    "repeated id": styled("use{fill:TEAL}", box('id="r"') + '<g id="r"/><use href="#r"/>'),
    "hidden link": box(f'fill="{TEAL}"') + '<g style="display:none"><image href="sketch.png"/></g>',
}


@pytest.mark.parametrize("name", ["figma-p3", "figma-var", "cssvar", "darkmode", "drawio", "oklch", "inkscape-icc"])
def test_exports_keep_their_colours(name):
    picture = Picture(CASES / f"{name}.svg")
    assert distance(picture, TEAL, (300, 300)) < 1 and distance(picture, "#F6EFE2") < 0.1


@pytest.mark.parametrize("body", ALL_TEAL.values(), ids=ALL_TEAL)
def test_css_is_worked_out(tmp_path, body):
    picture = written(tmp_path / "a.svg", svg(body))
    assert picture.image.mode == "RGB" and distance(picture, TEAL, (200, 150)) < 0.5


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (f"<foreignObject><div {HTML}/></foreignObject>", "foreignObject"),
        (label("background-color:#f0f"), "foreignObject"),
        (styled(".a{clip-path:circle(40%)}"), "clip-path: circle"),
        (styled(".a{fill:rgb(from red r g b)}"), "fill: rgb"),
        (styled(".a{stroke-width:calc(1px + 2%)}"), "stroke-width"),
        (styled(".a{transform:translate(50%)}"), "transform"),
        (styled(".a{animation:x 1s forwards}"), "animation"),
        (styled("svg{background:linear-gradient(red,blue)}"), "background"),
        (styled("svg{background:red url(a.png)}"), "background"),
        (styled("svg{transform:scale(.5)}"), "outermost"),
        (styled("svg{stroke-dasharray:.5}", '<path pathLength="1"/>'), "pathLength"),
        (styled("@import 'brand.css';"), "brand.css"),
        (styled("@layer a{.a{fill:red}}"), "@layer"),
        (styled("svg{.a{fill:red}}"), "nested"),
        (box('fill="url(other.svg#g)"'), "other.svg"),
        ('<use href="sprites.svg#a"/>', "sprites.svg"),
        ('<g display="none"><image id="i" href="a.png"/></g><use href="#i"/>', "a.png"),
        ('<image href="data:image/png;base64,AAAA"/>', "embedded picture"),
        ('<rect><set attributeName="fill" to="red"/></rect>', "<set>"),
        pytest.param("<g>" * 3000 + "</g>" * 3000, "too deeply", id="deep"),
        pytest.param(
            styled(":root{--0:red;" + "".join(f"--{n + 1}:var(--{n}) var(--{n});" for n in range(60)) + "}"),
            "too long",
            id="doubling",
        ),
    ],
)
def test_what_cannot_be_drawn_is_named(tmp_path, body, cause):
    with pytest.raises(InputError, match=f"^a.svg .*{cause}"):
        _ = written(tmp_path / "a.svg", svg(body)).image


@pytest.mark.parametrize("shadow", ["drop-shadow(20px 0 0 #F2A65A)", "url(#sRGB)", "url(#linearRGB)"])
def test_a_shadow_keeps_its_colour(tmp_path, shadow):
    part = '<feDropShadow dx="20" stdDeviation="0" flood-color="#F2A65A"/>'
    filters = [f'<filter id="{s}" color-interpolation-filters="{s}">{part}</filter>' for s in ("sRGB", "linearRGB")]
    body = "".join(filters) + f'<rect width="300" height="300" style="filter:{shadow}"/>'
    assert distance(written(tmp_path / "a.svg", svg(body)), "#F2A65A", (310, 150)) < 1


def test_a_diagram_label_is_drawn_from_its_stand_in(tmp_path):
    picture = written(tmp_path / "a.svg", svg(label(f"color:{TEAL}")))
    assert picture.image.getbbox() and "stand-ins" in picture.note


@pytest.mark.parametrize("style", ["font-family:'No Such Font'", "font:bold 30px Helvetica", "font-family:cursive"])
def test_text_shows_whatever_its_font(tmp_path, style):
    picture = written(tmp_path / "a.svg", svg(f'<text y="50" style="{style}">Hello</text>'))
    assert picture.image.getbbox() and "Live text" in picture.note


def square_font():
    """A WOFF2 whose A fills its em."""
    pen, builder = TTGlyphPen(None), FontBuilder(1000)
    pen.moveTo((0, 0))
    for corner in (0, 1000), (1000, 1000), (1000, 0):
        pen.lineTo(corner)
    pen.closePath()
    builder.setupGlyphOrder([".notdef", "A"])
    builder.setupCharacterMap({65: "A"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "A": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "A": (1000, 0)})
    builder.setupHorizontalHeader(ascent=1000)
    builder.setupNameTable({"familyName": "Subset", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.font.flavor = "woff2"
    builder.save(buffer := io.BytesIO())
    return base64.b64encode(buffer.getvalue()).decode()


def test_an_embedded_font_is_used(tmp_path):
    css = f"@font-face{{font-family:'Our Face';src:url(data:font/woff2;base64,{square_font()})}}"
    body = styled(css + "text{font:100px 'Our Face'}", '<text y="100">A</text>')
    assert written(tmp_path / "a.svg", svg(body)).image.getbbox() == (0, 0, 100, 100)


def test_a_small_view_box_is_filled_to_its_edges(tmp_path):
    picture = written(tmp_path / "a.svg", svg(box(), 'viewBox="0 0 10.4 2.6"'))
    assert (picture.size, picture.image.mode) == ((1024, 256), "RGB")


def test_svgz_is_read_up_to_the_limit(tmp_path):
    assert distance(written(tmp_path / "a.svgz", gzip.compress(svg(box(f'fill="{TEAL}"')).encode())), TEAL) < 0.1
    with pytest.raises(InputError, match="limit of 50 MB"):
        _ = written(tmp_path / "a.svgz", gzip.compress(b"<svg>" + b" " * 51_000_000, 1)).image
