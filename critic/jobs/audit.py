"""Judging existing images: files, nested folders and lists. The originals are only read."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar

from critic import sheets
from critic.critique import Critique, Standard
from critic.critique.standard import clean_brief
from critic.errors import CancelledError, CriticError, InputError, UnavailableError
from critic.images import Picture
from critic.jobs import cluster
from critic.jobs.folders import contents
from critic.jobs.job import Job
from critic.jobs.setup import Setup
from critic.judges.references import FEWEST_IN_SET
from critic.parallel import THREADS, in_parallel
from critic.records import fingerprint
from critic.refine import Attempt
from critic.watch import Watch
from critic.workspace import Run
from critic.workspace.audits import OUTLIER, Audit, Checked, Skipped, as_outlier
from critic.workspace.runs import UPLOAD

T = TypeVar("T")
Kind = Literal["audit", "upload", "request"]  # An audit is stored as one, and an upload is among the recent runs.
SIDE_BY_SIDE = 12  # Calls to a remote service at once.
NAMED = 5  # Skipped files, in the message that there is nothing else.


@dataclass(frozen=True)
class Item:
    path: Path
    brief: str = ""
    fault: str = ""


class Critiques(list[Critique]):
    skipped: tuple[Skipped, ...] = ()  # What else the folders hold.


def gather(sources: Iterable[str | Path], brief: str = "") -> tuple[list[Item], list[Skipped]]:
    """The images that the user means, and what is passed over. `brief` serves wherever a list gives none."""
    brief, items, skipped = clean_brief(brief), [], []
    for source in map(Path, sources):
        if source.is_dir():
            entries = list(contents(source))
            items += [Item(each.path, brief, each.fault) for each in entries if not each.skipped]
            skipped += [Skipped(path=str(each.path), reason=each.skipped) for each in entries if each.skipped]
        elif source.suffix.lower() in sheets.SUFFIXES:
            rows = sheets.read_sheet(source, ["image"], ["brief"])
            items += [listed(source, row, brief) for row in rows]
            skipped += [Skipped(path=str(source.absolute()), reason=rows.note)] * bool(rows.note)
        else:
            items.append(Item(source.absolute(), brief))
    if not items:
        causes = [f"{Path(each.path).name}: {each.reason}" for each in skipped[:NAMED]]
        more = [f"And {len(skipped) - NAMED:,} more."] * (len(skipped) > NAMED)
        raise InputError(" ".join(["There are no images to check.", *causes, *more]))
    if len(items) == 1 and not items[0].fault and not items[0].path.exists():
        raise InputError(f"There is no file or folder {items[0].path}.")
    return items, skipped


def listed(sheet: Path, row: sheets.Row, brief: str = "") -> Item:
    path = sheet.absolute().parent / row["image"].replace("\\", "/").replace("\0", "")
    try:
        fault = row.fault or ("" if row["image"] else f"Row {row.number} of {sheet.name} names no image.")
        return Item(path, clean_brief(row["brief"]) or brief, fault)
    except InputError as error:
        return Item(path, fault=f"Row {row.number} of {sheet.name}: {error}")


class Checker:
    """Judges each distinct image once, and can keep the images in the library."""

    def __init__(self, setup: Setup, items: Sequence[Item], skipped: Sequence[Skipped] = ()) -> None:
        self.setup, self.items, self.skipped = setup, items, tuple(skipped)
        self._pictures = [Picture(item.path) for item in items]
        self.halts: list[str] = []  # A judge that cannot work would fail every other image too.

    @cached_property
    def run_ids(self) -> list[str]:
        """Each image's run in the library, which follows from its content. Empty if its file cannot be read."""

        def run_id(pair: tuple[Item, Picture]) -> str:
            with suppress(InputError):
                if not pair[0].fault:
                    return f"checked-{fingerprint(self.setup.standard.identity, pair[1].digest, pair[0].brief)[:20]}"
            return ""

        return list(in_parallel(run_id, zip(self.items, self._pictures, strict=True)))

    @cached_property
    def _firsts(self) -> list[int]:
        """For each item, the index of the first that is the same."""
        seen: dict[str | int, int] = {}
        return [seen.setdefault(id or index, index) for index, id in enumerate(self.run_ids)]

    def job(self, finish: Callable[[list[Critique]], T], ray: str | None = None) -> Job[T]:
        """`finish` is given a critique for each item, in order."""
        critic, standard, cost = self.setup.critic, self.setup.standard, 0.0
        if critic.remote:
            sound = (index for index in set(self._firsts) if self.run_ids[index])
            cost = sum(critic.worst_cost(standard, self.items[index].brief, self._pictures[index]) for index in sound)
        return self.setup.job(
            lambda watch: finish(self._critiques(watch, ray)), cost=cost, count=len(self.items), things="images"
        )

    def check(self, ray: str | None = None, *, kind: Kind = "audit") -> Job[Critiques]:
        """The images go into the library."""
        return self.job(lambda critiques: self._keep(critiques, kind), ray)

    def _critiques(self, watch: Watch, ray: str | None) -> list[Critique]:
        critic, standard, part = self.setup.critic, self.setup.standard, watch.part()
        watch.report(f"Checking {len(self.items)} image{'s' * (len(self.items) > 1)}", 0)
        distinct = sorted(set(self._firsts))
        sound = {i: (self._pictures[i], self.items[i].brief) for i in distinct if self.run_ids[i]}
        if ray:
            standard, faults = cluster.judge_ahead(ray, self.setup, sound, watch)
        else:
            faults = {}
            if sound:
                critic.prepare(standard, max(brief for _, brief in sound.values()), watch)
                standard = critic.proved(standard, watch)
        threads, found = SIDE_BY_SIDE if critic.remote else THREADS, dict[int, Critique]()
        judged = in_parallel(lambda index: self._judge(index, standard, faults.get(index), part), distinct, threads)
        for index, critique in zip(distinct, judged, strict=True):
            found[index] = critique
            watch.report(f"Checked {len(found)} of {len(distinct)}", len(found) / len(distinct))
        strays = critic.likeness.outliers([found[first].image for first in self._firsts if not found[first].error])
        critiques = []
        for item, critique in zip(self.items, (found[first] for first in self._firsts), strict=True):
            error = critique.error and critique.error.replace(Path(critique.image).name, item.path.name)
            critique = as_outlier(critique) if critique.image in strays else critique
            critiques.append(critique.replace(image=str(item.path), error=error, feedback=error or critique.feedback))
        return critiques

    def _judge(self, index: int, standard: Standard, fault: str | None, watch: Watch) -> Critique:
        item, critic = self.items[index], self.setup.critic
        picture = copy(self._pictures[index])  # So that its pixels do not stay in memory.
        try:
            if fault := item.fault or fault or next(iter(self.halts), ""):
                raise InputError(fault)
            paying = watch.charging(watch.account.for_run(self.run_ids[index]))
            critique = critic.critique(picture, standard, item.brief, paying)
            if not critique.error and len(self.items) >= FEWEST_IN_SET:
                critic.likeness.style_features(picture)  # For finding outliers, while the image is decoded.
            return critique
        except (InputError, UnavailableError) as error:
            if isinstance(error, UnavailableError):
                self.halts.append(str(error))
            return Critique.unjudged(item.path, str(error))
        except (CriticError, CancelledError):
            raise
        except Exception as error:  # One odd file must not cost the verdicts on all the others.
            return Critique.unjudged(item.path, f"{item.path.name} could not be judged: {error!r}.")

    def _keep(self, critiques: list[Critique], kind: Kind) -> Critiques:
        workspace, standard = self.setup.workspace, self.setup.standard

        def stored(index: int) -> Critique:
            try:
                return critiques[index].replace(image=str(workspace.images.adopt(self._pictures[index]).path))
            except InputError as error:  # The file has changed or gone since, so the critique is no longer of it.
                critiques[index] = Critique.unjudged(critiques[index].image, str(error))
                return critiques[index]

        judged = [index for index in sorted(set(self._firsts)) if not critiques[index].error]
        copies = dict(zip(judged, in_parallel(stored, judged), strict=True))
        with workspace.database.transaction():
            judged_by = workspace.standards.keep(standard)
            for index, critique in copies.items():
                if not critique.error:
                    self._keep_image(index, critique, judged_by, listed=kind == "upload")
            if kind == "audit":
                entries = [
                    Checked(image=c.image, run="" if c.error else id, error=c.error, outlier=c.outlier)
                    for id, c in zip(self.run_ids, critiques, strict=True)
                ]
                id, judge = fingerprint(standard.identity, sorted(self.run_ids)), self.setup.critic.judge_name
                audit = Audit(
                    id=id,
                    guideline=standard.guideline.name,
                    judge=judge,
                    standard=judged_by,
                    images=entries,
                    skipped=self.skipped,
                )
                workspace.audits.keep(audit, standard.identity)
        found = Critiques(critiques)
        found.skipped = self.skipped
        return found

    def _keep_image(self, index: int, critique: Critique, judged_by: str, *, listed: bool) -> None:
        """As a run of one attempt, so that it can be treated like any other."""
        id, item, setup, runs = self.run_ids[index], self.items[index], self.setup, self.setup.workspace.runs
        attempt = Attempt(
            number=1,
            action="generate",
            reason="Your own image.",
            prompt="",
            seed=0,
            chosen=True,
            generator=UPLOAD,
            model="the designer",
            judge=setup.critic.judge_name,
            critique=critique.replace(outlier=False, notes=tuple(n for n in critique.notes if n != OUTLIER)),
        )
        if not listed and runs.holds(id, attempt, judged_by):
            return
        run = runs.header(id) if id in runs else Run(id=id, name=item.path.stem, brief=item.brief, generator=UPLOAD)
        if run.first == 1:  # Else the designer has gone on from it.
            stopped = "passed" if critique.image_pass else "attempt_limit"
            run = run.replace(guideline=setup.standard.guideline.name, stopped=stopped)
            runs.begin(run, setup.stored_request(brief=item.brief), setup.standard, listed=listed)
        runs.note(id, attempt, setup.standard)
        setup.workspace.library.restore_checked(id)
