"""The trained reader on whole guides: what is a rule, how often it is listed, and what is left in doubt."""

import pytest

from critic.color import Swatch
from critic.guideline import Guideline
from critic.guideline.editing import correct
from critic.guideline.language import marking
from critic.guideline.measures import ColorCount, NoText, Share


def scored(text):
    return [rule for rule in Guideline.parse(text).rules if rule.kind != "not_scored"]


@pytest.mark.parametrize(
    ("line", "kind", "subject"),
    [
        ("Zero-waste packaging", "must", "zero-waste packaging"),
        ("A no-makeup look", "must", "a no-makeup look"),
        ("Abstain from drop shadows", "avoid", "drop shadows"),
        ("Logos must be absent", "avoid", "logos"),
        ("No serif lettering", "avoid", "serif lettering"),
        ("Never show a PDF icon", "avoid", "a PDF icon"),
        ("Never change the transparency of shapes / lines", "avoid", "change the transparency of shapes / lines"),
        ("Keep illustrations to 4 or fewer colours", "must", "4 or fewer colours"),
    ],
)
def test_a_line_is_one_rule_that_points_the_right_way(line, kind, subject):
    assert [(rule.kind, rule.subject) for rule in scored(f"- {line}")] == [(kind, subject)]


def test_a_count_is_measured_and_a_ban_on_some_text_bans_no_other():
    count, serifs = scored("- Keep illustrations to 4 or fewer colours\n- No serif lettering")
    assert count.measure == ColorCount(at_most=4) and serifs.measure != NoText()


def test_what_stands_before_a_never_is_wanted():
    assert scored("- Straight-on or true isometric, never both in one picture")[0].kind == "must"


def test_an_accent_is_a_limit_on_its_colour():
    text = "## Colours\n- Navy #0B2545, sand #F4EBD9, coral #FF6B57\n- Coral is an accent, never a background"
    (share,) = (rule.measure for rule in scored(text) if isinstance(rule.measure, Share))
    assert (share.color, share.at_least, share.at_most) == (Swatch(hex="#FF6B57", name="coral"), 0, 0.25)
    assert all(rule.kind == "must" for rule in scored(text)) and not Guideline.parse(text).forbidden_colors


def test_a_topic_and_a_caption_are_no_rules():
    text = "## Geometric vs. freeform\n\nWe draw with geometric shapes.\n\n![](a.png)\n\nGood example\n"
    assert [(rule.line, rule.trait) for rule in scored(text) if rule.id != "medium"] == [(3, "geometry")]


def test_a_rule_that_is_stated_three_times_is_one_with_three_lines():
    text = "- No gradients\n- Soft light\n\nNever use gradients.\n\n## Avoid\n- Colour gradients"
    assert [rule.lines for rule in scored(text)] == [(1, 4, 7), (2,)]


def test_two_things_with_one_word_in_common_stay_two():
    assert [rule.subject for rule in scored("- No red cars\n- No parked cars")] == ["red cars", "parked cars"]


def test_opposite_rules_are_asked_about_until_one_is_confirmed():
    text = "- Every shape has an outline\n- No outlines"
    assert [(rule.source, "opposite" in rule.doubt) for rule in scored(text)] == [("eye", True)] * 2
    assert [rule.source for rule in scored(correct(text, "no-outlines", confirmed=True))] == ["eye", "judged"]


def test_a_rule_in_doubt_is_no_gate_until_it_is_confirmed():
    text = "## We love\n- Windmills\n\n## The attic\n- Lettering"
    rule = scored(text)[-1]
    assert rule.doubt and not rule.required
    rule = scored(correct(text, rule.id, confirmed=True))[-1]
    assert not rule.doubt and rule.required


def test_a_hedged_ban_is_no_gate():
    assert [rule.required for rule in scored("- No logos\n- Try to avoid cars")] == [True, False]


def test_a_correction_follows_a_rule_whose_id_lost_or_gained_a_word():
    guideline = Guideline.parse("---\ncorrections:\n  no-parked-cars-1a2b: {weight: 3}\n---\n- No rows of parked cars")
    assert guideline.rules[0].weight == 3 and not guideline.warnings


GROUNDS = """# Illustrations
Use rounded corners.
## On white backgrounds
Every shape has a dark outline.
## On coloured backgrounds
Shapes have no outlines.
"""
MEDIA = """# Acme
## Colours
- Navy #0B2545
- Sand #F4EBD9
## Photography
Use natural daylight.
## Illustration
Use rounded shapes.
"""
STYLES = "# Illustrations\n## Spot style\n- No outlines\n## Hero style\n- Bold outlines round every shape"


