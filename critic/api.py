"""The Python API. Each command is one of these functions."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Unpack

from critic.critique import Critique, Override
from critic.critique.agreement import Agreement
from critic.critique.proofreading import proofread
from critic.critique.standard import clean_brief
from critic.errors import InputError
from critic.files import write_whole
from critic.guideline import Guideline
from critic.images import Picture, encode
from critic.judges.openai import OpenAIJudge
from critic.options import File, GuidelineSource, JudgeChoice, Judging, Making, Options, RubricSource
from critic.records import valid
from critic.refine import Job
from critic.refine.job import FINISHED
from critic.watch import Watch
from critic.workspace import Run, Runner, Workspace, cluster
from critic.workspace import export as exporting
from critic.workspace.audit import Audit, gather
from critic.workspace.batch import Batch
from critic.workspace.brands.importing import Importer
from critic.workspace.brands.proving import Proving
from critic.workspace.brands.report import Brand
from critic.workspace.ratings import Comparison, read_ratings

IMAGE_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}


def run(brief: str, guideline: GuidelineSource = None, rubric: RubricSource = None, **options: Unpack[Making]) -> Run:
    """Generate, critique and repair until an image passes or a limit is reached."""
    given = Options(options, Making)
    return given.downloading(lambda: Runner(given.workspace, given.watch).start(given.order(brief, guideline, rubric)))


def resume(
    id: str,
    *,
    note: str = "",
    start: int | None = None,
    attempts: int | None = None,
    budget: float | None = None,
    workspace: File | None = None,
    watch: Watch | None = None,
) -> Run:
    """Finish a run that was cut short, or give a finished one more attempts, with a note on what to change."""
    given = Options({"attempts": attempts, "budget": budget, "workspace": workspace, "watch": watch}, Making)
    before, order = given.workspace.runs.get(id), given.workspace.runs.order(id)
    if note or start or before.stopped in FINISHED:
        job = order.job.continued(before.attempts, note=note, start=start, **given.limits())
    else:
        job = valid(Job, **order.job.model_dump() | given.limits())
    return Runner(given.workspace, given.watch).resume(id, order.model_copy(update={"job": job}))


def check(
    images: File | Iterable[File],
    guideline: GuidelineSource = None,
    rubric: RubricSource = None,
    *,
    brief: str = "",
    ray: str | None = None,
    **options: Unpack[Judging],
) -> list[Critique]:
    """A critique of each image, given as files, folders or sheets with the columns `image` and `brief`."""
    given = Options(options, Judging)
    items = gather([images] if isinstance(images, File) else images, brief or "")

    def work() -> list[Critique]:
        terms = given.terms(guideline, rubric)
        audit = Audit.of(given.workspace, items, terms)
        given.confirm_cost(audit.worst_cost(), len(items), "images")
        return audit.run(given.watch, cluster.auditing(ray, terms.judge) if ray else None)

    return given.downloading(work)


def rules(guideline: GuidelineSource, **options: Unpack[Judging]) -> Guideline:
    """The guideline as it is read. With the `openai` judge, that model checks the reading."""
    given = Options(options, Judging)
    read, judge = given.shelf.guideline(guideline), given.terms(None, None).judge
    return proofread(read, OpenAIJudge(judge), given.watch) if judge.name == "openai" else read


def brand(
    guide: File | None = None,
    *,
    name: str | None = None,
    approved: File | Iterable[File] = (),
    rejected: File | Iterable[File] = (),
    **options: Unpack[JudgeChoice],
) -> Brand:
    """Import a guide with its pictures, or write a guideline from pictures alone, and prove its checklist on them."""
    given = Options(options, JudgeChoice)
    sources = [Path(guide) if Path(guide).is_dir() else given.shelf.guideline_path(guide)] if guide else []
    ours, others = ([Path(p) for p in ([side] if isinstance(side, File) else side)] for side in (approved, rejected))

    def work() -> Brand:
        critic = given.workspace.critic(given.terms(None, None).judge)
        imported = Importer(given.workspace, critic, given.watch).run(sources, name or "", ours, others)
        path = given.workspace.shelf.find("guideline", imported.name)
        standard = given.workspace.standard(given.terms(path, None))
        proving, pictures = Proving(standard, critic), standard.references
        given.confirm_cost(proving.worst_cost(), len(pictures.approved + pictures.rejected), "pictures")
        return Brand(standard.guideline, path, imported.offers, proving.run(given.watch), imported.notes)

    return given.downloading(work)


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
    given = Options(options, Making)

    def work() -> list[Run]:
        plan = Batch(given.workspace, Path(sheet), given.order(Path(sheet).name, guideline, rubric))
        rows = plan.due(trial=trial, redo=redo)
        given.confirm_cost(plan.worst_cost(rows), len(rows), "briefs")
        runs = plan.run(rows, given.watch, *(cluster.performing(ray) if ray else ()))
        return [run for run in runs if run.stopped] if trial else runs

    return given.downloading(work)


def export(
    runs: str | Run | Iterable[str | Run], to: File, *, format: str = "png", workspace: File | None = None
) -> list[Run]:
    """Write a zip of the runs' passing images and critique logs. Gives the runs as the log tells them."""
    ids = [run.id if isinstance(run, Run) else run for run in ([runs] if isinstance(runs, str | Run) else runs)]
    return exporting.export(Workspace(workspace), ids, Path(to), format)


