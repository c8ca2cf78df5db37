"""Pictures from another tool, as a run's attempts."""

import json
import zipfile

import pytest

import critic
from critic import Guideline
from critic.cli import main
from critic.errors import InputError
from critic.images import Picture
from tests.fakes import PALETTE, RED, disc, saved
from tests.loopback import Loopback, fault

BRAND = Guideline.parse(f"{PALETTE}- No text", "brand")


@pytest.fixture
def start(workspace):
    options = {"workspace": workspace.folder, "generator": "manual", "judge": "measured", "size": "128x128"}
    return lambda **changes: critic.run("a fox", BRAND, **options | changes)


@pytest.fixture
def bring(workspace, tmp_path):
    return lambda run, image: critic.resume(
        run.id, image=saved(tmp_path / "back.png", image).path, workspace=workspace.folder
    )


def test_each_picture_is_an_attempt_under_the_prompt_that_was_given(start, bring, workspace, tmp_path):
    first = start()
    assert (first.stopped, first.attempts, first.next.size) == ("waiting", (), (128, 128))
    assert first.next.prompt.startswith("a fox") and first.next.negative
    second = bring(first, disc(RED))
    assert second.stopped == "waiting" and not second.passed
    done = bring(second, disc(size=(300, 256)))
    assert (done.stopped, done.next) == ("passed", None)
    assert [(a.action, a.prompt) for a in done.attempts] == [
        ("generate", first.next.prompt),
        ("reprompt", second.next.prompt),
    ]
    assert Picture(done.best.image).size == (128, 128)
    critic.export(done, tmp_path / "out.zip", workspace=workspace.folder)
    [log] = json.loads(zipfile.ZipFile(tmp_path / "out.zip").read("critique-log.json"))
    assert [attempt["generator"] for attempt in log["attempts"]] == ["manual"] * 2


def test_the_attempt_limit_holds_and_one_more_picture_goes_on_from_it(start, bring):
    run = bring(bring(start(attempts=2), disc(RED)), disc("blue"))
    assert (run.stopped, run.next) == ("attempt_limit", None)
    assert [attempt.number for attempt in bring(run, disc()).attempts] == [1, 2, 3]


def test_a_picture_joins_another_generators_run_and_orders_nothing(start, bring, workspace):
    with Loopback(compatible=True) as server:
        server.paint = lambda call: disc(RED, size=call.size)
        run = bring(
            start(generator="openai", base_url=server.url, model="own", attempts=2, size="128x64"), disc(RED, RED)
        )
        assert (run.attempts[-1].generator, run.stopped, len(server.orders)) == ("manual", "waiting", 1)
        assert critic.resume(run.id, workspace=workspace.folder).attempts[-1].generator == "openai"


def test_a_picture_whose_judging_fails_is_kept_and_judged_later(start, bring, workspace):
    with Loopback(compatible=True) as server:
        run = start(judge="openai", judge_base_url=server.url, judge_model="own")
        server.script(fault(400))
        assert bring(run, disc()).stopped == "error"
        later = critic.resume(run.id, workspace=workspace.folder)
    assert later.passed and len(later.attempts) == 1


def test_the_command_prints_the_prompt_and_a_bad_file_costs_no_attempt(start, workspace, tmp_path, capsys):
    run, bad = start(), tmp_path / "bad.png"
    bad.write_text("no picture")
    resume = ["resume", run.id, "--workspace", str(workspace.folder)]
    assert main([*resume, "--image", str(bad)]) == 2 and workspace.runs.get(run.id) == run
    assert main([*resume, "--note", "at dusk"]) == 1
    assert "Prompt: a fox. at dusk" in capsys.readouterr().out
    assert main([*resume, "--image", str(saved(tmp_path / "good.png").path)]) == 0
    assert "at dusk" in workspace.runs.get(run.id).attempts[0].prompt


def test_a_batch_cannot_wait_for_pictures(workspace, tmp_path):
    (tmp_path / "briefs.csv").write_text("brief\na fox\n")
    with pytest.raises(InputError, match="draws by itself"):
        critic.batch(tmp_path / "briefs.csv", BRAND, generator="manual", workspace=workspace.folder)
