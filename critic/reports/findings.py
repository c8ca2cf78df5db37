"""An audit's findings by failed rule, as CSV and as a page."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from critic.critique import Critique
from critic.errors import InputError
from critic.files import write_whole
from critic.guideline import Guideline
from critic.images import Picture, encode
from critic.judges.measured import measure, off_palette_map
from critic.reports.pages import render
from critic.rubric import BRIEF
from critic.sheets import write_sheet

PICTURED = 12  # Images shown for each rule. The rest are listed.


class Finding(NamedTuple):
    rule: str
    image: str  # From the folder that all the images share.
    status: str
    evidence: str
    score: int | None
    passed: bool
    fix: str
    rules_checked: int
    variant: str | None
    path: str


def summary(critiques: Sequence[Critique]) -> str:
    passed, unjudged = sum(c.image_pass for c in critiques), sum(bool(c.error) for c in critiques)
    failed = len(critiques) - passed - unjudged
    counts = f"{len(critiques)} checked: {passed} passed, {failed} did not, {unjudged} could not be judged."
    return counts + _coverage(critiques)


def _coverage(critiques: Sequence[Critique]) -> str:
    if not (judged := [critique for critique in critiques if not critique.error]):
        return ""
    fewest, most = min(c.rules_checked for c in judged), max(c.rules_checked for c in judged)
    return f" Rules checked on each: {fewest}{f' to {most}' * (most > fewest)} of {max(c.rules_total for c in judged)}."


def by_rule(critiques: Sequence[Critique]) -> list[tuple[str, list[Finding]]]:
    """The rule that is failed most comes first."""
    rules: dict[str, list[Finding]] = {}
    for finding in _findings(critiques):
        rules.setdefault(finding.rule, []).append(finding)
    return sorted(rules.items(), key=lambda pair: -len(pair[1]))


def passing(critiques: Sequence[Critique]) -> list[tuple[str, Critique]]:
    """Each with its image's name."""
    return [(name, critique) for name, critique in _named(critiques) if critique.image_pass]


def report(critiques: Sequence[Critique], suffix: str, about: str = "", copies: Mapping[str, str] = {}) -> bytes:
    """A page says what it is `about`, and shows the workspace's `copies` of any originals that may have gone."""
    if suffix.lower() == ".csv":
        return write_sheet([Finding._fields[:-1], *(f[:-1] for _, findings in by_rule(critiques) for f in findings)])
    if suffix.lower() in (".html", ".htm"):
        found = {"summary": summary(critiques), "by_rule": by_rule(critiques), "passing": passing(critiques)}
        return render("audit", **found, pictured=PICTURED, about=about, copies=copies)
    raise InputError("A report's name must end in .csv or .html.")


def write_maps(critiques: Sequence[Critique], guideline: Guideline, folder: Path) -> None:
    """For each image that is off the palette, a small copy with those areas marked."""
    for name, critique in _named(critiques):
        picture, palette = Picture(critique.image), guideline.closed_palette_in(critique.variant)
        if palette and not critique.error and measure(picture, palette).status != "met":
            marks = off_palette_map(picture, palette)
            marked = Image.alpha_composite(picture.flat(max(marks.size)).resize(marks.size).convert("RGBA"), marks)
            write_whole(folder / f"{name.replace(':', '')}.map.png", encode(marked))


def _named(critiques: Sequence[Critique]) -> list[tuple[str, Critique]]:
    """Each critique with its image's path from the folder that they all share."""
    paths = [Path(os.path.normpath(critique.image)) for critique in critiques]
    shared = os.path.commonpath([path.parent for path in paths]) if len({path.anchor for path in paths}) == 1 else ""
    return [(str(path).removeprefix(shared).lstrip("/\\"), c) for path, c in zip(paths, critiques, strict=True)]


def _findings(critiques: Sequence[Critique]) -> Iterator[Finding]:
    for name, critique in _named(critiques):
        faults = [
            ("The subject" if r.id == BRIEF else r.description, r.status, r.evidence, r.fix) for r in critique.failed
        ]
        if critique.error:
            faults = [("Could not be judged", "error", critique.error, "")]
        if critique.outlier:
            faults.append(("Belongs with the other images", "unsure", critique.notes[-1], ""))
        for rule, status, evidence, fix in faults:
            verdict = critique.score, critique.image_pass
            yield Finding(
                rule, name, status, evidence, *verdict, fix, critique.rules_checked, critique.variant, critique.image
            )
