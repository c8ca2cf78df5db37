"""ComfyUI's refusals and failures, in plain words."""

from textwrap import shorten
from typing import Any

from critic.errors import CriticError, UnavailableError


def refusal(answer: dict[str, Any], server: str) -> UnavailableError:
    """Why a workflow was not queued. It would be refused for every other image too."""
    nodes = answer.get("node_errors") or {}
    causes = [_cause(id, node["class_type"], error) for id, node in nodes.items() for error in node["errors"]]
    overall = answer["error"]
    told = "; ".join(dict.fromkeys(causes)) or _short(overall["message"] if isinstance(overall, dict) else overall)
    return UnavailableError(f"{server} refused the workflow: {told}.")


def failure(record: dict[str, Any], server: str) -> CriticError | None:
    """Why a job in the history gave no result, if it failed."""
    messages = dict((record.get("status") or {}).get("messages", []))
    if error := messages.get("execution_error"):
        node = f"node {error['node_id']} ({error['node_type']})"
        return CriticError(f"{server} failed at {node}: {_short(error['exception_message'])}.")
    return CriticError(f"The job was interrupted in {server}.") if "execution_interrupted" in messages else None


def _cause(id: str, kind: str, error: dict[str, Any]) -> str:
    if error["type"] == "value_not_in_list":  # Models, LoRAs and samplers are all chosen from lists.
        facts = error["extra_info"]
        return f"it has no “{facts['received_value']}”, the {facts['input_name']} of node {id} ({kind})"
    return f"node {id} ({kind}): {_short(error['message'])} ({_short(error['details'])})"


def _short(text: str) -> str:
    return shorten(text, 200, placeholder="…").rstrip(".")
