from dataclasses import replace

import pytest
from PIL import Image

from critic import CriticError
from critic.critique import Override
from critic.critique.calibration import Calibration
from critic.guideline.editing import correct
from critic.images import Picture
from critic.judges.references import References
from tests.fakes import PALETTE, RED, ScriptedJudge, critic_of, disc, saved, standard


@pytest.fixture
def picture(tmp_path):
    return saved(tmp_path / "image.png")


def by_id(critique):
    return {result.id: result for result in critique.criteria}


def test_with_nothing_to_judge_by_the_call_is_refused(picture):
    with pytest.raises(CriticError, match="nothing to judge by"):
        critic_of(ScriptedJudge()).critique(picture, standard())


def test_no_model_is_asked_about_colour_or_can_overrule_it(tmp_path):
    judge = ScriptedJudge()
    found = critic_of(judge).critique(saved(tmp_path / "red.png", disc(RED)), standard(PALETTE + "- Flat vector art"))
    assert (by_id(found)["palette"].source, by_id(found)["palette"].status) == ("measured", "unmet")
    assert judge.asked == ["Flat vector art"]
    keep, fix = found.feedback.split("Fix:")
    assert "Flat vector art" in keep and RED in fix and "subject was not checked" in fix


def test_an_edit_judges_that_rule_alone_and_a_colour_asks_no_model(picture):
    critic = critic_of(judge := ScriptedJudge())
    critic.critique(picture, standard(PALETTE + "- Flat vector art\n- Calm mood"), "a disc")
    judge.asked.clear()
    critic.critique(picture, standard("# New\n- Only #000080 and #FFFFFF\n- Flat vector art\n- Golden hour"), "a disc")
    assert judge.asked == ["golden hour"]


def test_an_error_is_never_kept(picture):
    def refuse(subject, picture):
        raise CriticError("The judge refused.")

    critic, rules = critic_of(judge := ScriptedJudge(refuse)), standard(PALETTE + "- Flat vector art")
    failed = critic.critique(picture, rules)
    assert (failed.error, failed.score, by_id(failed)["palette"].status) == ("The judge refused.", None, "met")
    judge.sees = lambda subject, picture: 1
    assert critic.critique(picture, rules).score == 5


@pytest.mark.parametrize(("people", "status"), [(0.1, "not_applicable"), (0.45, "unsure"), (0.9, "unmet")])
def test_a_condition(picture, people, status):
    judge = ScriptedJudge(lambda subject, picture: people if subject == "people appear" else 0)
    found = critic_of(judge).critique(picture, standard(PALETTE + "- If people appear, they wear helmets"))
    assert found.criteria[1].status == status


def test_a_broken_rule_with_an_exception_is_left_to_the_designer(picture):
    rules = standard(PALETTE + "- No logos, except on our own bottles", pass_mark=2)
    found = critic_of(ScriptedJudge()).critique(picture, rules)
    assert found.needs_review and "our own bottles" in found.feedback


def test_a_rubric_criterion_shares_its_weight_and_gate_with_its_topic(picture):
    criteria = [{"id": "lighting", "weight": 3, "required": True}, {"id": "colour_palette", "weight": 2}]
    rules = standard(PALETTE + "## Lighting\n- Daylight\n- Golden hour", criteria=criteria)
    found = critic_of(ScriptedJudge()).critique(picture, rules)
    assert [(result.weight, result.required) for result in found.criteria] == [(2, True), (1.5, True), (1.5, True)]


def test_a_rubric_criterion_without_a_topic_is_read_as_a_rule(picture):
    criteria = [{"id": "clean", "description": "Contains no logos"}, {"id": "fun", "description": "Playful mood"}]
    found = critic_of(ScriptedJudge()).critique(picture, standard(criteria=criteria))
    assert [(r.id, r.status, r.line) for r in found.criteria] == [("clean", "unmet", None), ("fun", "met", None)]


@pytest.mark.parametrize(("stated", "required"), [({"weight": 2}, True), ({"required": False}, False)])
def test_the_briefs_gate_opens_only_outright(picture, stated, required):
    found = critic_of(ScriptedJudge()).critique(picture, standard(criteria=[{"id": "brief", **stated}]), "a disc")
    assert [result.required for result in found.criteria] == [required]


def test_overrides_outlast_rejudging_and_a_briefs_holds_only_for_that_brief(picture):
    words = [Override(criterion="brief", status="met", note="It is abstract.", brief="a sun"), Override(score=4)]
    critic = replace(critic_of(ScriptedJudge(lambda *_: 0)), overrides=lambda *_: words)
    for text in "- Calm mood", "- Golden hour":
        found = critic.critique(picture, standard(text), "a sun")
        assert (found.image_pass, found.score, found.criteria[0].source) == (True, 4, "designer")
    assert "It is abstract." in found.criteria[0].evidence
    assert not critic.critique(picture, standard(text), "a moon").image_pass


def test_calibration_moves_judged_values_and_no_measurement(tmp_path):
    rules = replace(standard(PALETTE + "- Flat vector art"), calibration=Calibration(style=3))
    found = critic_of(ScriptedJudge(lambda *_: 0.2)).critique(saved(tmp_path / "red.png", disc(RED)), rules)
    assert [result.status for result in found.criteria] == ["unmet", "met"]
    assert "uncalibrated" not in found.feedback


def test_another_judge_is_marked_uncalibrated(picture):
    assert "uncalibrated" in critic_of(ScriptedJudge()).critique(picture, standard("- Flat vector art")).feedback


def test_the_frame_of_an_animation_is_told_from_the_cache_too(tmp_path):
    disc().save(path := tmp_path / "moving.gif", save_all=True, append_images=[Image.new("RGB", (128, 128))])
    critic = critic_of(None)
    for _ in range(2):
        assert "Frame 1 of 2" in critic.critique(Picture(path), standard(PALETTE)).feedback


