"""Guidelines as people publish them: talk between the rules, and a site's markup around them."""

import pytest

from critic.guideline import Guideline


def read(text):
    return Guideline.parse(f"# Acme imagery\n\n{text}")


def scored(text):
    return [(rule.kind, rule.subject) for rule in read(text).rules if rule.kind != "not_scored"]


@pytest.mark.parametrize(
    "talk",
    [
        "Photography is a vital part of how we present ourselves.",
        "Our drawings help customers find their way.",
        "The flat look was chosen after a long search.",
        "There are three main kinds of scene.",
        "For example, a thin line gets lost on a small tile.",
        "What does the scene feel like? Busy? Calm?",
        "It won't be much help to anyone.",
        "Not all older drawings are like this.",
        "- Mood: [MOOD]",
        "- File > Export > Artboards",
        "Die Bildwelt ist ein wichtiger Bestandteil der Marke.",
    ],
)
def test_talk_about_pictures_is_not_scored(talk):
    assert scored(talk) == []


@pytest.mark.parametrize(
    "rule",
    [
        "Soft light helps the mood.",
        "Our style is a flat, cut-paper look.",
        "Figures should look as if they were carved.",
        "- A fox guides a hedgehog",
    ],
)
def test_a_description_of_the_picture_is_no_talk(rule):
    assert [kind for kind, _ in scored(rule)] == ["must"]


@pytest.mark.parametrize(
    ("text", "unwanted"),
    [
        ("Photos that are blurry or badly lit will be rejected.", "blurry or badly lit"),
        ("Grain can spoil a print and should be avoided.", "grain"),
        ("No photos that are dim or do not have a subject.", "dim or lacking a subject"),
        ("Keep retouching to a minimum.", "retouching"),
        ("Stock images are a last resort.", "stock images"),
        ("Look out for exit signs.", "exit signs"),
        ("Avoid using too many colours.", "too many colours"),
        ("Our characters have no faces.", "our characters with faces"),
        ("– No.\nThe sky was replaced.", "the sky was replaced"),
        ("##Don'ts\n- Gulls", "gulls"),
        ('<my-example type="dont">\nGulls\n</my-example>', "gulls"),
    ],
)
def test_a_roundabout_dont_is_a_dont(text, unwanted):
    assert scored(text) == [("avoid", unwanted)]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("- Texture: none – smooth fills", [("avoid", "texture"), ("must", "smooth fills")]),
        ("Use a reflector to avoid hard shadows.", [("must", "a reflector"), ("avoid", "hard shadows")]),
        ("- A long lens (no fisheye) and deep focus", [("avoid", "fisheye"), ("must", "deep focus")]),
        ("They teach, so they should be plain but not crude.", [("must", "plain"), ("avoid", "crude")]),
        (
            "Shading is done with one tone, without blur.",
            [("must", "shading is done with one tone"), ("avoid", "blur")],
        ),
        (
            "<Pair yep={{\n text: 'Square corners'\n}} nope={{\n text: 'Blobs'\n}} />",
            [("must", "square corners"), ("avoid", "blobs")],
        ),
    ],
)
def test_a_do_beside_a_dont_stays_a_do(text, rules):
    assert scored(text)[-2:] == rules


@pytest.mark.parametrize(
    "line",
    [
        *("No distracting elements", "No explanations", "Show people rather than products", "Icons have no outlines"),
        *("There is no set limit for a palette", "Keine starke Farbsättigung", "A studio, not marketing collateral"),
        "Palette: #112233, #FF5500. Don't put #112233 next to #FF5500",
    ],
)
def test_only_a_ban_on_a_thing_is_a_gate(line):
    assert not any(rule.required for rule in read(f"- {line}").rules if rule.id != "palette")


@pytest.mark.parametrize(
    ("line", "size"),
    [
        ("No larger than 400 × 300 px", None),
        ("The logo is at least 120 px wide", None),
        ("A head to body ratio of 1:7", None),
        ("Sprites are 32x32", None),
        ("When choosing photos, pick a minimum width of 1920 px and a minimum height of 1200 px", (1920, 1200)),
    ],
)
def test_only_the_pictures_own_size_is_measured(line, size):
    assert read(f"- {line}").size == size


def test_pure_black_by_name_is_forbidden_and_spares_the_palette():
    guideline = read("- Palette: ink #141414, oat #F6EFE2\n- No pure black")
    assert [swatch.hex for swatch in guideline.forbidden_colors] == ["#000000"]
    assert guideline.rules[-1].measure.allowed == guideline.palette


def test_a_sites_own_components_give_colours_and_its_code_gives_nothing():
    code = "export function Chip ({ hex }) {\n  const shade = darken(hex)\n\n  return <b>flat</b>\n}\n\n"
    chips = '<x-chip name="Sea" hexcode="#112233"></x-chip>\n<x-chip name="Oat" hexcode="#f6efe2"></x-chip>'
    guideline = read(f"{code}## Colours\n\n<x-row>\n{chips}\n</x-row>")
    assert [rule.id for rule in guideline.rules] == ["palette"]
    assert [str(swatch) for swatch in guideline.palette] == ["Sea (#112233)", "Oat (#F6EFE2)"]


def test_an_accent_stays_in_the_palette_though_links_use_it():
    rows = "| Role | Hex | Use |\n|-|-|-|\n| Base | #0F0F11 | Ground |\n| Accent | #FFDE59 | Links, emphasis |"
    assert [swatch.name for swatch in read(f"## Colours\n\n{rows}").palette] == ["Base", "Accent"]


def test_one_colour_for_buttons_does_not_reserve_the_others_in_its_sentence():
    colours = "## Colours\n- Navy #112233\n- Oat #F6EFE2\n- Mint #4FBE8E\n"
    guideline = read(f"{colours}## Do\nNavy as the base, Oat for warmth, Mint only for buttons.")
    assert {"Navy", "Oat"} <= {swatch.name for swatch in guideline.palette}
