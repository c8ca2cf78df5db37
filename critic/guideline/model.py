"""A guideline: the designer's text, and the checklist that it was read as."""

from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from critic.color import Swatch
from critic.errors import InputError
from critic.guideline.documents import markdown_of
from critic.guideline.front_matter import read_front_matter
from critic.guideline.language.sizes import size_to_generate
from critic.guideline.limits import check_length
from critic.guideline.measures import ClosedPalette, Dimensions, Size
from critic.guideline.reader import read
from critic.guideline.rule import Rule, Variant
from critic.records import Record


class Guideline(Record):
    name: str
    text: str  # The Markdown that the rules' line numbers refer to.
    folder: Path | None = None
    path: Path | None = None  # The file that it was read from.
    rules: tuple[Rule, ...] = ()
    variants: tuple[Variant, ...] = ()
    palette: tuple[Swatch, ...] = ()
    forbidden_colors: tuple[Swatch, ...] = ()
    unresolved_colors: tuple[str, ...] = ()  # Named, but given no value.
    warnings: tuple[str, ...] = ()
    rubric: str | None = None
    pass_mark: int | None = None
    variant: str | None = None  # The one that runs take, as the front matter names it.
    references: tuple[str, ...] = ()  # Paths as written, relative to the folder.
    rejected: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str, name: str = "guideline", folder: Path | None = None) -> Self:
        check_length(len(text), "The guideline")
        return cls(name=name, text=text, folder=folder, **_fields(text))

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Read Markdown, MDX, text, HTML, Word, PowerPoint, PDF or a bare palette file."""
        path = Path(path)
        return cls.parse(markdown_of(path), path.stem, path.resolve().parent).replace(path=path.resolve())

    def under(self, variant: Variant) -> Self:
        """The guideline with only the rules that hold in this variant."""
        rules = tuple(rule for rule in self.rules if not rule.variants or variant.name in rule.variants)
        own = (rule.measure.swatches for rule in rules if rule.variants and isinstance(rule.measure, ClosedPalette))
        return self.model_copy(update={"rules": rules, "variants": (variant,), "palette": next(own, self.palette)})

    def find_variant(self, name: str | None) -> Variant | None:
        """The variant of this name, in any case."""
        wanted = (name or "").casefold().split()
        return next((variant for variant in self.variants if variant.name.casefold().split() == wanted), None)

    def variant_named(self, name: str) -> Variant:
        """As `find_variant`, but a wrong name is refused, with the right ones."""
        if variant := self.find_variant(name):
            return variant
        names = ", ".join(f"“{variant.name}”" for variant in self.variants)
        known = f"Its variants are {names}." if names else "It has only one style."
        raise InputError(f"The guideline has no variant “{name}”. {known}")

    def closed_palette_in(self, name: str | None) -> ClosedPalette | None:
        """The closed palette that holds in the variant of this name."""
        variant = self.find_variant(name) or next(iter(self.variants), None)
        return (self.under(variant) if variant else self).closed_palette

    @property
    def questions(self) -> dict[str, str]:
        """The reader's doubts, by the rule's id, apart from those that the designer has answered."""
        return {rule.id: rule.doubt for rule in self.rules if rule.doubt and not rule.answered}

    @property
    def closed_palette(self) -> ClosedPalette | None:
        return next((rule.measure for rule in self.rules if isinstance(rule.measure, ClosedPalette)), None)

    @property
    def size(self) -> Size | None:
        """What to generate: the first stated size, or one that has the ratio and the minimum."""
        return next((size_to_generate(r.measure) for r in self.rules if isinstance(r.measure, Dimensions)), None)

    def summary(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "palette": [swatch.hex for swatch in self.palette],
            "palette_closed": self.closed_palette is not None,
            "forbidden_colors": [swatch.hex for swatch in self.forbidden_colors],
            "unresolved_colors": list(self.unresolved_colors),
            "size": list(self.size) if self.size else None,
            "warnings": list(self.warnings),
            "variants": [variant.name for variant in self.variants],
            "rules": [
                rule.model_dump(
                    mode="json",
                    exclude={"measure", "wishes", "rest", "insisted", "answered", "sentence", "restated_ids"},
                )
                | {"source": rule.source, "trait": rule.trait}
                for rule in self.rules
            ],
        }


@lru_cache(maxsize=16)  # A run reads its guideline again before each attempt.
def _fields(text: str) -> dict[str, Any]:
    front = read_front_matter(text)
    settings = front.model_dump(include={"rubric", "pass_mark", "variant", "references", "rejected"})
    return read(text, front)._asdict() | settings
