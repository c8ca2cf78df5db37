"""On a real local Ray cluster of two nodes."""

import os
import socket
import threading
import time
from contextlib import suppress
from importlib.util import find_spec

import pytest

import critic
from critic.images import Picture
from tests.fakes import PALETTE, RED, disc, saved
from tests.loopback import CHAT_COST, IMAGE_COST, Loopback

pytestmark = pytest.mark.skipif(
    not find_spec("ray") and os.environ.get("CI") != "true", reason="the `ray` extra is not installed"
)
OPTIONS = {"generator": "sketch", "judge": "measured", "size": "256x256", "seed": 7, "attempts": 3}


@pytest.fixture(scope="module")
def address():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # On any system, this keeps Ray on loopback.
        import ray
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 100_000_000, "node_ip_address": "127.0.0.1"}
        cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
        cluster.add_node(**node)
        yield cluster.address
        ray.shutdown()
        cluster.shutdown()


def test_killing_a_worker_loses_and_doubles_no_row_and_seeds_give_the_same_images(address, tmp_path, workspace):
    import psutil

    def kill_a_busy_worker():
        deadline = time.monotonic() + 120
        while not killed and time.monotonic() < deadline:
            if any(workspace.folder.glob("images/*/*.png")):
                for process in psutil.Process().children(recursive=True):
                    with suppress(psutil.Error):
                        if not killed and "ray::_loop" in " ".join(process.cmdline()):
                            process.kill()
                            killed.append(process)
            time.sleep(0.02)

    (sheet := tmp_path / "briefs.csv").write_text("brief\na fox\na boat\na tree\na cat\na house\na fish")
    (guideline := tmp_path / "brand.md").write_text(PALETTE + "- Transparent background")
    options, killed = OPTIONS | {"pass_mark": 5, "references": [saved(tmp_path / "ours.png").path]}, []
    (killer := threading.Thread(target=kill_a_busy_worker)).start()
    spread = critic.batch(sheet, guideline, **options, ray=address, workspace=workspace.folder)
    killer.join()
    local = critic.batch(sheet, guideline, **options, workspace=tmp_path / "local")

    def told(runs):
        return [
            (run.stopped, [(Picture(a.critique.image).digest, a.critique.criteria) for a in run.attempts])
            for run in runs
        ]

    assert killed and told(spread) == told(local)
    assert all(len(workspace.runs.candidates(run.id, drafts=True)) == 12 for run in spread)


def test_an_audit_gives_the_same_critiques(address, tmp_path):
    for n in range(7):
        saved(tmp_path / "images" / f"{n}.png", disc(RED) if n == 3 else disc(size=(100 + n, 100)))
    (tmp_path / "images" / "broken.png").write_bytes(b"")
    spread, local = (
        critic.check(tmp_path / "images", critic.Guideline.parse(PALETTE), workspace=tmp_path / name, ray=ray)
        for name, ray in (("spread", address), ("local", None))
    )
    assert spread == local and sum(critique.image_pass for critique in spread) == 6


def test_the_checklist_is_proved_alike(address, tmp_path):
    red = [saved(tmp_path / f"{n}.png", disc(RED, size=(100 + n, 100))).path for n in range(3)]
    options = {"judge": "measured", "references": red}
    spread, local = (
        critic.check(red, critic.Guideline.parse(PALETTE), **options, workspace=tmp_path / name, ray=ray)
        for name, ray in (("spread", address), ("local", None))
    )
    assert spread == local and all(critique.criteria[0].set_aside for critique in spread)


def test_paid_work_is_in_the_drivers_ledger_and_an_override_reaches_the_workers(address, tmp_path, workspace):
    (sheet := tmp_path / "briefs.csv").write_text("brief\na fox\n")
    guideline, numbers = critic.Guideline.parse("- Calm mood"), iter(range(99))
    with Loopback(compatible=True) as server:
        server.paint = lambda call: disc(f"#00{next(numbers):02X}00")
        judging = {"judge_base_url": server.url, "workspace": workspace.folder, "yes": True}
        paid = judging | {"base_url": server.url, "size": "64x64", "ray": address}
        [run] = critic.batch(sheet, guideline, **paid)
        assert run.passed and run.spent == pytest.approx(IMAGE_COST + CHAT_COST)
        critic.override(run.best.image, guideline, score=1, brief="a fox", **judging)
        assert [a.critique.image_pass for a in critic.batch(sheet, guideline, **paid)[0].attempts] == [False, True]
        critic.check(saved(tmp_path / "ours.png").path, guideline, **judging, ray=address)
    received = sum(IMAGE_COST if "images" in order.path else CHAT_COST for order in server.orders)
    assert workspace.database.value("SELECT total(usd) FROM ledger") == pytest.approx(received)


def test_a_cluster_that_is_not_there_is_named_at_once(tmp_path):
    with socket.socket() as unused, pytest.raises(critic.CriticError, match="no Ray cluster"):
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        critic.check(saved(tmp_path / "a.png").path, critic.Guideline.parse(PALETTE), workspace=tmp_path, ray=address)
