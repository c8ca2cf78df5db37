"""Changes to a guideline, from text to text. All of them live in the front matter, so the designer's lines stay."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import yaml

from critic.color import Swatch
from critic.color.notation import parse_color
from critic.errors import InputError
from critic.guideline.colors.swatches import unique
from critic.guideline.front_matter import find_block, key_name, read_fields, read_front_matter
from critic.guideline.limits import check_colors
from critic.guideline.model import Guideline
from critic.guideline.rule import Kind, Source

Side = Literal["references", "rejected"]
SETTINGS = ("rubric", "pass_mark", "variant", "references", "rejected")


def correct(
    text: str,
    rule_id: str,
    *,
    kind: Kind | None = None,
    subject: str | None = None,
    weight: float | None = None,
    required: bool | None = None,
    source: Source | None = None,
    confirmed: bool | None = None,
) -> str:
    """Record the designer's reading of a rule, on top of any earlier correction. The rule keeps its id."""
    if rule_id not in {rule.id for rule in Guideline.parse(text).rules}:
        raise InputError(f"The guideline has no rule with the id {rule_id!r}.")
    given = {"kind": kind, "subject": subject, "weight": weight, "required": required, "source": source}
    given["confirmed"] = confirmed
    corrections = {id: fix.model_dump(exclude_none=True) for id, fix in read_front_matter(text).corrections.items()}
    corrections.setdefault(rule_id, {}).update({name: value for name, value in given.items() if value is not None})
    corrected = _with_field(text, "corrections", {id: fix for id, fix in corrections.items() if fix})
    if source == "measured" and not any(
        r.source == source for r in Guideline.parse(corrected).rules if r.id == rule_id
    ):
        raise InputError("This rule cannot be measured from pixels. Word it as a colour, a tone or a size.")
    return corrected


def with_settings(text: str, **front_matter: Any) -> str:
    """Set any of the `SETTINGS`. None or an empty list takes a setting away."""
    if unknown := front_matter.keys() - set(SETTINGS):
        raise InputError(f"A guideline has no setting called {min(unknown)}; it has {', '.join(SETTINGS)}.")
    if front_matter.keys() & {"references", "rejected"}:
        # The two may be written under one key, so they are rewritten together.
        now = read_front_matter(text)
        front_matter = {"references": now.references, "rejected": now.rejected} | front_matter
    for key, value in front_matter.items():
        text = _with_field(text, key, [str(path) for path in value] if isinstance(value, list | tuple) else value)
    return text


def with_pictures(text: str, names: Sequence[str], side: Side | None) -> str:
    """The text with these pictures on the one side, or on neither."""
    front = read_front_matter(text)
    sides = {key: [n for n in getattr(front, key) if n not in names] for key in ("references", "rejected")}
    if side:
        sides[side] += dict.fromkeys(names)
    return with_settings(text, **sides)


def updated(text: str, old: str, new: str) -> str:
    """`text`, a copy of `old`, brought up to `new`. The body and each front-matter key stay as they are if edited."""
    if body_of(text) == body_of(old):
        text = text.removesuffix(body_of(text)) + body_of(new)
    own, before, now = map(read_fields, (text, old, new))
    for key in dict.fromkeys([*before, *now]):
        if own.get(key) == before.get(key) != now.get(key):
            text = _with_field(text, key, now.get(key))
    return text


def with_body(text: str, typed: str) -> str:
    """The text with these words in place of its own. Any front matter that they come with is added to the text's."""
    text = text.removesuffix(body_of(text)) + body_of(typed)
    for key, value in read_fields(typed).items():
        text = _with_field(text, key, value)
    return text


def without_correction(text: str, rule_id: str) -> str:
    corrections = read_front_matter(text).corrections
    others = {id: fix.model_dump(exclude_none=True) for id, fix in corrections.items() if id != rule_id}
    return _with_field(text, "corrections", others)


def body_of(text: str) -> str:
    block = find_block(text)
    return text[block.end() :] if block else text.removeprefix("\ufeff")


def with_palette(text: str, swatches: Iterable[Swatch]) -> str:
    """Make these colours the palette, in place of any that the text lists. With none, the text's palette is back."""
    colors = unique(swatches)
    check_colors(colors, "The palette")
    return _with_field(text, "palette", [swatch.model_dump(exclude_defaults=True) for swatch in colors])


def with_color(text: str, name: str, hex: str) -> str:
    """Give the value of a colour that the text only names."""
    if not (value := parse_color(hex)):
        raise InputError(f"{hex!r} is not a colour. Give a hex value, such as #1F6F6B.")
    name = name.lstrip("$")  # In a token tree, a key with a dollar sign is not a name.
    colors = read_fields(text).get("colors") or {}
    if isinstance(colors, dict):
        return _with_field(text, "colors", colors | {name: value})
    return _with_field(text, "colors", [*(colors if isinstance(colors, list) else [colors]), {name: value}])


def _with_field(text: str, key: str, value: Any) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    empty = value is None or value in ("", [], {})
    entry = "" if empty else yaml.safe_dump({key: value}, allow_unicode=True, sort_keys=False, width=1000)
    block = find_block(text)
    # An entry runs from its key to the next line that starts with another key or a comment.
    entries = re.split(r"(?m)^(?=[^\s-])", block["yaml"]) if block else []
    at = next((i for i, old in enumerate(entries) if key_name(old.partition(":")[0]) == key), len(entries))
    entries[at : at + 1] = [entry.replace("\n", newline)]
    fields, body = "".join(entries), body_of(text)
    changed = f"---{newline}{fields}---{newline}{body}" if fields.strip() else body
    read_front_matter(changed)  # Refuses a value that could not be read back.
    return changed
