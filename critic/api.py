"""The Python API. Each command is one of these functions."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any, TypedDict, TypeVar, Unpack

from critic.backend import Backend
from critic.critique import Critique, Override
from critic.critique.agreement import Agreement
from critic.guideline import Guideline
from critic.guideline.measures import Size
from critic.images import Picture
from critic.jobs import Job, Request, Setup, exporting, prepare, runs, tools
from critic.jobs.agreement import apply_fit, compare_with, read_ratings
from critic.jobs.audit import Checker, Critiques, gather
from critic.jobs.batch import Batch
from critic.jobs.brands.importing import Importer
from critic.jobs.brands.proving import prove
from critic.jobs.brands.report import Brand
from critic.jobs.setup import critic_of
from critic.records import valid
from critic.reports.export import Contents, Export
from critic.rubric import Rubric
from critic.watch import Watch
from critic.workspace import Run, Workspace
from critic.workspace.catalog import Catalog
from critic.workspace.purging import Waste

T = TypeVar("T")
File = str | Path
GuidelineSource = File | Guideline | None
RubricSource = File | Rubric | None


class Common(TypedDict, total=False):
    workspace: File | None
    watch: Watch | None
    yes: bool | Callable[[str], bool]  # Agrees to a large download or to paid work, or is asked.


class JudgeChoice(Common, total=False):
    judge: str | None
    judge_model: str | None
    judge_base_url: str | None


class Judging(JudgeChoice, total=False):
    pass_mark: int | None
    variant: str | None
    references: Sequence[File] | None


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
    lora: str | Sequence[str] | None
    workflow: File | None
    prompt_node: str | None


def run(brief: str, guideline: GuidelineSource = None, rubric: RubricSource = None, **options: Unpack[Making]) -> Run:
    """Generate, critique and repair until an image passes or a limit is reached."""
    request = request_from(options, Making, brief=brief, guideline=guideline, rubric=rubric)
    return _perform(runs.start(_workspace(options), request), options)


def resume(
    id: str, *, note: str = "", start: int | None = None, image: File | None = None, **options: Unpack[Making]
) -> Run:
    """Finish a run that was cut short, or give a finished one more attempts. What is not given stays as it was."""
    changes, picture = _fields(options, Making), Picture(image) if image else None
    return _perform(runs.resume(_workspace(options), id, picture, note=note or None, start=start, **changes), options)


def check(
    images: File | Iterable[File],
    guideline: GuidelineSource = None,
    rubric: RubricSource = None,
    *,
    brief: str = "",
    export: File | None = None,
    ray: str | None = None,
    **options: Unpack[Judging],
) -> Critiques:
    """A critique of each image, given as files, folders or sheets. `export` names a zip for those that pass."""
    items, skipped = gather([images] if isinstance(images, File) else images, brief or "")
    if export:
        exporting.check_name(Path(export))
    checker = Checker(setup := _prepare(options, guideline, rubric), items, skipped)
    critiques = _perform(checker.check(ray), options)
    if export:
        ids = [id for id, critique in zip(checker.run_ids, critiques, strict=True) if not critique.error]
        firsts = {setup.workspace.library.of_run(id)[1].id for id in ids}
        _perform(exporting.export(setup.workspace, ids, Path(export), Contents(format=None), firsts), options)
    return critiques


def rules(guideline: GuidelineSource, **options: Unpack[Judging]) -> Guideline:
    """The guideline as it is read. With the `openai` judge, that model checks the reading."""
    judge, read = request_from(options, Judging).judge, Catalog.at(options.get("workspace")).guideline(guideline)
    return _perform(tools.proofread(_workspace(options), read, judge), options) if judge.name == "openai" else read


def brand(
    guide: File | None = None,
    *,
    name: str | None = None,
    approved: File | Iterable[File] = (),
    rejected: File | Iterable[File] = (),
    **options: Unpack[JudgeChoice],
) -> Brand:
    """Import a guide with its pictures, or write a guideline from pictures alone, and prove its checklist on them."""
    request, workspace = request_from(options, JudgeChoice), _workspace(options)
    sources = [Path(guide) if Path(guide).is_dir() else workspace.catalog.guideline_path(guide)] if guide else []
    sides = ([Path(path) for path in ([side] if isinstance(side, File) else side)] for side in (approved, rejected))
    importer = Importer(workspace, critic_of(workspace, request.judge), _watch(options))
    imported = importer.run(sources, name or "", *sides)
    setup = prepare(workspace, request.replace(guideline=(path := workspace.catalog.find("guideline", imported.name))))
    return Brand(setup.standard.guideline, path, imported.offers, _perform(prove(setup), options), imported.notes)


def batch(
    sheet: File,
    guideline: GuidelineSource = None,
    rubric: RubricSource = None,
    *,
    trial: bool = False,
    redo: Collection[int] = (),
    ray: str | None = None,
    **options: Unpack[Making],
) -> list[Run]:
    """A run for each brief of a CSV or Excel sheet. Called again, it does only what is still to do."""
    plan = Batch(_workspace(options), Path(sheet), request_from(options, Making, guideline=guideline, rubric=rubric))
    made = _perform(plan.job(plan.due(trial=trial, redo=redo), ray), options)
    return [run for run in made if run.stopped] if trial else made


def export(
    runs: str | Run | Iterable[str | Run],
    to: File,
    *,
    format: str = "png",
    rejects: bool = True,
    prompts: bool = True,
    costs: bool = True,
    **options: Unpack[Common],
) -> Export:
    """Write a zip of the runs' images that pass now. Gives the runs as its log tells them, and what is `left_out`."""
    ids = [run.id if isinstance(run, Run) else run for run in ([runs] if isinstance(runs, str | Run) else runs)]
    contents = Contents(format=format, rejects=rejects, prompts=prompts, costs=costs, **_fields(options, Common))
    return _perform(exporting.export(_workspace(options), ids, Path(to), contents), options)


