"""What this machine can do, and what to do next. Keys are only ever said to be set or not."""

import os
import platform

from critic import hardware, hub
from critic.errors import UnavailableError
from critic.generators.diffusion import planning, sources
from critic.judges.local import LARGE_MODEL
from critic.judges.local.judge import MODELS
from critic.records import Record
from critic.traits import network
from critic.workspace import Workspace
from critic.workspace.migration import AMBIGUOUS

KEYS = ("OPENAI_API_KEY", "CRITIC_API_KEY", "CRITIC_JUDGE_API_KEY")


class Examination(Record):
    python: str
    workspace: str
    device: str | None  # None without the packages for local models.
    plan: str | None  # How the default model would run.
    models: dict[str, bool]  # Whether each is downloaded.
    keys: dict[str, bool]
    guidelines: list[str]
    next_steps: list[str]

    def lines(self) -> list[str]:
        return [
            f"Python {self.python}",
            f"Workspace: {self.workspace}",
            f"Device: {self.device or 'none for local models'}",
            f"Plan: {self.plan or 'none'}",
            *(f"Model {model}: {'ready' if ready else 'not downloaded'}" for model, ready in self.models.items()),
            *(f"Key {key}: {'set' if there else 'not set'}" for key, there in self.keys.items()),
            f"Guidelines: {', '.join(self.guidelines)}",
            "Next:",
            *(f"  {step}" for step in self.next_steps),
        ]


def examine(workspace: Workspace) -> Examination:
    models = {model: hub.is_cached(model) for model in (network.MODEL, *MODELS)}
    keys = {key: bool(os.environ.get(key)) for key in KEYS}
    steps = (
        []
        if all(models.values())
        else ["The reader and the local judge download their models (3.1 GB) when first used."]
    )
    device = plan = None
    try:
        device = str(machine := hardware.measure())
        if machine.device == "cpu":
            cause = hardware.unusable_card() or "PyTorch sees no GPU, so local images are slow."
            steps.append(f"{cause} docs/local-generation.md has the step for CUDA.")
        plan = sources.preset_plan()
        models[plan.model] = hub.is_cached(plan.model)
        if not models[plan.model]:
            steps.append(f"The first run downloads {plan.model}. `--generator sketch` needs no download.")
        if planning.has_room_for_large_judge(machine):
            steps.append(f"The GPU has room for a larger judge: `--judge-model {LARGE_MODEL}`.")
        steps.append("`critic doctor --try` draws and judges one small image, to prove this plan.")
    except UnavailableError as error:
        steps = [*steps, str(error)] if device else [str(error)]
    if keys["OPENAI_API_KEY"]:
        steps.append("OpenAI is used only if you choose it, with `--generator openai` or `--judge openai`.")
    for guideline in workspace.database.column(
        "SELECT guideline FROM overrides WHERE guideline LIKE ?", f"{AMBIGUOUS}%"
    ):
        name = guideline.removeprefix(AMBIGUOUS)
        steps.append(f"An old override could belong to several guidelines named {name}, so none has it. Give it again.")
    steps.append('Open the studio with `critic`, or try `critic run "a rocket launching to the stars" -g flat-icons`.')
    return Examination(
        python=platform.python_version(),
        workspace=str(workspace.folder),
        device=device,
        plan=plan and str(plan),
        models=models,
        keys=keys,
        guidelines=list(workspace.catalog.files("guideline")),
        next_steps=list(dict.fromkeys(steps)),
    )
