"""What a user asks for."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from pydantic import field_serializer

from critic.backend import Backend
from critic.files import is_file
from critic.guideline import Guideline
from critic.records import Record
from critic.refine import Job
from critic.rubric import Rubric
from critic.rubric.model import Score


class Terms(Record, arbitrary_types_allowed=True):
    """What to judge by, and who judges. What is left out comes from the guideline, then from the rubric."""

    guideline: str | Path | Guideline | None = None  # A name or a path is read again before each attempt.
    rubric: str | Path | Rubric | None = None
    pass_mark: Score | None = None
    variant: str | None = None
    references: tuple[Path, ...] = ()
    judge: Backend = Backend(name="local")

    @field_serializer("guideline", "rubric")
    def _findable(self, source: str | Path | Guideline | Rubric | None) -> str | dict[str, Any] | None:
        """A file is stored by its full path, to be found from any folder. A run keeps the guideline's text itself."""
        if isinstance(source, Rubric):
            return source.stated()
        if source is None or isinstance(source, Guideline):
            return None
        return str(Path(source).absolute() if is_file(source) else source)


class Order(Record):
    job: Job
    terms: Terms = Terms()
    generator: Backend = Backend(name="auto")

    def with_pictures(self, place: Callable[[Path], str]) -> Self:
        """The same order, with its references and its mask in other places."""
        terms = self.terms.model_copy(update={"references": tuple(Path(place(p)) for p in self.terms.references)})
        job = self.job.model_copy(update={"mask": self.job.mask and Path(place(self.job.mask))})
        return self.model_copy(update={"terms": terms, "job": job})
