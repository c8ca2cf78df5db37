"""A sheet of briefs. Each row is a run whose id follows from the row, so the same batch again goes on where it was."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from critic import sheets
from critic.critique import Standard
from critic.errors import CancelledError, CriticError, InputError
from critic.generators import open_generator
from critic.guideline.measures import Size
from critic.records import fingerprint, valid
from critic.refine import Job, worst_cost
from critic.refine.job import FINISHED
from critic.watch import Watch
from critic.workspace.audit import SIDE_BY_SIDE
from critic.workspace.orders import Order
from critic.workspace.runner import Runner
from critic.workspace.runs import Run
from critic.workspace.store import Workspace

TRIAL = 3
SEED_STRIDE = 10_000  # More than all the candidates of one run.
Perform = Callable[[Runner, Run, Order, Standard], Run]


def parse_size(text: str) -> Size:
    if not (
        match := re.fullmatch(
            r"\s*(\d{1,5})\s*(?:px)?\s*(?:[x×*]|by)\s*(\d{1,5})\s*(?:px|pixels)?\s*", text, re.IGNORECASE
        )
    ):
        raise InputError(f"The size {text!r} is not a width and a height in pixels, such as 1200x630.")
    return int(match[1]), int(match[2])


@dataclass(frozen=True)
class Row:
    number: int  # From 1, among the briefs.
    blank: Run  # The run before any work. It holds the error of a row that cannot be run.
    order: Order | None = None
    standard: Standard | None = None


class Batch:
    def __init__(self, workspace: Workspace, sheet: Path, order: Order) -> None:
        """`order` holds what the rows have in common. Its brief is unused, and a budget that it states is for all."""
        self.workspace, self.sheet = workspace, sheet
        self.generator = open_generator(order.generator)
        # Naming the generator outright is what keeps a batch from falling back.
        self.order = order.model_copy(
            update={"generator": order.generator.model_copy(update={"name": self.generator.name})}
        )
        self.critic = workspace.critic(order.terms.judge)
        self._standards = {"": workspace.standard(order.terms)}
        self._seen: Counter[str] = Counter()
        rows = sheets.read_sheet(sheet, ["brief"], ["name", "size", "guideline"])
        self.rows = [self._plan(number, row) for number, row in enumerate(rows, 1)]

    def state(self, row: Row) -> Run:
        return self.workspace.runs.get(row.blank.id) if row.order and row.blank.id in self.workspace.runs else row.blank

    def due(self, *, trial: bool = False, redo: Collection[int] = ()) -> list[Row]:
        """The rows that need work: the unfinished ones, the first few for a trial, or just those to redo."""
        if unknown := set(redo) - {row.number for row in self.rows}:
            raise InputError(f"There is no brief {min(unknown)} to redo: {self.sheet.name} has {len(self.rows)}.")
        rows = [row for row in self.rows if row.order][: TRIAL if trial else None]
        if redo:
            return [self._going_on(row, redo=True) for row in rows if row.number in redo]
        return [self._going_on(row) for row in rows if not self._finished(row)]

    def worst_cost(self, rows: Sequence[Row]) -> float:
        return min(self._unchecked_cost(rows), self._budget)

    def run(self, rows: Sequence[Row], watch: Watch, perform: Perform | None = None, workers: int = 0) -> list[Run]:
        """Work through `rows`, and give the runs of all rows. `perform` and `workers` have them made elsewhere."""
        if rows and not perform:
            self.generator.prepare(watch)
            self.critic.prepare(self._standards[""], rows[0].blank.brief, watch)
        remote = self.generator.abilities.remote or self.critic.remote
        # Where the budget could run out, rows go one by one, so that each knows what is left.
        workers = 1 if self._unchecked_cost(rows) > self._budget else workers or (SIDE_BY_SIDE if remote else 1)
        done: dict[int, Run] = {}

        def work(row: Row) -> None:
            ended = list(done.values())
            lasting = next((run.error for run in ended if run.error and run.faults and run.faults[-1].lasting), None)
            done[row.number] = self._perform(row, watch, perform or self._here, lasting)

        if rows:
            watch.report(f"Finished 0 of {len(rows)} briefs", 0)
        with ThreadPoolExecutor(workers) as pool:
            for count, future in enumerate(as_completed([pool.submit(work, row) for row in rows]), 1):
                future.result()
                if not watch.stop.is_set():
                    watch.report(f"Finished {count} of {len(rows)} briefs", count / len(rows))
        return self._with_outliers([done.get(row.number) or self.state(row) for row in self.rows])

    @property
    def _budget(self) -> float:
        return self.order.job.budget if "budget" in self.order.job.model_fields_set else float("inf")

    def _unchecked_cost(self, rows: Sequence[Row]) -> float:
        return sum(
            worst_cost(r.order.job, r.standard, self.generator, self.critic) for r in rows if r.order and r.standard
        )

    def _plan(self, number: int, row: sheets.Row) -> Row:
        shared, terms = self.order.job, self.order.terms
        seed = shared.seed if "seed" in shared.model_fields_set else None
        settings = (
            shared.candidates,
            shared.size,
            seed,
            self.order.generator.model_dump(),
            terms.model_dump(include={"guideline"}) | ({"variant": terms.variant.casefold()} if terms.variant else {}),
        )
        content = fingerprint(self.sheet.name, sorted((k, v) for k, v in row.cells.items() if v), settings)
        self._seen[content] += 1
        key = fingerprint(content, self._seen[content])
        blank = Run(id=f"batch-{key[:14]}", name=row["name"], brief=row["brief"], generator=self.generator.name)
        try:
            if row.fault:
                raise InputError(row.fault)
            if name := row["guideline"]:
                terms = terms.model_copy(
                    update={"guideline": self.workspace.shelf.find("guideline", name, self.sheet.absolute().parent)}
                )
            if name not in self._standards:
                self._standards[name] = self.workspace.standard(terms)
            standard = self._standards[name].for_run()
            own = {
                "brief": row["brief"],
                "size": parse_size(row["size"]) if row["size"] else shared.size,
                "seed": int(key[:7], 16) if seed is None else (seed + (number - 1) * SEED_STRIDE) % 2**32,
            }
            job = valid(Job, **shared.model_dump() | own)
        except InputError as error:
            return Row(number, _failed(blank, row.fault or f"Row {row.number} of {self.sheet.name}: {error}"))
        blank = blank.model_copy(update={"notice": self._standards[name].run_notice or None})
        return Row(number, blank, self.order.model_copy(update={"job": job, "terms": terms}), standard)

    def _finished(self, row: Row) -> bool:
        run = self.state(row)
        if not (row.order and row.standard) or run.stopped not in FINISHED:
            return False
        before, now = self.workspace.runs.standard(run.id), row.standard
        ordered = self.workspace.runs.order(run.id)
        same = (before.guideline.text, before.rubric, before.pass_mark) == (
            now.guideline.text,
            now.rubric,
            now.pass_mark,
        )
        same_judge = ordered.terms.judge.model_dump() == row.order.terms.judge.model_dump()
        return same and same_judge and (run.passed or ordered.job.attempts >= row.order.job.attempts)

    def _going_on(self, row: Row, *, redo: bool = False) -> Row:
        run = self.state(row)
        if not run.attempts or not row.order:
            return row
        first = run.attempts[-1].number + 1 if redo else self.workspace.runs.order(run.id).job.first
        order = row.order.model_copy(update={"job": row.order.job.model_copy(update={"first": first})})
        return Row(row.number, row.blank, order, row.standard)

    def _here(self, runner: Runner, run: Run, order: Order, standard: Standard) -> Run:
        return runner.loop(run, order, standard, self.generator, self.critic)

    def _perform(self, row: Row, watch: Watch, perform: Perform, lasting: str | None) -> Run:
        assert row.order and row.standard
        run, own = self.state(row), watch.part()
        if lasting:
            return _failed(run, lasting)
        job = row.order.job.model_copy(update={"budget": min(row.order.job.budget, self._budget - watch.spent)})
        try:
            own.report("Starting")
            return perform(Runner(self.workspace, own), run, row.order.model_copy(update={"job": job}), row.standard)
        except CancelledError:
            return run.model_copy(update={"stopped": "cancelled"})
        except CriticError as error:
            return _failed(run, str(error))

    def _with_outliers(self, runs: list[Run]) -> list[Run]:
        strays = self.critic.likeness.outliers([run.best.image for run in runs if run.best])
        return [run.model_copy(update={"outlier": bool(run.best and run.best.image in strays)}) for run in runs]


def _failed(run: Run, error: str) -> Run:
    return run.model_copy(update={"stopped": "error", "error": error})
