import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from critic.color import Swatch
from critic.errors import InputError
from critic.guideline import Guideline, topic_of
from critic.guideline import measures as m
from critic.guideline.vocabulary import LISTS, entries_of


def reading(text):
    return [(rule.kind, rule.subject) for rule in Guideline.parse(text).rules if rule.kind != "not_scored"]


def only_rule(line):
    (rule,) = Guideline.parse(f"- {line}").rules
    return rule


@pytest.mark.parametrize(
    ("line", "wanted", "unwanted"),
    [
        ("Mood: calm", ["calm mood"], []),
        ("Even daylight without cast shadows", ["even daylight"], ["cast shadows"]),
        ("Avoid: gradients, lettering", [], ["gradients", "lettering"]),
        ("Bleak, dark, dystopian mood", ["bleak, dark, dystopian mood"], []),
        ("Never a natural, realistic photograph", [], ["a natural, realistic photograph"]),
        ("Never: Clay model look, like stop-motion", [], ["clay model look, like stop-motion"]),
        ("Shapes are organic rather than geometric", ["organic shapes"], ["geometric shapes"]),
        ("Depth comes from layering, not from blur", ["depth comes from layering"], ["depth from blur"]),
        ("No gradients, use flat colour", ["flat colour"], ["gradients"]),
        ("Don't use gradients, draw faces or show text", [], ["gradients", "faces", "text"]),
        ("Gradients, shadows and textures are not allowed", [], ["gradients", "shadows", "textures"]),
        ("Instead of skulls, show wilted flowers", ["wilted flowers"], ["skulls"]),
        ("Prefer curves to hard angles", ["curves"], ["hard angles"]),
        ("Never show riders without helmets", [], ["riders lacking helmets"]),
        ("Keep the shapes simple so they don't distract", ["the shapes simple"], []),
        ("Keep logos away from the picture", [], ["logos"]),
        ("Stay away from harsh neon", [], ["harsh neon"]),
        ("Glitter? Absolutely not.", [], ["glitter"]),
        ("Anything but flat", [], ["flat"]),
        ("No photographs", [], ["photographs"]),
        ("Shadows: none", [], ["shadows"]),
        ("Auf Rahmen verzichten wir.", [], ["Rahmen"]),
        ("Lens flare is fine", [], []),
        ("Don't be afraid of mud", [], []),
        ("Upload the files by Friday", [], []),
        ("A cat asleep on a laptop", ["a cat asleep on a laptop"], []),
    ],
)
def test_a_line_is_cut_where_it_turns(line, wanted, unwanted):
    assert sorted(reading(f"- {line}")) == sorted([("must", s) for s in wanted] + [("avoid", s) for s in unwanted])


def test_a_list_of_donts_holds_reasons_remedies_and_things_that_are_missing():
    text = "## Don't\n- Gradients. They look dated. Use flat fills instead.\n- Photos with no focal point"
    assert reading(text) == [("avoid", "gradients"), ("must", "flat fills"), ("avoid", "missing focal point")]


@pytest.mark.parametrize(
    ("line", "measure"),
    [
        ("Muted colours", m.Tone(quality="saturation", level="low")),
        ("Never oversaturated", m.Tone(quality="saturation", level="not_high")),
        ("Mostly blues and greens", m.Hues(hues=("blue", "green"))),
        ("White background", m.Background(color="white")),
        ("Weißer Hintergrund", m.Background(color="white")),
        ("Background: transparent", m.Background(color="transparent")),
        ("No red", m.Absence(color="red")),
        ("Images must not contain words, letters or numbers", m.NoText()),
        ("Keep the left third quiet for a headline", m.CopySpace(side="left")),
        ("16:9", m.Dimensions(ratios=(16 / 9,))),
        ("Don't use more than four colours", m.ColorCount(at_most=4)),
        ("Use #FF5A1F", m.Presence(color=Swatch(hex="#FF5A1F"))),
        ("Pink and cyan neon lighting", None),
        ("a red car", None),
        ("Mood: warm", None),
        ("No text, except on our own labels", m.NoText()),
    ],
)
def test_only_a_clause_wholly_about_a_property_is_measured(line, measure):
    rule = only_rule(line)
    assert (rule.measure, rule.kind != "not_scored") == (measure, True)


