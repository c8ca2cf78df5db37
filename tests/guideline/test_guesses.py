"""What is read from a guideline's structure, where its words do not tell."""

import pytest

from critic.guideline import Guideline

PALETTE = "## Colours\n\n- Navy #112233\n- Coral #FF6F61\n- Oat #F6EFE2\n\n"
BRAND = ["#112233", "#FF6F61", "#F6EFE2"]


@pytest.mark.parametrize(
    "text",
    [
        "## We love\n- Windmills\n\n## The attic\n- Anchors\n- Gulls",
        "| We love | The attic |\n|-|-|\n| Windmills | Anchors |",
        "## The attic\n- Clip art\n- Cheesy grins\n- Anchors",
        f"{PALETTE}## The attic\n- Anchors\n- Gulls\n- Lime (#AAFF00)",
    ],
)
def test_an_unknown_title_is_taken_for_donts_on_evidence_and_warned_of(text):
    guideline = Guideline.parse(text)
    assert [rule.kind for rule in guideline.rules if rule.text == "Anchors"] == ["avoid"]
    (warning,) = guideline.warnings
    assert "The attic" in warning and "to avoid" in warning


@pytest.mark.parametrize(
    "text",
    [
        "## The attic\n- Anchors",
        "## We love\n- Windmills\n\n## Subjects\n- Anchors",
        "## We love\n- Windmills\n\n## The attic\n- Anchors\n\n## Avoid\n- Gulls",
        "## We love\n- Windmills\n\n## The attic (do)\n- Anchors",
    ],
)
def test_without_evidence_a_list_is_wanted(text):
    guideline = Guideline.parse(text)
    assert [rule.kind for rule in guideline.rules if rule.text == "Anchors"] == ["must"]
    assert not guideline.warnings


@pytest.mark.parametrize(
    "more",
    [
        "### Ticket colours\n- Pier #AA00FF\n- Quay #00AAFF",
        "Wristbands use #AA00FF and #00AAFF.",
        "Plum #AA00FF and Sky #00AAFF are spares. They have no place in the picture palette.",
    ],
)
def test_colours_for_another_use_are_left_out_and_named(more):
    guideline = Guideline.parse(PALETTE + more)
    assert [swatch.hex for swatch in guideline.palette] == BRAND
    assert not guideline.forbidden_colors
    assert "#AA00FF" in guideline.warnings[0]


def test_secondary_colours_belong_to_the_palette():
    assert len(Guideline.parse(f"{PALETTE}### Secondary colours\n- Plum #AA00FF").palette) == 4


@pytest.mark.parametrize(
    "more",
    [
        "Plum (#AA00FF) marks the back office. It has no business in customer-facing pictures.",
        "Plum (#AA00FF) means danger, so illustrations may not borrow it.",
        "Plum (#AA00FF) is our former accent.",
        "### Retired\n| Name | Hex | Successor |\n|-|-|-|\n| Plum | #AA00FF | Coral |",
    ],
)
def test_what_is_said_beside_a_colour_can_forbid_it(more):
    guideline = Guideline.parse(PALETTE + more)
    assert [swatch.hex for swatch in guideline.palette] == BRAND
    assert [swatch.hex for swatch in guideline.forbidden_colors] == ["#AA00FF"]


def test_a_colour_in_the_only_list_does_not_turn_it():
    guideline = Guideline.parse("# New\n- Navy #000080\n- Flat art\n- Golden hour")
    assert {rule.kind for rule in guideline.rules} == {"must"}


@pytest.mark.parametrize("more", ["- Plum #AA00FF (former accent)", "- Plum #AA00FF, a competitor's colour"])
def test_a_listed_colour_that_is_not_the_brands_is_forbidden(more):
    assert [swatch.hex for swatch in Guideline.parse(PALETTE + more).forbidden_colors] == ["#AA00FF"]


def test_a_list_of_colours_under_an_odd_title_is_the_palette():
    assert len(Guideline.parse("## Alarm\n- Navy #112233\n- Lime #AAFF00\n- Hot pink #FF00AA").palette) == 3


@pytest.mark.parametrize("ban", ["Never use Coral in illustrations.", "Coral must not appear.", "- No Coral"])
def test_the_part_on_imagery_can_forbid_a_brand_colour(ban):
    assert [swatch.name for swatch in Guideline.parse(f"{PALETTE}## Imagery\n{ban}").forbidden_colors] == ["Coral"]


def test_a_colour_as_a_label_takes_its_share():
    assert Guideline.parse(f"{PALETTE}## Imagery\n- Coral: at most 10%").rules[-1].measure.at_most == 0.1


def test_a_colour_among_the_donts_is_forbidden_whatever_is_said_of_it():
    guideline = Guideline.parse(f"# Acme\n{PALETTE}## Don't\n- Plum (RGB 170 0 255), see ticket 12\n- Gradients")
    assert [swatch.hex for swatch in guideline.forbidden_colors] == ["#AA00FF"]
