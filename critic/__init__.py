"""Style Critic: generate images, judge them against a designer's guidelines, and export those that pass."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from critic.api import agreement, batch, brand, check, export, override, purge, regrade, resume, rules, run
    from critic.critique import Critique
    from critic.errors import CriticError
    from critic.guideline import Guideline
    from critic.rubric import Criterion, Rubric, register_aggregator
    from critic.workspace import Run

__all__ = [
    "Criterion",
    "CriticError",
    "Critique",
    "Guideline",
    "Rubric",
    "Run",
    "agreement",
    "batch",
    "brand",
    "check",
    "export",
    "override",
    "purge",
    "register_aggregator",
    "regrade",
    "resume",
    "rules",
    "run",
]


def __getattr__(name: str) -> Any:
    """The API loads on first use, which keeps `critic --help` quick."""
    if name not in __all__:
        raise AttributeError(f"module 'critic' has no attribute {name!r}")
    homes = map(import_module, ("critic.errors", "critic.rubric", "critic.guideline", "critic.api"))
    return next(getattr(home, name) for home in homes if hasattr(home, name))
