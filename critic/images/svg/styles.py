"""Writes each element's final style onto the element, since resvg knows only a little CSS."""

import re
from copy import deepcopy
from xml.etree.ElementTree import Element, SubElement

from critic.images.svg.cascade import Sheet
from critic.images.svg.elements import HREFS, cannot_draw, href_of, tag_of
from critic.images.svg.fonts import with_stand_ins
from critic.images.svg.values import UNDRAWN, UndrawnError, as_shadow, plain, substituted

# Properties that may also be written as attributes.
PRESENTATION = re.compile(
    r"(fill|stroke|stop|flood|clip|color|marker|font|text)(-[a-z-]+)?|mask(-type)?|filter|opacity|display|visibility"
    r"|overflow|lighting-color|paint-order|vector-effect|transform-origin|(shape|image)-rendering|(letter|word)-spacing"
    r"|(dominant|alignment)-baseline|baseline-shift|direction|unicode-bidi|writing-mode"
)
CSS_ONLY = ("transform", "transform-box", "mix-blend-mode", "isolation", "white-space", *UNDRAWN)
INLINE = ("font-kerning", "mix-blend-mode", "isolation", "image-rendering")
REFERENCES = {"clip-path": "clipPath", "mask": "mask", "filter": "filter"}
HANDED_DOWN = ("color-scheme", "stroke-dasharray", "color-interpolation-filters")
IDENTITY = re.compile(
    r"(\s|rotate\(0\)|scale\(1([ ,]+1)?\)|translate\([0 ,]+\)|matrix\(1([ ,]+0){2}[ ,]+1([ ,]+0){2}\))*"
)
SHAPES = {
    "rect": ("x", "y", "width", "height", "rx", "ry"),
    "image": ("x", "y", "width", "height"),
    "circle": ("cx", "cy", "r"),
    "ellipse": ("cx", "cy", "rx", "ry"),
    "path": ("d",),
}
INITIAL = {"fill": "#000000", "stroke": "none", "color": "#000000", "display": "inline", "visibility": "visible"}
INHERITED = re.compile(r"(fill|stroke|font|marker|text|color|visibility)\b")
MOST_COPIES = 100_000  # Elements copied for <use>.


class Styles:
    def __init__(self, root: Element, sheet: Sheet) -> None:
        self.resolved: dict[Element, dict[str, str]] = {}
        self.faults: dict[Element, str] = {}  # What cannot be drawn, which matters only if the element shows.
        self.by_id = {each.attrib["id"]: each for each in reversed(list(root.iter())) if "id" in each.attrib}
        self._root, self._copied = root, 0
        self._uses: list[tuple[Element, dict[str, str]]] = []
        self._variables: dict[Element, dict[str, str]] = {}
        self._declared: dict[Element, list[tuple[str, str]]] = {}
        for element, declared in sheet.declarations():
            if tag_of(element).startswith("{"):
                continue
            element.attrib.pop("requiredFeatures", None)  # Browsers no longer heed it.
            lengths = [name for name in SHAPES.get(tag_of(element), ()) if "(" in element.get(name, "")]
            names = [name for name in element.attrib if PRESENTATION.fullmatch(name) or name in lengths]
            attributes = [(name, element.attrib.pop(name).strip()) for name in names]
            self._declared[element] = attributes + [(name, value) for name, value, _ in declared]
        for element in root.iter():  # Of two with one id, a browser takes the first and resvg the last.
            if self.by_id.get(element.get("id", ""), element) is not element:
                del element.attrib["id"]
        self._resolve(root, {})
        self._follow_uses()
        self.background = self.resolved[root].get("background-color", "")

    def _resolve(self, element: Element, inherited: dict[str, str]) -> None:
        if element not in self._declared:  # HTML, or an editor's own data.
            return
        self._variables[element], variables, style = inherited, inherited, {}
        if tag_of(element) == "style":
            element.text, element[:] = "", []
        name = value = ""
        try:
            variables = _with_variables(self._declared[element], inherited)
            scheme = variables.get("color-scheme", "")
            for name, value in reversed(self._declared[element]):  # The strongest good value of each counts.
                name = self._longhand(element, name)
                if name and name not in style and (found := _value(name, value, variables, scheme)) is not None:
                    style[name] = found
            if fault := self._fault(element, style, variables):
                self.faults[element] = fault
        except UndrawnError:
            self.faults[element] = f"the style “{name}: {value[:60]}”" if name else "variables that are too long"
        for name, tag in REFERENCES.items():  # A browser ignores a broken one, where resvg hides the element.
            link = re.fullmatch(r"url\(#([^)]*)\)", style.get(name, ""))
            if link and (link[1] not in self.by_id or tag_of(self.by_id[link[1]]) != tag):
                style[name] = "none"
        if tag_of(element) == "feDropShadow" and variables.get("color-interpolation-filters", "").lower() == "srgb":
            style["flood-color"] = as_shadow(style.get("flood-color", ""))
        self.resolved[element] = style
        _write(element, style)
        if tag_of(element) == "use":
            self._uses.append((element, variables))
        for child in element:
            self._resolve(child, variables)

    def _fault(self, element: Element, style: dict[str, str], variables: dict[str, str]) -> str:
        """What resvg draws otherwise than a browser, though it knows each value."""
        transform = style.get("transform", element.get("transform", ""))
        if not IDENTITY.fullmatch(transform):
            if element is self._root:
                return "a transform on its outermost element"
            if style.get("transform-box") == "fill-box":
                return "the style “transform-box: fill-box”"
        if "pathLength" in element.attrib and variables.get("stroke-dasharray", "none") != "none":
            return "dashes that are measured by pathLength"
        if style.get("color-interpolation") == "linearRGB" and re.search("Gradient|mask", tag_of(element)):
            return "the style “color-interpolation: linearRGB”"
        return ""

    def _longhand(self, element: Element, name: str) -> str:
        """The property under which a declaration is kept. Empty if it changes nothing in the drawing."""
        if name.startswith("background"):
            known = name in ("background", "background-color", "background-image")
            return "" if element is not self._root or not known else name if "-" in name else "background-color"
        if name in ("animation", "animation-name", "animation-fill-mode"):
            return name.removesuffix("-name")
        known = name in CSS_ONLY or name in SHAPES.get(tag_of(element), ()) or bool(PRESENTATION.fullmatch(name))
        return name if known else ""

    def _follow_uses(self) -> None:
        """What a <use> shows takes its variables from there, so it gets a copy wherever those differ."""
        copies: dict[object, str] = {}
        for use, variables in self._uses:  # Copies add to the list.
            target = self.by_id.get(href_of(use)[1:])
            if target is None or self._variables.get(target, variables) == variables:
                continue
            if (key := (target, frozenset(variables.items()))) not in copies:
                copies[key] = self._copy(target, variables)
            for name in HREFS:
                use.attrib.pop(name, None)
            use.set("href", f"#{copies[key]}")

    def _copy(self, target: Element, variables: dict[str, str]) -> str:
        copy = deepcopy(target)
        for old, new in zip(target.iter(), copy.iter(), strict=True):
            if old in self._declared:
                self._declared[new] = self._declared[old]
            new.attrib.pop("id", None)
            self._copied += 1
        if self._copied > MOST_COPIES:
            raise cannot_draw(f"more than {MOST_COPIES:,} elements that <use> restyles")
        copy.set("id", id := f"critic-copy-{self._copied}")
        self.by_id[id] = copy
        SubElement(self._root, self._root.tag.removesuffix("svg") + "defs").append(copy)
        self._resolve(copy, variables)
        return id


