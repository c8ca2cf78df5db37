import csv
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from critic.cli import main
from critic.color.survey import Survey
from critic.images import Picture, encode
from tests.fakes import PALETTE, RED, disc, saved
from tests.loopback import KEY, Loopback, chat


@pytest.fixture
def critic(tmp_path, capsys, monkeypatch):
    """Runs a command in an empty folder, and gives its exit status and its JSON."""
    monkeypatch.chdir(tmp_path)
    Path("brand.md").write_text(PALETTE)

    def critic(*arguments):
        status = main([*map(str, arguments), "--workspace", "work", "--json"])
        return status, json.loads(capsys.readouterr().out)

    return critic


def test_the_main_job_with_the_real_judge(critic):
    status, run = critic(
        "run", "a rocket launching to the stars", "-g", "flat-icons", "--generator", "sketch", "--seed", 1
    )
    assert (status, run["stopped"], run["passed"], run["generator"]) == (0, "passed", True, "sketch")
    assert run["best"]["score"] >= 4 and Path(run["best"]["image"]).is_absolute()
    assert critic("export", run["id"], "--to", "out.zip")[0] == 0
    assert sorted(zipfile.ZipFile("out.zip").namelist()) == [
        "critique-log.html",
        "critique-log.json",
        "passed/a-rocket-launching-to-the-stars.png",
    ]


def test_a_brief_that_cannot_be_met_stops_at_the_limit(critic):
    limits = "--attempts", 2, "--candidates", 1, "--seed", 1
    status, run = critic("run", "a giraffe juggling in Venice", "-g", "flat-icons", "--generator", "sketch", *limits)
    assert (status, run["stopped"], len(run["attempts"])) == (1, "attempt_limit", 2)
    assert run["best"] in [attempt["critique"] for attempt in run["attempts"]]
    status, made = critic("export", run["id"], "--to", "out.zip")
    assert sorted(each["attempt"] for each in made.pop("left_out")) == [1, 2]
    assert (status, made) == (1, {"to": str(Path("out.zip").absolute()), "images": [], "runs": [run["id"]]})


def test_an_audit_names_what_it_cannot_read_and_reports_by_rule(critic):
    saved(Path("assets/a/logo.png"))
    saved(Path("assets/b/logo.png"), disc(RED))
    saved(Path("assets/=1+1.png"), disc(RED))
    assert critic("check", "assets/a", "-g", "brand.md")[0] == 0
    assert critic("check", "assets", "-g", "brand.md")[0] == 1
    Path("assets/b/paper.png").write_bytes(b"%PDF-1.7")
    Path("assets/b/._logo.png").write_bytes(b"fork")
    status, found = critic("check", "assets", "-g", "brand.md", "--report", "r.csv", "--report", "r.html")
    critic("check", "assets", "-g", "brand.md", "--maps", "maps")
    assert sorted(path.as_posix() for path in Path("maps").rglob("*.png")) == [
        "maps/=1+1.png.map.png",
        "maps/b/logo.png.map.png",
    ]
    assert (status, [critique["score"] for critique in found]) == (2, [1, 5, 1, None])
    rows = list(csv.DictReader(Path("r.csv").read_text("utf-8-sig").splitlines()))
    assert [Path(row["image"]).as_posix() for row in rows] == ["'=1+1.png", "b/logo.png", "b/paper.png"]
    assert "4 checked: 1 passed, 2 did not, 1 could not be judged." in Path("r.html").read_text("utf-8")


def test_regrade_keeps_the_original_and_its_mark(critic):
    Path("red.png").write_bytes(before := encode(disc(RED), generated=True))
    assert critic("regrade", "red.png", "-g", "brand.md", "--to", "red.png")[0] == 2
    assert critic("regrade", "red.png", "-g", "brand.md", "--to", "new.png")[1]["image_pass"]
    assert Path("red.png").read_bytes() == before and Picture("new.png").generated


def test_a_batch_with_its_contact_sheet(critic):
    Path("briefs.csv").write_text("brief\n<b>a fox\na hen\n")
    quick = "--generator", "sketch", "--judge", "measured", "--size", "64x64"
    status, runs = critic("batch", "briefs.csv", "-g", "brand.md", *quick, "--contact-sheet", "sheet.html")
    assert (status, len(runs)) == (0, 2) and "&lt;b&gt;a fox" in Path("sheet.html").read_text("utf-8")


def test_agreement_writes_its_plot(critic):
    for name, image in ("a", disc()), ("b", disc(RED)), ("c", disc(ground=RED)):
        saved(Path(f"{name}.png"), image)
    Path("labels.csv").write_text("image,rating\na.png,5\nb.png,1\nc.png,5\n")
    status, found = critic("agreement", "labels.csv", "-g", "brand.md")
    assert (status, found["false_fails"]) == (0, 1) and Path(found["plot"]).read_text("utf-8").count("<circle") == 3


