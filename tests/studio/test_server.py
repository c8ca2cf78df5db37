"""What the studio serves, and to whom."""

import socket

import httpx2
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from critic.errors import CriticError
from critic.studio import launch
from critic.studio.server import AuthMiddleware


def test_a_foreign_host_or_origin_is_refused(address):
    assert httpx2.get(address, timeout=60).status_code == 200
    assert httpx2.get(address, headers={"Host": "studio.example"}).status_code == 400
    assert httpx2.post(f"{address}gradio_api/queue/join", headers={"Origin": "http://site.example"}).status_code == 403


def test_no_file_is_served_unless_a_page_has_shown_it(address, workspace):
    image = workspace.images.add(b"never shown").path
    for path in (workspace.folder / "workspace.db", image, "pyproject.toml", __file__):
        assert httpx2.get(f"{address}gradio_api/file={path}").status_code == 403
    assert httpx2.get(f"{address}files/{image.stem}").status_code == 404


def test_it_can_be_installed_and_may_load_nothing_from_elsewhere(address):
    manifest = httpx2.get(f"{address}manifest.json")
    assert (manifest.json()["name"], manifest.json()["display"]) == ("Style Critic", "standalone")
    assert httpx2.get(address + manifest.json()["icons"][0]["src"].lstrip("/")).text.startswith("<svg")
    assert manifest.headers["content-security-policy"].startswith("default-src 'self'")


@pytest.mark.parametrize("login", ["", "ada", "ada:", ":secret"])
def test_away_from_loopback_it_needs_a_login(workspace, monkeypatch, login):
    monkeypatch.setenv("CRITIC_LOGIN", login)
    with pytest.raises(CriticError, match="CRITIC_LOGIN"):
        launch(workspace, host="0.0.0.0", port=None, open_browser=False)


def test_the_login_stands_before_every_path():
    client = TestClient(AuthMiddleware(FastAPI(), "ada:sécret"))
    assert client.get("/openapi.json").status_code == 401
    assert client.get("/openapi.json", auth=("ada", "wrong")).status_code == 401
    assert client.get("/openapi.json", auth=("ada", "sécret")).status_code == 200


def test_a_port_that_is_taken_is_named(workspace):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CriticError, match="Cannot listen on port"):
        launch(workspace, host="127.0.0.1", port=taken.getsockname()[1], open_browser=False)


def test_gradios_queue_has_the_pauses_that_we_lengthen():
    from gradio import Blocks

    assert {"sleep_when_free", "progress_update_sleep_when_free"} <= vars(Blocks()._queue).keys()
