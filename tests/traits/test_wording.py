"""The real sentence model, through the reader."""

import subprocess
import sys

import pytest

from critic import Guideline
from critic.guideline.editing import correct
from critic.guideline.measures import Hues, StrokeWidth
from critic.traits.wording import understand


def asked(text):
    return {str(wish) for rule in Guideline.parse(text).rules for wish in rule.wishes}


@pytest.mark.parametrize(
    ("text", "wishes"),
    [
        ("- No outlines", {"outlines=n"}),
        ("- Every shape gets a contour line", {"outlines=y"}),
        ("## Avoid\n- Drop shadows", {"shadows=n"}),
        ("- Verzichten Sie auf Farbverläufe", {"gradients=n"}),
        ("- Menschen schauen nicht in die Kamera", {"gaze=n"}),
        ("- Simple, rounded shapes", {"detail=simple", "shapes=round"}),
        ("- Never oversaturated", {"saturation!=high"}),
        ("- No bicycles", set()),
    ],
)
def test_a_wording_reaches_its_trait(text, wishes):
    assert asked(text) == wishes


def test_a_text_means_the_same_alone_and_in_company():
    texts = [f"{word} light, take {n}" for n in range(20) for word in ("soft", "harsh")]
    assert [understand([text + "."])[0] for text in texts[:4]] == understand(texts)[:4]


def test_a_corrected_rule_turns_its_trait_round():
    assert asked(correct("- Drop shadows", "drop-shadows", kind="avoid")) == {"shadows=n"}


def test_the_designer_can_move_a_rule_to_the_eye_and_back():
    text = correct("- Drop shadows", "drop-shadows", source="eye")
    assert Guideline.parse(text).rules[0].source == "eye"
    assert asked(correct(text, "drop-shadows", source="judged")) == {"shadows=y"}


def test_colours_in_words_are_measured():
    (rule,) = Guideline.parse("- Warm amber and peach with teal accents").rules
    assert rule.measure == Hues(hues=("orange", "yellow", "pink", "beige"), accents=("teal",))


def test_a_canvas_is_no_size_and_gives_a_stroke_its_scale():
    guideline = Guideline.parse("- Draw on a 192 × 192 px grid\n- Lines are 12 px wide")
    assert guideline.size is None and guideline.rules[1].measure == StrokeWidth(pixels=12, canvas=192)


def test_a_size_under_a_title_about_the_canvas_is_no_gate():
    assert Guideline.parse("# Icons\n## Canvas\n- 192 × 192 px\n## Colour\n- No red").size is None


def test_skin_is_exempt_and_the_palette_holds():
    guideline = Guideline.parse("## Colours\n- #0B2545, #F4EBD9, #FF6B57\n- Skin tones are exempt from the palette")
    assert guideline.closed_palette.skin


@pytest.mark.parametrize(
    ("text", "medium"),
    [
        ("# Photography\n- Cheerful mood", "medium=photo"),
        ("# Illustrations\n- Cheerful mood", "medium=drawn"),
        ("# Icons\n- Cheerful mood", "medium=icon"),
        ("# Imagery\n- Natural daylight\n- Candid moments", "medium=photo"),
        ("# Photography and illustration\n- Cheerful mood", None),
        ("- Photos feel cheerful", None),
    ],
)
def test_a_guide_requires_the_medium_that_it_is_about(text, medium):
    gates = [str(rule.wishes[0]) for rule in Guideline.parse(text).rules if rule.required]
    assert gates == ([medium] if medium else [])


def test_reading_needs_no_torch():
    code = "import sys, critic; critic.Guideline.parse('- No outlines'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_guideline_with_too_many_rules_says_where_the_reading_ends(monkeypatch):
    monkeypatch.setattr("critic.guideline.language.chapters.MOST_READ", 2)
    guideline = Guideline.parse("- No boats\n- No dogs\n- No shadows at all\n- Never #FF0000")
    assert [rule.kind for rule in guideline.rules] == ["avoid", "avoid", "not_scored", "avoid"]
    (warning,) = guideline.warnings
    assert "from line 3 on" in warning and "the limit is 2 sentences" in warning
