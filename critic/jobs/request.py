"""What a user asks for, whichever way it came in."""

import re
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator

from critic.backend import Backend
from critic.errors import InputError
from critic.guideline import Guideline
from critic.records import valid
from critic.refine import RunSettings
from critic.rubric import Rubric
from critic.rubric.model import Score

RUN_BUDGET = 2.0  # US dollars, unless the user gives a budget.
SIZE = re.compile(r"\s*(\d{1,5})\s*(?:px)?\s*(?:[x×*]|by)\s*(\d{1,5})\s*(?:px|pixels)?\s*", re.IGNORECASE)


class Request(RunSettings, arbitrary_types_allowed=True):
    """What is left out comes from the guideline, then from the rubric."""

    guideline: str | Path | Guideline | None = None  # A name or a path is read again before each attempt.
    rubric: str | Path | Rubric | None = None
    pass_mark: Score | None = None
    variant: str | None = None
    references: tuple[Path, ...] = ()
    budget: float | None = Field(default=None, ge=0)  # US dollars, for the whole run or batch.
    judge: Backend = Backend(name="local")
    generator: Backend = Backend(name="auto")

    @field_validator("size", mode="before")
    @classmethod
    def _read_size(cls, size: Any) -> Any:
        if not isinstance(size, str):
            return size
        if not (match := SIZE.fullmatch(size)):
            raise InputError(f"The size {size!r} is not a width and a height in pixels, such as 1200x630.")
        return int(match[1]), int(match[2])

    @property
    def run_budget(self) -> float:
        return RUN_BUDGET if self.budget is None else self.budget

    def changed(self, **fields: Any) -> Self:
        """With the user's values, validated. One that is None is left as it is."""
        return valid(type(self), **dict(self) | {name: value for name, value in fields.items() if value is not None})
