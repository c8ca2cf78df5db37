"""Clauses with all that is known of them: their colours, and whether an image can show them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from critic.color import Swatch
from critic.color.notation import find_colors
from critic.guideline.colors.swatches import TOKEN, ColorBook, Used, unique
from critic.guideline.documents.passages import Passage
from critic.guideline.language.clauses import Clause, clauses_of, remarks_of
from critic.guideline.language.measuring import FILLER
from critic.guideline.language.remarks import is_remark
from critic.guideline.language.scope import IN_PICTURES, Scope
from critic.guideline.language.sizes import canvas_in
from critic.guideline.language.subjects import core_of
from critic.guideline.vocabulary import has, only, pattern, starts, without

SPLIT = re.compile(r"\b[4-8]\d ?[-/:–] ?[1-3]\d ?[-/:–] ?\d")  # As in 60-30-10.
PLACE = r"\s(?:<preposition>|out of) (?:[\w-]+ ){0,2}(?:<picture>|art|palette)(?: use| work)?\W*$"
REFERS_BACK = (
    r"(?:^|[.;] )(?:<backward>|these|those|which|diese[rs]?)\s|\s(?:it|them)\b[^.;]{0,20}$"
    r"|(?:^|[.;,] )(?:\w+ )?(?:not|never|nicht|nie|niemals)(?: be)?(?: \w+(?<!s))?[^.;]{0,20}$"
)
PAIRING = re.compile(r"\b(?:on|with|auf|mit)\b", re.I)  # As in "no Coral on Plum".


def keeps_out(prohibition: str) -> bool:
    """Whether it has no subject of its own, and keeps what was named before it out of pictures or the palette."""
    if place := pattern(PLACE).search(prohibition):
        return bool(pattern(REFERS_BACK).search(prohibition[: place.start()]))
    return has("picture", prohibition) and bool(re.search(r"\s(?:it|them)\W*$", prohibition))


@dataclass(frozen=True)
class Statement:
    clause: Clause
    seen: bool
    colors: list[Used]
    unresolved: list[str]
    elsewhere: bool = False  # It stands in a part of the guideline that is not about pictures.

    @cached_property
    def swatches(self) -> tuple[Swatch, ...]:
        return unique(use.swatch for use in self.colors)

    @cached_property
    def rest(self) -> str:
        """The clause with blanks for its colours."""
        text = self.clause.text
        for use in self.colors:
            text = text[: use.start] + " " * (use.end - use.start) + text[use.end :]
        return text

    @property
    def canvas(self) -> int | None:
        """The length of the grid or artboard that it gives, itself or under such a title."""
        return canvas_in(f"{self.clause.sentence} {''.join(self.clause.passage.context[:1])}")

    @property
    def wanted(self) -> bool:
        return self.seen and self.clause.stance != "avoid"

    @property
    def prohibited(self) -> bool:
        return self.seen and self.clause.stance == "avoid"

    @property
    def under_colors(self) -> bool:
        return any(has("topic.palette", title) for title in self.clause.passage.context)

    @cached_property
    def lists_colors(self) -> bool:
        """It says which colours there are, and nothing else that could be judged."""
        if not (self.wanted and self.colors) or (len(self.swatches) == 1 and has("presence", self.rest)):
            return False
        if any(use.by_value for use in self.colors) and (self.under_colors or has("color_noun", self.rest)):
            return not has("topic.background", self.clause.passage.label) or len(self.swatches) > 1
        if has("topic.background", self.clause.passage.label) or "%" in self.rest:
            return False
        other_words = re.findall(
            r"[^\W\d_]+", without(f"exclusive|color_noun|color_role|notation|hue|made_of|{FILLER}", self.rest)
        )
        return len(other_words) <= (2 if len(self.swatches) > 2 else 0)  # "Build scenes from A, B and C"

    @cached_property
    def points_at_palette(self) -> bool:
        """As "Use only the brand colours" and "No colours outside the palette" do."""
        if not self.seen or self.colors or self.clause.stance == "allowed":
            return False
        if self.wanted and SPLIT.search(self.rest):
            return True
        pointing = has("outside" if self.prohibited else "color_role|palette_word", self.rest)
        words = f"exclusive|outside|color_noun|color_role|number|negation|made_of|{FILLER}"
        # Under the colours, "nothing outside these four" need not say of what.
        of_colors = has("color_noun", self.rest) or (self.prohibited and self.under_colors)
        return pointing and of_colors and only(words, self.rest)

    @property
    def closes_palette(self) -> bool:
        if self.points_at_palette:
            return self.prohibited or has("exclusive", self.rest)
        several = len(self.swatches) > 1 or only(f"exclusive|{FILLER}", self.rest)
        return self.lists_colors and several and has("exclusive", without("only_for", self.rest))

    @property
    def forbids_outright(self) -> bool:
        """As against limiting a colour's use, as "no Coral on Plum" and "never Coral for outlines" do."""
        if not self.prohibited or self.clause.condition:
            return False
        core, paired = core_of(self.rest), PAIRING.search(self.rest)
        *named, after = pattern("<negation>").split(self.rest)
        never_shown = named and only("verb|order|closer|pronoun", pattern(rf"{IN_PICTURES}\W*$").sub("", after))
        if has("verdict|complaint|not_ours", self.rest) or never_shown or keeps_out(self.rest):
            return len(self.swatches) == 1 or not paired
        if only("color_noun|hue|article|joint", core) and not paired:
            return True
        return bool(pattern(rf"{IN_PICTURES}\W*$").search(self.clause.text)) and not has("for_use", core)


