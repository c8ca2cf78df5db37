"""Tables: colours by row or by column, Do and Don't columns, properties with values, and sizes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from critic.color.notation import find_colors
from critic.guideline.language.sizes import states_size
from critic.guideline.stance import CROSS, TICK, is_signpost, stance_of
from critic.guideline.vocabulary import has, only, pattern

Row = tuple[int, list[str]]
CHANNEL = r"\W*(hex|s?rgb|hsl|hsb|hsv|cmyk|pantone|pms|ral|hks|[rgbcmyk]$)"
CONDITION = r"(?:applies |only )?(?:when|if)|conditions?|bedingung|gilt wenn"
REMARK = r"why|reasons?|rationale|because|notes?|comments?|examples?|owner|warum|grund|begründung|hinweise?|beispiele?"


class Cell(NamedTuple):
    line: int
    text: str
    label: str = ""
    leads: tuple[str, ...] = ()


def is_header(names: list[str]) -> bool:
    """Whether tab-separated words open a table that was pasted as text."""
    return (
        len(names) > 1
        and all(len(name) < 30 and not re.search(r"\d", name) for name in names)
        and (
            any(re.match(CHANNEL, name, re.I) for name in names)
            or sum(bool(_column_stance(name)) for name in names) > 1
        )
    )


def cells_of(rows: list[Row]) -> Iterator[Cell]:
    width = len(rows[0][1])
    rows = [(line, (row + [""] * width)[: max(width, 1)]) for line, row in rows]
    (_, header), body = rows[0], rows[1:]
    if body and _colors_by_column(body):
        named = all(re.match(CHANNEL, row[0], re.I) or not _has_color(row[0]) for _, row in body)
        kinds = ["", *(row[0] if named else "" for _, row in body)]
        for column in range(named, width):
            yield from _color_row(body[0][0], kinds, [row[column] for _, row in rows])
        return
    if (
        not body
        or any(_has_color(name) for name in header)
        or (width == 2 and only("topic", header[0]) and len(header[1].split()) > 2)
    ):
        header, body = [""] * width, rows  # Word and Markdown both make the first row a header, whatever it holds.
    for line, row in body:
        valued = [_with_notation(name, text) for name, text in zip(header, row, strict=True)]
        channels = " ".join(text for name, text in zip(header, valued, strict=True) if name.upper() in list("RGB"))
        if (
            any(_is_value(text) for text in (*valued, channels))
            and sum(bool(_column_stance(name)) for name in header) < 2
        ):
            yield from _color_row(line, header, row)
        else:
            yield from _rule_row(line, header, row)


def _has_color(text: str) -> bool:
    return bool(find_colors(text, expected=True))


def _is_value(text: str) -> bool:
    found = find_colors(text, expected=True)
    return bool(found) and len(text) - sum(mention.end - mention.start for mention in found) < 20


def _colors_by_column(body: list[Row]) -> bool:
    if re.match(CHANNEL, body[0][1][0], re.I) and not _has_color(body[0][1][0]):
        return True
    return (
        any(len(row) > 1 and all(re.fullmatch(r"#\w{3,8}", text) for text in row) for _, row in body[:1])
        and len(body) < 4
    )


def _column_stance(name: str) -> str | None:
    return stance_of(name) if len(name) < 60 else None


def _with_notation(column: str, text: str) -> str:
    """The value after its column's name, without which `22, 66, 91` is no colour."""
    channel = re.match(CHANNEL, column, re.I)
    return f"{channel[1]} {text}" if channel and re.search(r"\w", text) and not find_colors(text) else text


def _color_row(line: int, header: list[str], row: list[str]) -> Iterator[Cell]:
    values, leads = [], []
    words: list[str] = []
    for column, text in zip(header, row, strict=True):
        if re.fullmatch(r"none|n/?a|keine?|tb[cd]", text, re.I):
            continue
        if re.match(CHANNEL, column, re.I) or _is_value(text) or re.fullmatch(r"\D{0,12}[\d –-]{1,9}%", text):
            values.append(_with_notation(column, text))
        elif answer := _answer(column, text):
            leads.append(answer)
        elif re.search(r"[^\W\d]", text):
            words.insert(0 if re.fullmatch(r"(?:colou?r |farb)?name|colou?r|farbe", column, re.I) else len(words), text)
    name, *uses = words or [""]
    # "Retired" and "never in artwork" govern the colour. "Never for text" only says more about it.
    bans = [use for use in uses if has("not_ours", use) or (stance_of(use) == "avoid" and not has("topic", use))]
    leads += ["Don't" for use in bans if is_signpost(use) or has("picture|verdict|not_ours", use)]
    said = ", ".join([" ".join(values), *(use for use in uses if not stance_of(use))])
    about = header[0] if re.fullmatch(r"states?|status", header[0], re.I) else "Colour"
    yield Cell(line, said, name, (about, *leads))


