"""An SVG's style sheets: which declarations reach each element on a light screen."""

import operator
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

from critic.errors import InputError
from critic.images.svg.elements import cannot_draw

Declaration = tuple[str, str, bool]  # A property, its value, and whether it is important.
SCREEN = {
    "prefers-color-scheme": "light",
    "prefers-reduced-motion": "no-preference",
    "prefers-contrast": "no-preference",
    "forced-colors": "none",
    "color-gamut": "srgb",
    "hover": "hover",
    "pointer": "fine",
}


class Sheet:
    def __init__(self, root: Element, size: Sequence[float]) -> None:
        self.font_faces: list[dict[str, str]] = []
        self._root, self._size, self._matcher = root, size, cssselect2.Matcher()
        for element in root.iter():
            is_style = element.tag.rpartition("}")[2] == "style" and element.get("type", "") in ("", "text/css")
            if is_style and self._holds(element.get("media", "")):
                self._add(tinycss2.parse_stylesheet("".join(element.itertext()), True, True))

    def declarations(self) -> Iterator[tuple[Element, list[Declaration]]]:
        """Each element's, from the weakest to the strongest."""
        for each in cssselect2.ElementWrapper.from_xml_root(self._root).iter_subtree():
            matched = [found for *_, pseudo, block in self._matcher.match(each) if not pseudo for found in block]
            matched += _declared(each.etree_element.get("style", ""))
            yield each.etree_element, sorted(matched, key=operator.itemgetter(2))

    def _add(self, rules: list[Any]) -> None:
        for rule in (rule for rule in rules if rule.type != "error"):
            prelude, block = tinycss2.serialize(rule.prelude).strip(), tinycss2.serialize(rule.content or [])
            keyword = getattr(rule, "lower_at_keyword", "")
            if not keyword:
                for selector in _selectors(prelude):
                    self._matcher.add_selector(selector, _declared(block))
            elif keyword == "font-face":
                self.font_faces.append({name: value for name, value, _ in _declared(block)})
            elif keyword in ("media", "supports"):
                if self._holds(prelude) if keyword == "media" else _is_supported(prelude):
                    self._add(tinycss2.parse_stylesheet(block, True, True))
            elif keyword == "import" and "font" not in prelude.lower():  # The note on live text covers a web font.
                raise InputError(f"links to the style sheet {prelude[:80]}, which is not read. Embed it in the SVG")
            elif keyword in ("layer", "container", "scope", "property"):
                raise cannot_draw(f"the CSS rule @{keyword}")

    def _holds(self, queries: str) -> bool:
        """Whether any of a list of media queries holds."""
        return any(
            all(map(self._is_true, re.split(r"\s+and\s+", re.sub(r"^(not|only)\s+", "", query))))
            != query.startswith("not ")
            for query in map(str.strip, queries.lower().split(","))
        )

    def _is_true(self, term: str) -> bool:
        if re.fullmatch(r"\w*", term):
            return term in ("", "all", "screen")
        name, _, value = (part.strip() for part in term.strip("()").partition(":"))
        if name in SCREEN and re.fullmatch(r"[\w-]*", value):
            return value == SCREEN[name] if value else SCREEN[name] not in ("none", "no-preference")
        if (side := re.fullmatch(r"(min|max)-(width|height)", name)) and re.fullmatch(r"[\d.]+px", value):
            compare = operator.ge if side[1] == "min" else operator.le
            return bool(compare(self._size[side[2] == "height"] or 1024, float(value[:-2])))
        if name.startswith(("-ms-", "-moz-")):
            return False
        raise cannot_draw(f"the media query {term[:60]}")


def _is_supported(condition: str) -> bool:
    """Files ask for features that current browsers all have, or for one browser's own."""
    return condition.lower().startswith("not") == bool(re.search(r"-(moz|ms)-", condition))


def _selectors(text: str) -> list[Any]:
    try:
        return list(cssselect2.compile_selector_list(text))
    except cssselect2.SelectorError as error:
        if "," in text and re.search(r":(host|focus|active|hover)", text):
            return [selector for part in text.split(",") for selector in _selectors(part)]
        if ":" in text and not re.search(r"::|:(host|focus|active|hover|-)", text):
            raise cannot_draw(f"the CSS selector {text[:60]}") from error
        return []  # A browser drops a rule with a broken selector too.


@lru_cache(maxsize=4096)
def _declared(block: str) -> tuple[Declaration, ...]:
    found = []
    for node in tinycss2.parse_blocks_contents(block, True, True):
        if node.type == "declaration":
            name = node.name if node.name.startswith("--") else node.lower_name
            found.append((name, tinycss2.serialize(node.value).strip(), node.important))
        elif node.type != "error":
            raise cannot_draw("nested CSS rules")
    return tuple(found)
