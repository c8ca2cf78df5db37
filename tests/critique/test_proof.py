"""The brand's approved pictures prove the checklist."""

from dataclasses import replace

import pytest

import critic
from critic import Criterion, Guideline
from critic.critique import Override
from critic.guideline.editing import correct
from critic.images import Picture
from critic.judges.references import References
from critic.refine import Loop, RunSettings
from critic.watch import Watch
from critic.workspace.images import Images
from tests.fakes import PALETTE, RED, TEAL, ScriptedGenerator, ScriptedJudge, critic_of, disc, saved, standard
from tests.loopback import Loopback

RULES = PALETTE + "- Plain background\n"


@pytest.fixture
def ours(tmp_path):
    def make(*colors):
        return tuple(saved(tmp_path / f"{n}.png", disc(color, size=(128 + n, 128))) for n, color in enumerate(colors))

    return make


@pytest.fixture
def red(tmp_path):
    return saved(tmp_path / "red.png", disc(RED, size=(127, 128)))


def by_id(critique):
    return {result.id: result for result in critique.criteria}


@pytest.mark.parametrize(
    ("colors", "aside"),
    [((RED, RED), False), ((RED, RED, TEAL), True), ((RED, RED, TEAL, TEAL), False), ((RED, TEAL, TEAL), False)],
)
def test_it_takes_three_pictures_and_most_of_them(ours, red, colors, aside):
    rules = replace(standard(RULES), references=References(ours(*colors)))
    palette = by_id(critic_of(None).critique(red, rules))["palette"]
    assert (palette.status, palette.required) == (("by_eye", False) if aside else ("unmet", True))
    assert ("2 of 3 approved pictures break it" in palette.evidence) == aside == palette.set_aside


def test_one_picture_given_three_times_is_one(red):
    rules = replace(standard(RULES), references=References((red, Picture(red.path), Picture(red.path))))
    assert by_id(critic_of(None).critique(red, rules))["palette"].status == "unmet"


@pytest.mark.parametrize(
    "rules",
    [
        lambda: standard(correct(RULES, "palette", confirmed=True)),
        lambda: standard(correct(RULES, "palette", required=True)),
        lambda: standard(RULES, criteria=[Criterion(id="palette", required=True)]),
        lambda: standard(criteria=[Criterion(id="ours", description=PALETTE[2:], required=True)]),
        lambda: standard("- Size: 1200 x 630 px"),
    ],
)
def test_what_is_confirmed_or_required_stays_and_so_does_the_size(ours, red, rules):
    critique = critic_of(None).critique(red, replace(rules(), references=References(ours(RED, RED, RED))))
    assert not critique.image_pass and not any(result.set_aside for result in critique.criteria)


def test_an_override_does_not_bring_the_gate_back(ours, red):
    judge = replace(critic_of(None), overrides=lambda *_: [Override(criterion="palette", status="unmet")])
    rules = replace(standard(RULES), references=References(ours(RED, RED, RED)))
    assert not by_id(judge.critique(red, rules))["palette"].required


def test_a_run_does_not_ask_for_it_and_nothing_is_judged_twice(ours, tmp_path):
    judge = ScriptedJudge(lambda subject, picture: 0.05 if "giraffe" in subject.lower() else 0.95)
    rules = replace(standard("- A giraffe\n- A lighthouse\n"), references=References(ours(TEAL, TEAL, TEAL)))
    generator, ready = ScriptedGenerator([disc()]), critic_of(judge)
    loop = Loop(RunSettings(brief="a fox"), generator, ready, lambda: rules, Images(tmp_path).add, Watch())
    assert list(loop.run())[-1].why == "passed"
    prompt = generator.requests[0].prompt.lower()
    assert "lighthouse" in prompt and "giraffe" not in prompt
    judge.asked.clear()
    assert list(loop.run())[-1].why == "passed" and not judge.asked


def test_a_paid_judge_is_not_asked_for_the_proof_but_what_it_has_said_counts(ours, red, workspace, monkeypatch):
    paths = [picture.path for picture in ours(RED, RED, RED)]
    with Loopback() as server:
        for name, value in server.environ.items():
            monkeypatch.setenv(name, value)
        server.verdict = lambda question, image: 1
        options = {"judge": "openai", "workspace": workspace.folder}
        guideline = Guideline.parse(PALETTE + "- A giraffe\n")

        def set_aside():
            [critique] = critic.check(red.path, guideline, references=paths, **options)
            return [result.set_aside for result in critique.criteria]

        assert set_aside() == [True, False, False] and len(server.orders) == 1
        critic.check(paths, guideline, yes=True, **options)
        assert set_aside() == [True, True, False] and len(server.orders) == 4
