"""Which elements of an SVG show in a browser, and whether resvg can draw them all."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

from critic.errors import InputError
from critic.images.svg.values import UndrawnError, plain

if TYPE_CHECKING:
    from critic.images.svg.styles import Styles

SVG = "{http://www.w3.org/2000/svg}"
HREFS = ("href", "{http://www.w3.org/1999/xlink}href")
# These show only where something refers to them.
DEFINITIONS = re.compile(r"defs|symbol|clipPath|mask|marker|pattern|filter|\w+Gradient|metadata|font|color-profile")
ANIMATED = "The SVG is animated, and was judged at rest."


def tag_of(element: Element) -> str:
    """Its name. That of an element which is not SVG's keeps its namespace."""
    return element.tag.removeprefix(SVG)


def href_of(element: Element) -> str:
    return next(filter(None, map(element.get, HREFS)), "").strip()


def cannot_draw(what: str) -> InputError:
    return InputError(f"has {what}, which cannot be drawn. Export it as PNG")


def check_drawn(root: Element, styles: Styles, notes: list[str]) -> set[Element]:
    """The elements that show. Raises InputError if resvg would leave one out or draw it otherwise."""
    drawn: set[Element] = set()
    waiting = [root]
    while waiting:
        element = waiting.pop()
        tag, style = tag_of(element), styles.resolved.get(element, {})
        if element in drawn or tag.startswith("{"):
            continue
        if style.get("display") == "none" and not DEFINITIONS.fullmatch(tag):
            continue
        drawn.add(element)
        if fault := styles.faults.get(element) or _fault(element):
            raise cannot_draw(fault)
        if note := ANIMATED if style.get("animation") else _note(element):
            notes.append(note)
        if tag == "switch":
            element[:] = _chosen(element, notes)
        ids = re.findall(r"url\(#([^)]+)\)", " ".join(style.values())) + [href_of(element)[1:]] * (tag != "a")
        waiting += [styles.by_id[id] for id in ids if id in styles.by_id]
        waiting += [child for child in element if not DEFINITIONS.fullmatch(tag_of(child))]
    return drawn


def _fault(element: Element) -> str:
    tag = tag_of(element)
    if tag == "foreignObject" and _applies(element) and (len(element) or (element.text or "").strip()):
        return "HTML in a foreignObject"
    if tag == "set" or (tag.startswith("animate") and element.get("fill") == "freeze"):
        return f"an animation that changes it for good (<{tag}>)"
    return ""


def _note(element: Element) -> str:
    tag = tag_of(element)
    if tag == "script":
        return "The SVG's script was not run, as in any image on a page."
    if tag == "meshgradient" or (tag == "flowRoot" and "".join(element.itertext()).strip()):
        return f"The SVG's {tag} was left out, as browsers leave it out."
    return ANIMATED if tag.startswith("animate") else ""


def _applies(element: Element) -> bool:
    languages = element.get("systemLanguage", "en").replace(",", " ").split()
    extensions = element.get("requiredExtensions", "http://www.w3.org/1999/xhtml")
    return any(each.partition("-")[0] == "en" for each in languages) and "xhtml" in extensions


def _chosen(switch: Element, notes: list[str]) -> list[Element]:
    """The child that a browser draws or, for a label in HTML, the stand-in that diagram editors put after it."""
    children = [c for c in switch if _applies(c) and not re.match(r"\{|title|desc|metadata", tag_of(c))]
    has_stand_in = [tag_of(child) for child in children[:2]] in (["foreignObject", "text"], ["foreignObject", "image"])
    if has_stand_in and _is_plain_label(*children[:2]):
        notes.append("Labels in HTML were drawn from the SVG's own stand-ins, which may be cut short.")
        return children[1:2]
    return children[:1]


def _is_plain_label(html: Element, stand_in: Element) -> bool:
    """Whether the HTML is only words, in no colour that its stand-in would lose."""
    if not "".join(html.itertext()).strip() or any(re.search(r"\}(img|svg|canvas|video)$", e.tag) for e in html.iter()):
        return False
    if tag_of(stand_in) == "image":  # A picture of the label as it was drawn.
        return True
    styles = ";".join(f"color:{each.get('color', '')};{each.get('style', '')}" for each in html.iter())
    values = re.findall(r"(?:color|background[\w-]*|border|shadow)\s*:\s*([^;\s][^;]*)", styles)
    try:
        colors = {plain("color", value, False) for value in values}
    except UndrawnError:
        return False
    return colors <= {"#000000", "#ffffff", "#00000000", "inherit", stand_in.get("fill")} and not any(
        each.get("class") for each in html.iter()
    )
