"""A picture is judged under one of a guideline's variants, and never under two."""

import json
import zipfile
from dataclasses import replace

import pytest

import critic
from critic import Criterion, CriticError, Rubric
from critic.cli.text import guideline_lines, headline
from critic.critique import Standard
from critic.guideline.rule import Variant
from critic.images import Picture
from critic.jobs.rescoring import Rescoring
from critic.judges import measured
from critic.judges.references import References
from critic.traits import Wish
from tests.artwork import patched
from tests.fakes import OAT, RED, TEAL, ScriptedJudge, critic_of, disc, saved
from tests.variants import GROUNDS, NAVY, read_as, with_variants

QUICK = {"generator": "sketch", "judge": "measured", "size": "128x128", "attempts": 1, "candidates": 1}


@pytest.fixture
def guide(tmp_path, monkeypatch):
    read_as(monkeypatch, "Two grounds", with_variants(GROUNDS))
    (path := tmp_path / "two.md").write_text("# Two grounds\n")
    return path


@pytest.fixture
def dark(tmp_path):
    return saved(tmp_path / "dark.png", disc(ground=NAVY))


def judged(picture, guideline, judge=None, rubric=None, **more):
    return critic_of(judge).critique(picture, Standard(guideline, rubric or Rubric(), 3, **more))


@pytest.mark.parametrize(
    ("ground", "patch", "fits"),
    [
        (OAT, TEAL, ["light"]),
        ("#222222", TEAL, ["dark"]),
        (RED, TEAL, ["colored"]),
        ("white", "black", ["light", "grey"]),
        ("#00000000", TEAL, ["light", "dark", "colored"]),
    ],
)
def test_grounds(tmp_path, ground, patch, fits):
    assert measured.grounds(saved(tmp_path / "a.png", patched(ground, patch, (30, 30, 70, 70)))) == fits


def test_the_ground_picks_the_variant_even_where_another_would_pass(tmp_path, dark):
    critique = judged(dark, with_variants(GROUNDS))
    assert (critique.variant, critique.image_pass, critique.rules_total) == ("On dark", True, 1)
    assert "under “On dark”" in headline(critique)
    swapped = dict(zip(GROUNDS, reversed(GROUNDS.values()), strict=True))
    assert (critique := judged(dark, with_variants(swapped))).variant == "On dark" and not critique.image_pass


def test_among_equals_the_best_is_taken(dark):
    siblings = {Variant(name=variant.name, line=1): text for variant, text in GROUNDS.items()}
    assert judged(dark, with_variants(siblings)).variant == "On dark"


def test_the_medium_counts_before_the_rules(dark):
    photo, drawn = (Variant(name=v, line=1, medium=Wish(trait="medium", value=v)) for v in ("photo", "drawn"))
    judge = ScriptedJudge(lambda subject, picture: float(subject == "Illustration"))
    critique = judged(dark, with_variants({photo: "- Plain background", drawn: f"- Only {RED} and {OAT}"}), judge)
    assert (critique.variant, critique.image_pass) == ("drawn", False)


def test_a_rubric_does_not_bring_in_a_rule_of_another_variant(dark):
    rubric = Rubric(criteria=[Criterion(id="palette.1", weight=2)])
    assert [result.id for result in judged(dark, with_variants(GROUNDS), rubric=rubric).criteria] == ["palette.2"]


def test_each_reference_proves_the_variant_that_fits_it(tmp_path, dark):
    images = [disc(RED, size=(120 + n, 128)) for n in range(3)] + [
        disc(ground=NAVY, size=(99 + n, 99)) for n in range(4)
    ]
    references = References(tuple(saved(tmp_path / f"{n}.png", image) for n, image in enumerate(images)))
    light = judged(references.approved[0], with_variants(GROUNDS), references=references).criteria[0]
    assert (light.id, light.evidence) == ("palette.1", "Set aside: 3 of 3 approved pictures break it.")
    assert judged(dark, with_variants(GROUNDS), references=references).criteria[0].status == "met"


def test_a_name_forces_a_check_in_any_case_and_a_wrong_one_lists_the_right(guide, dark, workspace):
    options = {"judge": "measured", "workspace": workspace.folder}
    [forced] = critic.check(dark.path, guide, variant="ON LIGHT", **options)
    assert (forced.variant, forced.image_pass) == ("On light", False)
    with pytest.raises(CriticError, match="“On light”, “On dark”"):
        critic.check(dark.path, guide, variant="On red", **options)
    word = critic.override(dark.path, guide, criterion="palette.2", status="unmet", **options)
    assert (word.variant, word.image_pass) == ("On dark", False)


def test_a_run_takes_the_first_and_says_so_unless_one_is_picked(guide, workspace):
    def run(**options):
        run = critic.run("a fox", guide, **QUICK, workspace=workspace.folder, **options)
        return run.variant, run.best.variant, "first is used" in (run.notice or "")

    assert run() == ("On light", "On light", True)
    assert run(variant="on dark") == ("On dark", "On dark", False)
    guide.write_text("---\nvariant: on dark\n---\n# Two grounds\n")
    assert run() == ("On dark", "On dark", False)
    assert run(variant="On light") == ("On light", "On light", False)
    assert "Variants: On light, On dark (for runs)" in guideline_lines(critic.Guideline.load(guide))


def test_a_run_keeps_its_variant_when_resumed_rescored_and_exported(guide, workspace, tmp_path):
    run = critic.run("a fox", guide, **QUICK, workspace=workspace.folder)
    guide.write_text("---\nvariant: On dark\n---\n# Two grounds\n")
    assert Rescoring.of(workspace, run.id).setup.standard.variant == "On light"
    again = critic.resume(run.id, note="bigger", workspace=workspace.folder)
    assert {attempt.critique.variant for attempt in again.attempts} == {"On light"}
    critic.export(run, tmp_path / "out.zip", workspace=workspace.folder)
    [log] = json.loads(zipfile.ZipFile(tmp_path / "out.zip").read("critique-log.json"))
    assert log["variant"] == log["standards"][0]["variant"] == "On light"


def test_a_batch_under_another_variant_is_another_batch(guide, workspace, tmp_path):
    (sheet := tmp_path / "briefs.csv").write_text("brief\na fox\n")
    runs = [critic.batch(sheet, guide, **QUICK, variant=v, workspace=workspace.folder)[0] for v in (None, "On dark")]
    assert [(run.best.variant, bool(run.notice)) for run in runs] == [("On light", True), ("On dark", False)]
    assert runs[0].id != runs[1].id


def test_regrading_takes_the_palette_of_the_variant_that_fits(guide, workspace, tmp_path):
    source = saved(tmp_path / "off.png", disc(ground="#202040"))
    critique = critic.regrade(source.path, guide, tmp_path / "on.png", workspace=workspace.folder)
    assert (critique.variant, critique.image_pass) == ("On dark", True)
    assert Picture(tmp_path / "on.png").image.getpixel((0, 0)) == (0x10, 0x1A, 0x30)


def test_the_cost_covers_every_variant_that_may_fit(dark):
    judge = ScriptedJudge()
    judge.worst_cost = lambda questions, context: len(questions)
    both = Standard(with_variants(dict(zip(GROUNDS, ["- A giraffe", "- A lighthouse"], strict=True))), Rubric(), 3)
    ready = critic_of(judge)
    assert (ready.worst_cost(both, ""), ready.worst_cost(replace(both, variant="On dark"), "")) == (2, 1)
    ready.critique(dark, both)
    assert len(judge.asked) == 2 and ready.knows(dark, both, "")
