"""Our own client against our own server."""

import json
import socket
import threading
from contextlib import contextmanager

import httpx2
import pytest
import uvicorn

import critic
from critic.backend import Backend
from critic.jobs import Request
from critic.service import build
from tests.fakes import PALETTE, saved

MEASURED = Request(judge=Backend(name="measured"))
BRAND = {"goal_text": "Ads", "criteria": [{"id": "fun", "weight": 2}], "events": {"criteria": [{"id": "recovers"}]}}


@pytest.fixture(autouse=True)
def shelf(workspace):
    for name, content in (
        ("rubrics/brand.json", json.dumps(BRAND)),
        ("rubrics/winter.json", '{"inherit": "brand", "pass_mark": 5}'),
        ("guidelines/pond.md", PALETTE),
    ):
        (workspace.folder / name).parent.mkdir(exist_ok=True)
        (workspace.folder / name).write_text(content)


@contextmanager
def serving(app):
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def test_rubrics_come_back_whole_by_name_and_by_seed(workspace):
    rubric = workspace.catalog.rubric
    with serving(build(workspace, MEASURED)) as url:
        assert rubric(url) == rubric("five-point").model_copy(update={"pass_mark": 3})
        assert rubric(f"{url}/info?rubric=brand") == rubric(f"{url}/task_info?seed=2") == rubric("brand")
        assert rubric(f"{url}/task_info", seed=1) == rubric("winter")
        assert "/critique" in httpx2.get(f"{url}/openapi.json").json()["paths"]


def test_an_upload_is_critiqued_and_names_are_never_paths(workspace, tmp_path):
    image = saved(tmp_path / "disc.png").path.read_bytes()
    (tmp_path / "private.md").write_text(PALETTE)
    with serving(build(workspace, MEASURED)) as url:

        def post(data, **form):
            return httpx2.post(f"{url}/critique", files={"image": ("../disc.png", data)}, data=form)

        assert post(image, guideline="pond").json()["image_pass"]
        assert "is empty" in post(b"", guideline="pond").json()["error"]
        assert post(image, guideline=str(tmp_path / "private.md")).status_code == 400
        assert post(image, guideline="pond", pass_mark="0").status_code == 400
        assert "no variant" in post(image, guideline="pond", variant="On white").json()["error"]


def test_a_foreign_host_or_origin_is_refused(workspace):
    with serving(build(workspace, MEASURED)) as url:
        sent = {}, {"Origin": url}, {"Host": "example.test"}, {"Origin": "http://example.test"}, {"Origin": "null"}
        assert [httpx2.get(f"{url}/info", headers=headers).status_code for headers in sent] == [200, 200, 400, 403, 403]


def test_away_from_loopback_a_key_is_needed(workspace, monkeypatch):
    with pytest.raises(critic.CriticError, match="needs a key"):
        build(workspace, MEASURED, "0.0.0.0")
    monkeypatch.setenv("ENVIRONMENT_API_KEY", "sk-CANARY")
    with serving(build(workspace, MEASURED, "0.0.0.0")) as url:
        assert workspace.catalog.rubric(url).pass_mark == 3
        assert httpx2.get(f"{url}/info", headers={"Authorization": "Bearer sk-CANARY"}).status_code == 200
        monkeypatch.setenv("ENVIRONMENT_API_KEY", "wrong")
        with pytest.raises(critic.CriticError, match=r"status 401\. Check ENVIRONMENT_API_KEY"):
            workspace.catalog.rubric(url)
