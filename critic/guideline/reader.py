"""From a guideline's text to its checklist."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from slugify import slugify

from critic.color import Swatch
from critic.guideline.colors.palette import (
    closed_palette,
    forbidden_colors,
    is_advice,
    is_closed,
    palette_colors,
    shares,
)
from critic.guideline.colors.swatches import ColorBook, unique
from critic.guideline.colors.written_colors import gather_definitions
from critic.guideline.documents.passages import passages_of
from critic.guideline.front_matter import FrontMatter
from critic.guideline.language.asking import is_bullet, words_of
from critic.guideline.language.clauses import Clause
from critic.guideline.language.drafting import as_written, corrected, draft, in_words, rule_of, unscored
from critic.guideline.language.implied import with_implied_donts
from critic.guideline.language.measuring import pixels_in
from critic.guideline.language.medium import with_medium
from critic.guideline.language.parts import Parts
from critic.guideline.language.scope import Scope
from critic.guideline.language.sizes import any_one_of
from critic.guideline.language.statements import Statement, hexes, statements_of
from critic.guideline.measures import Absence, ClosedPalette, Dimensions, Margin, Presence, Share, StrokeWidth
from critic.guideline.rule import Rule
from critic.guideline.vocabulary import REMEMBERED, without
from critic.records import fingerprint
from critic.traits.wording import understand

RESERVED_IDS = ("brief", "references", "palette", "size", "medium")
ID_LENGTH = 32
MOST_UNDERSTOOD = 600  # Clauses. Each takes the model some 10 ms, and this is more than can be judged.


class Reading(NamedTuple):
    rules: tuple[Rule, ...]
    palette: tuple[Swatch, ...]
    forbidden_colors: tuple[Swatch, ...]
    unresolved_colors: tuple[str, ...]
    warnings: tuple[str, ...]


def read(text: str, front: FrontMatter) -> Reading:
    passages, guesses = with_implied_donts(gather_definitions(passages_of(text)))
    colors = ColorBook()
    tokens = [colors.define(swatch) for swatch in (*front.palette, *front.colors)]
    for passage in passages:
        colors.read(passage)
    statements, unread = _understood(list(statements_of(passages, colors, Scope(Parts(passages, front.design_system)))))

    forbidden = forbidden_colors(statements, front)
    palette = unique(front.palette) or palette_colors(statements, tokens, forbidden)
    closed = bool(front.palette or (palette and is_closed(statements, palette, tokens)))
    rules = _checklist(statements, palette, forbidden, closed)
    named = (rule.measure.color for rule in rules if isinstance(rule.measure, Absence))  # As "pure black" is.
    forbidden = unique([*forbidden, *(color for color in named if isinstance(color, Swatch))])
    rules = _on_canvas(list(_one_size_rule(rules)), statements)
    rules = list(_with_ids(sorted(with_medium(statements, rules), key=lambda rule: rule.line)))

    unresolved = tuple(dict.fromkeys(name for each in statements for name in each.unresolved))
    strays = sorted(front.corrections.keys() - {rule.id for rule in rules})
    warnings = (
        *guesses,
        *unread,
        *dict.fromkeys(colors.warnings),
        *([] if front.palette else _left_out(statements, (*palette, *forbidden))),
        *(f"{name} has no colour value, so it is not measured. Give its hex value." for name in unresolved),
        *(f"The correction of {id!r} fits no rule; the rule's words may have changed." for id in strays),
    )
    rules = [corrected(rule, front.corrections[rule.id]) if rule.id in front.corrections else rule for rule in rules]
    if all(rule.kind == "not_scored" for rule in rules) and not (front.references or front.rejected):
        warnings += ("The guideline has no rule that a picture can show.",)
    return Reading(tuple(_with_lines(rules)), palette, forbidden, unresolved, warnings)


def _understood(statements: list[Statement]) -> tuple[list[Statement], list[str]]:
    """Has the model read the likely rules all at once, which is faster. Any beyond its limit are passed over."""
    worded = [each for each in statements if each.seen or (is_bullet(each.clause) and not each.elsewhere)]
    worded = sorted((each for each in worded if not each.colors), key=lambda each: not each.seen)
    understand(words_of(each.clause) for each in worded[:MOST_UNDERSTOOD])
    beyond = {id(each) for each in worded[MOST_UNDERSTOOD:]}
    lines = [each.clause.line for each in worded[MOST_UNDERSTOOD:] if each.seen]
    warnings = [
        f"From line {line} on, only colours are read: the limit is {MOST_UNDERSTOOD} rules." for line in lines[:1]
    ]
    return [replace(each, seen=False, elsewhere=True) if id(each) in beyond else each for each in statements], warnings


def _left_out(statements: list[Statement], placed: tuple[Swatch, ...]) -> list[str]:
    listed = unique(swatch for each in statements if each.wanted for swatch in each.swatches)
    values = {swatch.hex for swatch in placed}
    names = ", ".join(str(swatch) for swatch in listed if swatch.hex not in values)
    warning = f"These colours seem to be for other uses than pictures, and are not in the palette: {names}."
    return [warning] if names else []


def _checklist(
    statements: list[Statement], palette: tuple[Swatch, ...], forbidden: tuple[Swatch, ...], closed: bool
) -> list[Rule]:
    rules: list[Rule] = []
    listing: list[Clause] = []
    absences = {swatch.hex: Absence(color=swatch, allowed=palette) for swatch in forbidden}
    banned, incomplete = set(absences), any(each.unresolved for each in statements)
    for each in statements:
        portions = [draft(each.clause, "must", _portion(share), share) for share in shares(each, palette)]
        rules += portions
        if closed and (each.lists_colors or each.points_at_palette):
            listing.append(each.clause)
        elif each.colors and banned.issuperset(swatch.hex for swatch in each.swatches):
            # Only the first prohibition of a colour is scored.
            new = [absences.pop(s.hex) for s in each.swatches if each.prohibited and s.hex in absences]
            rules += [draft(each.clause, "avoid", in_words(a.color), a) for a in new] or [unscored(each.clause)]
        elif (
            each.lists_colors and len(palette) == 1 and palette[0].hex in hexes([each]) and not (portions or incomplete)
        ):
            rules.append(draft(each.clause, "must", in_words(palette[0]), Presence(color=palette[0])))
        elif not portions:
            rules.append(_sparing(rule_of(each), palette))
    rules += map(_absence_rule, absences.values())
    if closed:
        rules.append(_palette_rule(closed_palette(statements, palette), listing, not is_advice(statements)))
    return rules


def _sparing(rule: Rule, palette: tuple[Swatch, ...]) -> Rule:
    """A ban on pure black must not fail the palette's own near-black."""
    if not (isinstance(rule.measure, Absence) and isinstance(rule.measure.color, Swatch)):
        return rule
    allowed = tuple(swatch for swatch in palette if swatch.hex != rule.measure.color.hex)
    return rule.model_copy(update={"measure": Absence(color=rule.measure.color, allowed=allowed)})


