"""The colours that a guideline defines, where its clauses use them, and those that it only names."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from critic.color import Swatch
from critic.color.notation import find_colors
from critic.color.space import delta_e, lab_of
from critic.guideline.colors.written_colors import NOT_A_NAME, Written, about_color, written_colors
from critic.guideline.documents.passages import Passage
from critic.guideline.limits import check_colors
from critic.guideline.stance import is_signpost
from critic.guideline.vocabulary import has, only, pattern, without

TOKEN = re.compile(r"\{[\w-]+(?:\.[\w-]+)+\}|var\(--[\w-]+\)|(?<![\w-])(?:--|\$)[a-zA-Z][\w-]+|\bcolou?rs?\.[\w.-]*\w")
BRAND_NAME = r"(?-i:\b(?:[A-Z][a-z]+ ){1,2}(?=[A-Z]))<hue>|(?-i:\b[A-ZÄÖÜ])\w{3,}(?:rot|grün|blau|gelb|grau|braun)\b"
SAME_COLOR = 3  # CIEDE2000. Two notations further apart than this disagree.


def unique(swatches: Iterable[Swatch]) -> tuple[Swatch, ...]:
    """Each colour once, under the first name that it was given."""
    first: dict[str, Swatch] = {}
    for swatch in swatches:
        if swatch.hex not in first or not first[swatch.hex].name:
            first[swatch.hex] = swatch
    return tuple(first.values())


def _key(name: str) -> str:
    """One key for every spelling of a name: `{colors.sea-green}`, `--color-sea-green` and "Sea Green"."""
    return re.sub(r"^(?:(?:var|colou?rs?|tokens|farben) )+", "", " ".join(re.findall(r"[^\W_]+", name.lower())))


class Used(NamedTuple):
    """A colour in a clause."""

    start: int
    end: int
    swatch: Swatch
    by_value: bool


@dataclass
class ColorBook:
    """Every colour that has a name, and what is doubtful about any of them."""

    named: dict[str, Swatch] = field(default_factory=dict)
    values: set[str] = field(default_factory=set)
    first_words: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)

    def define(self, swatch: Swatch) -> Swatch:
        key = _key(swatch.name)
        swatch = Swatch(hex=swatch.hex, name=re.sub(r"^(?:colou?rs?|tokens|farben)\.", "", swatch.name))
        self.values.add(swatch.hex)
        check_colors(self.values, "The guideline")
        if key:
            self.named.setdefault(key, swatch)
            self.first_words.add(key.partition(" ")[0])
        return swatch

    def read(self, passage: Passage) -> None:
        for written, swatch in self._valued(passage.text, passage):
            self.define(swatch)
            opening = f"Line {passage.line}: {swatch.name or swatch.hex} is given"
            if written.best.notation == "cmyk":
                self.warnings.append(f"{opening} only in CMYK, so {swatch.hex} is approximate. Add its hex value.")
            for start, end, notation, hex in written.mentions:
                if hex and notation != "cmyk" and _differ(hex, swatch.hex):
                    both = f"as {swatch.hex} and as {' '.join(passage.text[start:end].split())}"
                    self.warnings.append(f"{opening} {both}, which differ. {swatch.hex} is used.")

    def _valued(self, text: str, passage: Passage) -> Iterator[tuple[Written, Swatch]]:
        colors = written_colors(text, about_color(passage)) if find_colors(text, expected=True) else []
        label = passage.label if len(colors) == 1 and not is_signpost(passage.label) else ""
        for written in colors:
            name = label if label and only("hue", written.name) else written.name
            ink = text[written.best.start : written.best.end]
            if hex := written.best.hex:
                yield written, Swatch(hex=hex, name=name)
            elif known := self.named.get(_key(name)) or self.named.get(_key(ink)):
                yield written, known

    def used_in(self, text: str, passage: Passage) -> list[Used]:
        used = [Used(w.start, w.end, swatch, True) for w, swatch in self._valued(text, passage)]
        spans = [match.span() for match in TOKEN.finditer(text)]
        words = list(re.finditer(r"[^\W_]+", text))
        firsts = [index for index, word in enumerate(words) if word[0].lower() in self.first_words]
        spans += [(words[i].start(), words[i + n].end()) for n in (3, 2, 1, 0) for i in firsts if i + n < len(words)]
        named = [Used(*span, swatch, False) for span in spans if (swatch := self.named.get(_key(text[slice(*span)])))]
        listing = len({use.swatch.hex for use in named}) > 2  # "Use bark, honey and moss"
        for use in named:
            free = all(use.end <= other.start or other.end <= use.start for other in used)
            if free and (listing or _means_color(text[use.start : use.end], passage)):
                used.append(use)
        return sorted(used, key=lambda use: use.start)

    def unresolved_in(self, text: str, passage: Passage) -> Iterator[str]:
        """Colours that are named by a spot ink, a token or a brand's own word, and given no value."""
        for use in reversed(self.used_in(text, passage)):
            text = f"{text[: use.start]}{'0' * (use.end - use.start)}{text[use.end :]}"
        for written in reversed(written_colors(text, False)):
            name = written.name if written.name[:1].isupper() else "" if is_signpost(passage.label) else passage.label
            yield name or text[written.best.start : written.best.end]
            text = text[: written.start] + text[written.end :]
        yield from _brand_names(text, passage)


def _differ(one: str, other: str) -> bool:
    return one != other and bool(delta_e(lab_of(one), lab_of(other)) > SAME_COLOR)


def _means_color(word: str, passage: Passage) -> bool:
    """Whether a colour's name stands for that colour here. In "an open sky" it does not."""
    if TOKEN.fullmatch(word) or " " in word or has("hue", word):
        return True
    if only("color_role|topic.palette|topic.background|topic.text|picture", word):
        return False
    about_colors = has("topic.palette|topic.background", "".join(passage.context[:1])) or "%" in passage.text
    return word[0].isupper() or about_colors


def _brand_names(text: str, passage: Passage) -> Iterator[str]:
    in_colors = has("topic.palette", "".join(passage.context[:1]))
    colorful = pattern("colou?r|brand|primary|accent|<hue>")
    yield from (token for token in TOKEN.findall(text) if in_colors or colorful.search(token))
    # Any word has a capital at the start of a sentence, and "Soft Blue" there is no brand's own word.
    names = [m[0] for m in pattern(BRAND_NAME).finditer(text) if m.start() or not only("hue|adjective", m[0])]
    # Beside colours that have their values, a word with a capital is more likely a place or a product.
    if in_colors and not passage.german and sum(bool(mention.hex) for mention in find_colors(passage.text)) < 2:
        names += re.findall(r"(?<=[a-z,] )[A-Z][a-z]+\b(?: [A-Z][a-z]+\b)?", pattern(BRAND_NAME).sub("0", text))
    for name in names:
        name = without(f"{NOT_A_NAME}|imperative", name).strip()
        if not only("hue|color_noun|color_role|tone|plain|picture|topic|elsewhere|notation", name):
            yield name
