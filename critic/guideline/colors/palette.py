"""What a guideline's colours add up to: the palette, whether it is closed, shares, and the forbidden colours."""

import re
from collections.abc import Iterator

from critic.color import Swatch
from critic.guideline.colors.reserved import reserved_colors
from critic.guideline.colors.swatches import unique
from critic.guideline.front_matter import FrontMatter
from critic.guideline.language.asking import meaning_of
from critic.guideline.language.measuring import PURE
from critic.guideline.language.statements import Statement, hexes
from critic.guideline.measures import ClosedPalette, Share
from critic.guideline.vocabulary import FILLER, has, keys_in, only, pattern

PERCENT = re.compile(
    r"(?<![\d.,@])(?<!@ )(?:(\d{1,2}) ?%? ?(?:[–-]|to|bis) ?)?(\d{1,3}) ?(?:%|per ?cent|prozent)", re.I
)
TOLERANCE = re.compile(r"(?:ΔE|delta[ -]?e)(?:\s?(?:2000|00)\b)?\D{0,16}(\d{1,2}(?:\.\d)?)\b", re.I)
ACCENT = 0.25  # The most that a colour covers which is no background.
SHARE_SLACK = 0.1  # "About 60%" is met from 50% to 70%.


def forbidden_colors(statements: list[Statement], front: FrontMatter) -> tuple[Swatch, ...]:
    """The colours that are banned, apart from wanted ones whose use is only limited."""
    listed = hexes(each for each in statements if each.wanted) | {swatch.hex for swatch in front.colors}
    wanted = hexes(filter(_picks_colors, statements)) or listed
    found = [
        swatch
        for each in statements
        if each.prohibited
        for start, end, swatch, _ in each.colors
        # "White walls" does not forbid a colour that the logo's chapter happens to call white.
        if each.forbids_outright
        or not (swatch.hex in wanted or pattern("<hue>").fullmatch(each.clause.text[start:end]))
    ]
    return tuple(
        swatch
        for swatch in unique([*front.forbidden_colors, *found])
        if swatch.hex not in {s.hex for s in front.palette}
    )


def palette_colors(
    statements: list[Statement], tokens: list[Swatch], forbidden: tuple[Swatch, ...]
) -> tuple[Swatch, ...]:
    wanted = [each for each in statements if each.wanted and each.colors]
    for_pictures = [
        each
        for each in wanted
        if not each.under_colors or has("picture", each.rest) or each.closes_palette or _picks_colors(each)
    ]
    asked_for = hexes(for_pictures)
    left_out = (reserved_colors(statements, tokens) - asked_for) | {swatch.hex for swatch in forbidden}
    listed = unique([*tokens, *(swatch for each in wanted for swatch in each.swatches)])
    if any(map(_picks_colors, for_pictures)):
        listed = tuple(swatch for swatch in listed if swatch.hex in asked_for)
    return tuple(swatch for swatch in listed if swatch.hex not in left_out)


def _picks_colors(statement: Statement) -> bool:
    """Whether it gives the pictures a part of the brand's colours."""
    if len(statement.swatches) < 2 or not statement.lists_colors:
        return False
    by_name = not any(use.by_value for use in statement.colors)
    in_imagery = len(statement.swatches) > 2 and has("imagery", "".join(statement.clause.passage.headings[-1:]))
    return (by_name and (statement.closes_palette or in_imagery)) or _for_pictures(statement)


def _for_pictures(statement: Statement) -> bool:
    """Whether it names pictures. A word in brackets, as in "#FFF (canvas)", only says what one colour is for."""
    return has("picture", re.sub(r"\(\s*\w+\s*\)", "", statement.rest))


def is_closed(statements: list[Statement], palette: tuple[Swatch, ...], tokens: list[Swatch]) -> bool:
    """Whether only the palette is allowed. It is, unless the guideline says otherwise or is about photography."""
    if any(each.wanted and each.unresolved and each.under_colors and each.clause.passage.listed for each in statements):
        return False  # It would fail every picture that uses the missing colours.
    said = [each for each in statements if each.seen or each.clause.stance == "allowed"]
    if any(
        each.closes_palette or has("closing", each.clause.text) for each in statements if each.seen or not each.colors
    ):
        return True
    if any(has("open_palette", each.clause.sentence) and not frees_skin(each) for each in statements if _counts(each)):
        return False
    words = " ".join(
        {text for each in said if each.wanted for text in (each.clause.text, *each.clause.passage.headings)}
    )
    photographic = len(pattern("<photography>").findall(words)) > len(pattern("<drawn>").findall(words))
    return len(palette) > 1 and not photographic and bool(tokens or any(each.lists_colors for each in said))


