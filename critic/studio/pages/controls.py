"""The settings beside the brief. They hold for every page."""

from functools import partial
from typing import Any

import gradio as gr

from critic.generators.comfyui.client import DEFAULT_URL
from critic.rubric import LABELS
from critic.studio.pages import backends
from critic.studio.session import Session
from critic.studio.settings import Role
from critic.studio.shell import Shell

GENERATORS = {
    "auto": "Automatic",
    "diffusers": "Local model",
    "comfyui": "ComfyUI",
    "openai": "OpenAI or a compatible server",
    "manual": "Another tool (copy each prompt)",
    "sketch": "Sketch (icons, no model)",
}
JUDGES = {"local": "Local models", "openai": "OpenAI or a compatible server", "measured": "Measurements only"}
PASS_MARKS = {0: "Guideline’s", **{score: f"{score} · {label}" for score, label in LABELS.items()}}


def build(shell: Shell, brief: gr.Textbox) -> dict[str, Any]:
    """Gives each control by the name of its setting."""
    controls: dict[str, Any] = {"brief": brief}

    def choice(name: str, label: str, options: dict[Any, str]) -> None:
        pairs = [(text, value) for value, text in options.items()]
        controls[name] = gr.Dropdown(pairs, label=label, filterable=False, interactive=True, min_width=110)

    def text(name: str, label: str, blank: str) -> None:
        controls[name] = gr.Textbox(label=label, placeholder=blank, max_lines=1, interactive=True, min_width=110)

    def when(role: Role, name: str) -> gr.Column:
        column = gr.Column(visible=False, min_width=0)
        shell.show([column], lambda session: [gr.update(visible=getattr(session.settings, role) == name)])
        return column

    def server(role: Role) -> None:
        with when(role, "openai"):
            text(f"{role}_url", f"The {role}’s server", "OpenAI")
            text(f"{role}_model", f"The {role}’s model", "The default")
            key = gr.Textbox(label=f"The {role}’s key", type="password", interactive=True)
            shell.show([key], lambda session: [gr.update(placeholder=_key_hint(session, role))])
            shell.on([key.blur, key.submit], partial(_enter_key, role=role), key, controls[f"{role}_url"], clears=[key])
            kept = gr.Checkbox(label="Remember it in the system’s keychain", interactive=True)
            shell.show([kept], partial(_remembered, role=role))
            shell.on([kept.input], partial(_remember_key, role=role), kept)

    with gr.Row():
        choice("pass_mark", "Pass mark", PASS_MARKS)
        controls["attempts"] = gr.Number(label="Attempt limit", interactive=True, min_width=90)
    with gr.Accordion("Generator and judge", open=False):
        choice("generator", "Generator", GENERATORS)
        with when("generator", "diffusers"):
            text("local_model", "Model name, folder or file", "The default")
            hint = "One a line, as file:strength:trigger words"
            controls["lora"] = gr.Textbox(label="LoRAs", placeholder=hint, lines=2, interactive=True)
        with when("generator", "comfyui"):
            text("comfy_url", "ComfyUI’s address", DEFAULT_URL)
            flow = gr.UploadButton("Choose or drop a workflow", size="sm", elem_classes="drop")
            shell.on([flow.upload], backends.take_workflow, flow)
            shell.view("workflow", backends.workflow)
        server("generator")
        choice("judge", "Judge", JUDGES)
        shell.view("judges", backends.judges)
        server("judge")
    with gr.Accordion("Advanced", open=False):
        with gr.Row():
            text("size", "Size", "As 1200x630")
            text("candidates", "Drafts per attempt", "Automatic")
        with gr.Row():
            text("seed", "Seed", "Random")
            text("budget", "Budget in $", "2 a run")
        with when("judge", "local"):
            text("local_judge_model", "A larger local judge", "Model name or folder")

    shell.actions(backends.pick_prompt_node, backends.use_server, backends.use_model, backends.use_large_judge)
    shell.show(list(controls.values()), lambda session: [getattr(session.opened_with, name) for name in controls])
    for name, control in controls.items():
        shell.on([control.change], partial(_remember, name=name), control, typing=True)
    return controls


def _remember(session: Session, value: Any, name: str) -> None:
    session.set(**{name: value})


def _enter_key(session: Session, key: str | None, url: str, role: Role) -> None:
    session.set(**{f"{role}_url": url})
    session.state.keys.enter(session.settings.backend(role), key or "")


def _remember_key(session: Session, wanted: bool, role: Role) -> None:
    session.state.keys.remember(session.settings.backend(role), wanted=wanted)


def _remembered(session: Session, role: Role) -> list[Any]:
    """The count of refusals has it sent again, so that a tick that was refused goes."""
    ticked = session.state.keys.remembers(session.settings.backend(role))
    return [gr.update(value=ticked, elem_classes=[f"refused-{session.refusals}"])]


def _key_hint(session: Session, role: Role) -> str:
    keys, backend = session.state.keys, session.settings.backend(role)
    if backend not in keys:
        return "Paste it here"
    return "Kept in the keychain" if keys.remembers(backend) else "Held until the studio closes"
