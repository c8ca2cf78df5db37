"""From a guideline's text to its checklist."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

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
from critic.guideline.language.clauses import Clause, trim
from critic.guideline.language.corrections import corrected, corrections_of
from critic.guideline.language.drafting import as_written, draft, in_words, rule_of, unscored
from critic.guideline.language.finding import clauses_in
from critic.guideline.language.identity import with_ids
from critic.guideline.language.measuring import pixels_in
from critic.guideline.language.medium import with_medium
from critic.guideline.language.merging import merged, without_contradictions
from critic.guideline.language.sizes import any_one_of
from critic.guideline.language.statements import Statement, hexes, statements_of
from critic.guideline.language.variants import with_variants
from critic.guideline.measures import Absence, ClosedPalette, Dimensions, Margin, Presence, Share, StrokeWidth
from critic.guideline.rule import Rule, Variant


class Reading(NamedTuple):
    rules: tuple[Rule, ...]
    variants: tuple[Variant, ...]
    palette: tuple[Swatch, ...]
    forbidden_colors: tuple[Swatch, ...]
    unresolved_colors: tuple[str, ...]
    warnings: tuple[str, ...]


def read(text: str, front: FrontMatter) -> Reading:
    passages = gather_definitions(passages_of(text))
    colors = ColorBook()
    tokens = [colors.define(swatch) for swatch in (*front.palette, *front.colors)]
    for passage in passages:
        colors.read(passage)
    clauses, unread = clauses_in(passages)
    statements = list(_whole_remarks(statements_of(clauses, colors)))

    forbidden = forbidden_colors(statements, front)
    palette = unique(front.palette) or palette_colors(statements, tokens, forbidden)
    closed = bool(front.palette or (palette and is_closed(statements, palette, tokens)))
    rules = _checklist(statements, palette, forbidden, closed)
    named = (rule.measure.color for rule in rules if isinstance(rule.measure, Absence))
    # A colour that is banned by name, such as "pure black", is forbidden too.
    forbidden = unique([*forbidden, *(color for color in named if isinstance(color, Swatch))])
    rules = _on_canvas(list(_one_size_rule(rules)), statements)
    titles = {clause.line: clause.passage.headings for clause in clauses}
    rules, variants = with_variants(list(with_ids(sorted(rules, key=lambda rule: rule.line))), titles)
    rules = with_medium(statements, [_off_photographs(rule, variants) for rule in rules], variants)

    unresolved = tuple(dict.fromkeys(name for each in statements for name in each.unresolved))
    corrections, strays = corrections_of(rules, front.corrections)
    warnings = (
        *unread,
        *dict.fromkeys(colors.warnings),
        *([] if front.palette else _left_out(statements, (*palette, *forbidden))),
        *(f"{name} has no colour value, so it is not measured. Give its hex value." for name in unresolved),
        *(f"The correction of {id!r} fits no rule; the rule's words may have changed." for id in strays),
    )
    paragraphs = {clause.line: clause.passage.line for clause in clauses}
    rules = merged(sorted(rules, key=lambda rule: rule.line), corrections, paragraphs)
    rules = [corrected(rule, corrections[rule.id]) if rule.id in corrections else rule for rule in rules]
    if all(rule.kind == "not_scored" for rule in rules) and not (front.references or front.rejected):
        warnings += ("The guideline has no rule that a picture can show.",)
    rules = [_as_question(rule) if rule.doubt else rule for rule in without_contradictions(rules, variants)]
    return Reading(tuple(rules), variants, palette, forbidden, unresolved, warnings)


def _as_question(rule: Rule) -> Rule:
    """A rule in doubt, without its gate and with its whole sentence for the designer to be asked about."""
    text = rule.sentence if rule.text in rule.sentence else rule.text
    return rule.model_copy(update={"required": False, "text": text})


def _whole_remarks(statements: Iterable[Statement]) -> Iterator[Statement]:
    """The statements, with each sentence that has no rule or colour left whole. Such a heading is dropped."""
    for _, group in groupby(statements, key=lambda each: (each.clause.passage, each.clause.sentence)):
        own = list(group)
        if any(each.seen or each.colors for each in own):
            yield from own
        elif not (clause := own[0].clause).passage.heading:
            whole = trim(clause.sentence) or clause.thought
            yield from (replace(each, clause=replace(each.clause, thought=whole, words=whole)) for each in own)


def _off_photographs(rule: Rule, variants: tuple[Variant, ...]) -> Rule:
    """The rule, limited to the drawn variants if it is the closed palette."""
    drawn = tuple(v.name for v in variants if not (v.medium and v.medium.value == "photo"))
    spared = isinstance(rule.measure, ClosedPalette) and len(drawn) < len(variants)
    return rule.model_copy(update={"variants": drawn}) if spared else rule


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
    rules = list(dict.fromkeys(rules))
    if closed:
        rules.append(_palette_rule(closed_palette(statements, palette), listing, not is_advice(statements)))
    return rules


def _sparing(rule: Rule, palette: tuple[Swatch, ...]) -> Rule:
    """The rule with the palette's colours allowed, so that a ban on pure black spares its near-black."""
    if not (isinstance(rule.measure, Absence) and isinstance(rule.measure.color, Swatch)):
        return rule
    allowed = tuple(swatch for swatch in palette if swatch.hex != rule.measure.color.hex)
    return rule.model_copy(update={"measure": Absence(color=rule.measure.color, allowed=allowed)})


def _portion(share: Share) -> str:
    amount = "mostly" if share.at_least >= 0.4 else "some" if share.at_most > 0.25 else "small accents of"
    return f"{amount} {in_words(share.color)}"


def _absence_rule(absence: Absence) -> Rule:
    """The rule for a forbidden colour that has no clause to itself."""
    text, subject = f"No {absence.color}", in_words(absence.color)
    return Rule(
        id="", line=1, text=text, topic="palette", kind="avoid", subject=subject, measure=absence, required=True
    )


def _palette_rule(closed: ClosedPalette, listing: list[Clause], required: bool) -> Rule:
    return Rule(
        id="palette",
        line=listing[0].line if listing else 1,
        lines=tuple(dict.fromkeys(clause.line for clause in listing)),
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
        lines, doubt = tuple(dict.fromkeys(rule.line for rule, _ in sized)), min((r.doubt or "" for r, _ in sized))
        whole = {"id": "size", "text": text, "lines": lines, "doubt": doubt or None}
        yield sized[0][0].model_copy(update=whole | {"measure": any_one_of([measure for _, measure in sized])})


def _on_canvas(rules: list[Rule], statements: list[Statement]) -> list[Rule]:
    """The rules, with stroke widths and padding scaled to the canvas, if the guide gives just one."""
    canvases = {canvas for each in statements if (canvas := each.canvas)}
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
