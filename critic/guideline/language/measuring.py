"""Which clauses are wholly about something that pixels can tell, and what they ask."""

import re
from typing import Any, cast

from critic.color import Hue, Swatch
from critic.guideline.language.sizes import dimensions_in
from critic.guideline.measures import (
    Absence,
    Background,
    ColorCount,
    CopySpace,
    Hues,
    Measure,
    NoText,
    Presence,
    Tone,
)
from critic.guideline.vocabulary import FILLER, has, keys_in, only, pattern

PURE = {"black": Swatch(hex="#000000", name="pure black"), "white": Swatch(hex="#FFFFFF", name="pure white")}


def measure_of(subject: str, avoid: bool, swatches: tuple[Swatch, ...] = ()) -> Measure | None:
    """What pixels can tell of the subject. That comes without its `swatches`, the colours that it named."""
    if avoid:
        return None if swatches else _unwanted(subject)
    if swatches:
        return _swatch(subject, swatches)
    return dimensions_in(subject) or _count(subject) or _space(subject) or _ground(subject) or _colors(subject)


def _hues(subject: str) -> tuple[Hue, ...]:
    return cast(tuple[Hue, ...], tuple(keys_in("hue", subject)))


def _unwanted(subject: str) -> Measure | None:
    if has("lettering", subject) and only(f"lettering|embedded|{FILLER}", subject):
        return NoText()
    if has("monochrome", subject):
        return Tone(quality="saturation", level="not_low") if only(f"monochrome|{FILLER}", subject) else None
    if pure := pattern(r"(?:pure|true|reine[ms]) ?(<hue.black|hue.white>)").fullmatch(subject):
        return Absence(color=PURE[_hues(pure[1])[0]])
    if len(hues := _hues(subject)) == 1 and only("hue|color_noun|article|preposition", subject):
        return Absence(color=hues[0])
    if (count := _number(subject)) and pattern(r"(?:more than|mehr als|over) \w+ <color_noun>").fullmatch(subject):
        return ColorCount(at_most=count)
    return None


def _swatch(subject: str, swatches: tuple[Swatch, ...]) -> Measure | None:
    if len(swatches) > 1:
        return None
    if has("topic.background", subject) and only(
        f"everywhere|topic.background|plain|hue|color_noun|exclusive|{FILLER}", subject
    ):
        return Background(color=swatches[0])
    # Neither an opening "Still," nor an example of where the colour might be changes what is asked.
    subject = pattern(r"^\w+,|(?:[,(–—]|\s(?=such as|e\.g|for example|z\. ?b)).*").sub("", subject)
    if has("presence", subject) and only(f"presence|hue|color_noun|color_role|detail|made_of|{FILLER}", subject):
        return Presence(color=swatches[0])
    return None


def _number(text: str) -> int:
    numbers = [*map(int, re.findall(r"(?<![\d.])\d{1,2}(?![\d%])", text)), *map(int, keys_in("number", text))]
    return max(numbers, default=0)


def _count(subject: str) -> Measure | None:
    counted = pattern(r"(?:\d|<number>)\+?[ -](?:\w+ ){0,2}<color_noun>|<color_noun>.{0,12}<at_most>").search(subject)
    if counted and only(f"at_most|number|color_noun|counting|plain|{FILLER}", subject) and (count := _number(subject)):
        return ColorCount(at_most=count)
    return None


def _space(subject: str) -> Measure | None:
    subject = pattern(r"(?<=\w)\s(?:for|für)\s.*").sub(" for text", subject)  # What will go there is all one.
    sides = keys_in("side", subject)
    asked = has("space", subject) or (has("quiet", subject) and (sides or has("headline", subject)))
    if (
        not asked
        or len(sides) > 1
        or not only(f"space|side|fraction|quiet|headline|plenty|at_least|area|number|{FILLER}", subject)
    ):
        return None
    percent, fractions = re.search(r"\b([1-9]\d?) ?%", subject), keys_in("fraction", subject)
    share = int(percent[1]) / 100 if percent else 1 / int(fractions[0] if fractions else 3)
    return CopySpace(
        side=cast(Any, sides[0] if sides else "any"),
        share=share * (2 if has("number.2", subject) and share < 0.5 else 1),
    )


def _ground(subject: str) -> Measure | None:
    hues = _hues(subject)
    words = f"everywhere|topic.background|plain|transparent|hue|color_noun|exclusive|{FILLER}"
    if not has("topic.background", subject) or len(hues) > 1 or not only(words, subject):
        return None
    if has("transparent", subject):
        return None if hues else Background(color="transparent")
    return Background(color=hues[0] if hues else None) if hues or has("plain", subject) else None


def _colors(subject: str) -> Measure | None:
    hues = _hues(subject)
    if has("monochrome", subject) and not pattern("monochrom").search(subject):
        plain = only(f"monochrome|exclusive|color_noun|{FILLER}", subject) and not has("photography|drawn", subject)
        return Hues(hues=("black", "grey", "white"), only=True) if plain else None
    if len(hues) == 1 and has("presence", subject) and only(f"presence|hue|color_noun|{FILLER}", subject):
        return Presence(color=hues[0])
    if hues and only("hue|mostly|exclusive|color_noun|verb|article|preposition|joint", subject):
        return Hues(hues=hues, only=has("exclusive", subject))
    return None


def colors_in_words(subject: str) -> Hues | None:
    """The colours of "warm amber and peach with teal accents". Those beside a word for a little are accents."""
    main: list[Hue] = []
    accents: list[Hue] = []
    for part in pattern(r";|\b(?:with|plus|mit)\b|(?:,|<joint>)(?=[^,]*<sparingly>)").split(subject):
        shades = [hue for key in keys_in("shade", part) for hue in key.split("_")]
        (accents if has("sparingly", part) else main).extend(cast(list[Hue], [*keys_in("hue", part), *shades]))
    if not main:
        return None
    accents = [hue for hue in accents if hue not in main]
    return Hues(hues=tuple(dict.fromkeys(main)), accents=tuple(dict.fromkeys(accents)), only=has("exclusive", subject))


def pixels_in(text: str) -> float | None:
    """The one length that the text gives in pixels."""
    lengths = set(re.findall(r"(?<![\d.,–-])(\d{1,2}(?:[.,]\d+)?)[ -]?(?:px|pixel|dp|pt)", text, re.I))
    return float(lengths.pop().replace(",", ".")) or None if len(lengths) == 1 else None
