"""A workspace of each released format opens whole. These folders are never made again."""

import multiprocessing
import os
import shutil
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

import critic
from critic.backend import Backend
from critic.images import Picture
from critic.jobs import Request, prepare
from critic.jobs.doctor import examine
from critic.workspace import Workspace
from critic.workspace.database import Database
from critic.workspace.library import Search

STORED = Path(__file__).with_name("stored")
RUN = "20270102-161012-7d47ee"


def test_format_1(tmp_path):
    workspace = Workspace(shutil.copytree(STORED / "1", tmp_path / "workspace"))
    run = workspace.runs.get(RUN)
    assert (run.brief, run.stopped, [attempt.critique.score for attempt in run.attempts]) == (
        "a fox",
        "attempt_limit",
        [5, 2],  # The first was stored with 2, and then overridden.
    )
    assert [Picture(attempt.critique.image).size for attempt in run.attempts] == [(48, 48)] * 2
    assert workspace.runs.standard(RUN).references.approved[0].size == (48, 48)
    assert [card.marks.rating for card in workspace.library.find(Search()) if card.marks.approved] == [4]
    assert len(workspace.versions("pond").latest(9)) == 2

    again = critic.resume(RUN, attempts=1, workspace=workspace.folder)
    assert len(again.attempts) == 3 and "Agreed" in again.attempts[0].critique.feedback
    assert workspace.runs.standard(RUN).calibration.reference == 1
    assert critic.export(RUN, tmp_path / "out.zip", workspace=workspace.folder)[0].passed


@pytest.fixture
def clients(tmp_path, monkeypatch):
    """Four clients' projects beside their workspace. `a` and `b` each have a brand.md, and `c` and `d` a style.md."""
    monkeypatch.chdir(folder := shutil.copytree(STORED / "1-clients", tmp_path / "clients"))
    with closing(sqlite3.connect("workspace/workspace.db", isolation_level=None)) as connection:
        here = folder.resolve().as_posix()
        connection.execute("UPDATE runs SET request = replace(request, '/clients', ?)", [here])
        connection.execute("UPDATE calibrations SET guideline = replace(guideline, '/clients', ?)", [here])
    return {"workspace": "workspace", "judge": "measured"}


def columns(workspace):
    tables = workspace.database.query("SELECT type, name FROM sqlite_master ORDER BY name")
    return [(name, workspace.database.column(f"SELECT name FROM pragma_{kind}_info(?)", name)) for kind, name in tables]


def test_a_migrated_workspace_has_the_tables_of_a_new_one(clients, workspace):
    assert columns(Workspace("workspace")) == columns(workspace)


@pytest.mark.parametrize("moved", [None, "before", "after"])
def test_format_1_batches_are_not_made_again(clients, moved):
    if moved == "after":
        Workspace("workspace")
    Path("moved").mkdir()
    a, b = (Path(name).rename(f"moved/{name}") if moved else Path(name) for name in "ab")
    quick = clients | {"generator": "sketch", "size": "48x48", "attempts": 1, "candidates": 1}
    runs = critic.batch(a / "briefs.csv", a / "brand.md", **quick) + critic.batch(
        b / "briefs.csv", b / "brand.md", **quick, seed=5
    )
    assert [run.id[6:10] for run in runs] == ["5419", "b661", "a1dd", "8243", "02ac"]
    assert [(len(run.attempts), run.passed) for run in runs] == [(1, False)] + [(1, True)] * 4
    assert (
        "Not our fox" in runs[0].best.feedback and critic.batch(a / "briefs.csv", a / "brand.md", **quick) == runs[:3]
    )


def test_format_1_keeps_its_spend_and_each_clients_calibration(clients):
    workspace = Workspace("workspace")
    assert workspace.runs.get("20270104-174824-bc12a2").spent == 0.0305
    request = Request(judge=Backend(name="measured"))
    ours, theirs = (prepare(workspace, request.replace(guideline=f"{name}/brand.md")).standard for name in "ab")
    assert (ours.calibration, theirs.calibration.reference) == (None, 1)


def test_a_format_1_override_never_reaches_two_guidelines(clients):
    def overridden(guideline):
        return bool(critic.check("red.png", guideline, **clients)[0].overrides)

    assert [overridden("a/brand.md"), overridden("b/brand.md")] == [False, False]
    assert any("guidelines named brand" in step for step in examine(Workspace("workspace")).next_steps)
    assert [overridden(f"{name}/style.md") for name in "cdc"] == [True, False, True]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="It needs fork.")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_at_any_step_of_the_migration_loses_nothing(clients):
    def dump(folder):
        runs = Workspace(folder).runs
        return [
            runs.get(id).model_dump_json().replace(folder, "") for id in runs.database.column("SELECT id FROM runs")
        ]

    def migrate_until(step):
        query, steps = Database.query, count()
        Database.query = lambda *arguments: os._exit(9) if next(steps) == step else query(*arguments)
        Workspace("workspace")

    whole = dump(str(Path(shutil.copytree("workspace", "whole")).resolve()))
    for step in count(0, 7):
        (process := multiprocessing.get_context("fork").Process(target=migrate_until, args=(step,))).start()
        process.join()
        if process.exitcode != 9:
            break
    assert step > 100 and process.exitcode == 0 and dump(str(Path("workspace").resolve())) == whole