def test_an_api_judge_proofreads_the_rules(critic):
    Path("odd.md").write_text("- Flat vector art\n- Lens flare\n")
    flare = critic("rules", "odd.md")[1]["rules"][1]["id"]
    with Loopback(compatible=True) as server:
        server.script(
            chat({"corrections": [{"id": id, "kind": "avoid", "subject": "lens flare"} for id in (flare, "x")]})
        )
        critic("rules", "odd.md", "--judge-base-url", server.url, "--judge-model", "llava", "--to", "fixed.md")
    assert [rule["kind"] for rule in critic("rules", "fixed.md")[1]["rules"]] == ["must", "avoid"]


def test_doctor_tells_of_a_key_without_showing_it(critic, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    status, found = critic("doctor")
    assert status == 0 and found["keys"]["OPENAI_API_KEY"] is True and KEY not in str(found)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", " ", "-g", "brand.md"], "brief is empty"),
        (["run", "x" * 5000], "limit is 4,000"),
        (["run", "a fox", "-g", "nowhere.md"], "no guideline file or name 'nowhere.md'"),
        (["run", "a fox", "-g", "x" * 300], "guideline"),
        (["run", "a fox", "-r", "brand.md"], "not valid JSON"),
        (["run", "a fox", "--attempts", "0"], "attempts"),
        (["run", "a fox", "--attempts", "many"], "invalid int value"),
        (["run", "a fox", "--pass-mark", "6"], "pass mark"),
        (["run", "a fox", "--size", "99999x99999"], "size"),
        (["run", "a fox", "--judge", "measured", "--generator", "openai"], "OPENAI_API_KEY"),
        (["run", "a fox", "--judge", "measured", "--generator", "crayon"], "no generator named"),
        (["run", "a fox", "--judge", "measured", "--model", "./no such folder"], "no such folder"),
        (["check", "nowhere.png", "-g", "brand.md"], "no file or folder"),
        (["check", "brand.md"], "nothing to judge by"),
        (["export", "nothing", "--to", "out.zip"], "no run 'nothing'"),
        (["serve", "--host", "0.0.0.0"], "needs a key"),
    ],
)
def test_what_cannot_start_gives_one_line_and_status_2(critic, arguments, cause):
    status, found = critic(*arguments)
    assert status == 2 and cause in found["error"] and "\n" not in found["error"]


def test_a_fault_of_our_own_is_not_taken_for_a_failed_image(critic, monkeypatch):
    monkeypatch.setattr("critic.api.rules", lambda **_: 1 / 0)
    status, found = critic("rules", "brand.md")
    assert status == 2 and "inside Style Critic" in found["error"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pipes among its files.")
def test_a_pipe_among_the_images_holds_nothing_up(critic):
    saved(Path("disc.png"))
    os.mkfifo("pipe.png")
    status, (image, pipe) = critic("check", ".", "-g", "brand.md")
    assert status == 2 and image["image_pass"] and "not a file" in pipe["error"]


@pytest.mark.parametrize("arguments", [["--help"], ["rules", "flat-icons"], ["check", "disc.png", "-g", "brand.md"]])
def test_light_commands_load_no_heavy_library(critic, arguments):
    saved(Path("disc.png"))
    command = [sys.executable, "-X", "importtime", "-m", "critic", *arguments, "--workspace", "work"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "critic.cli" in loaded and not loaded & {"torch", "gradio", "transformers", "openai"}
    assert ("onnxruntime" in loaded) == ("flat-icons" in arguments)  # Only rules in words need the sentence model.


@pytest.mark.parametrize(
    ("front", "options", "passes"),
    [("", [], False), ("", ["-r", "five-point"], True), ("---\nrubric: five-point\n---\n", [], True)],
)
def test_the_pass_mark_is_three_unless_five_point_is_asked_for(critic, front, options, passes):
    saved(Path("disc.png"))
    Path("half.md").write_text(f"{front}- Plain background\n- Transparent background\n")
    _, (found,) = critic("check", "disc.png", "-g", "half.md", *options)
    assert (found["score"], found["rules_checked"], found["image_pass"]) == (2, 2, passes)


def test_no_file_ends_an_audit_whatever_it_raises(critic, monkeypatch):
    saved(Path("a.png"))
    saved(Path("b.webp"), disc(size=(99, 99)))
    survey = Survey.__init__
    monkeypatch.setattr(Survey, "__init__", lambda self, image: survey(self, image) if image.width == 99 else 1 / 0)
    status, (odd, sound) = critic("check", "a.png", "b.webp", "-g", "brand.md")
    assert status == 2 and "ZeroDivisionError" in odd["error"] and sound["error"] is None


@pytest.mark.skipif(os.name == "nt", reason="Windows tells of a closed pipe in another way.")
def test_a_reader_that_leaves_early_gets_no_traceback(critic):
    command = [sys.executable, "-m", "critic", "rules", "brand.md", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
