"""A sheet of briefs. Each row is a run, which is found again by its identity, so a batch goes on where it was."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from critic import sheets
from critic.errors import CancelledError, CriticError, InputError
from critic.generators import generator_key, generator_name, open_generator
from critic.jobs import cluster, runs
from critic.jobs.audit import SIDE_BY_SIDE
from critic.jobs.job import Job
from critic.jobs.request import Request
from critic.jobs.setup import Setup, prepare
from critic.records import fingerprint
from critic.refine.records import FINISHED
from critic.watch import Watch
from critic.workspace import Run, Workspace, ledger
from critic.workspace.images import is_intact

TRIAL = 3
SEED_STRIDE = 10_000  # More than all the candidates of one run.
UPLOADS = "sheets"  # The workspace's folder for the sheets that were opened in the studio.


@dataclass(frozen=True)
class Row:
    number: int  # From 1, among the briefs.
    blank: Run  # The run before any work. It holds the error of a row that cannot be run.
    identity: str = ""
    setup: Setup | None = None


class Batch:
    def __init__(self, workspace: Workspace, sheet: Path, request: Request) -> None:
        """`request` holds what the rows have in common. This only reads."""
        # Naming the generator outright is what keeps a batch from falling back.
        request = request.replace(generator=request.generator.replace(name=generator_name(request.generator)))
        if request.generator.name == "manual":
            raise InputError("A batch needs a generator that draws by itself. Bring pictures to single runs instead.")
        self.workspace, self.sheet, self.setup = workspace, sheet, prepare(workspace, request)
        rows = sheets.read_sheet(sheet, ["brief"], ["name", "size", "guideline"])
        self.note = rows.note
        # An upload has no place to be known by, so its rows go by their guideline and their cells alone.
        uploaded = sheet.resolve().is_relative_to(workspace.folder / UPLOADS)
        text = "\n".join(repr(sorted(row.cells.items())) for row in rows)
        self._identity = None if uploaded else workspace.identities.of_file("sheet", sheet, text)
        self._sheet_id = self._identity.id if self._identity else UPLOADS
        self.id = fingerprint(text if uploaded else self._sheet_id, self.setup.standard.identity)
        self._setups, self._seen, self._unclaimed = {"": self.setup}, Counter[str](), _unclaimed(workspace)
        self.rows = [self._plan(number, row) for number, row in enumerate(rows, 1)]

    def state(self, row: Row) -> Run:
        return self.workspace.runs.get(row.blank.id) if row.blank.id in self.workspace.runs else row.blank

    def due(self, *, trial: bool = False, redo: Collection[int] = ()) -> list[Row]:
        """The rows that need work: the unfinished ones, the first few for a trial, or just those to redo."""
        if unknown := set(redo) - {row.number for row in self.rows}:
            raise InputError(f"There is no brief {min(unknown)} to redo: {self.sheet.name} has {len(self.rows)}.")
        due = []
        for row in [row for row in self.rows if row.setup][: TRIAL if trial else None]:
            assert row.setup
            run = self.state(row)
            if row.number in redo if redo else not _finished(run, row.setup):
                first = runs.next_number(self.workspace, run) if redo else run.first
                request = row.setup.request.replace(first=first, afresh=first > 1)
                if request.budget is not None:  # It is for this pass, whatever the row has cost before.
                    request = request.replace(budget=run.spent + request.budget)
                due.append(replace(row, setup=replace(row.setup, request=request)))
        return due

    def whole_cost(self) -> float:
        """The worst case of all rows, from the start."""
        worst = sum(runs.cost_of(row.setup, Run(brief=row.blank.brief)) for row in self.rows if row.setup)
        return worst if self.setup.request.budget is None else min(worst, self.setup.request.budget)

    def job(self, rows: Sequence[Row], ray: str | None = None) -> Job[list[Run]]:
        """Work through these rows. The result has the runs of all rows."""
        cost = worst = sum(runs.cost_of(row.setup, self.state(row)) for row in rows if row.setup)
        if (budget := self.setup.request.budget) is not None:  # A pass that was cut short has used some of it.
            cost = max(min(worst, budget - ledger.total(self.workspace.database, "batch", self.id)), 0.0)
        return self.setup.job(
            # Where the budget could run out, rows go one by one, so that each can use all that is left.
            lambda watch: self._run(rows, watch, ray, one_by_one=cost < worst),
            drawing=True,
            cost=cost,
            least=max((runs.least_cost(row.setup, self.state(row)) for row in rows[:1] if row.setup), default=0),
            count=len(rows),
            things="briefs",
            batch_id=self.id,
            if_stopped=lambda: [run.replace(stopped=run.stopped or "cancelled") for run in map(self.state, self.rows)],
        )

    def _run(self, rows: Sequence[Row], watch: Watch, ray: str | None, *, one_by_one: bool) -> list[Run]:
        self._keep_identities()
        if self.note:
            watch.report(self.note)
        critic, backends = self.setup.critic, [row.setup.generator for row in rows if row.setup]
        # Rows whose guidelines name other LoRAs take turns, with one model in memory.
        opened = lru_cache(maxsize=1)(partial(open_generator, large_judge=self.setup.large_judge))
        alike = len(set(backends)) == 1
        on_cluster = None
        workers = SIDE_BY_SIDE if alike and (opened(backends[0]).abilities.remote or critic.remote) else 1
        if ray:
            on_cluster, workers = cluster.player(ray)
        elif rows:
            opened(backends[0]).prepare(watch)
            critic.prepare(self.setup.standard, rows[0].blank.brief, watch)
        done: dict[int, Run] = {}
        halts: list[str] = []  # A back end that cannot work would fail every other row too.

        def work(row: Row) -> None:
            assert row.setup
            run = self.state(row)
            try:
                watch.part().report("Starting")
                if halts:
                    raise CriticError(halts[0])
                generator = opened(row.setup.generator)
                if not (alike or ray):
                    generator.prepare(watch.part())
                ready = run.replace(generator=generator.name, model=generator.model, notice=row.blank.notice)
                run = runs.record(row.setup, ready, on_cluster or runs.play_with(generator), watch.part(), row.identity)
                if run.error and run.faults[-1].lasting:
                    halts.append(run.error)
            except CancelledError:
                run = run.replace(stopped="cancelled")
            except CriticError as error:
                run = run.replace(stopped="error", error=str(error))
            done[row.number] = run

        if rows:
            watch.report(f"Finished 0 of {len(rows)} briefs", 0)
        with ThreadPoolExecutor(1 if one_by_one else workers) as pool:
            for count, future in enumerate(as_completed([pool.submit(work, row) for row in rows]), 1):
                future.result()
                watch.tell(f"Finished {count} of {len(rows)} briefs", count / len(rows))
        made = [done.get(row.number) or self.state(row) for row in self.rows]
        strays = critic.likeness.outliers([run.best.image for run in made if run.best and is_intact(run.best.image)])
        return [run.replace(outlier=bool(run.best and run.best.image in strays)) for run in made]

    def _keep_identities(self) -> None:
        with self.workspace.database.transaction():
            for identity in filter(None, [self._identity, *(setup.identity for setup in self._setups.values())]):
                self.workspace.identities.keep(identity)
            self.workspace.runs.claim({row.blank.id: row.identity for row in self.rows if row.setup})

    def _plan(self, number: int, row: sheets.Row) -> Row:
        shared = self.setup.request
        blank = Run(id=f"row-{number}", name=row["name"], brief=row["brief"], generator=shared.generator.name)
        try:
            if row.fault or not row["brief"].strip():
                raise InputError(row.fault or "The brief is empty. Say what the image should show.")
            if (name := row["guideline"]) not in self._setups:
                path = self.workspace.catalog.find("guideline", name, self.sheet.absolute().parent)
                self._setups[name] = replace(
                    prepare(self.workspace, shared.replace(guideline=path)), critic=self.setup.critic
                )
            setup = self._setups[name]
            request = setup.request.changed(brief=row["brief"], size=row["size"] or None)
        except InputError as error:
            fault = row.fault or f"Row {row.number} of {self.sheet.name} (brief {number}): {error}"
            return Row(number, blank.replace(stopped="error", error=fault))
        guideline, key = setup.standard.identity, _key(request, blank.name, shared.seed)
        self._seen[guideline + key] += 1
        nth = self._seen[guideline + key]
        identity = fingerprint(self._sheet_id, guideline, key, nth)
        seed = int(fingerprint(key, nth)[:7], 16) if shared.seed is None else shared.seed + (number - 1) * SEED_STRIDE
        request = request.replace(seed=seed % 2**32)
        older = self._unclaimed[guideline, _key(request, blank.name, None if shared.seed is None else request.seed)]
        stored = self.workspace.runs.of_row(identity) or older
        id = stored.pop(0) if stored else f"batch-{identity[:14]}"
        blank = blank.replace(id=id, notice=setup.standard.run_notice or None)
        return Row(number, blank, identity, replace(setup, request=request, standard=setup.standard.for_run()))


def _key(request: Request, name: str, seed: int | None) -> str:
    """All that makes a row another piece of work, apart from its sheet and its guideline."""
    variant = (request.variant or "").casefold()
    return fingerprint(
        name, request.brief, request.size, request.candidates, seed, variant, generator_key(request.generator)
    )


def _unclaimed(workspace: Workspace) -> dict[tuple[str, str], list[str]]:
    """Format 1 did not store a row's sheet, so its run goes to the first row that asks for the same."""
    found = defaultdict(list)
    for id in workspace.runs.of_row(""):
        run, request = workspace.runs.header(id), Request.model_validate_json(workspace.runs.request(id))
        given = request.seed != int(id[6:13], 16)  # Else the seed came from the id.
        found[run.identity, _key(request, run.name, request.seed if given else None)].append(id)
    return found


def _finished(run: Run, setup: Setup) -> bool:
    """Whether the row has a sound image that was judged as it would be now, and nothing more to try."""
    if run.stopped not in FINISHED or not (best := run.latest):
        return False
    standards = setup.workspace.standards
    before, now = standards.stored(setup.workspace.runs.standard_id(run.id, best)), standards.record(setup.standard)
    same = all(getattr(before, field) == getattr(now, field) for field in ("guideline", "rubric", "pass_mark"))
    # A new reference is only for the rows that are still to do, but one whose file is replaced is for all.
    copies = {Path(file).name: copy for file, copy in now.given}
    replaced = best.critique.outdated or any(copies.get(Path(file).name, copy) != copy for file, copy in before.given)
    if not same or replaced or best.judge != setup.critic.judge_name or not is_intact(best.critique.image):
        return False
    made = sum(attempt.number >= run.first for attempt in run.attempts)
    return best.critique.image_pass or best.critique.waits_for_eye or made >= setup.request.attempts