def hexes(statements: Iterable[Statement]) -> set[str]:
    return {swatch.hex for each in statements for swatch in each.swatches}


def statements_of(passages: list[Passage], colors: ColorBook, scope: Scope) -> Iterator[Statement]:
    for before, passage in zip([None, *passages], passages, strict=False):
        if (scope.passes_over(passage) or _signs(passage, before)) and not colors.used_in(
            f"{passage.label} {passage.text}", passage
        ):
            yield from (Statement(clause, False, [], [], elsewhere=True) for clause in remarks_of(passage))
            continue
        # In "Coral: at most 10%", the label is the colour.
        earlier = labelled = [] if find_colors(passage.text, expected=True) else colors.used_in(passage.label, passage)
        for clause in clauses_of(passage):
            used = colors.used_in(clause.text, passage)
            if len(used) == 1 and clause.stance == "must" and has("not_ours", f"{passage.label} {clause.text}"):
                clause = replace(clause, stance="avoid")
            seen = scope.can_be_seen(clause) and (bool(used) or not is_remark(clause))
            if clause.stance == "avoid":  # In "#FF8966, replaced by Rose", Rose is only mentioned.
                used = [use for use in used if use.by_value or TOKEN.match(clause.text, use.start)] or used
            unresolved = [*colors.unresolved_in(clause.text, passage)] if seen else []
            statement = Statement(clause, seen, used, unresolved, scope.parts.of(passage) == "elsewhere")
            if labelled and not used and statement.under_colors and clause.stance != "avoid":
                statement = replace(statement, colors=[labelled[0]._replace(start=0, end=0, by_value=True)])
            elif earlier and not used and clause.stance == "avoid":
                statement = _said_of(earlier, statement)
            earlier = used or earlier
            yield statement


def _signs(passage: Passage, before: Passage | None) -> bool:
    """Whether it is the name under a "Thanks"."""
    return before is not None and has("farewell", before.text) and only("farewell", before.text) and passage.loose


def _said_of(colors: list[Used], statement: Statement) -> Statement:
    """After a colour, "Keep it out of pictures" forbids that colour, and "never for text" only limits its use."""
    text = statement.clause.text
    kept_out = keeps_out(text)
    if not core_of(text) or (kept_out and len(colors) == 1 and not has("palette_word", text.rpartition(" ")[2])):
        return replace(statement, seen=True, colors=[colors[-1]._replace(start=0, end=0, by_value=False)])
    limits = starts("preposition", core_of(text)) and not has("verb", text)
    return replace(statement, seen=False) if kept_out or limits else statement
