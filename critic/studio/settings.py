"""The studio's controls."""

import re
from typing import Any, Literal, Self, get_args

from critic.backend import Backend
from critic.jobs import Request
from critic.records import Record, valid
from critic.studio.keys import Keys
from critic.workspace import Workspace

Role = Literal["generator", "judge"]


class Settings(Record):
    """As typed, so a value is checked when it is used. What is blank is left to the guideline or the back end."""

    guideline: str = "flat-icons"
    brief: str = "a rocket launching to the stars"
    pass_mark: int = 0
    attempts: float | None = 4
    generator: str = "auto"
    local_model: str = ""
    lora: str = ""
    comfy_url: str = ""
    workflow: str = ""
    prompt_node: str = ""
    generator_url: str = ""
    generator_model: str = ""
    judge: str = "local"
    local_judge_model: str = ""
    judge_url: str = ""
    judge_model: str = ""
    candidates: str = ""
    size: str = ""
    seed: str = ""
    budget: str = ""
    sheet: str = ""  # The name of the open sheet of briefs.
    references: tuple[str, ...] = ()  # The workspace's images that the rest of that batch is to look like.

    @classmethod
    def load(cls, workspace: Workspace) -> Self:
        settings = cls.model_validate_json(workspace.database.value("SELECT record FROM settings") or "{}")
        known = settings.guideline in workspace.catalog.files("guideline")
        return settings if known else settings.model_copy(update={"guideline": cls().guideline})

    def changed(self, workspace: Workspace, **changes: Any) -> Self:
        """These settings with the changes, stored for the next window."""
        settings = valid(type(self), **dict(self) | changes)
        workspace.database.query("INSERT OR REPLACE INTO settings VALUES (1, ?)", settings.model_dump_json())
        return settings

    def backend(self, role: Role) -> Backend:
        """Only the fields that the choice shows count, so nothing hidden sends work to a server."""
        name = getattr(self, role)
        fields = {
            "openai": {"model": getattr(self, f"{role}_model"), "base_url": getattr(self, f"{role}_url")},
            "diffusers": {"model": self.local_model, "lora": self.lora},
            "comfyui": {"base_url": self.comfy_url, "workflow": self.workflow, "prompt_node": self.prompt_node},
            "local": {"model": self.local_judge_model},
        }.get(name, {})
        return valid(Backend, name=name, **{key: text.strip() or None for key, text in fields.items()})

    def judging(self, keys: Keys) -> Request:
        judge = keys.unlock(self.backend("judge"))
        return Request(guideline=self.guideline, judge=judge).changed(pass_mark=self.pass_mark or None)

    def drawing(self, keys: Keys) -> dict[str, Any]:
        """The fields of a request that also hold for a run that is continued."""
        budget = re.sub(r",(?=\d{1,2}$)", ".", self.budget.replace("$", "").strip())
        limits = {"attempts": self.attempts, "candidates": self.candidates.strip() or None, "budget": budget or None}
        backends = {role: keys.unlock(self.backend(role)) for role in get_args(Role)}
        return limits | backends | {"pass_mark": self.pass_mark or None}

    def request(self, keys: Keys, brief: str = "") -> Request:
        own = {"brief": brief, "seed": self.seed.strip() or None, "size": self.size.strip() or None}
        return self.judging(keys).changed(**self.drawing(keys), **own)