def asked_under(guideline):
    return {
        variant.name: {str(wish) for rule in guideline.under(variant).rules for wish in rule.wishes}
        for variant in guideline.variants
    }


@pytest.mark.parametrize("text", [GROUNDS, STYLES])
def test_sections_that_ask_the_opposite_are_variants(text):
    outlines = [{wish for wish in asked if "outlines" in wish} for asked in asked_under(Guideline.parse(text)).values()]
    assert sorted(map(sorted, outlines)) == [["outlines=n"], ["outlines=y"]]


def test_a_variant_knows_its_ground_and_shares_the_general_rules():
    guideline = Guideline.parse(GROUNDS)
    assert [variant.ground for variant in guideline.variants] == ["light", "colored"]
    assert all("shapes=round" in asked for asked in asked_under(guideline).values())


def test_each_medium_is_required_in_its_variant_and_photographs_are_free_of_the_palette():
    guideline = Guideline.parse(MEDIA)
    assert asked_under(guideline) == {
        "Photography": {"medium=photo", "lit_by=day"},
        "Illustration": {"medium=drawn", "medium!=paint", "shapes=round"},
    }
    assert [bool(guideline.closed_palette_in(name)) for name in ("Photography", "Illustration")] == [False, True]


def test_a_section_that_rules_its_medium_out_is_no_variant():
    assert not Guideline.parse("# Acme\n## Illustration\n- Flat shapes\n## Photography\n- No photographs").variants


def test_an_edit_reads_only_its_own_passage_again(monkeypatch):
    text = "".join(f"- No more than {count} clouds in the sky\n" for count in range(2, 20))
    Guideline.parse(text)
    network, read = marking._network(), []
    run = network.run
    monkeypatch.setattr(network, "run", lambda texts: read.extend(texts) or run(texts))
    Guideline.parse(f"{text}- No kites over the dunes")
    assert len(read) == 1


def test_sections_on_kinds_of_photograph_are_variants():
    guideline = Guideline.parse("# Photography\n## Team photos\n- People smile\n## Product shots\n- Vivid colours")
    assert [variant.name for variant in guideline.variants] == ["Team photos", "Product shots"]
    assert not Guideline.parse(
        "# Photography\n## Choosing photos\n- Daylight\n## Editing photos\n- No filters"
    ).variants


def test_a_white_ground_and_an_opacity_in_words_widen_the_palette():
    text = (
        "## Colours\n- Azure #0073EC\n- Plum #A644E5\n\nPlum can be used at 40% opacity.\n## Style\n- White background"
    )
    palette = Guideline.parse(text).closed_palette
    assert (palette.swatches[-1].hex, [tint.name for tint in palette.tints]) == ("#FFFFFF", ["Plum"])


def test_example_colours_are_no_closed_palette_where_there_is_no_official_one():
    text = "## Colours\nThere is no official Acme palette.\n\n- Steel #AFAFB1\n- Paper #E4E4E4"
    assert Guideline.parse(text).closed_palette is None


def test_a_lightness_is_no_share_and_a_ban_on_space_asks_for_none():
    rules = scored(
        "## Colours\n- Paper #E4E4E4 (lightness 91%)\n- Ink #222222\n## Style\n- Avoid excessive white space"
    )
    assert [rule.id for rule in rules if rule.measure] == ["palette"]


def test_an_unclear_tail_only_describes_the_trait_before_it():
    assert {rule.trait for rule in scored("- Line art without fills")} == {"medium"}


def test_text_in_a_list_of_bans_is_a_gate_of_its_own():
    assert scored("- No chrome bevels or text")[-1].measure == NoText()


def test_a_preference_is_no_gate():
    assert not any(rule.required for rule in scored("Honest portraits rather than umbrellas."))


def test_a_ban_in_a_medium_does_not_ban_the_medium():
    assert [str(wish) for wish in scored("- No people in illustrations")[0].wishes] == ["people!=some"]


def test_a_ban_on_stock_photos_leaves_photography_required():
    rules = scored("# Photography\n- Natural daylight\n- No stock photos")
    assert [str(wish) for rule in rules for wish in rule.wishes if wish.trait == "medium"] == ["medium=photo"]


def test_a_verdict_after_the_subject_bans_it():
    assert [rule.kind for rule in scored("- Exteriors are off limits.")] == ["avoid"]


def test_the_ratio_of_an_angle_is_no_size():
    assert Guideline.parse("- Lines run at 2:1 (26.57°)").size is None
