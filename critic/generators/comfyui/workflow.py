"""Finding where a workflow takes its prompt, negative, seed, size and image, and filling them in."""

import math
import re
from functools import cached_property
from pathlib import Path
from textwrap import shorten
from typing import Any, Literal

from critic.errors import InputError
from critic.generators.comfyui.graph import Graph, Node, feeding, read_graph, upstream
from critic.generators.protocol import DrawRequest
from critic.guideline.measures import Size

PLACEHOLDER = "%prompt%"
TEXT = re.compile(r"(text|prompt|string)(_\w)?|positive(_prompt)?|clip_[lg]|t5xxl|value|wildcard_text")
NEGATIVE = re.compile(r"negative(_prompt)?")
NOT_TEXT = re.compile(r"clip|model|vae|control_net|(latent_)?image\d?|latent|pixels|mask")
SIZED = re.compile(r"Empty|Latent|Scheduler|ModelSampling|SDXL|ImageScale$")
SEEDS = ("seed", "noise_seed")
GRID, LONGEST_RATIO = 64, 3

Slot = tuple[str, str]  # A node's id, and the name of one of its inputs.


class Workflow:
    def __init__(self, path: Path, prompt_node: str | None = None) -> None:
        self.name, self._prompt_node = path.name, prompt_node
        whole = read_graph(path)
        self.result = self._result(whole)
        # Only what leads to the result is run.
        self.graph: Graph = {id: whole[id] for id in sorted(upstream(whole, [self.result]), key=list(whole).index)}

    @cached_property
    def prompts(self) -> list[Slot]:
        """Where the prompt goes. If that is not plain, the error asks."""
        if (chosen := self._prompt_node) is not None:
            if not (slots := self._texts([chosen] if chosen in self.graph else [], any_name=True)):
                raise InputError(f"{self.name} has no node {chosen} with a text that leads to its image.")
            return slots
        marked = [(id, name) for id, node in self.graph.items() for name, v in node.inputs.items() if _is_marked(v)]
        if slots := marked or self._texts(self._titled("prompt"), any_name=True):
            return slots
        # A base and a refiner that are given one text are both meant.
        if len({self._value(slot) for slot in self._positives}) == 1:
            return self._positives
        if not self._positives:
            raise InputError(f"{self.name} has no input for a prompt. Write {PLACEHOLDER} into the text that is it.")
        options = "; ".join(f"{id}, {label}" for id, label in self.choices.items())
        raise InputError(
            f"Which node of {self.name} takes the prompt: {options}? Choose one in the studio or with --prompt-node, "
            "or title it “prompt” in ComfyUI."
        )

    @property
    def is_plain(self) -> bool:
        """Whether the prompt's place is known without asking."""
        try:
            return bool(self.prompts)
        except InputError:
            return False

    @property
    def choices(self) -> dict[str, str]:
        """The nodes that could take the prompt, by id, each with its title and the start of its text."""
        texts = {id: shorten(self._value((id, name)), 40, placeholder="…") for id, name in self._positives}
        return {id: f"{self.graph[id].title or self.graph[id].class_type} (“{text}”)" for id, text in texts.items()}

    @cached_property
    def negatives(self) -> list[Slot]:
        named = [(id, name) for id in self.graph for name in self._strings(id) if NEGATIVE.fullmatch(name)]
        slots = self._texts(self._titled("negative"), any_name=True) or [*self._side("negative"), *named]
        return [slot for slot in slots if slot not in (*self.prompts, *self._side("positive"))]

    @cached_property
    def image(self) -> str | None:
        """The node that loads the picture to edit. One that only guides, as a pose or a style does, is left alone."""
        loaders = [id for id, node in self.graph.items() if node.class_type == "LoadImage"]
        encoders = [id for id, node in self.graph.items() if re.search(r"VAEEncode|ImageEdit", node.class_type)]
        pictures = upstream(self.graph, encoders, lambda _, name: bool(re.fullmatch(r"pixels|image\d?", name)))
        found = [id for id in loaders if id in self._titled("image")] or [id for id in loaders if id in pictures]
        return found[0] if len(found) == 1 else None

    @property
    def edit(self) -> Literal["img2img", "instruction"] | None:
        instructed = any(re.search(r"ReferenceLatent|ImageEdit", node.class_type) for node in self.graph.values())
        return None if self.image is None else "instruction" if instructed else "img2img"

    def filled(self, request: DrawRequest, seed: int, image: str | None = None) -> dict[str, Any]:
        """The workflow to send for one candidate. `image` is the name of an upload."""
        inputs = {id: dict(node.inputs) for id, node in self.graph.items()}
        for id, name in self.prompts:
            own, prompt = inputs[id][name], self._plain(request.prompt)
            inputs[id][name] = own.replace(PLACEHOLDER, prompt) if _is_marked(own) else prompt
        for id, name in self.negatives:
            inputs[id][name] = ", ".join(filter(None, (inputs[id][name].strip(), self._plain(request.negative))))
        for id, values in inputs.items():
            values |= {name: seed for name in SEEDS if name in values}
            values |= {"batch_size": 1} if "batch_size" in values else {}
            width, height = (self._number(id, name) for name in ("width", "height"))
            if request.size and width and height and SIZED.search(self.graph[id].class_type):
                values["width"], values["height"] = _reshaped((width, height), request.size)
        if image and self.image:
            inputs[self.image]["image"] = image
        return {id: {"class_type": node.class_type, "inputs": inputs[id]} for id, node in self.graph.items()}

    def _result(self, graph: Graph) -> str:
        """The node titled `result`, else the saving node with the most work before it, else such a preview."""
        ends = [id for id, node in graph.items() if node.links.keys() & {"images", "image"}]
        titled = [id for id in ends if graph[id].is_titled("result")]
        saving, showing = ([id for id in ends if word in graph[id].class_type] for word in ("Save", "Preview"))
        # That one sends its image over the socket alone, and leaves none to fetch.
        if not (found := titled or [id for id in saving if "Websocket" not in graph[id].class_type] or showing):
            raise InputError(f"{self.name} saves no image. Add a Save Image node, or title the one that does “result”.")
        return max(found, key=lambda id: len(upstream(graph, [id])))

    @cached_property
    def _positives(self) -> list[Slot]:
        """With no sampler to start from, as in a workflow of partner nodes, any text could be the prompt."""
        others = [slot for slot in self._texts(list(self.graph)) if slot not in self._side("negative")]
        return self._side("positive") or [slot for slot in others if slot[0] not in self._titled("negative")]

    def _side(self, side: Literal["positive", "negative"]) -> list[Slot]:
        """The texts that reach the samplers on this side."""
        other = "negative" if side == "positive" else "positive"

        def follows(node: Node, name: str) -> bool:
            return name != other and not NOT_TEXT.fullmatch(name) and node.class_type != "ConditioningZeroOut"

        guiders = {id: node for id, node in self.graph.items() if side == "positive" and "Guider" in node.class_type}
        starts = [*feeding(self.graph, side), *feeding(guiders, "conditioning")]
        return self._texts(upstream(self.graph, starts, follows))

    def _texts(self, ids: list[str], *, any_name: bool = False) -> list[Slot]:
        usual = [(id, name) for id in ids for name in self._strings(id) if TEXT.fullmatch(name)]
        return usual or [
            (id, name) for id in ids if any_name and len(names := self._strings(id)) == 1 for name in names
        ]

    def _strings(self, id: str) -> list[str]:
        return [name for name, value in self.graph[id].inputs.items() if isinstance(value, str)]

    def _titled(self, title: str) -> list[str]:
        return [id for id, node in self.graph.items() if node.is_titled(title)]

    def _value(self, slot: Slot) -> str:
        return self.graph[slot[0]].inputs[slot[1]]

    def _number(self, id: str, name: str) -> int | None:
        """A whole number that is typed into this input, or into the node that feeds it."""
        source = self.graph[id].links.get(name)
        value = self.graph[source].inputs.get("value") if source else self.graph[id].inputs.get(name)
        return value if isinstance(value, int) and value > 0 else None

    def _plain(self, text: str) -> str:
        """ComfyUI's text encoders read brackets as weights, and `embedding:` as a file to load."""
        if not any("TextEncode" in node.class_type for node in self.graph.values()):
            return text
        return re.sub(r"[()]", r"\\\g<0>", text).replace("embedding:", "embedding :")


def _is_marked(value: object) -> bool:
    return isinstance(value, str) and PLACEHOLDER in value


def _reshaped(own: Size, wanted: Size) -> Size:
    """The wanted ratio at the workflow's own area, which suits its model."""
    ratio = min(max(wanted[0] / wanted[1], 1 / LONGEST_RATIO), LONGEST_RATIO)
    if math.isclose(ratio, own[0] / own[1], rel_tol=0.01):
        return own
    width, height = (max(round(math.sqrt(math.prod(own) * stretch) / GRID), 1) for stretch in (ratio, 1 / ratio))
    return width * GRID, height * GRID
