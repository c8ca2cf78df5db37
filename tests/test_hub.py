"""Downloads, with the real hub client against a loopback hub."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import pytest

from critic import hub
from critic.backend import Backend
from critic.errors import CancelledError, ConsentError, UnavailableError
from critic.generators import ready_generator
from critic.watch import Watch
from tests.hub_server import COMMIT, MODEL, hub_with

WEIGHTS = "unet/diffusion_pytorch_model.fp16.safetensors"
INDEX = {
    "_class_name": "P",
    "unet": ["diffusers", "U"],
    "tokenizer": ["transformers", "T"],
    "safety_checker": ["s", "S"],
}
NEEDED = {
    "model_index.json": json.dumps(INDEX).encode(),
    "tokenizer/merges.txt": b"a b",
    "unet/config.json": b"{}",
    WEIGHTS: random.Random(0).randbytes(3_500_000),
}
SPARE = [
    "whole.safetensors",
    "unet/diffusion_pytorch_model.safetensors",
    "unet/diffusion_pytorch_model.bin",
    "unet/model.onnx",
    "unet/own.py",
    "vae_large/diffusion_pytorch_model.safetensors",
    "safety_checker/model.safetensors",
]


@pytest.fixture
def server(tmp_path, monkeypatch):
    with hub_with(NEEDED | dict.fromkeys(SPARE, b"spare"), tmp_path / "cache", monkeypatch) as server:
        yield server


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def weight_ranges(server):
    return [headers["Range"] for _, path, headers in server.requests if path.endswith(WEIGHTS)]


def stop_half_way():
    watch = Watch(lambda event: (event.fraction or 0) > 0.2 and watch.stop.set())
    with pytest.raises(CancelledError):
        hub.fetch(MODEL, watch)


def test_only_the_needed_files_come_with_their_size_and_progress(server):
    events = []
    assert contents(hub.fetch(MODEL, Watch(events.append))) == NEEDED
    fractions = [event.fraction for event in events if event.message == "Downloading maker/model (4 MB)"]
    assert len(fractions) > 3
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1
    assert not any("torch" in headers["User-Agent"] for *_, headers in server.requests)


def test_a_download_that_the_disk_cannot_hold_is_refused(server, monkeypatch):
    monkeypatch.setattr(hub, "free_disk", lambda _: 1_000_000)
    with pytest.raises(UnavailableError, match="download of 4 MB, and the disk has 1 MB free"):
        hub.fetch(MODEL, Watch())
    assert not weight_ranges(server)


def test_the_weights_of_a_part_that_is_at_hand_are_left_out(server):
    assert contents(hub.fetch(MODEL, Watch(), ["unet"])).keys() == NEEDED.keys() - {WEIGHTS}
    assert hub.left_to_download(MODEL) == len(NEEDED[WEIGHTS])


def test_a_model_that_cannot_run_is_refused_by_its_headers(server):
    pytest.importorskip("torch", reason="needs the `local` extra")
    header = json.dumps({"w": {"dtype": "F16", "shape": [10**6] * 2, "data_offsets": [0, 2 * 10**12]}}).encode()
    server.files[WEIGHTS] = len(header).to_bytes(8, "little") + header
    with pytest.raises(UnavailableError, match=r"maker/model cannot run here: .* more memory"):
        ready_generator(Backend(name="diffusers", model=MODEL), Watch())
    assert hub.left_to_download(MODEL) >= len(server.files[WEIGHTS])


def test_a_pinned_model_is_asked_for_by_its_revision(server, monkeypatch):
    monkeypatch.setitem(hub.REVISIONS, MODEL, COMMIT)
    assert contents(hub.fetch(MODEL, Watch())) == NEEDED and hub.is_cached(MODEL)
    assert not any("main" in path for _, path, _ in server.requests)


def test_a_folder_or_a_cached_model_needs_no_request(server, tmp_path):
    assert not hub.is_cached(MODEL)
    assert hub.fetch(str(tmp_path), Watch()) == tmp_path
    assert not server.requests
    folder = hub.fetch(MODEL, Watch())
    server.requests.clear()
    assert hub.is_cached(MODEL)
    assert hub.fetch(MODEL, Watch()) == folder
    assert not server.requests


@pytest.mark.parametrize("ranges", [True, False])
def test_a_stopped_download_goes_on_from_where_it_was(server, ranges):
    stop_half_way()
    assert not hub.is_cached(MODEL)
    server.ranges = ranges
    assert contents(hub.fetch(MODEL, Watch())) == NEEDED
    assert weight_ranges(server) == ["bytes=0-", f"bytes={2 << 20}-"]


def test_a_connection_that_keeps_dropping_still_delivers(server):
    server.drop_after = 1_500_000
    assert contents(hub.fetch(MODEL, Watch())) == NEEDED


def test_a_connection_that_delivers_nothing_is_given_up(server):
    server.drop_after = 10_000
    with pytest.raises(UnavailableError, match="connection"):
        hub.fetch(MODEL, Watch())


def test_a_file_of_the_wrong_size_is_not_kept(server):
    server.sizes = {WEIGHTS: 4_000_000}
    with pytest.raises(UnavailableError, match="wrong size"):
        hub.fetch(MODEL, Watch())
    assert not hub.is_cached(MODEL)


def test_two_at_once_download_it_once(server):
    with ThreadPoolExecutor(2) as pool:
        folders = list(pool.map(lambda _: hub.fetch(MODEL, Watch()), range(2)))
    assert contents(folders[0]) == contents(folders[1]) == NEEDED
    assert len(weight_ranges(server)) == 1


def test_a_large_download_waits_for_a_yes(server, monkeypatch):
    monkeypatch.setattr(hub, "LARGE_DOWNLOAD", 3_000_000)
    with pytest.raises(ConsentError, match="4 MB"):
        hub.fetch(MODEL, Watch())
    assert not weight_ranges(server)
    assert contents(hub.fetch(MODEL, Watch(ask=lambda _: True))) == NEEDED


def test_large_means_over_5_gb(server):
    server.sizes = {WEIGHTS: 5_100_000_000}
    with pytest.raises(ConsentError, match=r"5\.1 GB"):
        hub.fetch(MODEL, Watch())


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [((404, "RepoNotFound"), "no such public model"), ((403, "GatedRepo"), "gated"), ((403, ""), "HTTP 403")],
)
def test_a_refusal_is_explained_and_not_tried_again(server, refusal, cause):
    server.refusal = refusal
    with pytest.raises(UnavailableError, match=cause):
        hub.fetch(MODEL, Watch())
    assert len(server.requests) == 1


def test_offline_mode_is_named(server, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(UnavailableError, match="HF_HUB_OFFLINE"):
        hub.fetch(MODEL, Watch())


@pytest.mark.parametrize(
    ("files", "cause"),
    [({"config.json": b"{}", "pytorch_model.bin": b"x"}, "no safetensors"), ({"model_index.json": b"{"}, "damaged")],
)
def test_a_model_that_cannot_be_loaded_is_not_downloaded(server, files, cause):
    server.files = files
    with pytest.raises(UnavailableError, match=cause):
        hub.fetch(MODEL, Watch())
    assert not hub.is_cached(MODEL)


@pytest.mark.parametrize("name", ["", "./absent", "a/b/c", r"C:\models\absent", "two words", "x" * 5000, "nul\0"])
def test_a_name_that_is_no_id_is_sent_nowhere(server, name):
    with pytest.raises(UnavailableError):
        hub.fetch(name, Watch())
    assert not server.requests


def test_a_plain_model_takes_its_shards_and_no_other_format():
    wanted = ["config.json", "chat_template.jinja", "model.safetensors.index.json", "model-00001-of-00002.safetensors"]
    spare = [
        "model.fp16.safetensors",
        "model.safetensors.index.fp16.json",
        "pytorch_model.bin.index.json",
        "onnx/a.json",
    ]
    assert hub.needed(wanted + spare, None) == wanted
