"""Guidelines and rubrics by name: the workspace's own first, then the read-only starters."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from platformdirs import user_data_path

from critic.errors import InputError
from critic.files import is_file
from critic.guideline import Guideline
from critic.rubric import Rubric
from critic.rubric.model import PASS_MARK
from critic.rubric.sources import DEFAULT, open_rubric

PACKAGE = Path(__file__).resolve().parents[1]
INSTALLED = (PACKAGE / "starters").is_dir()
STARTERS = PACKAGE / "starters" if INSTALLED else PACKAGE.parent
SUFFIXES = {"guideline": ".md", "rubric": ".json"}


def default_folder() -> Path:
    return user_data_path("style-critic", appauthor=False) if INSTALLED else PACKAGE.parent / "outputs"


def inside(folder: Path | None, name: str) -> Path:
    """A file that another file names. It may not lead out of that file's folder."""
    if folder is None or "\0" in name or not (folder / name).resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{name} is not inside the folder of the file that names it, so it is not read.")
    return folder / name


@dataclass(frozen=True)
class Catalog:
    folder: Path

    @classmethod
    def at(cls, folder: Path | str | None) -> Self:
        return cls(Path(folder or default_folder()).expanduser().resolve())

    def files(self, kind: str) -> dict[str, Path]:
        """The files of each `guideline` or `rubric`, by name."""
        homes = (STARTERS / f"{kind}s", self.folder / f"{kind}s")
        return {path.stem: path for home in homes for path in sorted(home.glob(f"*{SUFFIXES[kind]}"))}

    def find(self, kind: str, name: str, beside: Path | None = None) -> Path:
        if beside:
            for path in (inside(beside, name), inside(beside, name + SUFFIXES[kind])):
                if is_file(path):
                    return path
        files = self.files(kind)
        wanted = name.removeprefix(f"{kind}s/").removesuffix(SUFFIXES[kind])
        found = files.get(wanted) or next((p for known, p in files.items() if known.lower() == wanted.lower()), None)
        if found is None:
            raise InputError(f"There is no {kind} file or name {name!r}. The names are {', '.join(files)}.")
        return found

    def name_of(self, kind: str, source: object) -> object:
        """The name of a file in the catalog, which holds wherever the workspace is. Any other source as it is."""
        path = Path(source).resolve() if isinstance(source, str | Path) and is_file(source) else None
        return path.stem if path and self.files(kind).get(path.stem) == path else source

    def own(self, kind: str, name: str) -> Path:
        """Where the workspace keeps its `guideline` or `rubric` of this name, in front of any starter."""
        return inside(self.folder / f"{kind}s", name + SUFFIXES[kind])

    def free_name(self, kind: str, wanted: str) -> str:
        taken = {name.lower() for name in self.files(kind)}
        names = (f"{wanted}-{count}" if count > 1 else wanted for count in range(1, len(taken) + 2))
        return next(name for name in names if name.lower() not in taken)

    def guideline_path(self, source: str | Path) -> Path:
        return Path(source).absolute() if is_file(source) else self.find("guideline", str(source))

    def guideline(self, source: str | Path | Guideline | None) -> Guideline:
        if source is None:
            return Guideline.parse("", name="")
        return source if isinstance(source, Guideline) else Guideline.load(self.guideline_path(source))

    def rubric_path(self, guideline: Guideline) -> Path:
        """The rubric that the guideline names, looking beside it first, or else the default."""
        return self.find("rubric", guideline.rubric or DEFAULT, guideline.folder if guideline.rubric else None)

    def rubric_of(self, guideline: Guideline, seed: int | None = None) -> Rubric:
        """The guideline's rubric. The default has its own pass mark only when it is asked for by name."""
        rubric = self.rubric(self.rubric_path(guideline), seed)
        return rubric if guideline.rubric else rubric.model_copy(update={"pass_mark": PASS_MARK})

    def rubric(self, source: str | Path | Rubric, seed: int | None = None) -> Rubric:
        return open_rubric(source, lambda name, beside: self.find("rubric", name, beside), seed)
