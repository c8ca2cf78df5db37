import gc
import itertools
import tracemalloc
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from critic.color import Swatch
from critic.guideline.measures import (
    Absence,
    Background,
    ClosedPalette,
    ColorCount,
    CopySpace,
    Dimensions,
    Hues,
    Presence,
    Share,
    Tone,
)
from critic.images import Picture
from critic.judges.measured import measure, off_palette_map
from tests.artwork import APRICOT, BRAND, INK, OAT, TEAL, clouds, gradient, line_art, patched, poster, saved

PALETTE = ClosedPalette(swatches=BRAND)
BLACK, RUSSET = Swatch(hex="#000000"), Swatch(hex="#B5532A", name="russet")
HIDDEN = (255, 0, 255, 0)


@pytest.fixture
def judge(tmp_path):
    numbers = itertools.count()

    def judge(image, rule, jpeg=None):
        path = tmp_path / f"{next(numbers)}{'.jpg' if jpeg else '.png'}"
        return measure(saved(image, path, quality=jpeg, compress_level=1), rule)

    return judge


def flat(color):
    return patched(color, color)


def grainy(image):
    pixels = np.asarray(image.convert("RGB")) + np.random.default_rng(0).normal(0, 5, (*image.size[::-1], 1))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize("size", [128, 400, 1024, 2000])
@pytest.mark.parametrize("jpeg", [None, 90, 70])
def test_anti_aliasing_and_jpeg_are_forgiven(judge, size, jpeg):
    assert judge(poster(size=size), PALETTE, jpeg).value > (0.5 if jpeg and size < 400 else 0.9)


@pytest.mark.parametrize("jpeg", [None, 75])
@pytest.mark.parametrize("swatch", [TEAL, APRICOT, INK])
def test_line_art_in_a_brand_colour_passes(judge, swatch, jpeg):
    assert judge(line_art(swatch.hex), PALETTE, jpeg).status == "met"


@pytest.mark.parametrize("color", ["#E02020", "#2040E0", "#7A1FFF", "#20B020"])
def test_line_art_in_a_wrong_colour_fails(judge, color):
    verdict = judge(line_art(color), PALETTE)
    assert verdict.status == "unmet"
    assert "of what is drawn" in verdict.evidence


def test_ruled_hairlines_in_a_large_image_are_seen(judge):
    image = Image.new("RGB", (2048, 2048), OAT.hex)
    for x in range(0, 2048, 64):
        image.paste("#E02020", (x, 0, x + 1, 2048))
    assert judge(image, PALETTE).status == "unmet"


@pytest.mark.parametrize(("start", "end"), list(itertools.combinations(BRAND, 2)))
def test_a_wide_gradient_between_brand_colours_fails(judge, start, end):
    assert judge(grainy(gradient(start.hex, end.hex)), PALETTE).status == "unmet"


def test_a_near_colour_fails_with_its_distance(judge):
    orange = Swatch(hex="#FF5A1F")
    for rule in (ClosedPalette(swatches=[orange]), Presence(color=orange), Background(color=orange)):
        verdict = judge(flat("#E02020"), rule)
        assert verdict.status == "unmet"
        assert "#E02020" in verdict.evidence
        assert "ΔE 14" in verdict.evidence
    assert judge(flat("#E02020"), ClosedPalette(swatches=[orange], tolerance=16)).value == 1


def test_the_evidence_says_what_where_and_what_instead(judge):
    evidence = judge(patched(OAT.hex, "#F07A3A"), PALETTE).evidence
    assert "25% of the area is #F07A3A" in evidence
    assert "mostly upper left; the nearest brand colour is apricot (#F2A65A), at ΔE" in evidence


def test_misses_are_ranked(judge):
    half = patched(OAT.hex, TEAL.hex, (0, 50, 100, 100))
    values = []
    for rows in (0, 2, 4, 6, 20, 50):
        half.paste("red", (0, 0, 100, rows))
        values.append(judge(half, PALETTE).value)
    assert values == sorted(set(values), reverse=True)
    assert values[0] == 1
    assert values[2] > 0.5 > values[3]


def test_tints_pass_only_where_allowed(judge):
    tints = gradient(TEAL.hex, "#C7DBDA")
    assert judge(tints, PALETTE).status == "unmet"
    assert judge(tints, ClosedPalette(swatches=BRAND, tints=[TEAL])).value == 1
    assert judge(tints, ClosedPalette(swatches=BRAND, tints=[APRICOT])).status == "unmet"


