import json
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import time
import zipfile
from unittest.mock import Mock

import pytest
from PIL import Image

import critic
from critic import Guideline
from critic.images import Picture
from critic.watch import Watch
from critic.workspace import Workspace
from tests.fakes import PALETTE, RED, disc, saved
from tests.loopback import CHAT_COST, IMAGE_COST, KEY, MODERATED, OUT_OF_CREDIT, Reply, chat
from tests.tiny_pipelines import save_klein, save_lcm

EASY, IMPOSSIBLE = Guideline.parse(PALETTE, "easy"), Guideline.parse("- Transparent background", "impossible")
FLAT = Guideline.parse("- Flat vector art", "flat")


@pytest.fixture
def quick(workspace):
    return {"workspace": workspace.folder, "generator": "sketch", "judge": "measured", "size": "128x128"}


@pytest.fixture
def paid(workspace, openai):
    return {"workspace": workspace.folder, "generator": "openai", "judge": "openai", "size": "128x128"}


def hearing_attempts(heard):
    return Watch(
        lambda news: (told := re.match(r"Attempt (\d+): (Passed|Did not)", news.message)) and heard(int(told[1]))
    )


def test_an_attempt_is_on_disk_with_its_standard_before_anyone_hears_of_it(workspace, quick):
    def heard(number):
        elsewhere = Workspace(workspace.folder).runs
        attempt = elsewhere.get(id := elsewhere.recent(1)[0]).attempts[-1]
        assert (attempt.number, attempt.chosen, Picture(attempt.critique.image).size) == (number, True, (128, 64))
        assert elsewhere.standard(id, attempt).guideline.text == IMPOSSIBLE.text
        numbers.append(number)

    numbers = []
    run = critic.run("a fox", IMPOSSIBLE, **quick | {"size": (128, 64)}, attempts=2, watch=hearing_attempts(heard))
    assert (numbers, run.stopped, run.passed) == ([1, 2], "attempt_limit", False)
    assert "Nothing passed" in run.outcome and len(workspace.runs.candidates(run.id)) == 8


def test_a_guideline_edited_during_a_run_applies_from_the_next_attempt(quick, tmp_path):
    (path := tmp_path / "brand.md").write_text(IMPOSSIBLE.text)
    run = critic.run(
        "a fox", path, **quick, watch=hearing_attempts(lambda _: path.write_text("- Never pure red (#FF0000)"))
    )
    assert (run.stopped, len(run.attempts)) == ("passed", 1)


@pytest.mark.parametrize("save", [save_lcm, save_klein])
def test_a_diffusion_pipeline_goes_through_the_loop_and_is_regraded(quick, tmp_path, save):
    model = save(tmp_path / "private" / "tiny")
    run = critic.run("a fox", EASY, **quick | {"generator": "diffusers", "model": str(model), "size": "96x64"})
    assert [attempt.action for attempt in run.attempts] == ["generate", "regrade"] and run.passed
    assert Picture(run.best.image).size == (96, 64) and Picture(run.best.image).generated
    critic.export(run, to := tmp_path / "out.zip", workspace=quick["workspace"])
    with zipfile.ZipFile(to) as archive:
        assert not any(str(tmp_path).encode() in archive.read(name) for name in archive.namelist())


def test_auto_falls_back_and_says_why_but_a_named_generator_does_not(quick, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "critic.generators.diffusion.sources.preset_plan", lambda *_: Mock(model=str(tmp_path / "not here"))
    )
    run = critic.run("a fox", EASY, **quick | {"generator": "auto"})
    assert run.generator == "sketch" and "no diffusion model" in run.notice and "not here" in run.notice
    with pytest.raises(critic.CriticError, match="not here"):
        critic.run("a fox", EASY, **quick | {"generator": "diffusers"})


