"""The generator, against a stand-in for ComfyUI."""

import json
import socket
import time
from dataclasses import replace

import pytest
from PIL import Image

from critic.backend import Backend
from critic.cli import main
from critic.errors import CancelledError, CriticError, InputError, UnavailableError
from critic.generators import generator_key, ready_generator
from critic.generators.protocol import DrawRequest, Edit
from critic.watch import Watch
from tests.comfy_loopback import STEPS, ComfyLoopback
from tests.fakes import PALETTE
from tests.generators.comfyui.workflows import IMG2IMG, USUAL, written
from tests.loopback import Loopback

REQUEST = DrawRequest("a fox", "a fox", (7,))


@pytest.fixture(scope="module")
def running():
    with ComfyLoopback() as server:
        yield server


@pytest.fixture
def server(running, monkeypatch):
    monkeypatch.setattr("critic.generators.comfyui.client.POLL", 0.3)
    running.reset()
    return running


@pytest.fixture
def draw(server, tmp_path):
    def draw(watch=None, request=REQUEST, workflow=USUAL, url=server.url):
        backend = Backend(name="auto", base_url=url, workflow=str(written(tmp_path, workflow)))
        return list(ready_generator(backend, Watch())[0].draw(request, watch or Watch()))

    return draw


def on(words, action):
    watch = Watch(lambda news: words in news.message and action(watch))
    return watch


def test_a_run_from_the_command_line(server, tmp_path, capsys):
    (tmp_path / "brand.md").write_text(PALETTE)
    comfy = ["--generator", "comfyui", "--base-url", server.url, "--workflow", written(tmp_path, USUAL)]
    rest = ["-g", tmp_path / "brand.md", "--judge", "measured", "--size", "300x200", "--seed", 9, "--json"]
    assert main(map(str, ["run", "a fox", *comfy, *rest, "--workspace", tmp_path / "work"])) == 0
    [attempt], [sent] = json.loads(capsys.readouterr().out)["attempts"], server.sent
    assert (attempt["generator"], attempt["model"]) == ("comfyui", "flow.json")
    assert (sent["6"]["inputs"]["text"], sent["3"]["inputs"]["seed"]) == (attempt["prompt"], 9)
    assert Image.open(attempt["critique"]["image"]).size == (300, 200)


def test_each_step_is_told_with_its_preview(draw):
    heard = []
    draw(Watch(heard.append, previews=True))
    assert [news.fraction for news in heard if news.preview] == [step / STEPS for step in range(1, STEPS + 1)]


def test_it_draws_without_the_socket(draw, server):
    server.sockets = False
    assert [draft.seed for draft in draw(request=replace(REQUEST, seeds=(7, 8)))] == [7, 8]


def test_an_edit_uploads_the_image_and_keeps_what_the_mask_leaves(draw, server):
    mask = Image.new("L", (80, 40))
    mask.paste(255, (0, 0, 40, 40))
    [draft] = draw(request=replace(REQUEST, edit=Edit(Image.new("RGB", (80, 40), "red"), mask=mask)), workflow=IMG2IMG)
    assert server.uploads[0].size == (80, 40) and server.sent[0]["10"]["inputs"]["image"].endswith(".png [temp]")
    assert draft.image.getpixel((60, 20)) == (255, 0, 0) != draft.image.getpixel((30, 20))


def test_a_stop_interrupts_our_running_job(draw, server):
    server.hangs, start = True, time.monotonic()
    with pytest.raises(CancelledError):
        draw(on("step 3", lambda watch: watch.stop.set()))
    assert len(server.interrupted) == 1 and time.monotonic() - start < 10


def test_a_stop_takes_our_waiting_job_away_and_leaves_the_running_one(draw, server):
    server.running, server.pending = ["theirs"], ["theirs too"]
    with pytest.raises(CancelledError):
        draw(on("behind 2", lambda watch: watch.stop.set()))
    assert (server.running, server.pending, server.interrupted) == (["theirs"], ["theirs too"], [])


@pytest.mark.parametrize(
    ("state", "error", "cause"),
    [
        ({"lacks": {"KSampler", "VAEDecode"}}, UnavailableError, "lacks nodes .*: KSampler, VAEDecode"),
        ({"models": set()}, UnavailableError, "no “house.safetensors”, the ckpt_name of node 4"),
        ({"failure": "Allocation on device"}, CriticError, r"node 3 \(KSampler\): Allocation on device"),
    ],
)
def test_what_is_missing_or_fails_is_named(state, error, cause, draw, server):
    vars(server).update(state)
    with pytest.raises(error, match=cause):
        draw()


def test_a_job_that_vanishes_is_not_waited_for(draw, server):
    server.hangs = True
    with pytest.raises(CriticError, match="job is gone"):
        draw(on("step 3", lambda _: server.running.clear()))


def test_a_wrong_address_is_named_without_its_password_and_gets_no_key(draw, monkeypatch):
    monkeypatch.setenv("CRITIC_API_KEY", "CANARY")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(UnavailableError, match=r"Cannot reach ComfyUI at 127\.0\.0\.1:\d+\. .*python main\.py"):
            draw(url=f"me:secret@127.0.0.1:{closed.getsockname()[1]}")
    with Loopback(compatible=True) as other, pytest.raises(UnavailableError, match="HTTP 404"):
        draw(url=other.url)
    assert "CANARY" not in str(other.calls)
    with pytest.raises(InputError, match="not a web address"):
        draw(url="ftp://127.0.0.1")


@pytest.mark.parametrize("url", ["http://me:secret@127.0.0.1:9000", "me:secret@127.0.0.1:9000"])
def test_a_login_is_not_stored(url):
    backend = Backend(name="comfyui", base_url=url)
    assert "secret" not in backend.model_dump_json() and backend.server == "127.0.0.1"


def test_a_batch_knows_a_workflow_by_its_content(tmp_path):
    def key(folder, workflow):
        folder.mkdir()
        return generator_key(Backend(name="comfyui", workflow=str(written(folder, workflow))))

    assert key(tmp_path / "a", USUAL) == key(tmp_path / "b", USUAL) != key(tmp_path / "c", IMG2IMG)
