"""A workspace's rubrics and its critic over HTTP, in the shape of a Synth task app."""

import os
import secrets
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Form, HTTPException, UploadFile
from fastapi.responses import JSONResponse
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer

from critic.critique import Critique
from critic.critique.standard import clean_brief
from critic.errors import CriticError, InputError, UnavailableError
from critic.files import without_folders
from critic.guards import Guard, is_loopback
from critic.images import SUFFIXES
from critic.jobs import Request, prepare
from critic.jobs.audit import Checker, Item
from critic.reports.export import slug
from critic.rubric import Rubric
from critic.rubric.sources import KEY_VARIABLE
from critic.watch import Watch
from critic.workspace import Workspace

Header = Annotated[str | None, Depends(APIKeyHeader(name="X-API-Key", auto_error=False))]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def build(workspace: Workspace, request: Request, host: str = "127.0.0.1", *, yes: bool = False) -> FastAPI:
    """`request` holds the judge, and the guideline and rubric for calls that name none. `yes` is to downloads."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not key and not is_loopback(host):
        raise InputError(f"Away from loopback the service needs a key: set {KEY_VARIABLE}.")
    critic, catalog = prepare(workspace, request).critic, workspace.catalog

    def authorised(header: Header, bearer: Bearer) -> None:
        offered = header or (bearer.credentials if bearer else "")
        if key and not secrets.compare_digest(offered.encode(), key.encode()):
            raise HTTPException(401, "The key is missing or wrong.")

    def chosen(name: str | None) -> Rubric:
        return catalog.rubric(catalog.find("rubric", name)) if name else prepare(workspace, request).standard.rubric

    # The interactive pages would load scripts from another site. The description is at /openapi.json.
    app = FastAPI(title="Style Critic", docs_url=None, redoc_url=None, dependencies=[Depends(authorised)])
    app.add_middleware(Guard, host=host)

    @app.exception_handler(CriticError)
    def refuse(_: object, error: CriticError) -> JSONResponse:
        return JSONResponse({"error": without_folders(str(error))}, 400 if isinstance(error, InputError) else 503)

    @app.get("/info")
    def info(rubric: str | None = None) -> dict[str, Any]:
        """The named rubric, or the service's own, and the names of all that the workspace has."""
        return {
            "rubrics": _pair(chosen(rubric)),
            "available": {kind: list(catalog.files(kind)) for kind in ("rubric", "guideline")},
        }

    @app.get("/task_info")
    def task_info(seed: int = 0) -> dict[str, Any]:
        """The rubric for a seed: the one that the service was started with, else the workspace's own in turn."""
        names = [name for name, path in catalog.files("rubric").items() if path.is_relative_to(workspace.folder)]
        name = sorted(names)[seed % len(names)] if names and not request.rubric else None
        pair = _pair(chosen(name))
        return {"seed": seed, "rubric": pair | {"outcome": {"name": name or "default", **pair["outcome"]}}}

    @app.post("/critique")
    def critique(
        image: UploadFile,
        brief: Annotated[str, Form()] = "",
        guideline: Annotated[str, Form()] = "",
        rubric: Annotated[str, Form()] = "",
        pass_mark: Annotated[int | None, Form()] = None,
        variant: Annotated[str, Form()] = "",
    ) -> Critique:
        """Judge an image. `guideline` and `rubric` are names in the workspace, never paths."""
        asked = {
            "guideline": guideline and catalog.find("guideline", guideline),
            "rubric": rubric and chosen(rubric),
            "pass_mark": pass_mark,
            "variant": variant,
        }
        own = request.replace(variant=None) if guideline else request  # The service's variant is of its own guideline.
        setup = prepare(workspace, own.changed(**{name: value for name, value in asked.items() if value != ""}))
        name = Path((image.filename or "").replace("\\", "/"))
        suffix = name.suffix.lower() if name.suffix.lower() in SUFFIXES else ""
        with tempfile.TemporaryDirectory() as folder:
            with (path := Path(folder, f"{slug(name.stem)}{suffix}")).open("wb") as file:
                shutil.copyfileobj(image.file, file)
            checker = Checker(replace(setup, critic=critic), [Item(path, clean_brief(brief))])
            [found] = checker.check(kind="request").run(Watch(ask=lambda _: yes))
        if checker.halts:
            raise UnavailableError(checker.halts[0])
        return found.replace(image=image.filename or path.name)

    return app


def _pair(rubric: Rubric) -> dict[str, Any]:
    outcome = {"version": rubric.version, "criteria": [], "aggregation": rubric.aggregation} | rubric.stated()
    return {"outcome": outcome, "events": outcome.pop("events", None)}
