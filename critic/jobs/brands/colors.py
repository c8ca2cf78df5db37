"""Changing a guideline's colours where they are written, so that each has one home: the text."""

import re
from collections.abc import Iterator, Sequence

from critic.color import Swatch
from critic.color.notation import find_colors, parse_color
from critic.errors import InputError
from critic.guideline import Guideline, editing
from critic.guideline.front_matter import read_front_matter
from critic.guideline.measures import ClosedPalette, Presence

HEADING, LEAD_IN = "## Palette", "Use only these colours:"


def recolored(text: str, old: str, new: str) -> str:
    """`old` is a wanted or forbidden colour's hex value or, where the text gives it none, its name."""
    if not (value := parse_color(new)):
        raise InputError(f"{new!r} is not a colour. Give a hex value, such as #1F6F6B.")
    if value == old:
        return text
    for changed in _rewritings(text, old, _colors(text).get(old) or old, value):
        if value in (colors := _colors(changed)) and old not in colors:
            return changed
    raise InputError(f"The colour {old} could not be changed from here. Edit it in the text.")


def with_listed_palette(text: str, swatches: Sequence[Swatch]) -> str:
    """The lines that only list the old palette give way to a list of these colours."""
    before = Guideline.parse(text := editing.with_palette(text, ()))
    old, body = {swatch.hex for swatch in before.palette}, editing.body_of(text)
    others = (r for r in before.rules if r.kind != "not_scored" and not isinstance(r.measure, ClosedPalette | Presence))
    in_use, first = {line for rule in others for line in rule.lines}, text.count("\n") - body.count("\n") + 1
    kept = [
        line
        for number, line in enumerate(body.split("\n"), first)
        if number in in_use or not (line in (HEADING, LEAD_IN) or old & {each.hex for each in find_colors(line, True)})
    ]
    start = f"{text.removesuffix(body)}{chr(10).join(kept).rstrip()}\n\n{HEADING}\n\n{LEAD_IN}\n\n".lstrip()
    named = start + "".join(f"- {' '.join((swatch.name or '').split())} {swatch.hex}\n" for swatch in swatches)
    # A swatch's name is not prose: "link", "error" or "old red" must not decide whether it counts.
    bare = start + "".join(f"- {swatch.hex}\n" for swatch in swatches)
    readings = [
        (set(g.palette and [s.hex for s in g.palette]), len(g.rules)) for g in map(Guideline.parse, (named, bare))
    ]
    return named.replace("-  #", "- #") if readings[0] == readings[1] else bare


def with_typed_colors(before: str, text: str) -> str:
    """A palette in the front matter outranks the text's, so it follows the colours that are typed there."""
    if not (palette := read_front_matter(text).palette):
        return text
    old, new = (Guideline.parse(editing.with_palette(each, ())).palette for each in (before, text))
    gone = {swatch.hex for swatch in old} - {swatch.hex for swatch in new}
    added = [swatch for swatch in new if swatch.hex not in {each.hex for each in old}]
    return editing.with_palette(text, [*(s for s in palette if s.hex not in gone), *added]) if gone or added else text


def _colors(text: str) -> dict[str, str | None]:
    guideline = Guideline.parse(text)
    return {swatch.hex: swatch.name for swatch in (*guideline.palette, *guideline.forbidden_colors)}


def _rewritings(text: str, old: str, name: str, value: str) -> Iterator[str]:
    """With the value replaced in any notation; with a value put beside the name; and with one in the front matter."""

    def replaced(line: str) -> str:
        for start, end, _, _ in reversed([each for each in find_colors(line, True) if each.hex == old]):
            line = line[:start] + value + line[end:]
        return line

    yield (text := "\n".join(map(replaced, text.split("\n"))))
    body = editing.body_of(text)
    yield text.removesuffix(body) + re.sub(rf"(?i)(?<!\w){re.escape(name)}(?!\w| \(#)", rf"\g<0> ({value})", body)
    if not old.startswith("#"):
        yield editing.with_color(text, name, value)
