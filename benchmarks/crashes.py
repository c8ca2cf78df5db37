"""Kill working processes at random moments and see that nothing is lost: python -m benchmarks.crashes [KILLS]

Three processes share one workspace. They make runs and batches, save a guideline, export, and buy images and verdicts
from a loopback server. Needs fork, so not Windows.
"""

import itertools
import multiprocessing
import os
import random
import re
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from critic import api
from critic.jobs import runs
from critic.watch import Watch
from critic.workspace import Workspace
from critic.workspace.images import is_intact
from tests.fakes import disc
from tests.loopback import CHAT_COST, IMAGE_COST, Loopback

NEVER_MET = "- Transparent background\n"
QUICK = {"generator": "sketch", "judge": "measured", "size": "96x96", "attempts": 3, "candidates": 2}
PAID = QUICK | {"generator": "openai", "judge": "openai", "candidates": 1, "pass_mark": 5}
FORK = multiprocessing.get_context("fork")
ROUNDS = 50  # In one workspace.


def text(number):
    return f"# Version {number}\n\n" + "- Flat vector art\n" * 200


def make_runs(folder, tell, guideline="brand.md", options=QUICK):
    workspace = Workspace(folder / "work")
    while True:
        job = runs.start(workspace, api.request_from(options, api.Making, brief="a fox", guideline=folder / guideline))

        def hear(news, id=job.run_id):
            if told := re.match(r"Attempt (\d+): Did not pass", news.message):
                tell((id, int(told[1])))

        api.export(job.run(Watch(hear)), folder / "out.zip", workspace=workspace.folder)


def buy_runs(folder, tell):
    make_runs(folder, tell, "judged.md", PAID)


def batches_and_saves(folder, tell):
    workspace = Workspace(folder / "work")
    for number in itertools.count(len(list(folder.glob("*.csv"))) - 1):
        workspace.save_guideline("flat-icons", text(number), "Saved")
        if not (sheet := folder / f"sheet{number}.csv").exists():
            (folder / "new").write_text(f"brief\na cat {number}\na boat {number}\n")
            (folder / "new").replace(sheet)
        api.batch(sheet, folder / "brand.md", workspace=folder / "work", **QUICK)


def check(folder, reported, received):
    workspace = Workspace(folder / "work")
    assert workspace.database.value("PRAGMA integrity_check") == "ok"
    entries, usd = workspace.database.query("SELECT count(*), total(usd) FROM ledger")[0]
    assert entries >= received[0] and usd >= received[1] - 1e-6
    for id, number in reported:
        assert is_intact(workspace.library.of_run(id)[number].attempt.critique.image)
    for id in workspace.database.column("SELECT id FROM runs WHERE listed AND record ->> 'stopped' IS NULL"):
        bought = {attempt.critique.image for attempt in workspace.runs.candidates(id) if attempt.paid}
        run = api.resume(id, workspace=workspace.folder)
        assert [attempt.number for attempt in run.attempts] == [1, 2, 3] and run.spent <= 2
        assert bought <= {attempt.critique.image for attempt in run.attempts}
    if (saved := workspace.catalog.own("guideline", "flat-icons")).exists():
        assert saved.read_text() == text(saved.read_text().split()[2])
    if (folder / "out.zip").exists():
        assert zipfile.ZipFile(folder / "out.zip").testzip() is None


def check_batches(folder):
    for sheet in folder.glob("*.csv"):
        for run in api.batch(sheet, folder / "brand.md", workspace=folder / "work", **QUICK):
            assert len(Workspace(folder / "work").runs.candidates(run.id)) == 6 and len(run.attempts) == 3


def apart(work, *arguments):
    """A connection must not be carried across a fork, so all checking has a process of its own too."""
    (process := FORK.Process(target=work, args=arguments)).start()
    process.join()
    assert process.exitcode == 0


def serve(tell, received):
    """`received` counts the paid requests, and what they cost."""
    with Loopback(latency=0.05) as server:
        numbers, answer = itertools.count(), server.answer
        server.paint = lambda call: disc(f"#{next(numbers):06X}", size=(96, 96))

        def counted(call):
            if "/models" not in call.path:
                with received.get_lock():
                    received[0] += 1
                    received[1] += IMAGE_COST if "images" in call.path else CHAT_COST
            server.calls.clear()
            return answer(call)

        server.answer, server.handle_error = counted, lambda *_: None  # A killed client leaves half a request.
        tell(server.environ)
        time.sleep(10**6)


def kill_round(folder, seconds, received, after_an_order):
    """The seconds count from the start, or from the first paid request. Gives the attempts that were reported."""
    heard, told = FORK.Pipe(duplex=False)
    workers = [FORK.Process(target=work, args=(folder, told.send)) for work in (make_runs, buy_runs, batches_and_saves)]
    before = received[0]
    for worker in workers:
        worker.start()
    while after_an_order and received[0] == before and workers[1].is_alive():
        time.sleep(0.005)
    time.sleep(seconds)
    for worker in workers:
        assert worker.is_alive()
        worker.kill()
        worker.join()
    reported = []
    while heard.poll():
        reported.append(heard.recv())
    apart(check, folder, reported, received[:])
    return reported


def main(kills):
    from openai import OpenAI

    _ = OpenAI(api_key="none").images, OpenAI(api_key="none").chat.completions  # Imported once, before any fork.
    draws, received, (heard, told) = random.Random(0), FORK.Array("d", 2), FORK.Pipe(duplex=False)
    FORK.Process(target=serve, args=(told.send, received), daemon=True).start()
    os.environ.update(heard.recv())
    rounds, attempts, requests = -(-kills // 3), 0, 0
    for start in range(0, rounds, ROUNDS):
        with tempfile.TemporaryDirectory() as name:
            (folder := Path(name)).joinpath("brand.md").write_text(NEVER_MET)
            (folder / "judged.md").write_text(f"{NEVER_MET}- Flat vector art\n")
            api.run("a warm-up", folder / "judged.md", workspace=folder / "warm", **QUICK)
            for _ in range(min(ROUNDS, rounds - start)):
                attempts += len(kill_round(folder, draws.uniform(0, 0.8), received, draws.random() < 0.7))
            apart(check_batches, folder)
        requests, received[:] = requests + received[0], [0, 0]
    print(f"{3 * rounds} kills: all {attempts} reported attempts were whole, and every run and batch went on.")
    print(f"The ledger covered all {requests:.0f} paid requests that the server received.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