def test_an_export_keeps_failed_images_apart_and_text_as_text(quick, tmp_path):
    brief = "<img src=x onerror=alert(1)> fox"
    runs = [critic.run(brief, guideline, **quick, attempts=2) for guideline in (EASY, EASY, IMPOSSIBLE)]
    critic.run("another client's secret", EASY, **quick)
    critic.export(runs, to := tmp_path / "out.zip", workspace=quick["workspace"])
    with zipfile.ZipFile(to) as archive:
        log, page = json.loads(archive.read("critique-log.json")), archive.read("critique-log.html").decode()
        images = [name for name in archive.namelist() if name.endswith(".png")]
        assert images == [run["best"]["image"] for run in log[:2]] and len(set(images)) == 2
        assert archive.read(images[0]) == Picture(runs[0].best.image).path.read_bytes()
    assert [len(run["attempts"]) for run in log] == [1, 1, 2] and log[2]["standards"][0]["guideline"] == IMPOSSIBLE.text
    assert "<img src=x" not in page and "&lt;img src=x" in page and "secret" not in page


def test_a_paid_run_shows_its_cost_counts_its_spend_and_leaks_no_key(paid, openai, workspace):
    said = []
    run = critic.run("a disc", FLAT, **paid, watch=Watch(lambda news: said.append((news.message, len(openai.orders)))))
    assert run.passed and run.spent == pytest.approx(IMAGE_COST + CHAT_COST)
    assert any("can cost up to $" in message and not orders for message, orders in said)
    assert not any(KEY.encode() in path.read_bytes() for path in workspace.folder.rglob("*") if path.is_file())


def test_the_budget_is_never_passed(paid, openai):
    openai.verdict = lambda question, image: 1
    run = critic.run("a disc", FLAT, **paid, budget=0.3, attempts=20)
    assert run.stopped == "budget" and 0 < run.spent <= 0.3


def test_a_key_in_the_environment_is_no_choice(quick, openai):
    assert critic.run("a fox", EASY, **quick).passed and openai.calls == []


@pytest.mark.parametrize("fault", [chat("I cannot.", refusal="No."), OUT_OF_CREDIT])
def test_a_paid_image_outlasts_its_judging_and_is_not_bought_again(paid, openai, fault):
    openai.script(Reply(), fault)
    run = critic.run("a disc", FLAT, **paid)
    assert (run.stopped, run.best) == ("error", None) and Picture(run.attempts[0].critique.image).size == (128, 128)
    again = critic.resume(run.id, workspace=paid["workspace"])
    assert again.passed and sum("images" in order.path for order in openai.orders) == 1


def test_an_events_rubric_scores_the_recovery_beside_the_image(paid, openai):
    openai.script(MODERATED)
    rubric = critic.Rubric(events={"criteria": [{"id": "error_recovery"}]})
    run = critic.run("a disc", FLAT, rubric, **paid)
    assert "moderation" in run.error and run.behaviour.reward == 0
    again = critic.resume(run.id, workspace=paid["workspace"])
    assert (again.behaviour.reward, again.best.score) == (1, 5)


def test_a_note_continues_a_passed_run_by_an_edit(paid, openai):
    run = critic.run("a disc", FLAT, **paid)
    again = critic.resume(run.id, note="keep this, fix only the sky", workspace=paid["workspace"])
    assert [attempt.action for attempt in again.attempts] == ["generate", "edit"]
    assert any(order.path.endswith("edits") and "fix only the sky" in order.text for order in openai.orders)


def test_a_reference_may_not_lead_out_of_its_guidelines_folder(quick, tmp_path):
    saved(tmp_path / "private.png")
    (path := tmp_path / "brand" / "style.md").parent.mkdir()
    path.write_text(f"---\nreferences: [../private.png]\n---\n{PALETTE}")
    with pytest.raises(critic.CriticError, match="not inside the folder"):
        critic.run("a fox", path, **quick)


def test_an_override_outlasts_the_cache_and_a_copy_of_the_file(workspace, tmp_path):
    options = {"workspace": workspace.folder, "judge": "measured"}
    path = saved(tmp_path / "red.png", disc(RED)).path
    assert critic.override(path, EASY, criterion="palette", status="met", note="Agreed", **options).image_pass
    [again] = critic.check(
        shutil.copy(path, tmp_path / "copy.png"), Guideline.parse("- Only #000080 and #FFF", "easy"), **options
    )
    assert again.criteria[0].source == "designer"
    assert not critic.check(path, Guideline.parse(PALETTE, "other"), **options)[0].image_pass


