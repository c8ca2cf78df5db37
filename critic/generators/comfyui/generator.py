"""Each candidate is one run of the workflow."""

from collections.abc import Iterator
from pathlib import Path

from critic.backend import Backend
from critic.errors import InputError, UnavailableError
from critic.generators.comfyui.client import Client
from critic.generators.comfyui.workflow import Workflow
from critic.generators.protocol import Abilities, Draft, DrawRequest
from critic.watch import Watch

PROMPT_LIMIT = 1500  # Characters. ComfyUI reads any length, but the later words count for little.


class ComfyGenerator:
    name = "comfyui"

    def __init__(self, backend: Backend) -> None:
        if not backend.workflow:
            raise InputError("The comfyui generator needs a workflow. In ComfyUI, choose File, then Export (API).")
        self._client = Client(backend.base_url)
        self._workflow = Workflow(Path(backend.workflow).expanduser(), backend.prompt_node)
        self.model = self._workflow.name
        self._workflow.prompts  # noqa: B018 - a workflow that leaves this open is refused before any work.
        self.abilities = Abilities(negative_prompt=bool(self._workflow.negatives), edit=self._workflow.edit)

    def fits(self, prompt: str) -> bool:
        return len(prompt) <= PROMPT_LIMIT

    def worst_cost(self, request: DrawRequest) -> float:
        return 0.0

    def prepare(self, watch: Watch) -> None:
        watch.report(f"Looking for {self._client.name}")
        if missing := self._client.lacking(sorted({node.class_type for node in self._workflow.graph.values()})):
            raise UnavailableError(
                f"{self._client.name} lacks nodes that {self.model} needs: {', '.join(missing)}. "
                "Install them there, or update ComfyUI."
            )

    def draw(self, request: DrawRequest, watch: Watch) -> Iterator[Draft]:
        edit = request.edit
        if edit and not self.abilities.edit:
            raise InputError(f"{self.model} loads no image, so it cannot edit one.")
        upload = self._client.upload(edit.image) if edit else None
        for seed in request.seeds:
            image = self._client.run(self._workflow.filled(request, seed, upload), self._workflow.result, watch)
            yield Draft(seed, edit.deliver(image) if edit else image)