@pytest.mark.parametrize(
    ("line", "required"),
    [
        *((line, True) for line in ("No logos", "No text", "Keine Autos", "Never #000000", "No people in the back")),
        *((line, False) for line in ("Never childish", "No harsh shadows", "Nie düster", "One bicycle")),
    ],
)
def test_prohibited_things_and_colours_are_gates(line, required):
    assert only_rule(line).required is required


@pytest.mark.parametrize(
    ("heading", "kind"),
    [
        *((title, "avoid") for title in ("Leave these out", "Off-limits", "No, thanks", "Was wir vermeiden")),
        *((title, "must") for title in ("Do's & Don'ts", "Negative space", "No Waste Kitchen style guide")),
    ],
)
def test_a_heading_prohibits_only_if_it_means_to(heading, kind):
    assert (kind, "palm trees") in reading(f"# {heading}\n\n- palm trees")


def test_a_guideline_with_nothing_to_score_says_so():
    assert "no rule" in Guideline.parse("- Upload the files by Friday").warnings[0]


def test_conditions_and_exceptions_leave_the_subject():
    rule = only_rule("If people appear, they wear helmets unless they are walking")
    assert (rule.condition, rule.exception) == ("people appear", "they are walking")
    assert rule.subject == "people wearing helmets"


def test_limiting_a_colours_use_does_not_forbid_it():
    guideline = Guideline.parse("- Navy #112233\n- Coral #FF6F61, never for text\n- Don't put Coral on Navy")
    assert [swatch.name for swatch in guideline.closed_palette.swatches] == ["Navy", "Coral"]
    assert not guideline.forbidden_colors
    assert not any(isinstance(rule.measure, m.NoText) for rule in guideline.rules)


@pytest.mark.parametrize(
    ("text", "size"),
    [("- 1600 × 900 or 800x800", (1600, 900)), ("- 9:16", (576, 1024)), ("- Flat vector, 2:1", (1024, 512))],
)
def test_the_size_to_generate(text, size):
    assert Guideline.parse(text).size == size


def test_topics_agree_across_spellings():
    assert {topic_of(label) for label in ("color_palette", "Colour palette", "palette", "Farben")} == {"palette"}
    assert [topic_of(label) for label in ("Style consistency", "Iconography", "Camera angle")] == [
        *("consistency", "icons", "camera-angle")
    ]


def test_ids_outlive_other_edits_and_avoid_the_critiques_own():
    before = Guideline.parse("- Soft light\n- No cars\n- Brief\n- References").rules
    after = Guideline.parse("- Bold shapes\n- References\n- No cars\n- Brief\n- Soft light").rules
    assert {(rule.id, rule.text) for rule in before} < {(rule.id, rule.text) for rule in after}
    assert not {rule.id for rule in before} & {"brief", "references"}


@pytest.mark.parametrize(
    ("front", "cause"),
    [
        ("pass_mark: 9", "pass_mark"),
        ("rubric: [a", "line 3"),
        ("a: &a [x, x]\nb: [*a, *a]", "alias"),
        ("corrections: {x: {weight: 0}}", "weight"),
        ("corrections: {x: {weight: inf}}", "weight"),
        ('rubric: "\\U99999999"', "not valid YAML"),
        ("colors: {sea: {value: {colorSpace: hsl, components: [a]}}}", "colors.sea"),
    ],
)
def test_broken_front_matter_names_its_cause(front, cause):
    with pytest.raises(InputError, match=cause):
        Guideline.parse(f"---\n{front}\n---\n- Flat")


def test_an_absurd_length_is_refused():
    with pytest.raises(InputError, match="limit"):
        Guideline.parse("a" * 2_000_001)


def test_more_colours_than_a_picture_could_use_are_refused():
    with pytest.raises(InputError, match="1,000 colours"):
        Guideline.parse("Colours: " + ", ".join(f"#A{number:05}" for number in range(1001)))


def test_every_vocabulary_entry_is_a_whole_pattern():
    for name in LISTS:
        for entry in entries_of(name):
            assert re.compile(entry.replace("*", r"\w*")).groups == 0, entry
            assert entry.count("{") == entry.count("}"), entry