def test_transparent_pixels_are_no_colour(judge):
    logo = patched(HIDDEN, "black")
    for rule in (
        ClosedPalette(swatches=[BLACK]),
        Absence(color=Swatch(hex="#FF00FF")),
        Share(color=BLACK, at_least=0.9),
    ):
        assert judge(logo, rule).value == 1
    assert judge(patched((0, 0, 0, 0), TEAL.hex), Absence(color=BLACK)).value == 1
    assert judge(flat(HIDDEN), PALETTE).status == "unmet"


def test_the_map_marks_the_fault_alone(tmp_path):
    image = poster().resize((1600, 800))
    image.paste("red", (0, 0, 400, 100))
    marks = off_palette_map(saved(image, tmp_path / "a.png"), PALETTE)
    alpha = np.asarray(marks.getchannel("A"))
    assert (marks.mode, marks.size) == ("RGBA", (512, 256))
    assert (alpha[:31, :127] == 255).all()
    assert (alpha[34:] > 0).mean() < 0.005


def test_a_touch_of_colour_leaves_the_rest_of_a_photograph_alone(judge):
    photo = gradient("#7FB2E5", "#E8B79A")
    assert judge(photo, Presence(color=RUSSET)).status == "unmet"
    photo.paste(gradient("#A84A24", "#C05C30", (40, 40)), (340, 340))
    verdict = judge(photo, Presence(color=RUSSET))
    assert verdict.value > 0.9
    assert "lower right" in verdict.evidence


@pytest.mark.parametrize("black", [BLACK, "black"])
def test_forbidden_black_spares_dark_ink(judge, black):
    assert judge(poster(disc=INK.hex), Absence(color=black), 70).value > 0.9
    assert judge(flat("#121212"), Absence(color=black, allowed=[Swatch(hex="#141414")])).value == 1
    assert judge(poster(disc="#050505"), Absence(color=black, allowed=BRAND)).value < 0.1
    assert judge(poster(lines="black", size=800), Absence(color=black, allowed=BRAND)).status == "unmet"


def test_an_edge_that_passes_through_a_forbidden_colour_is_not_that_colour(judge):
    assert judge(poster("white", "black", "black", "white").crop((0, 0, 400, 220)), Absence(color="grey")).value > 0.9


@pytest.mark.parametrize(
    ("image", "rule", "status"),
    [
        (patched(OAT.hex, TEAL.hex), Share(color=TEAL, at_least=0.2, at_most=0.4), "met"),
        (patched(OAT.hex, TEAL.hex), Share(color=TEAL, at_least=0.25, at_most=0.25), "met"),
        (patched(OAT.hex, TEAL.hex), Share(color=TEAL, at_most=0.24), "unmet"),
        (patched(OAT.hex, TEAL.hex), Share(color="teal", at_least=0.3), "unmet"),
        (flat(OAT.hex), Share(color=TEAL, at_most=0.01), "met"),
        (flat("#F4F4F4"), Share(color=Swatch(hex="#FFFFFF"), at_most=0.1, others=[Swatch(hex="#F2F2F2")]), "met"),
        (gradient("#1040C0", "#20A040"), Hues(hues=["blue", "green"], only=True), "met"),
        (line_art("#1040C0", "white"), Hues(hues=["blue"], only=True), "met"),
        (patched("#1040C0", "red"), Hues(hues=["blue"]), "met"),
        (patched("#1040C0", "red"), Hues(hues=["blue"], only=True), "unmet"),
        (flat("grey"), Hues(hues=["blue"]), "unmet"),
        (clouds(1).convert("L"), Hues(hues=["black", "white"], only=True), "met"),
        (patched("white", "red"), Hues(hues=["black", "white"]), "unmet"),
        (poster(), ColorCount(at_most=4), "met"),
        (grainy(poster()), ColorCount(at_most=4), "met"),
        (poster(lines=TEAL.hex), ColorCount(at_most=3), "met"),
        (poster(size=1200), ColorCount(at_most=3), "unmet"),
        (poster(), ColorCount(at_most=2), "unmet"),
        (clouds(1), ColorCount(at_most=6), "unmet"),
        (poster(), Background(color=OAT), "met"),
        (poster(), Background(color="beige"), "met"),
        (poster(), Background(color=Swatch(hex="#FFFFFF")), "unmet"),
        (poster(), Background(color="transparent"), "unmet"),
        (poster(HIDDEN), Background(color="transparent"), "met"),
        (poster((255, 255, 255, 0)), Background(color="white"), "unmet"),
        (poster(HIDDEN), Background(), "met"),
        (grainy(poster()), Background(), "met"),
        (patched("white", "red", (20, 30, 80, 100)), Background(color="white"), "met"),
        (clouds(1), Background(), "unmet"),
        (grainy(patched(OAT.hex, INK.hex, (50, 20, 90, 80)).resize((500, 500))), CopySpace(side="left"), "met"),
        (patched(OAT.hex, INK.hex, (50, 20, 80, 80)), CopySpace(side="right"), "unmet"),
        (gradient("#7FB2E5", "white"), CopySpace(side="top"), "met"),
        (poster(), CopySpace(side="around"), "met"),
        (poster(HIDDEN), CopySpace(), "met"),
        (patched(OAT.hex, INK.hex, (6, 6, 94, 94)), CopySpace(side="around"), "unmet"),
        (clouds(1, cells=(40, 30)), CopySpace(), "unmet"),
    ],
)
def test_areas_and_layout(judge, image, rule, status):
    verdict = judge(image, rule)
    assert verdict.status == status, verdict.evidence