def test_a_workspace_can_be_moved(tmp_path):
    quick = {"generator": "sketch", "judge": "measured", "size": "64x64", "attempts": 1}
    reference = saved(tmp_path / "ours.png").path
    run = critic.run("a fox", IMPOSSIBLE, **quick, references=[reference], workspace=tmp_path / "old")
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    shutil.rmtree(tmp_path / "old", ignore_errors=True)
    reference.unlink()
    again = critic.resume(run.id, attempts=1, workspace=tmp_path / "new")
    assert len(again.attempts) == 2 and all(Image.open(a.critique.image).size == (64, 64) for a in again.attempts)


def test_a_copied_workspace_follows_its_own_guideline_and_pictures(tmp_path):
    (guideline := tmp_path / "old" / "guidelines" / "brand.md").parent.mkdir(parents=True)
    guideline.write_text(IMPOSSIBLE.text)
    quick = {"generator": "sketch", "judge": "measured", "size": "64x64", "attempts": 1}
    reference = saved(tmp_path / "ours.png").path
    run = critic.run("a fox", guideline, **quick, references=[reference], workspace=tmp_path / "old")
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    reference.unlink()
    (tmp_path / "new" / "guidelines" / "brand.md").write_text("- Never pure red (#FF0000)")
    again = critic.resume(run.id, attempts=1, workspace=tmp_path / "new")
    assert [result.id for result in again.best.criteria] == ["brief", "no-pure-red", "references"]
    assert str(tmp_path) not in Workspace(tmp_path / "new").database.query("SELECT request FROM runs")[0][0]


def test_nothing_is_bought_that_the_disk_could_not_keep(paid, openai, monkeypatch, tmp_path):
    usage = shutil.disk_usage(tmp_path)._replace(free=1_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    (sheet := tmp_path / "briefs.csv").write_text("brief\na disc\na ring\n")
    runs = critic.batch(sheet, FLAT, **paid, yes=True)
    assert ["Make room" in run.error for run in runs] == [True, True] and openai.orders == []


def test_a_workspace_from_a_newer_version_is_refused_untouched(tmp_path):
    with sqlite3.connect(path := tmp_path / "workspace.db") as connection:
        connection.execute("PRAGMA user_version = 999")
    connection.close()
    before = path.read_bytes()
    with pytest.raises(critic.CriticError, match="newer"):
        Workspace(tmp_path)
    assert path.read_bytes() == before


def test_a_full_disk_is_named_and_loses_nothing(quick, workspace, monkeypatch):
    def full(descriptor):
        if len(list(workspace.folder.glob("images/*/*.png"))) >= 1:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        run = critic.run("a fox", IMPOSSIBLE, **quick, candidates=1)
    assert "No space left" in run.error and len(run.attempts) == 1
    assert not list(workspace.folder.rglob("*.partial"))
    assert len(critic.resume(run.id, workspace=workspace.folder).attempts) == 4


def test_a_killed_batch_goes_on_to_the_same_result(quick, tmp_path):
    (sheet := tmp_path / "briefs.csv").write_text("brief\n" + "\n".join(f"a fox {n}" for n in range(12)))
    (guideline := tmp_path / "brand.md").write_text(IMPOSSIBLE.text)
    flags = [part for name, value in quick.items() for part in (f"--{name}", str(value))]
    for delay in random.Random(0).sample(range(100), 3):
        command = [sys.executable, "-m", "critic", "batch", sheet, "-g", guideline, "--attempts", "2", *flags]
        with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
            process.stderr.readline()
            time.sleep(delay / 1000)
            process.kill()
    resumed, whole = (
        critic.batch(sheet, guideline, **quick | more, attempts=2) for more in ({}, {"workspace": tmp_path / "whole"})
    )
    pixels = [[[Picture(a.critique.image).digest for a in run.attempts] for run in runs] for runs in (resumed, whole)]
    assert pixels[0] == pixels[1]