def regrade(
    image: File, guideline: GuidelineSource, to: File, *, variant: str | None = None, workspace: File | None = None
) -> Critique:
    """Move an image onto the palette of the variant that fits it, and give the measurements of the result."""
    from critic.color.regrade import regrade as onto

    given = Options({"judge": "measured", "variant": variant, "workspace": workspace}, Judging)
    terms, source, target = given.terms(guideline, None), Picture(image), Path(to)
    standard, critic = given.workspace.standard(terms), given.workspace.critic(terms.judge)
    if len(standard.choices) > 1:
        standard = standard.keeping(critic.critique(source, standard).variant)
    if not (swatches := standard.in_force.palette):
        raise InputError(f"The guideline {standard.guideline.name} has no palette to regrade onto.")
    if not (format := IMAGE_FORMATS.get(target.suffix.lower())):
        raise InputError(f"The name {target.name} must end in {', '.join(IMAGE_FORMATS)}.")
    if target.resolve() == source.path.resolve():
        raise InputError(f"Regrading would overwrite the original {target.name}. Give another name.")
    closed = standard.in_force.closed_palette
    pixels = onto(source.image, closed.swatches, closed.tolerance) if closed else onto(source.image, swatches)
    write_whole(target, encode(pixels, format, generated=source.generated))
    return critic.critique(Picture(target), standard)


def agreement(
    sheet: File,
    guideline: GuidelineSource = None,
    rubric: RubricSource = None,
    *,
    apply: bool = True,
    **options: Unpack[Judging],
) -> Agreement:
    """Compare the critic with the ratings in a sheet, and keep fitted thresholds if they win."""
    given, ratings = Options(options, Judging), read_ratings(Path(sheet))

    def work() -> Agreement:
        comparison = Comparison(given.workspace, ratings, given.terms(guideline, rubric))
        given.confirm_cost(comparison.audit.worst_cost(), len(ratings), "images")
        found = comparison.run(given.watch)
        return comparison.apply(found) if apply else found

    return given.downloading(work)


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
    given, picture, brief = Options(options, Judging), Picture(image), clean_brief(brief or "")
    word = valid(Override, criterion=criterion, status=status, score=score, note=note, brief=brief)
    terms = given.terms(guideline, rubric)
    standard, critic = given.workspace.standard(terms), given.workspace.critic(terms.judge)
    ids = dict.fromkeys(check.id for each in standard.choices for check in each.checks(brief)) if criterion else {}
    if criterion and criterion not in ids:
        raise InputError(f"There is no criterion {criterion!r}. The ids are {', '.join(ids)}.")
    given.workspace.override(picture, standard.guideline.name, word)
    return critic.critique(picture, standard, brief, given.watch)
