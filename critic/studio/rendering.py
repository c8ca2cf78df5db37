"""The studio's templates. All that they are given is escaped."""

import re
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from lucide import lucide_icon
from markupsafe import Markup, escape
from PIL import Image, ImageOps

from critic.critique.checks import wording
from critic.images import data_url
from critic.money import dollars
from critic.refine.records import FINISHED
from critic.rubric import LABELS
from critic.studio.wording import in_screen_words


def render(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.html").render(values)


@cache
def _icon(name: str) -> Markup:
    return Markup(lucide_icon(name, cls="icon").replace("<svg", '<svg aria-hidden="true"', 1))


def _inline(preview: Image.Image) -> str:
    """A data URL for a glimpse of an unfinished image, which is stored nowhere."""
    return data_url(ImageOps.contain(preview, (384, 384)))


def _swatched(text: str) -> Markup:
    """The text with a dot of each colour that it names. A value in brackets is left to the dot."""

    def dot(match: re.Match[str]) -> str:
        hex = match[1] or match[2]
        dot = f'<i class="color" title="{hex}" style="background: {hex}"></i>'
        return f'<span class="whole">{dot}{match[2] or ""}</span>'

    return Markup(re.sub(r"\((#[0-9A-Fa-f]{6})\)|(#[0-9A-Fa-f]{6})\b", dot, str(escape(text))))


def _advice(feedback: str) -> list[tuple[str, str]]:
    """The parts of a critique's feedback, by their headings."""
    return re.findall(r"(Keep|Fix|Look at): (.*?)(?= (?:Fix|Look at): |$)", feedback, re.DOTALL)


@cache
def _environment() -> Environment:
    loader = ChoiceLoader([PackageLoader("critic.studio"), PackageLoader("critic.reports.pages", "")])
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(
        icon=_icon, inline=_inline, advice=_advice, wording=wording, dollars=dollars, LABELS=LABELS, FINISHED=FINISHED
    )
    environment.filters.update(swatched=_swatched, plain=in_screen_words)
    return environment