def test_colours_from_a_table_are_described_in_words():
    table = "| Name | HEX | RGB | Share |\n|-|-|-|-|\n|Oat|#F6EFE2|246, 239, 226|70%|\n|Teal|#1F6F6B||30%|"
    assert {check.description for check in standard(f"## Colours\n\n{table}").style} == {
        "60% to 80% Oat (#F6EFE2)",
        "20% to 40% Teal (#1F6F6B)",
        "Only Oat (#F6EFE2), Teal (#1F6F6B)",
    }


BY_EYE = "- Five fingers on every hand\n- Across a campaign, show a mix of ages\n"


def test_a_rule_for_the_eye_is_listed_and_stays_out_of_the_score(picture):
    found = critic_of(judge := ScriptedJudge(large=False)).critique(picture, standard(PALETTE + BY_EYE))
    assert [(r.status, r.source, r.value) for r in found.criteria[1:]] == [("by_eye", "eye", None)] * 2
    assert (found.image_pass, found.tally, judge.asked) == (True, "1 of 3 rules checked", [])
    assert "2 rules are left to your eye" in found.feedback


def test_a_large_judge_takes_what_one_picture_can_settle(picture):
    found = critic_of(ScriptedJudge()).critique(picture, standard(BY_EYE))
    assert [result.status for result in found.criteria] == ["met", "by_eye"]


@pytest.mark.parametrize("brief", ["", "a disc"])
def test_with_no_rule_checked_nothing_passes(picture, brief):
    found = critic_of(ScriptedJudge(large=False)).critique(picture, standard(BY_EYE, pass_mark=1), brief)
    assert (found.image_pass, found.needs_review, found.score, found.error) == (False, True, None, None)
    assert found.held_back_by == "No rule could be checked"


def test_a_rule_for_the_eye_holds_a_picture_back_only_if_the_designer_requires_it(picture):
    text = PALETTE + "- No logos\n- Five fingers on every hand"
    assert critic_of(None).critique(picture, standard(text), "a disc").image_pass
    rules = standard(correct(text, "five-fingers-on-hand", required=True))
    held = critic_of(None).critique(picture, rules)
    assert held.needs_review and "Five fingers" in held.held_back_by
    tick = Override(criterion="five-fingers-on-hand", status="met")
    ticked = replace(critic_of(None), overrides=lambda *_: [tick]).critique(picture, rules)
    assert (ticked.image_pass, ticked.criteria[-1].source) == (True, "designer")


def test_rules_on_one_trait_are_one_criterion_and_a_word_on_any_of_them_holds(picture):
    rules = standard("- No outlines\n- Golden hour\n- Shapes have no contour lines")
    first, _ = critic_of(ScriptedJudge()).critique(picture, rules).criteria
    assert (first.trait, first.lines, rules.guideline.rules[0].lines) == ("outlines", (1, 3), (1, 3))
    word = Override(criterion=rules.guideline.rules[0].restated_ids[0], status="unmet", note="Lose the keyline.")
    found = replace(critic_of(ScriptedJudge()), overrides=lambda *_: [word]).critique(picture, rules)
    assert found.criteria[0].fix == "Lose the keyline."


def test_opposite_rules_are_left_to_the_eye_and_alternatives_are_a_choice(picture):
    critic = critic_of(ScriptedJudge(lambda subject, picture: float(subject != "Painting")))
    opposed = critic.critique(picture, standard("- No outlines\n- Every shape has an outline")).criteria
    assert [(each.status, "opposite" in each.evidence) for each in opposed] == [("by_eye", True)] * 2
    assert critic.critique(picture, standard("- Painterly\n- Flat vector art")).image_pass


@pytest.mark.parametrize(
    ("text", "gate"),
    [(PALETTE + "- 1:1", "#1F6F6B"), ("- 16:9\n- Plain background", "16:9"), ("- Real photography", "photography")],
)
def test_the_palette_the_size_and_the_medium_are_gates(tmp_path, text, gate):
    critic = critic_of(ScriptedJudge(lambda *_: 0))
    found = critic.critique(saved(tmp_path / "red.png", disc(RED)), standard(text, pass_mark=1))
    assert not found.image_pass and gate in found.held_back_by


@pytest.mark.parametrize(("count", "required"), [(2, False), (3, True)])
def test_three_references_are_a_gate(tmp_path, picture, count, required):
    ours = tuple(saved(tmp_path / f"{n}.png", disc(size=(100 + n, 100))) for n in range(count))
    rules = replace(standard(), references=References(ours))
    assert critic_of(None).critique(picture, rules).criteria[0].required == required


def test_a_missing_subject_is_named_as_what_holds_a_picture_back(picture):
    found = critic_of(ScriptedJudge(lambda *_: 0)).critique(picture, standard(PALETTE), "a fox")
    assert (found.score, found.held_back_by) == (5, "Held back by the subject")


def test_feedback_has_three_fixes_at_most_with_the_gate_first_and_its_region(tmp_path):
    text = (
        "- Transparent background\n- At most 1 colour\n- Dark, low-key exposure\n- Keep the left half clear for text\n"
    )
    found = critic_of(None).critique(saved(tmp_path / "red.png", disc(RED)), standard(text + PALETTE))
    fixes = [result.fix for result in found.failed]
    assert len(fixes) == 5 and [fix in found.feedback for fix in fixes] == [True] * 3 + [False] * 2
    assert RED in fixes[0] and found.failed[0].regions[0] == pytest.approx((0.1, 0.1, 0.9, 0.9), abs=0.02)