def _counts(statement: Statement) -> bool:
    """Whether it can open the palette. A remark on the palette can, even if it is no rule."""
    return statement.seen or statement.clause.stance == "allowed" or has("palette_word", statement.clause.sentence)


def frees_skin(statement: Statement) -> bool:
    sentence = statement.clause.sentence
    return bool(re.search("(?i)skin|complexion|flesh|haut|teint", sentence)) and meaning_of(sentence).skin


def is_advice(statements: list[Statement]) -> bool:
    """Whether the palette is only recommended. It is then no gate, and its tints belong to it."""
    about_it = (each.clause.sentence for each in statements if has("palette_word", each.clause.sentence))
    hedged = any(has("hedged", sentence) and has("color_noun", sentence) for sentence in about_it)
    return hedged and not any(each.closes_palette for each in statements)


def closed_palette(statements: list[Statement], palette: tuple[Swatch, ...]) -> ClosedPalette:
    said = [each for each in statements if each.wanted or each.clause.stance == "allowed"]
    tints = {swatch.hex for each in statements if _allows_tints(each) for swatch in each.swatches or palette}
    if is_advice(statements):
        tints = {swatch.hex for swatch in palette}
    stated = (float(match[1]) for each in statements if (match := TOLERANCE.search(each.clause.sentence)))
    return ClosedPalette(
        swatches=unique([*palette, *[PURE["white"]] * any(map(_stands_on_white, said))]),
        tints=tuple(swatch for swatch in palette if swatch.hex in tints),
        tolerance=next(stated, 0) or None,
        skin=any(map(frees_skin, statements)),
    )


def _allows_tints(statement: Statement) -> bool:
    """Whether it allows tints, by that word or as "Azure at 40% opacity" does."""
    if statement.clause.stance == "avoid":
        return False
    if (statement.colors or statement.under_colors) and pattern(r"\b\d\d ?% <opacity>").search(statement.rest):
        return True
    return (statement.seen or statement.clause.stance == "allowed") and has("tints", statement.rest)


def _stands_on_white(statement: Statement) -> bool:
    """Whether it asks in words for a white ground, which then belongs to the palette."""
    return not statement.colors and bool(pattern(r"<hue.white> (?:\w+ ){0,3}<topic.background>").search(statement.rest))


def shares(statement: Statement, palette: tuple[Swatch, ...]) -> Iterator[Share]:
    """The shares that it gives. In "70% Mist, 20% Pine", the percentages and the colours pair off in order."""
    if statement.keeps_small and (small := statement.swatches[0]).hex in {swatch.hex for swatch in palette}:
        yield Share(color=small, at_most=ACCENT, others=tuple(other for other in palette if other.hex != small.hex))
    text = pattern(r"(?:an?|one|ein|die) <fraction>|half(?= of| the)").sub(_as_percent, statement.rest)
    percents = list(PERCENT.finditer(text))
    if not percents or not statement.seen or statement.clause.condition or has("tints|opacity|channel", text):
        return
    colors = [use.swatch for use in statement.colors] or keys_in("hue", text)
    about_hues = only(f"hue|at_most|at_least|area|color_noun|negation|{FILLER}", PERCENT.sub("", text))
    if len(percents) != len(colors) or not (statement.colors or about_hues):
        return
    for color, percent, start in zip(colors, percents, [0, *(match.end() for match in percents)], strict=False):
        low, high = _bounds(percent, text[start : percent.end() if percents[1:] else None], statement.prohibited)
        others = tuple(swatch for swatch in palette if isinstance(color, Swatch) and swatch.hex != color.hex)
        yield Share(color=color, at_least=round(low, 2), at_most=round(high, 2), others=others)


def _as_percent(fraction: re.Match[str]) -> str:
    return f"{100 // int(keys_in('fraction', fraction[0])[0])}%"


def _bounds(percent: re.Match[str], words: str, prohibited: bool) -> tuple[float, float]:
    share = min(int(percent[2]) / 100, 1)
    if percent[1]:
        return min(int(percent[1]) / 100, share), share
    if has("at_least", words):
        return share, 1
    if has("at_most", words) or prohibited:
        return 0, share
    return max(share - SHARE_SLACK, 0), min(share + SHARE_SLACK, 1)
