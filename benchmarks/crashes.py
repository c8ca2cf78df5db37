"""Kill working processes at random moments and see that nothing is lost: python -m benchmarks.crashes [KILLS]

Two processes share one workspace. They make runs and batches, save a guideline and export. Needs fork, so not Windows.
"""

import itertools
import multiprocessing
import random
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from critic.workspace.desk.editor import Editor

from critic import api
from critic.backend import Backend
from critic.images import Picture
from critic.refine import Job
from critic.watch import Watch
from critic.workspace import Order, Runner, Terms, Workspace

NEVER_MET = "- Transparent background\n"
QUICK = {"generator": "sketch", "judge": "measured", "size": "96x96", "attempts": 3, "candidates": 2}


def text(number):
    return f"# Version {number}\n\n" + "- Flat vector art\n" * 200


def runs_and_exports(folder, tell):
    terms = Terms(guideline=folder / "brand.md", judge=Backend(name="measured"))
    runner = Runner(Workspace(folder / "work"), Watch(), lambda run, attempt: tell((run.id, attempt)))
    while True:
        job = Job(brief="a fox", attempts=3, candidates=2, size=(96, 96))
        api.export(
            runner.start(Order(job=job, terms=terms, generator=Backend(name="sketch"))),
            folder / "out.zip",
            workspace=folder / "work",
        )


def batches_and_saves(folder, tell):
    editor = Editor(Workspace(folder / "work"), "flat-icons")
    for number in itertools.count():
        editor.change(lambda _, number=number: text(number), "Saved")
        if not (sheet := folder / f"{number}.csv").exists():
            (folder / "new").write_text("brief\na cat\na boat\n")
            (folder / "new").replace(sheet)
        api.batch(sheet, folder / "brand.md", workspace=folder / "work", **QUICK)


def check(folder, reported):
    workspace = Workspace(folder / "work")
    assert workspace.database.query("PRAGMA integrity_check")[0][0] == "ok"
    for id, attempt in reported:
        assert attempt in workspace.runs.get(id).attempts and Picture(attempt.critique.image).size == (96, 96)
    for id in {id for id, _ in reported}:
        if not workspace.runs.get(id).stopped:
            assert [attempt.number for attempt in api.resume(id, workspace=workspace.folder).attempts] == [1, 2, 3]
    if (saved := workspace.catalog.own("guideline", "flat-icons")).exists():
        assert saved.read_text() == text(saved.read_text().split()[2])
    if (folder / "out.zip").exists():
        assert zipfile.ZipFile(folder / "out.zip").testzip() is None


def main(kills):
    fork, draws, attempts = multiprocessing.get_context("fork"), random.Random(0), 0
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).joinpath("brand.md").write_text(NEVER_MET)
        api.run("a warm-up", folder / "brand.md", workspace=folder / "warm", **QUICK)
        for _ in range(kills):
            heard, told = fork.Pipe(duplex=False)
            workers = [
                fork.Process(target=work, args=(folder, told.send)) for work in (runs_and_exports, batches_and_saves)
            ]
            for worker in workers:
                worker.start()
            time.sleep(draws.uniform(0, 0.8))
            for worker in workers:
                assert worker.is_alive()
                worker.kill()
                worker.join()
            reported = []
            while heard.poll():
                reported.append(heard.recv())
            attempts += len(reported)
            # A connection must not be carried across a fork, so the checking has a process of its own too.
            (checker := fork.Process(target=check, args=(folder, reported))).start()
            checker.join()
            assert checker.exitcode == 0
        sheets = list(folder.glob("?*.csv"))
        for sheet in sheets:
            for run in api.batch(sheet, folder / "brand.md", workspace=folder / "work", **QUICK):
                assert len(Workspace(folder / "work").runs.candidates(run.id)) == 6 and len(run.attempts) == 3
    print(f"{kills} kills: all {attempts} reported attempts were whole, and {len(sheets)} batches went on.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
