"""Each command calls the API, and says what to print and how to exit."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from critic import api
from critic.cli import text
from critic.critique import Critique
from critic.errors import InputError, UnavailableError
from critic.files import write_whole
from critic.reports import findings
from critic.reports.agreement import in_sentences
from critic.reports.pages import render
from critic.traits import network
from critic.watch import Watch
from critic.workspace import Run, Workspace

SERVICE_PORT = 8001


class Outcome(NamedTuple):
    data: Any
    lines: Iterable[str]
    status: int = 0


def studio(workspace: str | None, port: int | None, host: str, no_browser: bool) -> Outcome:
    from critic.studio import launch

    with suppress(UnavailableError):  # The studio says so where it is needed.
        network.prepare()
    launch(Workspace(workspace), host=host, port=_port(port), open_browser=not no_browser)
    return Outcome({}, [])


def serve(port: int | None, host: str, guideline: str | None, rubric: str | None, yes: bool, **options: Any) -> Outcome:
    import uvicorn

    from critic.service import build

    request = api.request_from(options, api.Judging, guideline=guideline, rubric=rubric)
    app = build(Workspace(options["workspace"]), request, host, yes=yes)
    uvicorn.run(app, host=host, port=_port(port) or SERVICE_PORT, access_log=False)
    return Outcome({}, [])


def run(**options: Any) -> Outcome:
    return _told(api.run(**options))


def resume(**options: Any) -> Outcome:
    return _told(api.resume(**options))


def batch(contact_sheet: str | None, **options: Any) -> Outcome:
    runs = api.batch(**options)
    if contact_sheet:
        write_whole(_page(contact_sheet), render("contact", runs=runs))
    return Outcome([run.model_dump(mode="json") for run in runs], text.batch_lines(runs), max(map(_run_status, runs)))


def check(report: list[str], maps: str | None, **options: Any) -> Outcome:
    if any(Path(name).resolve() == Path(source).resolve() for name in report for source in options["images"]):
        raise InputError("The report would overwrite the list of images. Give it another name.")
    for name in report:
        findings.report([], Path(name).suffix)  # A wrong ending is refused before the work, not after it.
    guideline = api.rules(options["guideline"], workspace=options["workspace"]) if maps else None
    if guideline and not guideline.closed_palette:
        raise InputError("Maps of the off-palette areas need a guideline with a closed palette.")
    critiques = api.check(**options)
    for name in report:
        write_whole(
            Path(name), findings.report(critiques, Path(name).suffix, _about(options), skipped=critiques.skipped)
        )
    if maps and guideline:
        findings.write_maps(critiques, guideline, Path(maps))
    for name, each in findings.skipped_names(critiques, critiques.skipped):
        options["watch"].tell(f"Skipped {name}: {each.reason}")  # On stderr, where `--json` tells of them too.

    def lines() -> Iterable[str]:
        for critique in critiques:
            yield from text.critique_lines(critique, full=len(critiques) == 1)
        yield findings.summary(critiques, critiques.skipped)
        if options["export"]:
            yield f"Wrote {options['export']} with the images that pass, each once, and their critique logs."

    return Outcome([critique.model_dump(mode="json") for critique in critiques], lines(), max(map(_status, critiques)))


def rules(to: str | None, **options: Any) -> Outcome:
    if to and Path(to).exists():
        raise InputError(f"{to} exists already. Give the Markdown another name.")
    read = api.rules(**options)
    if to:
        write_whole(Path(to), read.text.encode())
    return Outcome(read.summary(), text.guideline_lines(read))


def brand(**options: Any) -> Outcome:
    made = api.brand(**options)
    unjudged = any(critique.error for critique in (*made.proof.approved, *made.proof.rejected))
    return Outcome(made.summary(), text.brand_lines(made), 2 * unjudged)


def regrade(**options: Any) -> Outcome:
    critique = api.regrade(**options)
    measured = (f"  {result.evidence}" for result in critique.criteria if result.source == "measured")
    return Outcome(critique.model_dump(mode="json"), [f"Wrote {critique.image}", *measured])


def export(to: str, **options: Any) -> Outcome:
    made = api.export(to=to, **options)
    lines = [f"Wrote {to} with {len(made.images)} image{'s' * (len(made.images) != 1)} and the critique log."]
    empty = [id for id in options["runs"] if not any(run.id == id and run.passed for run in made)]
    lines += [*map(str, made.left_out), *(f"Nothing passed in the run {id}." for id in empty)]
    left_out = [each.model_dump() for each in made.left_out]
    data = {
        "to": str(Path(to).absolute()),
        "images": made.images,
        "runs": [run.id for run in made],
        "left_out": left_out,
    }
    return Outcome(data, lines, 2 if any(each.damaged for each in made.left_out) else int(bool(empty)))


def purge(**options: Any) -> Outcome:
    waste = api.purge(**options)
    return Outcome({"deleted": waste.deleted, "drafts": waste.drafts, "bytes": waste.size}, [f"Removed {waste}."])


def agreement(report: str | None, **options: Any) -> Outcome:
    page = _page(report) if report else Workspace(options["workspace"]).folder / "agreement.html"
    found = api.agreement(**options)
    write_whole(page, render("agreement", agreement=found, findings=in_sentences(found)))
    worst = (f"  {point.image}: you gave {point.rating:g}, and the critic {point.score}" for point in found.worst)
    lines = [*in_sentences(found), f"The plot and the worst disagreements are in {page}", *worst]
    return Outcome(found.model_dump(mode="json") | {"plot": str(page)}, lines, 2 if found.skipped else 0)


def override(**options: Any) -> Outcome:
    critique = api.override(**options)
    return Outcome(critique.model_dump(mode="json"), text.critique_lines(critique), _status(critique))


def doctor(workspace: str | None, trial: bool, model: str | None, judge_model: str | None, watch: Watch) -> Outcome:
    from critic.jobs.doctor import examine
    from critic.jobs.trial import try_machine

    if trial:
        tried = try_machine(model, judge_model, watch)
        return Outcome(tried.model_dump(mode="json"), tried.lines(), 2 if tried.error else int(not tried.subject_seen))
    if model or judge_model:
        raise InputError("A model is named only for a trial: add --try.")
    found = examine(Workspace(workspace))
    return Outcome(found.model_dump(mode="json"), found.lines())


def _about(options: dict[str, Any]) -> str:
    """What an audit's page says of itself. It names no folder of this machine but the checked one."""
    sources, guideline = ", ".join(Path(each).resolve().name for each in options["images"][:5]), options["guideline"]
    judge = options["judge_model"] or options["judge"] or ("openai" if options["judge_base_url"] else "local")
    against = f" against {Path(guideline).stem}" if guideline else ""
    return f"{sources}{against}, by the judge {judge} on {datetime.now():%d %B %Y}."


def _told(run: Run) -> Outcome:
    return Outcome(run.model_dump(mode="json"), text.run_lines(run), _run_status(run))


def _status(critique: Critique) -> int:
    return 2 if critique.error else 0 if critique.image_pass else 1


def _run_status(run: Run) -> int:
    if run.stopped == "waiting":
        return int(not run.passed)
    return _status(run.best) if run.best and run.stopped not in ("error", "cancelled", None) else 2


def _page(name: str) -> Path:
    if Path(name).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{name} is to be a page, so its name must end in .html.")
    return Path(name).absolute()


def _port(port: int | None) -> int | None:
    if port is not None and not 0 < port < 2**16:
        raise InputError(f"The port must be from 1 to 65535, not {port}.")
    return port
