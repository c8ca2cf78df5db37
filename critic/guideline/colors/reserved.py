"""The colours that a guideline lists for something other than pictures: an interface, a map, wristbands."""

import re

from critic.color import Swatch
from critic.guideline.language.statements import Statement, hexes, is_reserved, keeps_out
from critic.guideline.vocabulary import has, only, pattern

OWN_USE = r"(?!<pronoun>)([\w -]{3,40}?) (?:uses?|(?<=s )are|nutz(?:t|en)|verwende[nt])\s"
USES = r"\b(?:for|as|für|als)\b"
GENERAL = "color_noun|detail|adjective|hue|tone|topic|article|joint|preposition|number"


def reserved_colors(statements: list[Statement], tokens: list[Swatch]) -> set[str]:
    listed = [each for each in statements if each.wanted and each.colors and each.under_colors]
    return (
        hexes(each for each in statements if _reserves(each))
        | {swatch.hex for swatch in tokens if has("interface", swatch.name.replace("_", " "))}
        | (hexes(listed) - (_general(listed, statements) or hexes(listed)))
    )


def _reserves(statement: Statement) -> bool:
    # In "Navy for the ground, Oat for warmth, Mint only for buttons", each colour has its own words.
    if not statement.colors or (len(statement.swatches) > 1 and len(re.findall(USES, statement.rest)) > 1):
        return False
    # A colour that is called the accent is the brand's, though its row speaks only of links.
    roles = pattern("<color_role>").findall(statement.clause.passage.label)
    return is_reserved(" ".join([*roles, statement.clause.sentence]))


def _group(statement: Statement) -> str:
    """The title of the group of colours that it stands in, such as "Core colours"."""
    passage = statement.clause.passage
    titles = passage.context[bool(passage.label) and len(statement.swatches) < 2 :]  # A colour's own name is none.
    return next((title for title in titles if has("color_noun", title) and not only("color_noun", title)), "")


def _general(listed: list[Statement], statements: list[Statement]) -> set[str]:
    """The colours that have no use of their own."""
    # A remark is about the colours in its own passage or, if that has none, about its section.
    passages = {each.clause.passage for each in statements if _sets_apart(each)}
    sections = {passage.headings for passage in passages - {each.clause.passage for each in listed}}
    return hexes(
        each
        for each in listed
        if each.clause.passage not in passages
        and each.clause.passage.headings not in sections
        and not _has_own_use(each, listed[0])
    )


def _has_own_use(statement: Statement, first: Statement) -> bool:
    """Whether its title or sentence gives its colours another use: "Wayfinding colours", "Wristbands use…"."""
    clause, title = statement.clause, _group(statement)
    if statement is first or has("picture", clause.sentence):
        return False
    user = pattern(OWN_USE).match(clause.sentence)
    if user and not has("imagery|picture|topic|color_role|brand_word", user[1]):
        return True
    specific = not (has("picture|imagery|color_role|general_colors", title) or only(GENERAL, title))
    return specific and title != _group(first)


def _sets_apart(statement: Statement) -> bool:
    """Whether it keeps the colours around it out of pictures, as "These are only for maps" does."""
    clause = statement.clause
    if statement.colors or not statement.under_colors:
        return False
    if clause.stance == "avoid":
        return keeps_out(clause.text)
    refers = pattern(r"(?:these|those|they|used?|for|diese|sie|nur)\b").match(clause.sentence)
    exclusive = has("only_for", clause.text) and not has(
        "picture|color_role|detail|topic", clause.text.partition(" ")[2]
    )
    return bool(refers and exclusive)
