"""HTML as a flat list of headings, paragraphs, bullets and table rows, each with its source line."""

import re
from dataclasses import dataclass, field, replace

import lxml.html
from lxml.html import HtmlElement

from critic.color.notation import COOLORS
from critic.errors import InputError
from critic.guideline.limits import check_length

MAX_TAGS = 500_000
MOST_CELLS = 5000  # A larger table is read as paragraphs.
LONGEST_BLOCK = 20_000  # Characters. Adding to a longer one would be slow.
PICTURE = "![]()"
UNSEEN = (
    "//title|//script|//style|//template|//noscript|//nav|//button|//svg|//select|//*[@hidden or @role='navigation']"
    "|//body/footer|//*[contains(translate(@style, ' ', ''), 'display:none')]"
    "|//sup[a[starts-with(@href, '#')]]|//div[p/a[starts-with(@href, '#cmnt_ref')]]"  # Google Docs' comments.
)
BLOCK = re.compile(r"p|div|h[1-6]|[uod]l|li|d[td]|t[rdh]|pre|hr|(?:fig)?caption|figure|section|article|aside|main|body"
                   r"|header|footer|blockquote|details|summary|address|center")  # fmt: skip
BOLD = re.compile(r"font-weight:\s*(?:bold|[6-9]00)")
SIDE_NAMES = {
    "Don't": re.compile(r"(?<![a-z])(?:do[ _-]?n[o'’]?ts?|bad|wrong|incorrect|nope|misuse|rejected)(?![a-z])|^avoid"),
    "Do": re.compile(r"(?<![a-z\d])(?<!to-)(?:dos?|good|correct|yep|approved)(?![a-z])"),
}


@dataclass
class Block:
    line: int
    mark: str = ""  # Such as "## " or "  - ".
    text: str = ""  # Markdown.
    side: str = ""  # "Do" or "Don't", if an element around it is named so.
    pictures: list[HtmlElement] = field(default_factory=list)
    rows: list[list[list["Block"]]] = field(default_factory=list)  # A table's rows, their cells and what those hold.

    @property
    def words(self) -> str:
        return " ".join(re.sub(r"!\[\]\(\)|\*\*|\\(?=[*_`])", "", self.text).split())