def _answer(column: str, text: str) -> str:
    """A yes or a no under "Allowed?" or "Avoid", as the list that it puts its row in."""
    yes = bool(TICK.match(text) or pattern(r"(?:yes|ja|y|x|always|immer|required)\W*").fullmatch(text))
    no = bool(CROSS.match(text) or pattern(r"(?:no|nein|n|never|nie)\W*").fullmatch(text))
    if len(text) > 10 or not (yes or no):
        return text if len(text) < 20 and stance_of(text) and is_signpost(text) and not has("topic", text) else ""
    if _column_stance(column) == "avoid":
        return "Don't" if yes or CROSS.match(text) else "Allowed"
    return "Don't" if no else "Allowed" if has("permission", column.strip("? ")) and len(text) < 4 else "Do"


def _has_labels(header: list[str]) -> bool:
    """Whether the first column names what each row is about. Across from "We are not", it is the other side."""
    stances = [_column_stance(name) for name in header]
    if len(header) < 2 or (stances[0] and is_signpost(header[0])):
        return False
    return "avoid" not in stances[1:] or "must" in stances[1:] or only("label_column|topic", header[0])


def _rule_row(line: int, header: list[str], row: list[str]) -> Iterator[Cell]:
    if len(row) > 1 and re.fullmatch(r"[A-Z]?[\d.]{1,5}", row[0]):
        header, row = header[1:], row[1:]  # A row's number says nothing.
    if len(row) > 1 and re.fullmatch(CONDITION, header[-1], re.I):
        opening = "" if has("aside", row[-1]) or not row[-1] else f"If {row[-1][0].lower()}{row[-1][1:]}, "
        yield from (cell._replace(text=opening + cell.text) for cell in _rule_row(line, header[:-1], row[:-1]))
        return
    if len(row) > 1 and not _column_stance(header[0]) and (verdict := _answer("", row[0])):
        yield from (cell._replace(leads=(verdict,)) for cell in _rule_row(line, header[1:], row[1:]))
        return
    answers = [
        "" if re.fullmatch(REMARK, name, re.I) else _answer(name, text)
        for name, text in zip(header[1:], row[1:], strict=True)
    ]
    if verdict := next(filter(None, answers), ""):
        # Beside a label, a longer text is the rule that the verdict is on.
        said = [
            text
            for name, text, answer in zip(header, row, ["", *answers], strict=True)
            if text and not answer and not re.fullmatch(REMARK, name, re.I)
        ]
        yield from (
            Cell(line, text, leads=(verdict,))
            for text in (said[1:] if has("label_column", header[0]) and said[1:] else said[:1])
        )
        return
    label = row[0] if (labelled := _has_labels(header) and not states_size(row[0])) else ""
    sides = [text for name, text in zip(header, row, strict=True) if has("width|height", name) and text[:1].isdigit()]
    if len(sides) == 2:
        yield Cell(line, " × ".join(sides), leads=("Size",))
        return
    if sizes := [text for text in row if states_size(text) and len(text) < 30]:
        yield Cell(line, ", ".join(sizes), leads=("Size",))
        return
    sided = any(map(_column_stance, header[labelled:]))
    for column, text in list(zip(header, row, strict=True))[labelled:]:
        remark = re.fullmatch(REMARK, column, re.I) or (sided and pattern("<label_column>").fullmatch(column))
        if remark and len(row) > 1 + labelled:
            yield Cell(line, text, leads=("Process",))
        elif sided and not _column_stance(label):
            yield Cell(line, text, label, (column,))
        else:
            yield Cell(line, text, label, (column,) if has("topic|imagery|elsewhere", column) and len(row) > 2 else ())