def regrade(
    image: File, guideline: GuidelineSource, to: File, *, variant: str | None = None, workspace: File | None = None
) -> Critique:
    """Move an image onto the palette of the variant that fits it, and give the measurements of the result."""
    setup = _prepare({"judge": "measured", "variant": variant, "workspace": workspace}, guideline, None)
    return tools.regrade(setup, Picture(image), Path(to))


def agreement(
    sheet: File,
    guideline: GuidelineSource = None,
    rubric: RubricSource = None,
    *,
    apply: bool = True,
    **options: Unpack[Judging],
) -> Agreement:
    """Compare the critic with the ratings in a sheet, and keep fitted thresholds if they win."""
    ratings, setup = read_ratings(Path(sheet)), _prepare(options, guideline, rubric)
    found = _perform(compare_with(setup, ratings), options)
    return apply_fit(setup, found) if apply else found


def override(
    image: File,
    guideline: GuidelineSource = None,
    rubric: RubricSource = None,
    *,
    criterion: str | None = None,
    status: str | None = None,
    score: int | None = None,
    note: str = "",
    brief: str = "",
    **options: Unpack[Judging],
) -> Critique:
    """Have the last word on a criterion or on the score. It holds for this image under this guideline."""
    word = valid(Override, criterion=criterion, status=status, score=score, note=note, brief=brief or "")
    return _perform(tools.override(_prepare(options, guideline, rubric), Picture(image), word), options)


def purge(**options: Unpack[Common]) -> Waste:
    """Remove the deleted images and the unused drafts for good. The question that needs a `yes` gives their size."""
    _fields(options, Common)
    return _perform(exporting.purge(_workspace(options)), options)


def request_from(options: Mapping[str, Any], known: type, **fields: Any) -> Request:
    return Request().changed(**_fields(options, known), **fields)


def _fields(options: Mapping[str, Any], known: type) -> dict[str, Any]:
    """The fields of a `Request` that these keyword options give."""
    if unknown := options.keys() - known.__annotations__.keys():
        raise TypeError(f"Unknown option: {min(unknown)}")
    fields = {name: value for name, value in options.items() if name in Request.model_fields}
    judge = {name: options.get(f"judge_{name}") for name in ("model", "base_url")}
    if options.get("judge") or any(judge.values()):
        fields["judge"] = Backend(name=options.get("judge") or ("openai" if judge["base_url"] else "local"), **judge)
    generator = {name: options.get(name) for name in ("model", "base_url", "prompt_node")}
    loras = options.get("lora") or ()
    generator["lora"] = "\n".join(map(str, [loras] if isinstance(loras, File) else loras)) or None
    generator["workflow"] = str(Path(path).expanduser().absolute()) if (path := options.get("workflow")) else None
    if options.get("generator") or any(generator.values()):
        fields["generator"] = Backend(name=options.get("generator") or "auto", **generator)
    return fields


def _workspace(options: Mapping[str, Any]) -> Workspace:
    return Workspace(options.get("workspace"))


def _prepare(options: Mapping[str, Any], guideline: GuidelineSource, rubric: RubricSource) -> Setup:
    return prepare(_workspace(options), request_from(options, Judging, guideline=guideline, rubric=rubric))


def _watch(options: Mapping[str, Any]) -> Watch:
    watch = copy(options.get("watch") or Watch())
    if yes := options.get("yes"):
        watch.ask = yes if callable(yes) else lambda _: True
    return watch


def _perform(job: Job[T], options: Mapping[str, Any]) -> T:
    job.confirm(watch := _watch(options))
    return job.run(watch)
