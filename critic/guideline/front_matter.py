"""The YAML block that may open a guideline: its settings, colour tokens and corrections."""

import re
from typing import Annotated, Any

import yaml
from pydantic import Field, ValidationError

from critic.color import Swatch
from critic.color.tokens import token_swatches
from critic.errors import InputError
from critic.guideline.rule import Kind, Source
from critic.records import Record, first_fault

BLOCK = re.compile(r"\A\ufeff?\s*+---[ \t]*\r?\n(?P<yaml>(?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)")
FIRST_KEY = re.compile(r"(?:\s*+#.*\n)*+\s*+(?:[\w\"'$-][\w\"' -]*:|\Z)")
BARE_HEX = re.compile(r"(?:(?<=: )|(?<=- )|(?<=, )|(?<=\[))(#[0-9a-fA-F]{3,8})(?=[ \t]*+(?:$|[,\]}#]))", re.M)
COLOR_KEYS = ("colors", "colours", "color", "colour", "farben", "brand_colors", "brand_colours", "tokens")
LIMIT = 200_000
BROKEN = (yaml.YAMLError, RecursionError, ValueError, OverflowError)  # The last two from escapes such as "\U99999999".


class Correction(Record):
    """The designer's own reading of a rule."""

    kind: Kind | None = None
    subject: Annotated[str, Field(min_length=1)] | None = None
    weight: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    required: bool | None = None
    source: Source | None = None
    confirmed: bool | None = None


class FrontMatter(Record):
    rubric: str | None = None
    pass_mark: Annotated[int, Field(ge=1, le=5)] | None = None
    variant: str | None = None
    references: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()
    corrections: dict[str, Correction] = Field(default_factory=dict)
    colors: tuple[Swatch, ...] = ()  # Names that the text may use.
    palette: tuple[Swatch, ...] = ()  # Stands in for the palette of the text.
    forbidden_colors: tuple[Swatch, ...] = ()


def find_block(text: str) -> re.Match[str] | None:
    """The front matter, if there is any. An opening horizontal rule has no `key:` under it, and is none."""
    match = BLOCK.match(text)
    return match if match and FIRST_KEY.match(match["yaml"]) and not match["yaml"].lstrip().startswith("- ") else None


def key_name(key: str) -> str:
    return re.sub(r"[ -]", "_", key.strip("\"' ").lower())


def read_fields(text: str) -> dict[str, Any]:
    """The front matter's fields, all as strings: YAML would read the colour 001122 as a number."""
    if not (block := find_block(text)):
        return {}
    if len(block["yaml"]) > LIMIT:
        raise InputError(f"The guideline's front matter is longer than the limit of {LIMIT:,} characters.")
    try:
        fields = _loaded(block["yaml"])
    except BROKEN as error:
        mark = getattr(error, "problem_mark", None)
        line = text.count("\n", 0, block.start("yaml")) + 1 + (mark.line if mark else 0)
        cause = getattr(error, "problem", "it cannot be read")
        raise InputError(f"The guideline's front matter is not valid YAML at line {line}: {cause}.") from error
    return {key_name(key): value for key, value in fields.items()} if isinstance(fields, dict) else {}


def fenced_tokens(source: str) -> list[Swatch]:
    """The colours of a JSON or YAML example in the text. It is only an example, so it may well be broken."""
    try:
        return token_swatches(_loaded(source[:LIMIT]))
    except BROKEN:
        return []


def _loaded(source: str) -> Any:
    return yaml.load(BARE_HEX.sub(r"'\1'", source).expandtabs(2), _Loader)


class _Loader(yaml.BaseLoader):
    def compose_node(self, parent: Any, index: Any) -> Any:
        # Aliases of lists of aliases let a few lines stand for billions of values.
        if self.check_event(yaml.AliasEvent):
            event = self.peek_event()
            if isinstance(self.anchors.get(event.anchor), yaml.CollectionNode):
                raise yaml.MarkedYAMLError(problem="an alias may only repeat one value", problem_mark=event.start_mark)
        return super().compose_node(parent, index)


def read_front_matter(text: str) -> FrontMatter:
    fields = {key: value for key, value in read_fields(text).items() if value not in ("", "null", "~")}
    pictures = fields.get("references", [])
    if not isinstance(pictures, dict):
        pictures = {"approved": pictures}
    try:
        return FrontMatter(
            rubric=fields.get("rubric"),
            pass_mark=fields.get("pass_mark"),
            variant=variant if isinstance(variant := fields.get("variant"), str) else None,
            references=_listed(pictures.get("approved")),
            rejected=_listed(pictures.get("rejected")) + _listed(fields.get("rejected")),
            corrections=fields.get("corrections", {}),
            colors=token_swatches({key: fields[key] for key in COLOR_KEYS if key in fields}),
            palette=token_swatches(fields.get("palette")),
            forbidden_colors=token_swatches(fields.get("forbidden_colors") or fields.get("forbidden_colours")),
        )
    except ValidationError as error:
        raise InputError(f"The guideline's front matter is wrong at {first_fault(error)}.") from error
    except ValueError as error:
        raise InputError(f"The guideline's front matter is wrong: {error}.") from error


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
