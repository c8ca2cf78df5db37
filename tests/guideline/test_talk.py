"""Long guides, in which most sentences explain and few state a rule."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from critic.guideline import Guideline
from critic.guideline.editing import correct

TALK = "# Acme icons\n\n" + "".join(f"The team met in room {n} to talk about the project.\n\n" for n in range(22))


def scored(text):
    return [rule for rule in Guideline.parse(text).rules if rule.kind != "not_scored" and rule.id != "medium"]


@pytest.mark.parametrize(
    "sentence",
    [
        "While we look for organic lines, playing with the radius on anchors can stop an image looking messy or rigid",
        "Use a little anti-aliasing on larger sprites, but keep it minimal to maintain the clean, cartoon aesthetic",
        "Complex objects with a lot of overlapping forms should be simplified",
    ],
)
def test_a_tangled_sentence_is_one_rule_in_its_own_words(sentence):
    assert [(rule.kind, rule.in_full) for rule in scored(f"{TALK}{sentence}.")] == [("must", sentence)]


@pytest.mark.parametrize("before", ["", TALK], ids=["alone", "among talk"])
def test_what_a_lack_would_do_is_no_ban(before):
    rules = scored(f"{before}Gradients take more space than solid colours, but without gradients, icons look stiff.")
    assert all((rule.kind, rule.source) == ("must", "eye") for rule in rules)


def test_a_plain_ban_is_scored_among_talk():
    (rule,) = scored(f"{TALK}Never use drop shadows.")
    assert (rule.in_full, rule.trait, rule.doubt) == ("Avoid drop shadows", "shadows", None)


def test_a_question_quotes_its_sentence_and_a_yes_has_the_rule_scored():
    text = f"{TALK}Refine the edges by removing jaggies."
    (rule,) = scored(text)
    assert (rule.text, rule.source) == ("Refine the edges by removing jaggies", "eye") and rule.doubt
    assert [rule.trait for rule in scored(correct(text, rule.id, confirmed=True))] == ["sharpness"]


def test_the_rules_for_the_eye_in_one_paragraph_are_one_however_it_is_wrapped():
    (rule,) = scored(f"{TALK}Fingers should be as long as the\npalm is wide. Thumbs must be half as long.")
    assert len(rule.lines) == 2 and "Thumbs" in rule.text


@pytest.mark.parametrize("line", ["- No outline required", "If you make your own palette, keep it to five colours."])
def test_what_need_not_hold_is_out_of_the_score(line):
    assert all(rule.source == "eye" for rule in scored(line))


def test_a_bare_figure_keeps_its_label():
    assert [rule.text for rule in scored("- Stroke weight: 12 px")] == ["Stroke weight: 12 px"]


def test_a_remark_with_two_clauses_is_listed_once():
    remark = "Illustrations should be used as a supporting element alongside text and should never appear alone"
    assert [rule.text for rule in Guideline.parse(f"# Acme\n## Usage\n{remark}.").rules] == [remark]


def test_a_jekyll_include_gives_its_dont():
    (rule,) = scored('{% include card.html title="Don’t" description="Lens flare" src="a.jpg" %}')
    assert (rule.kind, rule.subject) == ("avoid", "lens flare")


SCRAPS = st.sampled_from(
    [
        *("\n\n", "\n- ", "Style: ", "Avoid: ", "No: ", ", ", "; ", " (", ")", ". ", " but ", " and ", " without "),
        *("never ", "If ", "usually ", "a snow globe", "flat shapes", "shadows", "#FF6F61", "2 px", " should be "),
    ]
)


@given(st.lists(SCRAPS, max_size=12).map("".join))
def test_any_sentence_among_talk_has_words_to_show(text):
    assert all(rule.text and rule.in_full for rule in Guideline.parse(TALK + text).rules)
