"""Clauses with all that is known of them: their colours, and whether an image can show them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from critic.color import Swatch
from critic.color.notation import find_colors
from critic.guideline.colors.swatches import TOKEN, ColorBook, Used, unique
from critic.guideline.language.clauses import LIKELY, POSSIBLE, Clause
from critic.guideline.language.negation import governing_stance
from critic.guideline.language.paper import print_sizes
from critic.guideline.language.sizes import canvas_in, states_size
from critic.guideline.language.subjects import core_of
from critic.guideline.stance import negates
from critic.guideline.vocabulary import FILLER, has, only, pattern, starts, without

SPLIT = re.compile(r"\b[4-8]\d ?[-/:–] ?[1-3]\d ?[-/:–] ?\d")  # As in 60-30-10.
PLACE = r"\s(?:<preposition>|out of) (?:[\w-]+ ){0,2}(?:<picture>|art|palette)(?: use| work)?\W*$"
REFERS_BACK = (
    r"(?:^|[.;] )(?:<backward>|these|those|which|diese[rs]?)\s|\s(?:it|them)\b[^.;]{0,20}$"
    r"|(?:^|[.;,] )(?:\w+ )?(?:not|never|nicht|nie|niemals)(?: be)?(?: \w+(?<!s))?[^.;]{0,20}$"
)
IN_PICTURES = r"\b(?:in|into|inside|within|out of|from|im)\s(?:<article>\s)?<picture>"
EMPTY = f"negation|verdict|color_noun|{FILLER}"  # Words that name nothing.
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
        """Whether it says which colours there are, and nothing else that could be judged."""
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
        """Whether it refers to the palette as a whole, as "Use only the brand colours" does."""
        if not self.seen or self.colors or self.clause.stance == "allowed":
            return False
        if self.wanted and SPLIT.search(self.rest):
            return True
        denies = self.prohibited or negates(self.rest)
        pointing = has("outside" if denies else "color_role|palette_word", self.rest)
        words = f"exclusive|outside|color_noun|color_role|number|negation|made_of|{FILLER}"
        # Under the colours, "nothing outside these four" need not say of what.
        of_colors = has("color_noun", self.rest) or (denies and self.under_colors)
        return pointing and of_colors and only(words, self.rest)

    @property
    def closes_palette(self) -> bool:
        if self.points_at_palette:
            return self.prohibited or negates(self.rest) or has("exclusive", self.rest)
        several = len(self.swatches) > 1 or only(f"exclusive|{FILLER}", self.rest)
        return self.lists_colors and several and has("exclusive", without("only_for", self.rest))

    @property
    def keeps_small(self) -> bool:
        """Whether it bans a colour from large areas, as "Coral is an accent, never a background" does."""
        large = "topic.background|mostly"
        return (
            self.prohibited
            and len(self.swatches) == 1
            and has(large, self.rest)
            and only(f"{large}|{EMPTY}", self.rest)
        )

    @property
    def forbids_outright(self) -> bool:
        """Whether it bans its colours altogether. "No Coral on Plum" only limits their use."""
        if not self.prohibited or self.clause.condition or self.keeps_small:
            return False
        core, paired = core_of(without(EMPTY, self.rest)), PAIRING.search(self.rest)
        *named, after = pattern("<negation>").split(self.rest)
        never_shown = named and only("verb|order|appearing|pronoun", pattern(rf"{IN_PICTURES}\W*$").sub("", after))
        if has("verdict|not_ours", self.rest) or never_shown or keeps_out(self.rest):
            return len(self.swatches) == 1 or not paired
        if only("color_noun|hue|article|joint", core) and not paired:
            return True
        return bool(pattern(rf"{IN_PICTURES}\W*$").search(self.clause.text)) and not has("for_use", core)


def hexes(statements: Iterable[Statement]) -> set[str]:
    return {swatch.hex for each in statements for swatch in each.swatches}


def is_reserved(text: str) -> bool:
    """Whether a colour is kept for something other than pictures."""
    if has("picture|topic.background", without("interface", text)):
        return False
    kept = has("reserved", text) and has("other_use|elsewhere|headline", text)
    return kept or (has("interface", text) and not has("color_role|lettering|headline|topic.shape", text))


def statements_of(clauses: Sequence[Clause], colors: ColorBook) -> Iterator[Statement]:
    for passage, own in groupby(clauses, key=lambda clause: clause.passage):
        # In "Coral: at most 10%", the label is the colour.
        earlier = labelled = [] if find_colors(passage.text, expected=True) else colors.used_in(passage.label, passage)
        for clause in own:
            used = colors.used_in(clause.text, passage)
            if len(used) == 1 and clause.stance == "must" and has("not_ours", f"{passage.label} {clause.text}"):
                clause = replace(clause, stance="avoid")
            if len(used) == 1 and pattern(rf"<no>[\w ]{{0,20}}{IN_PICTURES}\W*$").search(clause.text):
                clause = replace(clause, stance="avoid", chance=1)
            if clause.stance == "avoid":  # In "#FF8966, replaced by Rose", Rose is only mentioned.
                used = [use for use in used if use.by_value or TOKEN.match(clause.text, use.start)] or used
            if any(use.by_value for use in used) and _is_among_donts(clause):
                clause = replace(clause, chance=1)  # It is a rule whatever the model says.
            seen = _can_be_seen(clause, used)
            statement = Statement(clause, seen, used, [*colors.unresolved_in(clause.text, passage)] if seen else [])
            if labelled and not used and (statement.under_colors or "%" in clause.text) and clause.stance != "avoid":
                statement = replace(statement, colors=[labelled[0]._replace(start=0, end=0, by_value=True)])
            elif earlier and not used and clause.stance == "avoid":
                statement = _said_of(earlier, statement)
            earlier = used or earlier
            yield statement


def _is_among_donts(clause: Clause) -> bool:
    passage = clause.passage
    apart = has("elsewhere", " ".join(passage.headings[1:]))
    return passage.listed and clause.stance == governing_stance(passage) == "avoid" and not apart


def _can_be_seen(clause: Clause, used: list[Used]) -> bool:
    """Whether it is a rule for pictures. A colour among the brand's own is, and elsewhere the model decides."""
    passage = clause.passage
    valued = any(use.by_value for use in used) or bool(TOKEN.search(clause.text) or find_colors(clause.text))
    titles = (*passage.context, *[clause.sentence] * (not passage.headings))
    nearest = next((title for title in titles[bool(passage.label) :] if has("imagery|elsewhere", title)), "")
    apart = nearest not in ("", *passage.headings[:1]) and not has("imagery|picture|topic.palette", nearest)
    apart = apart or any(pattern(r"\w only$|^nur für").search(title) for title in passage.headings)
    if valued and not apart and (any(has("topic.palette", title) for title in titles) or not passage.headings):
        return clause.stance == "avoid" or not is_reserved(f"{passage.label} {clause.sentence}")
    if print_sizes(clause.text) and not apart and any(has("topic.size", title) for title in titles):
        return True
    # A colour value or a size is a sign of a rule by itself, so the model need only allow it.
    return clause.chance >= (POSSIBLE if (valued and not apart) or states_size(clause.text) else LIKELY)


def _said_of(colors: list[Used], statement: Statement) -> Statement:
    """A ban that follows a colour: "Keep it out of pictures" forbids that, and "never for text" is not scored."""
    text = statement.clause.text
    kept_out = keeps_out(text)
    if only(f"{EMPTY}|topic.background", text) or (
        kept_out and len(colors) == 1 and not has("palette_word", text.rpartition(" ")[2])
    ):
        return replace(statement, seen=True, colors=[colors[-1]._replace(start=0, end=0, by_value=False)])
    limits = starts("preposition", without("negation", text)) and not has("verb", text)
    return replace(statement, seen=False) if kept_out or limits else statement
