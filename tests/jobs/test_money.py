"""The ledger covers what was sent, and what was agreed to is a hard limit."""

import os
import re
import signal
import subprocess
import sys
import threading
import time

import pytest

import critic
from critic import Guideline
from critic.background import collectors
from critic.errors import BudgetError
from critic.jobs import Job, Request, runs
from critic.jobs.queue import Queue
from critic.money import dollars
from critic.watch import Watch
from critic.workspace.ledger import Ledger
from tests.fakes import PALETTE, disc, saved
from tests.loopback import CHAT_COST, DROPPED, IMAGE_COST, OUT_OF_CREDIT, Reply, chat, delivery
from tests.loopback import disc as painted

FLAT, ANY = "- Flat vector art", Guideline.parse("- Never pure red (#FF0000)", "any")


@pytest.fixture
def paid(workspace, openai):
    return {"workspace": workspace.folder, "generator": "openai", "judge": "measured", "size": "64x64"}


@pytest.fixture
def hanging(openai):
    """Images arrive once this is set."""
    answer = threading.Event()
    openai.paint = lambda call: answer.wait(60) and painted(call)
    yield answer
    answer.set()
    for thread in collectors():
        thread.join()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def spent(workspace):
    return workspace.database.value("SELECT total(usd) FROM ledger")


