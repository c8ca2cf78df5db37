"""What leaves the library, and what is removed from it for good."""

from collections.abc import Collection, Sequence
from pathlib import Path

from critic.errors import InputError
from critic.jobs.job import Job
from critic.jobs.rescoring import follow_references
from critic.reports.export import Contents, Export, write_export
from critic.watch import Watch
from critic.workspace import Workspace, purging


def export(
    workspace: Workspace, runs: Sequence[str], to: Path, contents: Contents, only: Collection[int] | None = None
) -> Job[Export]:
    """A zip of the runs' images that pass now or are approved. `only` narrows them down to these in the library."""

    check_name(to)

    def work(watch: Watch) -> Export:
        follow_references(workspace, runs, watch)
        return write_export(workspace, runs, to, contents, only)

    return Job(workspace, work)


def check_name(to: Path) -> None:
    if to.suffix.lower() != ".zip":
        raise InputError(f"An export is a zip file, so its name must end in .zip, which {to.name} does not.")


def purge(workspace: Workspace) -> Job[purging.Waste]:
    waste = purging.find_waste(workspace)
    warning = f"This removes {waste}, for good." if waste.files or waste.deleted or waste.drafts else ""
    return Job(workspace, lambda watch: purging.purge(workspace, waste), warning=warning)