def side_named(name: str) -> str:
    """The side, "Do" or "Don't", that the name of a class, a component or a file gives. Empty for both or neither."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    rest, donts = SIDE_NAMES["Don't"].subn("", name)
    dos = SIDE_NAMES["Do"].search(rest)
    return "" if bool(dos) == bool(donts) else "Do" if dos else "Don't"


def blocks_of(html: str, name: str) -> list[Block]:
    if html.count("<") > MAX_TAGS:
        raise InputError(f"{name} has more than the limit of {MAX_TAGS:,} tags.")
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)  # A data: URL can be very long.
    root = lxml.html.document_fromstring(f"{html}<p>".encode(), parser)
    # Google Docs gives its bold and struck-out words a class, and nothing else.
    css = "".join(root.xpath("//style/text()"))
    classes = dict(re.findall(r"(?:^|(?<=\}))\s*+\.([\w-]++)\s*+\{([^{}]*+)\}", css))
    for element in root.xpath(UNSEEN):
        element.clear(keep_tail=True)
    check_length(len(" ".join(root.text_content().split())), name)
    try:
        return _Reader(classes).read(next(root.iter("main"), root), Block(1))
    except RecursionError as error:
        raise InputError(f"{name} has its elements nested too deeply to be read.") from error


@dataclass
class _Reader:
    classes: dict[str, str]
    blocks: list[Block] = field(default_factory=list)
    line: int = 1

    def read(self, element: HtmlElement, around: Block) -> list[Block]:
        self.line = element.sourceline or 1
        self.open(around)
        self.walk(element, around, depth=0, emphasis="")
        for block in self.blocks:
            block.text = re.sub(r"(\*\*|~~)( ?)\1", r"\2", " ".join(block.text.split())).strip()
        return [block for block in self.blocks if block.text or block.rows]

    def open(self, like: Block) -> None:
        self.blocks.append(Block(self.line, like.mark, side=like.side))

    def write(self, text: str | None, emphasis: str = "") -> None:
        if len(self.blocks[-1].text) > LONGEST_BLOCK:
            self.open(self.blocks[-1])
        text, block = text or "", self.blocks[-1]
        if words := text.strip():
            before, _, after = text.partition(words)
            if not block.text.strip():
                block.line = self.line + before.count("\n")
            words = words if words == PICTURE else re.sub(r"[*`]|\b_|_\b", r"\\\g<0>", words)
            block.text += before + emphasis + re.sub(r"<(?=[A-Za-z/!])", "&lt;", words) + emphasis + after
        elif text:
            block.text += " "
        self.line += text.count("\n")

    def walk(self, element: HtmlElement, around: Block, depth: int, emphasis: str) -> None:
        tag, names = element.tag, element.get("class", "")
        if not isinstance(tag, str):  # A comment.
            return
        self.line = max(self.line, element.sourceline or 1)
        around = replace(around, side=side_named(f"{names} {tag}") or around.side)
        if tag == "img":
            element.set("data-side", around.side or element.get("data-side", ""))
            self.blocks[-1].pictures.append(element)
            self.write(PICTURE)
            return
        if tag == "table" and (rows := _rows_of(element)):
            for caption in element.findall("caption"):
                self.walk(caption, around, depth, "**")
            cells = [[_Reader(self.classes).read(cell, replace(around, mark="")) for cell in row] for row in rows]
            self.blocks.append(Block(self.line, rows=[row for row in cells if any(row)]))
            self.open(around)
            return
        style = " ".join([element.get("style", ""), *(self.classes.get(name, "") for name in names.split())])
        if tag in ("s", "del", "strike") or "line-through" in style:
            emphasis = "~~"
        elif not emphasis and (tag in ("b", "strong", "dt", "summary") or (tag == "span" and BOLD.search(style))):
            emphasis = "" if around.mark.startswith("#") else "**"
        if tag in ("ul", "ol"):
            level = re.search(r"\blst-kix_\w+-(\d)\b", names)  # Google Docs does not nest its lists.
            depth = int(level[1]) + 1 if level else depth + 1
        inner = replace(around, mark=_mark(tag, names, depth) or around.mark)
        if tag == "br" and around.mark:
            self.write(" ")
        if starts := BLOCK.fullmatch(tag) or (tag == "br" and not around.mark):
            self.open(inner)
        self.write(element.text, emphasis)
        for child in element:
            self.walk(child, inner, depth, emphasis)
            self.write(child.tail, emphasis)
        if (link := COOLORS.search(element.get("href", ""))) and link[0] not in element.text_content():
            self.write(f" {link[0]}")
        if starts:
            self.open(around)


def _mark(tag: str, names: str, depth: int) -> str:
    if re.fullmatch(r"h[1-6]", tag):
        return "#" * int(tag[1]) + " "
    if tag == "p" and re.fullmatch(r"(?:c\d+ )*title(?: c\d+)*", names):  # Google Docs' title.
        return "# "
    return "  " * (depth - 1) + "- " if tag == "li" else ""


def _rows_of(table: HtmlElement) -> list[list[HtmlElement]]:
    """The cells of each row, a tall one in each row that it covers. Empty if the table only lays out a page."""
    if sum(_span(cell, "rowspan") * _span(cell, "colspan") for cell in table.iter("td", "th")) > MOST_CELLS:
        return []
    grid: list[dict[int, HtmlElement]] = [{} for _ in table.xpath("tr|*/tr")]
    for number, row in enumerate(table.xpath("tr|*/tr")):
        column = 0
        for cell in row.xpath("td|th"):
            while column in grid[number]:
                column += 1
            for places in grid[number : number + _span(cell, "rowspan")]:
                places |= {column + step: lxml.html.Element("td") for step in range(1, _span(cell, "colspan"))}
                places[column] = cell
    if table.xpath(".//table|.//h1|.//h2") or all(len(row) < 2 for row in grid):
        return []
    return [[row[column] for column in sorted(row)] for row in grid]


def _span(cell: HtmlElement, name: str) -> int:
    return min(int(span[0]), 10) if (span := re.match(r"[1-9]\d?", cell.get(name, ""))) else 1
