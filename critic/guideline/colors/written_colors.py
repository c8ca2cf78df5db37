"""Colour values in a passage, gathered with their names and their other notations."""

import re
from dataclasses import replace
from typing import NamedTuple, get_args

from critic.color.notation import Mention, Notation, find_colors, without_colors
from critic.guideline.documents.passages import Passage
from critic.guideline.stance import is_signpost, stance_of
from critic.guideline.vocabulary import has, only, pattern

NOT_A_NAME = (
    "negation|contrast|order|verb|aside|pronoun|article|preposition|joint|"
    "exclusive|notation|mostly|at_most|area|number|color_noun"
)
NAME_BEFORE = re.compile(r"(?:[^\W\d][\w'’-]*+ ){0,2}[^\W\d][\w'’-]*+(?: \d{1,3})?(?=[\s:=(\[–—-]*+$)")
NAME_AFTER = re.compile(r"[\s:–—()-]*+([A-ZÄÖÜ]\w*+(?: \w++){0,2})\s*(?:$|[,:;()–—-])")


class Written(NamedTuple):
    """One colour in a text, with all its notations. The span takes in its name where that stands beside it."""

    start: int
    end: int
    name: str
    mentions: list[Mention]

    @property
    def best(self) -> Mention:
        return min(self.mentions, key=lambda mention: get_args(Notation).index(mention.notation))


def about_color(passage: Passage) -> bool:
    if any(stance_of(title) == "avoid" for title in passage.context):
        return True  # A list of don'ts may hold a colour under any name.
    return any(
        has("topic.palette|topic.background|hue|color_role", text) for text in (*passage.context, passage.text[:600])
    )


def written_colors(text: str, expected: bool) -> list[Written]:
    colors: list[Written] = []
    for mention in find_colors(text, expected):
        gap = text[colors[-1].end if colors else 0 : mention.start]
        if colors and _restates(colors[-1], gap, mention):
            colors[-1] = colors[-1]._replace(end=mention.end, mentions=[*colors[-1].mentions, mention])
        else:
            name, back = _name_before(gap[-60:])
            colors.append(Written(mention.start - back, mention.end, name, [mention]))
        if text[mention.end : mention.end + 1] == ")" and "(" in text[colors[-1].start : mention.start]:
            colors[-1] = colors[-1]._replace(end=mention.end + 1)
    if len(colors) == 1 and not colors[0].name and colors[0].start < 2:
        after = NAME_AFTER.match(text, colors[0].end)
        return [colors[0]._replace(name=after[1], end=after.end(1))] if after else colors
    return colors


def _restates(color: Written, gap: str, mention: Mention) -> bool:
    """Whether the value is the same colour in another notation, as RGB straight after hex is."""
    again = mention.notation != "spot" and any(each.notation == mention.notation for each in color.mentions)
    # HSL and HSB are both "css", and may both follow one hex value.
    again = again and not (mention.notation == "css" and color.best.notation != "css")
    return not again and len(gap) < 40 and len(color.mentions) < 9 and only("notation", gap)


def _name_before(gap: str) -> tuple[str, int]:
    """The words just before a value, and how far back they start."""
    if not (words := NAME_BEFORE.search(re.sub(r" ist? $", "", gap))):
        return "", 0
    lists = (*NOT_A_NAME.split("|"), "topic.background")
    cut = max((match.end() for name in lists for match in pattern(f"<{name}>").finditer(words[0])), default=0)
    name = words[0][cut:].strip()
    return (name, len(gap) - words.end() + len(name)) if name else ("", 0)


def gather_definitions(passages: list[Passage]) -> list[Passage]:
    """Join a colour whose name and notations stand on lines of their own into one passage."""
    gathered: list[Passage] = []
    for passage in passages:
        last = gathered[-1] if gathered and gathered[-1].headings == passage.headings else None
        if not (value := _bare_value(passage)):
            gathered.append(passage)
        elif last and _is_one_color(last.text) and _is_one_color(f"{last.text} {value}"):
            gathered[-1] = replace(last, text=f"{last.text} {value}")
        elif last and not last.label and _is_name(last.text):
            gathered[-1] = replace(last, label=last.text, text=value, title=False, listed=True)
        else:
            title = "".join(passage.context[:1])
            name = title if _is_name(title) and not has("topic.palette", title) else ""
            gathered.append(replace(passage, label=name, text=value, listed=True))
    return gathered


def _is_one_color(text: str) -> bool:
    return len(text) < 400 and len(written_colors(text, expected=True)) == 1


def _bare_value(passage: Passage) -> str:
    if len(passage.text) > 200 or not only("notation", passage.label):
        return ""
    text = f"{passage.label} {passage.text}".strip()
    rest = without_colors(text, about_color(passage))
    return text if rest != text and only("notation", rest) else ""


def _is_name(text: str) -> bool:
    short = len(text) < 40 and len(text.split()) <= 3 and not text.endswith(".")
    return short and not find_colors(text, expected=True) and not is_signpost(text)
