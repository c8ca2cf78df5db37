"""Importing a brand and proving its checklist, as tasks."""

from collections.abc import Callable, Sequence
from pathlib import Path

from critic.workspace.brands.importing import Imported, Importer
from critic.workspace.brands.proving import Proof, Proving
from critic.workspace.desk.desk import Desk
from critic.workspace.desk.rescoring import PAUSE
from critic.workspace.desk.tasks import Task, price
from critic.workspace.orders import Terms

IMPORT = "import"


def start_import(desk: Desk, terms: Terms, paths: Sequence[Path], then: Callable[[str], object]) -> None:
    """The task's result is the `Imported`. `then` is given the guideline's name."""

    def work(task: Task) -> Imported:
        imported = Importer(desk.workspace, desk.critic(terms, task), task.watch).run(paths)
        try:
            follow_proof(desk, terms.model_copy(update={"guideline": imported.name}), wanted=True)
        finally:
            then(imported.name)
        return imported

    desk.tasks.add(IMPORT, Task("files", work))


def proof_slot(guideline: str) -> str:
    return f"proof {guideline}"


def follow_proof(desk: Desk, terms: Terms, *, wanted: bool = False) -> Task:
    """Keep the guideline's `Proof` up to date.

    Merely opening its page starts no model: that takes an action, which passes `wanted`, or a change since then.
    """
    standard, slot = desk.standard(terms), proof_slot(str(terms.guideline))
    begun = wanted or desk.tasks.get(slot) is not None

    def ask() -> str:
        proving = Proving(standard, desk.critic(terms))
        return price(proving.worst_cost()) or ("" if begun or proving.known else "It can take a minute.")

    def work(task: Task) -> Proof:
        task.watch.stop.wait(PAUSE)
        return Proving(standard, desk.critic(terms, task)).run(task.watch)

    return desk.tasks.follow(slot, desk.stamp(terms), work, ask)