def _portion(share: Share) -> str:
    amount = "mostly" if share.at_least >= 0.4 else "some" if share.at_most > 0.25 else "small accents of"
    return f"{amount} {in_words(share.color)}"


def _absence_rule(absence: Absence) -> Rule:
    """For a forbidden colour that has no clause to itself."""
    text, subject = f"No {absence.color}", in_words(absence.color)
    return Rule(
        id="", line=1, text=text, topic="palette", kind="avoid", subject=subject, measure=absence, required=True
    )


def _palette_rule(closed: ClosedPalette, listing: list[Clause], required: bool) -> Rule:
    return Rule(
        id="palette",
        line=listing[0].line if listing else 1,
        text="; ".join(dict.fromkeys(map(as_written, listing))) or ", ".join(map(str, closed.swatches)),
        topic="palette",
        kind="must",
        subject=f"a palette of {', '.join(dict.fromkeys(map(in_words, closed.swatches)))}",
        measure=closed,
        required=required,
    )


def _one_size_rule(rules: list[Rule]) -> Iterator[Rule]:
    sized = [(rule, rule.measure) for rule in rules if isinstance(rule.measure, Dimensions)]
    yield from (rule for rule in rules if not isinstance(rule.measure, Dimensions))
    if sized:
        text = "; ".join(dict.fromkeys(rule.text for rule, _ in sized))
        yield sized[0][0].model_copy(update={"id": "size", "text": text, "measure": any_one_of([m for _, m in sized])})


def _on_canvas(rules: list[Rule], statements: list[Statement]) -> list[Rule]:
    """A length in pixels can be checked once it is known how many the whole picture has."""
    canvases = {canvas for each in statements if not each.elsewhere and (canvas := each.canvas)}
    delivered = {max(size) for rule in rules if isinstance(rule.measure, Dimensions) for size in rule.measure.sizes}
    if len(lengths := canvases or delivered) != 1:
        return rules
    canvas = lengths.pop()

    def scaled(rule: Rule) -> Rule:
        if isinstance(rule.measure, StrokeWidth):
            return rule.model_copy(update={"measure": StrokeWidth(pixels=rule.measure.pixels, canvas=canvas)})
        if rule.measure == Margin() and (pixels := pixels_in(rule.text)):
            return rule.model_copy(update={"measure": Margin(share=pixels / canvas), "rest": None})
        return rule

    return list(map(scaled, rules))


def _with_lines(rules: list[Rule]) -> Iterator[Rule]:
    lines = defaultdict(set)
    for rule in rules:
        lines[rule.wishes, rule.condition].add(rule.line)
    for rule in rules:
        same = lines[rule.wishes, rule.condition] if rule.wishes else {rule.line}
        yield rule.model_copy(update={"lines": tuple(sorted(same))})


def _with_ids(rules: list[Rule]) -> Iterator[Rule]:
    used = Counter(RESERVED_IDS)
    for rule in rules:
        if not (id := rule.id):
            used[id := _id(rule)] += 1
            id = id if used[id] == 1 else f"{id}.{used[id]}"
        yield rule.model_copy(update={"id": id})


def _id(rule: Rule) -> str:
    """An id comes from the rule's own words, so it outlives edits to other lines."""
    color = rule.measure.color if isinstance(rule.measure, Absence | Share) else None
    words = color.name or color.hex if isinstance(color, Swatch) else rule.subject
    prefix = "no" if rule.kind == "avoid" else "share" if isinstance(rule.measure, Share) else ""
    return _slug(f"{prefix} {words}")


@lru_cache(maxsize=REMEMBERED)
def _slug(words: str) -> str:
    slug = slugify(re.sub("['’]", "", without("article", words[: ID_LENGTH * 3])))
    if 0 < len(slug) <= ID_LENGTH:
        return slug
    opening = " ".join(without("preposition|joint|verb", slug.replace("-", " ")).split()[:3])
    short = textwrap.shorten(opening, ID_LENGTH - 5, placeholder="").replace(" ", "-")
    return f"{short or 'rule'}-{fingerprint(words)[:4]}"  # The words that were cut off still tell two rules apart.