@pytest.mark.parametrize(
    ("quality", "low", "high"),
    [
        ("brightness", gradient("black", "#404050"), poster()),
        ("contrast", gradient("#909090", "#B0B0B0"), line_art("black", "white")),
        ("saturation", gradient("#8FA39E", "#C9B7AC"), patched("white", "red")),
        ("warmth", gradient("#16425B", "#A3CDF0"), gradient(RUSSET.hex, APRICOT.hex)),
    ],
)
def test_tones(judge, quality, low, high):
    for level, expected in {
        "low": "met unmet",
        "not_high": "met unmet",
        "high": "unmet met",
        "not_low": "unmet met",
    }.items():
        assert [judge(image, Tone(quality=quality, level=level)).status for image in (low, high)] == expected.split()


@pytest.mark.parametrize(
    ("size", "rule", "status"),
    [
        ((120, 63), Dimensions(sizes=[(160, 90), (120, 63)]), "met"),
        ((120, 64), Dimensions(sizes=[(120, 63)]), "unmet"),
        ((1200, 630), Dimensions(ratios=[1.91]), "met"),
        ((90, 160), Dimensions(ratios=[16 / 9]), "unmet"),
        ((160, 90), Dimensions(ratios=[16 / 9], min_width=161), "unmet"),
        ((160, 90), Dimensions(min_width=160, min_height=90), "met"),
    ],
)
def test_dimensions(judge, size, rule, status):
    verdict = judge(Image.new("RGB", size), rule)
    assert verdict.status == status
    assert f"{size[0]} × {size[1]} px" in verdict.evidence


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 999), st.tuples(*[st.sampled_from([1, 2, 3, 17, 600])] * 2), st.sampled_from([0, 1, 128, 255]))
def test_any_image_gets_a_verdict(tmp_path_factory, seed, size, alpha):
    image = clouds(seed, size)
    image.putalpha(alpha)
    ImageDraw.Draw(image).point((seed % 5, 0), "red")
    picture = saved(image, tmp_path_factory.getbasetemp() / "any.png", compress_level=1)
    for rule in (
        ClosedPalette(swatches=BRAND, tints=[TEAL]),
        Presence(color=TEAL),
        Presence(color="red"),
        Absence(color="red", allowed=BRAND),
        Share(color=TEAL, at_least=1),
        Hues(hues=["blue"]),
        ColorCount(at_most=2),
        Background(),
        Background(color=OAT),
        CopySpace(),
        *(Tone(quality=quality, level="low") for quality in ("brightness", "contrast", "saturation", "warmth")),
    ):
        verdict = measure(picture, rule)
        assert 0 <= verdict.value <= 1
        assert (verdict.status == "met") == (verdict.value >= 0.5)
        assert "nan" not in verdict.evidence


def test_measuring_does_not_keep_a_picture_alive(tmp_path):
    picture = saved(poster(), tmp_path / "a.png")
    measure(picture, PALETTE)
    reference = weakref.ref(picture)
    del picture
    gc.collect()
    assert reference() is None


def test_hundreds_of_colours_take_modest_memory(tmp_path):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (150, 150, 3), np.uint8))
    palette = ClosedPalette(swatches=[Swatch(hex=f"#{n * 55921:06X}") for n in range(300)])
    noise.save(tmp_path / "noise.png")
    picture = Picture(tmp_path / "noise.png")
    tracemalloc.start()
    measure(picture, palette)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6  # One array of distances for each colour would be 26 MB.