def command(workspace, *words):
    flags = ["--generator", "openai", "--judge", "measured", "--size", "64x64", "--workspace", workspace.folder]
    return subprocess.Popen([sys.executable, "-m", "critic", *words, *flags], stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize(("usd", "shown"), [(0.001, "$0.01"), (0.3, "$0.30"), (0.171, "$0.18"), (0.1 + 0.2, "$0.30")])
def test_a_cost_is_never_shown_as_less(usd, shown):
    assert dollars(usd) == shown


def test_threads_cannot_reserve_more_than_was_agreed(workspace):
    account, refused = Ledger(workspace.database, 1), []

    def reserve():
        try:
            account.reserve(0.3)
        except BudgetError:
            refused.append(1)

    for thread in (threads := [threading.Thread(target=reserve) for _ in range(8)]):
        thread.start()
    for thread in threads:
        thread.join()
    assert len(refused) == 5 and account.spent == pytest.approx(0.9)


def test_orders_in_flight_at_a_kill_count_and_use_up_the_budget(workspace, openai, paid, hanging, tmp_path):
    (sheet := tmp_path / "briefs.csv").write_text("brief\n" + "".join(f"a fox {n}\n" for n in range(4)))
    (guideline := tmp_path / "brand.md").write_text(ANY.text)
    with command(workspace, "batch", sheet, "-g", guideline, "--attempts", "1", "--budget", "1", "--yes") as process:
        until(lambda: len(openai.orders) == 4)
        process.kill()
    hanging.set()
    lost = spent(workspace)
    assert lost >= 4 * IMAGE_COST
    again = critic.batch(sheet, guideline, **paid, attempts=1, budget=0.3, yes=True)  # Enough, but for the lost ones.
    assert lost < sum(run.spent for run in again) == pytest.approx(spent(workspace))
    assert spent(workspace) <= 0.3 and again[-1].stopped == "budget" and "can cost up to" in again[-1].notice
    assert all(run.passed for run in critic.batch(sheet, guideline, **paid, attempts=1, budget=1, yes=True))


def test_a_lost_answer_counts_at_its_worst(paid, openai):
    openai.script(DROPPED)
    assert critic.run("a fox", ANY, **paid).spent > IMAGE_COST


def test_identical_files_are_judged_once_and_the_cost_is_recorded(workspace, openai, tmp_path):
    paths = [saved(tmp_path / f"{n}.png").path for n in range(8)]
    found = critic.check(paths, Guideline.parse(FLAT), judge="openai", workspace=workspace.folder, yes=True)
    assert [critique.image for critique in found] == list(map(str, paths)) and len(openai.orders) == 1
    assert spent(workspace) == pytest.approx(CHAT_COST)


def test_judging_again_is_part_of_what_is_agreed(workspace, openai):
    never = Guideline.parse(f"{FLAT}\n- Transparent background\n", "never")
    quick = {"generator": "sketch", "size": "48x48", "candidates": 1, "workspace": workspace.folder, "pass_mark": 5}
    run, said = critic.run("a fox", never, **quick, judge="measured", attempts=13), []
    openai.verdict = lambda question, image: 1
    watch = Watch(lambda news: said.append(news.message))
    again = critic.resume(run.id, attempts=1, judge="openai", workspace=workspace.folder, watch=watch)
    [agreed] = re.findall(r"can cost up to \$(\d+\.\d+)", " ".join(said))
    assert len(again.attempts) == 14 and {attempt.judge for attempt in again.attempts} == {"gpt-6.1-terra"}
    assert float(agreed) >= 10 * len(openai.orders) * CHAT_COST  # Each answer could have been ten times as dear.


def test_work_that_costs_more_than_was_agreed_is_cut_off(workspace, openai):
    job = runs.start(
        workspace,
        Request().changed(brief="a fox", guideline=ANY, judge={"name": "measured"}, generator={"name": "openai"}),
    )
    run = Job(workspace, job.work, cost=0.01).run(Watch())
    assert (run.stopped, openai.orders) == ("budget", [])


def test_a_paid_image_outlasts_a_failed_judge_and_another_generator(paid, openai, workspace):
    red = disc("#FF0000", size=(1024, 1024))
    openai.script(delivery(red, red.rotate(1)), chat("No.", refusal="No."), chat("No.", refusal="No."))
    guideline = Guideline.parse(f"{FLAT}\n{ANY.text}", "flat")
    run = critic.run("a fox", guideline, **paid | {"judge": "openai"}, candidates=2)
    bought = {attempt.critique.image for attempt in workspace.runs.candidates(run.id)}
    assert run.stopped == "error" and len(bought) == 2
    again = critic.resume(run.id, generator="sketch", workspace=workspace.folder)
    assert [attempt.generator for attempt in again.attempts][:2] == ["openai", "sketch"]
    assert again.attempts[0].critique.score and bought <= {a.critique.image for a in workspace.runs.candidates(run.id)}


def test_a_stop_ends_the_wait_and_the_order_is_still_collected(paid, openai, hanging, workspace):
    watch = Watch()
    threading.Thread(target=lambda: until(lambda: openai.orders) or watch.stop.set()).start()
    run = critic.run("a fox", Guideline.parse(FLAT), **paid | {"judge": "openai"}, watch=watch)
    assert (run.stopped, run.attempts) == ("cancelled", ()) and run.spent > IMAGE_COST
    hanging.set()
    until(lambda: not collectors())
    assert workspace.runs.get(run.id).spent == IMAGE_COST
    assert critic.resume(run.id, workspace=workspace.folder).passed
    assert sum("images" in order.path for order in openai.orders) == 1


def test_free_work_does_not_queue_behind_a_server(workspace, openai, hanging):
    request, queue = Request().changed(brief="a fox", guideline=ANY, size="48x48", judge={"name": "measured"}), Queue()
    paid, free = (runs.start(workspace, request.changed(generator={"name": name})) for name in ("openai", "sketch"))
    waiting = queue.add("paid", "making", paid)
    queue.agree("paid", paid.question)
    until(lambda: openai.orders)
    task = queue.add("free", "making", free)
    until(lambda: not task.busy)
    assert task.result.passed and waiting.busy
    queue.close()
    assert waiting.result.stopped == "cancelled"


@pytest.mark.skipif(os.name == "nt", reason="Windows sends no Ctrl-C to one process.")
def test_ctrl_c_twice_quits_while_a_server_hangs(workspace, openai, tmp_path):
    openai.script(Reply(delay=120))
    (guideline := tmp_path / "brand.md").write_text(PALETTE)
    with command(workspace, "run", "a fox", "-g", guideline) as process:
        until(lambda: openai.orders)
        process.send_signal(signal.SIGINT)
        next(line for line in process.stderr if "still out" in line)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 2
    assert spent(workspace) > 0


def test_an_image_that_passed_before_its_round_was_cut_short_can_be_exported(paid, openai, tmp_path):
    openai.script(delivery(disc(), disc("#000080")), Reply(), OUT_OF_CREDIT)
    run = critic.run("a fox", Guideline.parse(FLAT), **paid | {"judge": "openai"}, candidates=2)
    assert run.passed and len(critic.export(run, tmp_path / "out.zip", workspace=paid["workspace"]).images) == 1


def test_a_batchs_budget_is_for_each_pass(paid, openai, tmp_path):
    (sheet := tmp_path / "briefs.csv").write_text("brief\na fox\n")
    critic.batch(sheet, ANY, **paid, attempts=1)
    assert all(
        critic.batch(sheet, ANY, **paid, attempts=1, redo=[1], budget=0.15)[0].stopped == "passed" for _ in range(6)
    )
