from unittest.mock import Mock

import pytest

import critic
from critic.images import Picture
from tests.fakes import PALETTE, saved
from tests.loopback import MODERATED, OUT_OF_CREDIT


@pytest.fixture
def batch(tmp_path, workspace):
    (tmp_path / "brand.md").write_text(PALETTE)

    def batch(rows, **options):
        (sheet := tmp_path / "briefs.csv").write_text(rows)
        options = {"generator": "sketch", "judge": "measured", "size": "64x64", "workspace": workspace.folder} | options
        return critic.batch(sheet, tmp_path / "brand.md", **options)

    return batch


@pytest.fixture
def server(openai, tmp_path, batch):
    (tmp_path / "brand.md").write_text("- Never pure red (#FF0000)")
    return openai


def briefs(count):
    return "brief\n" + "".join(f"fox {n}\n" for n in range(count))


def test_each_row_has_its_own_settings_and_a_bad_one_stops_no_other(batch, tmp_path):
    (tmp_path / "night.md").write_text("- Only #101A33 and #FFB703")
    runs = batch(
        "name,brief,size,guideline\nhero,a fox,96 × 48,night\nempty,,,\n,a hen,huge,\n,a cat,,../x\n,a fox,,\n"
    )
    assert [run.stopped for run in runs] == ["passed", "error", "error", "error", "passed"]
    assert (runs[0].name, runs[0].guideline, Picture(runs[0].best.image).size) == ("hero", "night", (96, 48))
    assert "Row 3" in runs[1].error and "'huge'" in runs[2].error and "not inside" in runs[3].error
    assert "navy" not in runs[4].attempts[0].prompt


def test_equal_rows_are_two_runs(batch):
    first, second = batch("brief\na fox\na fox\n")
    assert first.id != second.id and first.best.image != second.best.image


def test_paid_work_waits_for_a_yes(batch, server):
    with pytest.raises(critic.CriticError, match=r"The 5 briefs can cost up to \$\d.* --yes"):
        batch(briefs(5), generator="openai")
    assert server.orders == []


def test_a_paid_judge_is_priced_without_loading_the_generator(batch, server):
    with pytest.raises(critic.CriticError, match="The 2 briefs can cost up to"):
        batch(briefs(2), generator="diffusers", judge="openai")


def test_a_trial_a_reference_and_the_rest_pay_for_nothing_twice(batch, server):
    trial = batch(briefs(5), generator="openai", yes=True, trial=True)
    assert len(trial) == len(server.orders) == 3
    runs = batch(briefs(5), generator="openai", yes=True, references=[trial[0].best.image])
    assert all(run.passed for run in runs) and [len(order.images) for order in server.orders] == [0, 0, 0, 1, 1]
    assert batch(briefs(5), generator="openai") == runs and len(server.orders) == 5


def test_one_row_is_done_again(batch):
    batch(briefs(3))
    assert [len(run.attempts) for run in batch(briefs(3), redo=[2])] == [1, 2, 1]


def test_finished_rows_are_judged_again_under_an_edited_guideline(batch, tmp_path):
    batch(briefs(1))
    (tmp_path / "brand.md").write_text("- Only #101A33 and #FFB703")
    [run] = batch(briefs(1))
    assert [attempt.critique.image_pass for attempt in run.attempts] == [False, True]


def test_a_budget_holds_for_the_whole_batch(batch, server):
    runs = batch(briefs(12), generator="openai", yes=True, budget=0.3)
    assert 0 < sum(run.spent for run in runs) <= 0.3 and runs[-1].stopped == "budget"


def test_moderation_stops_a_row_and_no_credit_stops_all(batch, server):
    server.script(MODERATED, OUT_OF_CREDIT)
    runs = batch(briefs(6), generator="openai", yes=True, budget=1)
    assert "moderation" in runs[0].error and all("out of credit" in run.error for run in runs[1:])
    assert len(server.orders) == 2


def test_a_batch_never_falls_back(batch, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "critic.generators.diffusion.sources.preset_plan", lambda *_: Mock(model=str(tmp_path / "not here"))
    )
    with pytest.raises(critic.CriticError, match="not here"):
        batch(briefs(1), generator="auto")


def test_a_missing_reference_is_refused_before_any_work(batch, tmp_path):
    with pytest.raises(critic.CriticError, match=r"gone\.png"):
        batch(briefs(1), references=[saved(tmp_path / "ours.png").path, tmp_path / "gone.png"])
