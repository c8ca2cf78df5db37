"""Judging existing images: files, nested folders and lists. The originals are only read."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self

from critic import images, sheets
from critic.critique import Critic, Critique, Standard
from critic.critique.standard import clean_brief
from critic.errors import CancelledError, CriticError, InputError, UnavailableError
from critic.images import Picture
from critic.judges.references import FEWEST_IN_SET
from critic.parallel import THREADS, in_parallel
from critic.watch import Watch
from critic.workspace.orders import Terms
from critic.workspace.store import Workspace

SIDE_BY_SIDE = 12  # Calls to a remote service at once.
OUTLIER = "Its style does not belong with that of the other images."


@dataclass(frozen=True)
class Item:
    path: Path
    brief: str = ""
    fault: str = ""


def gather(sources: Iterable[str | Path], brief: str = "") -> list[Item]:
    """The images that the user means. `brief` serves wherever a list gives none."""
    brief, items = clean_brief(brief), []
    for source in map(Path, sources):
        if source.is_dir():
            items += [Item(path, brief) for path in images_in(source)]
        elif source.suffix.lower() in sheets.SUFFIXES:
            items += [listed(source, row, brief) for row in sheets.read_sheet(source, ["image"], ["brief"])]
        else:
            items.append(Item(source.absolute(), brief))
    if not items:
        raise InputError("There are no images to check.")
    if len(items) == 1 and not items[0].fault and not items[0].path.exists():
        raise InputError(f"There is no file or folder {items[0].path}.")
    return items


def listed(sheet: Path, row: sheets.Row, brief: str = "") -> Item:
    path = sheet.absolute().parent / row["image"].replace("\\", "/").replace("\0", "")
    try:
        fault = row.fault or ("" if row["image"] else f"Row {row.number} of {sheet.name} names no image.")
        return Item(path, clean_brief(row["brief"]) or brief, fault)
    except InputError as error:
        return Item(path, fault=f"Row {row.number} of {sheet.name}: {error}")


def images_in(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read the folder {error.filename}: {error.strerror}.")

    for parent, folders, files in os.walk(folder.absolute(), onerror=refuse):
        # Hidden names are version control and the like, or the resource forks that macOS leaves beside files.
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "__MACOSX")
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in images.SUFFIXES)


@dataclass(frozen=True)
class Audit:
    items: Sequence[Item]
    standard: Standard
    critic: Critic
    _halts: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, workspace: Workspace, items: Sequence[Item], terms: Terms) -> Self:
        return cls(items, workspace.standard(terms), workspace.critic(terms.judge))

    def worst_cost(self) -> float:
        """In US dollars, for what has not been judged before."""
        if not self.critic.remote:
            return 0.0
        return sum(
            self.critic.worst_cost(self.standard, i.brief, Picture(i.path)) for i in self._sound() if i.path.is_file()
        )

    def run(self, watch: Watch, spread: "Spread | None" = None) -> list[Critique]:
        """A critique for each item, in order. `spread` has them made elsewhere."""
        first = max(self._sound(), key=lambda item: bool(item.brief), default=None)
        audit = self
        if first and not spread:
            self.critic.prepare(self.standard, first.brief, watch)
            audit = replace(self, standard=self.critic.proved(self.standard, watch))
        critiques, threads = [], SIDE_BY_SIDE if self.critic.remote else THREADS
        judge = partial(audit.judge, watch=watch.part())
        watch.report(f"Checking {len(self.items)} image{'s' * (len(self.items) > 1)}", 0)
        for critique in spread(self) if spread else in_parallel(judge, self.items, threads):
            critiques.append(critique)
            watch.report(f"Checked {len(critiques)} of {len(self.items)}", len(critiques) / len(self.items))
        return self._with_outliers(critiques)

    def judge(self, item: Item, watch: Watch) -> Critique:
        try:
            if fault := item.fault or next(iter(self._halts), ""):
                raise InputError(fault)
            critique = self.critic.critique(picture := Picture(item.path), self.standard, item.brief, watch)
            if not critique.error and len(self.items) >= FEWEST_IN_SET:
                self.critic.likeness.handling(picture)  # For finding outliers, while the image is decoded.
            return critique
        except (InputError, UnavailableError) as error:
            if isinstance(error, UnavailableError):
                self._halts.append(str(error))
            return Critique.unjudged(item.path, str(error))
        except (CriticError, CancelledError):
            raise
        except Exception as error:  # One odd file must not cost the verdicts on all the others.
            return Critique.unjudged(item.path, f"{item.path.name} could not be judged: {error!r}.")

    def _sound(self) -> list[Item]:
        return [item for item in self.items if not item.fault]

    def _with_outliers(self, critiques: list[Critique]) -> list[Critique]:
        strays = self.critic.likeness.outliers([critique.image for critique in critiques if not critique.error])
        return [
            c.model_copy(update={"outlier": True, "notes": (*c.notes, OUTLIER)}) if c.image in strays else c
            for c in critiques
        ]


Spread = Callable[[Audit], Iterable[Critique]]