THINGS = st.sampled_from(["gradients", "cars", "drop shadows", "palm trees", "neon signs", "stock photos"])
BANS = st.sampled_from(
    [
        *("- No {}", "- Never show {}.", "- {} are not allowed", "- Soft light, but no {}", "- Flat art without {}"),
        *("## Avoid\n\n- {}", "DON'T\n• {}", "We reject:\n\n1. {}", "| Do | Don't |\n|-|-|\n| Flat art | {} |"),
        *("- ❌ {}", "<Dont>{}</Dont>", "- **Never:** {}", "- Keine {}", "- Keep {} out of the picture"),
    ]
)


@settings(derandomize=True, deadline=None)
@given(THINGS, BANS, st.sampled_from(["", "# Acme\n\n", "## Do\n\n- Bold shapes\n\n"]))
def test_a_dont_is_never_read_as_a_do(thing, ban, before):
    assert [kind for kind, subject in reading(before + ban.format(thing)) if thing in subject] == ["avoid"]


SCRAPS = st.sampled_from(
    [
        *"\n\n\n\t |#*_`<>{}()[]:;,.!?-–•❌✅%0\0\v",
        *("---\n", "- ", "## ", "|-|-|\n", "```\n", ":::dont\n", "<Dont>", "</Dont>", "colors:", "**", "\n\n", "<td>"),
        *("no ", "Do", "Avoid", "if ", " and ", " but ", "without ", "Colours", "Coral ", "#FF6F61", "#000", " 60%"),
        *("RGB 1 2 3", "PMS 12", "{colors.a}", "16:9", "800x600", "only ", "text", "background", "they ", "HEX"),
    ]
)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(SCRAPS | st.text(max_size=3), max_size=30).map("".join))
def test_any_text_is_read_or_refused_in_plain_words(text):
    try:
        guideline = Guideline.parse(text)
    except InputError:
        return
    assert len({rule.id for rule in guideline.rules}) == len(guideline.rules)
    assert all(1 <= rule.line <= text.count("\n") + 1 and rule.text for rule in guideline.rules)
    assert json.loads(json.dumps(guideline.summary()))["palette"] == [swatch.hex for swatch in guideline.palette]


def test_a_size_in_prose_after_a_list_of_donts_is_wanted():
    guideline = Guideline.parse("## Don't\n\n- Gradients\n\nFiles go out as PNG, 1200×630.")
    assert guideline.size == (1200, 630)
    assert [rule.subject for rule in guideline.rules if rule.kind == "avoid"] == ["gradients"]


@pytest.mark.parametrize("sentence", ["No text.", "These images never look staged.", "Blitzlicht ist tabu."])
def test_a_prohibition_above_a_list_does_not_turn_the_list(sentence):
    assert [kind for kind, _ in reading(f"{sentence}\n\n- Soft colours")] == ["avoid", "must"]


@pytest.mark.parametrize(
    ("line", "condition"),
    [
        ("Robots should look friendly, with rounded features", "robots appear"),
        ("People always wear helmets", "people appear"),
        ("People are the focus of every picture", None),
        ("People should never be shown", None),
        ("Friendly robots", None),
    ],
)
def test_what_is_said_of_all_of_a_kind_holds_only_where_there_are_any(line, condition):
    assert only_rule(line).condition == condition


def test_a_bare_wish_for_consistency_and_a_signature_are_not_scored():
    text = "Keep a consistent style across all images.\nKeep a consistent line weight.\n\nThanks!\nRobin"
    assert reading(text) == [("must", "a consistent line weight")]


def test_a_colour_that_is_kept_for_other_things_is_not_wished_for():
    assert reading("Red is for errors and shouldn't turn up in illustrations.") == [("avoid", "red")]


def test_pasted_capitals_head_lines_in_lower_case():
    text = "PALETTE\n#0F380F #8BAC0F\nNothing outside these two.\nWHAT GETS ART REJECTED\ngradients\nmodern weapons"
    assert reading(text)[1:] == [("avoid", "gradients"), ("avoid", "modern weapons")]
    assert Guideline.parse(text).closed_palette
