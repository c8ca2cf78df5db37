import random

import pytest
from scipy.stats import spearmanr

import critic
from critic.critique.agreement import Rated, compare, weighted_kappa
from critic.critique.record import conclude
from critic.jobs import Request, prepare
from critic.jobs.agreement import read_ratings
from critic.judges.protocol import Verdict
from critic.rubric import Result
from tests.fakes import disc, saved, standard
from tests.loopback import Loopback

RULES = standard()


def rated(value, rating, brief=""):
    result = Result(id="brief", description="", required=True, value=value, status=Verdict.of(value, "").status)
    return Rated(conclude(f"{value}.png", [result], RULES.rubric, RULES.pass_mark), rating, brief)


def test_the_figures():
    pairs = [(0.95, 5), (0.8, 1), (0.7, 4), (0.2, 4.5), (0.1, 2)]
    found = compare([rated(*pair) for pair in pairs], RULES)
    assert found.spearman == pytest.approx(spearmanr(*zip(*pairs, strict=True))[0], abs=1e-3)
    assert found.spearman_interval[0] < found.spearman < found.spearman_interval[1]
    assert (found.false_passes, found.false_fails, found.designer_passes, found.fit) == (1, 1, 3, None)
    assert [point.image for point in found.worst[:2]] == ["0.2.png", "0.8.png"]


def test_kappa():
    assert weighted_kappa([1, 3, 5], [1, 3, 5]) == 1
    assert weighted_kappa([1, 2, 3], [1, 3, 3]) == 0.8
    assert weighted_kappa([3, 3], [3, 3]) is None


def test_equal_ratings_give_no_correlation():
    assert compare([rated(value, 4) for value in (0.1, 0.5, 0.9)], RULES).spearman is None


def test_thresholds_win_for_a_stricter_designer_and_not_on_noise():
    draws = random.Random(0)
    values = [draws.uniform(0.3, 1) for _ in range(60)]
    strict = compare([rated(value, 4 if value > 0.88 else 1, str(value)) for value in values], RULES).fit
    assert strict.wins and strict.calibration.brief == -2 and strict.error_after < strict.error_before
    noisy = [rated(draws.choice([0.02, 0.98]), draws.randint(1, 5)) for _ in range(40)]
    assert not compare(noisy, RULES).fit.wins


def test_winning_thresholds_hold_for_that_guideline_and_judge_alone(tmp_path, workspace):
    (guideline := tmp_path / "brand.md").write_text("- Flat vector art")
    rows = ["image,rating"]
    for n in range(24):
        saved(tmp_path / f"{n}.png", disc(size=(100 + n, 100)))
        rows.append(f"{n}.png,{5 if n % 2 else 1}")
    (sheet := tmp_path / "labels.csv").write_text("\n".join(rows))
    with Loopback(compatible=True) as server:
        server.verdict = lambda question, image: 5 if image.width % 2 else 4
        options = {"judge_base_url": server.url, "judge_model": "llava", "workspace": workspace.folder}
        found = critic.agreement(sheet, guideline, **options)
        assert (found.false_passes, found.applied) == (12, True)
        assert [c.image_pass for c in critic.check([tmp_path / "0.png", tmp_path / "1.png"], guideline, **options)] == [
            False,
            True,
        ]
        assert critic.agreement(sheet, guideline, **options).false_passes == 0
        assert len(server.orders) == 24
        (namesake := tmp_path / "other client" / "brand.md").parent.mkdir()
        namesake.write_text(guideline.read_text())
        assert critic.check(tmp_path / "0.png", namesake, **options)[0].image_pass
    assert prepare(workspace, Request(guideline=guideline)).standard.calibration is None


def test_ratings_as_people_type_them(tmp_path):
    (sheet := tmp_path / "labels.csv").write_text("My ratings\n\nImage;Rating (1-5)\na.png;4,5\nb.png;\nc.png;3/5\n")
    assert [(item.path.name, rating) for item, rating in read_ratings(sheet)] == [("a.png", 4.5), ("c.png", 3)]
    sheet.write_text("image,rating\na.png,7\n")
    with pytest.raises(critic.CriticError, match=r"Row 2 .* '7' is not a number from 1 to 5"):
        read_ratings(sheet)
