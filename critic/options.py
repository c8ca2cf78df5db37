"""The keyword options that the API's functions share with the commands, and the records that they become."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict, TypeVar

from critic.backend import Backend
from critic.errors import ConsentError, CriticError
from critic.guideline import Guideline
from critic.guideline.measures import Size
from critic.records import valid
from critic.refine import Job
from critic.rubric import Rubric
from critic.watch import Watch, dollars
from critic.workspace import Order, Terms, Workspace
from critic.workspace.batch import parse_size
from critic.workspace.shelf import Shelf, default_folder

T = TypeVar("T")
File = str | Path
GuidelineSource = File | Guideline | None
RubricSource = File | Rubric | None


class JudgeChoice(TypedDict, total=False):
    judge: str | None
    judge_model: str | None
    judge_base_url: str | None
    workspace: File | None
    watch: Watch
    yes: bool | Callable[[str], bool]  # Agrees to a large download or to paid work, or is asked.


class Judging(JudgeChoice, total=False):
    pass_mark: int | None
    variant: str | None
    references: Sequence[File]


class Making(Judging, total=False):
    attempts: int | None
    candidates: int | None
    seed: int | None
    size: Size | str | None
    budget: float | None
    seconds: float | None
    generator: str | None
    model: str | None
    base_url: str | None
    lora: str | None


class Options:
    def __init__(self, given: Mapping[str, Any], known: type) -> None:
        if unknown := given.keys() - known.__annotations__.keys():
            raise TypeError(f"Unknown option: {min(unknown)}")
        self.given = {name: value for name, value in given.items() if value is not None}
        self.shelf = Shelf(Path(self.given.get("workspace") or default_folder()))
        self.watch: Watch = self.given.get("watch") or Watch()
        self._large_download = False

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.shelf.folder)

    def terms(self, guideline: GuidelineSource, rubric: RubricSource) -> Terms:
        model, base_url = self.given.get("judge_model"), self.given.get("judge_base_url")
        name = self.given.get("judge", "openai" if base_url else "local")
        judge = Backend(name=name, model=model, base_url=base_url, large_download=self._large_download)
        references = tuple(Path(reference).absolute() for reference in self.given.get("references", ()))
        return valid(
            Terms,
            guideline=guideline,
            rubric=rubric,
            pass_mark=self.given.get("pass_mark"),
            variant=self.given.get("variant"),
            references=references,
            judge=judge,
        )

    def order(self, brief: str, guideline: GuidelineSource, rubric: RubricSource) -> Order:
        chosen = {name: self.given.get(name) for name in ("model", "base_url", "lora")}
        generator = Backend(name=self.given.get("generator", "auto"), large_download=self._large_download, **chosen)
        return Order(
            job=valid(Job, brief=brief, **self.limits()), terms=self.terms(guideline, rubric), generator=generator
        )

    def limits(self) -> dict[str, Any]:
        limits = {name: value for name, value in self.given.items() if name in Job.model_fields}
        return limits | {"size": parse_size(limits["size"])} if isinstance(limits.get("size"), str) else limits

    def consent(self, question: str) -> None:
        yes = self.given.get("yes", False)
        if not (yes(question) if callable(yes) else yes):
            raise CriticError(f"{question} Pass --yes (in Python, yes=True) to go ahead.")

    def confirm_cost(self, usd: float, count: int, what: str) -> None:
        if usd and count > 1:
            self.consent(cost := f"The {count} {what} can cost up to {dollars(usd)}.")
            self.watch.report(cost)

    def downloading(self, work: Callable[[], T]) -> T:
        """Do the work, and start it again if it waited for the user's yes to a large download."""
        try:
            return work()
        except ConsentError as error:
            self.consent(str(error))
        self._large_download = True
        return work()
