"""`critic doctor --try`, with a tiny generator and a scripted judge."""

import json
import shutil

import pytest

from critic.cli import main
from tests.fakes import ScriptedJudge, critic_of


@pytest.fixture
def tried(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-CANARY")
    model = shutil.copytree(folder("sdxs"), tmp_path / "CANARY client")

    def tried(sees=0.95, damage=None):
        monkeypatch.setattr("critic.jobs.setup.critic_of", lambda *_: critic_of(ScriptedJudge(lambda *_: sees)))
        if damage:
            (model / damage).write_text("cut")
        status = main(["doctor", "--try", "--model", str(model), "--json"])
        told = capsys.readouterr().out
        assert "CANARY" not in told and tmp_path.name not in told
        return status, json.loads(told)

    return tried


def test_it_times_each_step_and_tells_whether_the_subject_was_seen(tried):
    status, report = tried()
    assert (status, report["subject_seen"], report["error"]) == (0, True, None)
    assert len(report["seconds"]) == 4 and report["seconds"]["Drawing"] > 0
    assert "a model on this disk" in report["plan"] and "diffusers" in report["packages"]
    assert tried(sees=0.01)[0] == 1


def test_a_failure_is_part_of_the_report(tried):
    status, report = tried(damage="text_encoder/config.json")
    assert status == 2 and report["error"].startswith("Fetching and loading the generator failed.")
    assert report["machine"] and "denoiser in" in report["plan"]
