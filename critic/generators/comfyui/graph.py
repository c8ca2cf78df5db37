"""A ComfyUI workflow in API format: nodes by id, whose inputs are values or links to other nodes."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from pydantic import AliasPath, Field, TypeAdapter, ValidationError

from critic.errors import InputError
from critic.files import read_text
from critic.records import Record

EXPORT = "In ComfyUI, choose File, then Export (API)."


class Node(Record):
    class_type: str
    inputs: dict[str, Any]
    title: str = Field(default="", validation_alias=AliasPath("_meta", "title"))

    @property
    def links(self) -> dict[str, str]:
        """The id of the node that feeds each linked input."""
        pairs = {name: value for name, value in self.inputs.items() if isinstance(value, list) and len(value) == 2}
        return {name: source for name, (source, _) in pairs.items() if isinstance(source, str)}

    def is_titled(self, title: str) -> bool:
        return self.title.strip().casefold() == title


Graph = dict[str, Node]


def read_graph(path: Path) -> Graph:
    try:
        data = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The workflow {path.name} is not JSON. {EXPORT}") from error
    if isinstance(data, dict) and isinstance(data.get("nodes"), list):
        raise InputError(f"The workflow {path.name} was saved for the editor, and not in API format. {EXPORT}")
    if isinstance(data, dict) and isinstance(data.get("prompt"), dict) and "class_type" not in data["prompt"]:
        data = data["prompt"]  # A whole request, as scripts keep it.
    try:
        graph = TypeAdapter(Graph).validate_python(data)
    except ValidationError as error:
        where = error.errors()[0]["loc"]
        if where[1:] == ("class_type",):  # The editor exports a node that it lacks without its class.
            raise InputError(f"Node {where[0]} of {path.name} has no class: install it and export again.") from error
        raise InputError(f"The workflow {path.name} is not in API format. {EXPORT}") from error
    for id, node in graph.items():
        if gone := set(node.links.values()) - graph.keys():
            raise InputError(f"Node {id} of {path.name} is linked to node {min(gone)}, which is not in the workflow.")
    return graph


def upstream(graph: Graph, ids: Iterable[str], follows: Callable[[Node, str], bool] = lambda *_: True) -> list[str]:
    """These nodes and all that feed them, through the inputs that `follows` lets pass."""
    found = list(dict.fromkeys(ids))
    for id in found:
        sources = (source for name, source in graph[id].links.items() if follows(graph[id], name))
        found += [source for source in dict.fromkeys(sources) if source not in found]
    return found


def feeding(graph: Graph, *inputs: str) -> list[str]:
    """The nodes that are linked to any input of these names."""
    return [source for node in graph.values() for name, source in node.links.items() if name in inputs]