def _with_variables(declared: list[tuple[str, str]], inherited: dict[str, str]) -> dict[str, str]:
    """The variables of an element, and those of its properties that we must know further down."""
    own = {name: value for name, value in declared if name.startswith("--") or name in HANDED_DOWN}
    if not own:
        return inherited
    variables = {name: value for name, value in inherited.items() if name not in own}

    def settle(name: str) -> None:
        value = own.pop(name)  # So one that refers to itself has no value.
        for other in re.findall(r"--[\w-]+", value):
            if other in own:
                settle(other)
        if (filled := substituted(value, variables)) is not None:
            variables[name] = filled

    while own:
        settle(next(iter(own)))
    return variables


def _value(name: str, declared: str, variables: dict[str, str], scheme: str) -> str | None:
    if name.startswith("animation"):
        if re.search(r"\b(forwards|both)\b", declared):
            raise UndrawnError
        return "" if declared == "none" else declared
    filled = substituted(declared, variables)
    value = plain(name, filled.strip(), "dark" in scheme and "light" not in scheme) if filled else None
    if name == "background-color":
        if value is None and filled not in (None, "", "none"):
            raise UndrawnError
        return value if value is None or value.startswith("#") else ""
    if value is None and filled != declared:  # A bad variable does not give way to a weaker declaration.
        value = "unset"
    if value in ("unset", "revert"):
        return "inherit" if INHERITED.match(name) else ""
    if value == "initial":
        return INITIAL.get(name, "1" if name.endswith(("opacity", "stroke-width")) else "")
    return with_stand_ins(value) if value and name in ("font", "font-family") else value


def _write(element: Element, style: dict[str, str]) -> None:
    """As attributes, apart from those that resvg reads only in `style`."""
    inline = []
    for name, value in reversed(style.items()):
        # Between a shorthand and its parts, the order decides.
        if name in INLINE or name.partition("-")[0] in style.keys() & {"font", "marker"}:
            inline.append(f"{name}:{value}")
        elif not value or (value == "inherit" and INHERITED.match(name)):
            element.attrib.pop(name, None)
        elif name == "white-space" and value.startswith("pre"):
            element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        elif not name.startswith(("background", "animation")):
            element.set(name, value)
    element.set("style", ";".join(inline))
