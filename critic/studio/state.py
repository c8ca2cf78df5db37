"""What all the studio's windows share: the workspace, the queue and the keys."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from critic import hardware
from critic.backend import Backend
from critic.files import state_of
from critic.generators.diffusion.planning import has_room_for_large_judge
from critic.guideline import Guideline
from critic.jobs import Job, Request, Setup, prepare
from critic.jobs.queue import Queue
from critic.judges.local import LocalJudge
from critic.records import fingerprint
from critic.studio.keys import Keys
from critic.studio.settings import Settings
from critic.watch import Watch
from critic.workspace import Workspace
from critic.workspace.standards import named_pictures, picture_paths

WARMING = "warming up"
RECORDS = (
    "SELECT (SELECT group_concat(image || guideline || record) FROM overrides),"
    " (SELECT group_concat(guideline || record) FROM calibrations)"
)


class StudioState:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.queue, self.keys = workspace, Queue(), Keys(workspace.folder)
        self.windows: dict[str, Settings] = {}  # Each window's own, for when it is reloaded.
        self._remembered: Callable[[object], list[Any]] = lru_cache(maxsize=64)(lambda key: [])

    def remember(self, key: object, work_out: Callable[[], Any]) -> Any:
        """Pages are drawn often, so what is slow is worked out once for each key."""
        if not (kept := self._remembered(key)):
            kept.append(work_out())
        return kept[0]

    def stamp(self, request: Request) -> str:
        """Quick to take, and different after any change to what it is judged by, whichever program made it."""
        catalog = self.workspace.catalog
        files, pictures = [*catalog.files("rubric").values(), *request.references], None
        if isinstance(request.guideline, str | Path):
            path = catalog.guideline_path(request.guideline)
            files, pictures = [*files, path, *path.parent.glob("*.json")], named_pictures(path)
        judge = self.keys.unlock(request.judge)
        asked = request.guideline, request.rubric, request.pass_mark, judge, hash(judge.api_key)
        return fingerprint(asked, list(map(state_of, files)), pictures, *self.workspace.database.query(RECORDS)[0])

    def revision(self) -> object:
        """Different after anything that a page could show has changed. An idle window asks this and nothing else."""
        workspace, records = self.workspace, self.workspace.database.revision

        def elsewhere() -> tuple[list[Path], list[Path]]:
            paths = map(workspace.identities.path, workspace.library.guidelines())
            return list(filter(None, paths)), workspace.standards.sources()

        others, sources = self.remember(("files", records), elsewhere)
        guidelines = {path: state_of(path) for path in (*workspace.catalog.files("guideline").values(), *others)}
        pictures = [path for pair in guidelines.items() for side in picture_paths(*pair) for path in side]
        files = [*workspace.catalog.files("rubric").values(), *sources, *pictures]
        return records, self.queue.revision, guidelines, list(map(state_of, files))

    def guideline(self, name: str) -> Guideline:
        """It can be read even while its rubric or one of its pictures is missing."""
        path = self.workspace.catalog.find("guideline", name)
        return self.remember(state_of(path), lambda: Guideline.load(path))

    def setup(self, request: Request) -> Setup:
        """For judging. It is remembered by that alone, so it says nothing of drawing."""
        places = self.workspace.database.value("SELECT group_concat(id || place) FROM identities")
        return self.remember((self.stamp(request), places), lambda: prepare(self.workspace, request))

    def warm_up(self, judge: Backend) -> None:
        """The default judge loads while the designer writes the first brief. The result says if a larger one fits."""

        def work(_: Watch) -> bool:
            LocalJudge(judge, {}).warm_up()
            return has_room_for_large_judge(hardware.measure())

        if judge == Backend(name="local") and not self.queue.get(WARMING):
            self.queue.add(WARMING, "checking", Job(self.workspace, work))
