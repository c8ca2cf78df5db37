"""A guideline's text as passages, each with the headings, lead-ins and labels that govern it."""

import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from critic.color.notation import COOLORS, find_colors
from critic.guideline.documents.lines import (
    BOLD,
    TITLE,
    Line,
    heading_level,
    label_of,
    unmarked,
    unwrapped,
)
from critic.guideline.documents.markup import plain_markdown
from critic.guideline.documents.tables import Row, cells_of, is_header
from critic.guideline.front_matter import fenced_tokens
from critic.guideline.stance import CROSS, TICK, is_signpost, stance_of
from critic.guideline.vocabulary import has, pattern

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("code")
PROSE_FENCES = ("", "text", "txt", "md", "markdown", "plain", "plaintext", "prompt")
PROMPT = r"(?:\w+ )?(?:prompt|positive|negative|style|look|avoid):"
LISTS = ("bullet_list", "ordered_list", "blockquote")
LONGEST_TITLE = 300
DEEPEST = 20
CHECKLIST = "☐"  # Leads each line that has a box to tick.

Leads = tuple[str, ...]


@dataclass(frozen=True)
class Passage:
    line: int
    text: str  # Free of markup; a line end stands where the source has one.
    headings: tuple[str, ...] = ()
    leads: tuple[str, ...] = ()  # Lead-ins, parent bullets and column names, outermost first.
    label: str = ""
    listed: bool = False  # A bullet, a cell or a line of its own, as against prose.
    loose: bool = False  # A line of its own, with no bullet or label to show that it is a rule.
    title: bool = False  # It also heads the passages after it.
    german: bool = False
    heading: bool = False
    caption: bool = False  # It stands straight after a picture.

    @property
    def context(self) -> tuple[str, ...]:
        """Everything that governs the passage, innermost first."""
        return tuple(title for title in (self.label, *self.leads[::-1], *self.headings[::-1]) if title)


def passages_of(text: str) -> list[Passage]:
    markdown, wrapped = plain_markdown(text)
    opening = markdown[:5000]
    german = len(pattern("<german>").findall(opening)) > len(pattern("<english>").findall(opening))
    passages = _Outline(german).walk(SyntaxTreeNode(MARKDOWN.parse(markdown)).children, (), listed=False)
    captions = _captions(text)
    placed = (replace(p, caption=not p.heading) if p.line in captions else p for p in passages)
    return [replace(p, leads=(*p.leads, wrapped[p.line]), listed=True) if p.line in wrapped else p for p in placed]


def _captions(text: str) -> set[int]:
    """The lines that have a picture, and the first line with words after each."""
    lines, after_picture = set(), False
    for number, line in enumerate(text.split("\n"), 1):
        after_picture = after_picture or "![" in line or "<img" in line or "<figcaption" in line
        if after_picture and re.search(r"\w", re.sub(r"!\[[^\[\]]*+\]\([^()]*+\)|<[^<>]*+>", "", line)):
            lines.add(number)
            after_picture = False
    return lines


@dataclass
class _Outline:
    """Walks the document in order, and remembers the open headings by level."""

    german: bool
    open: dict[int, str] = field(default_factory=dict)

    def walk(self, nodes: list[SyntaxTreeNode], leads: Leads, listed: bool) -> Iterator[Passage]:
        lead: Leads = ()
        types = ["", *(node.type for node in nodes), ""]
        for index, (node, before, after) in enumerate(zip(nodes, types, types[2:], strict=False)):
            line = _line_of(node)
            moved_on = "table" in (before, node.type) or (node.type == "paragraph" and after not in LISTS)
            if before in (*LISTS, "table") and moved_on and not listed:
                # A pasted "Avoid" ends with its list.
                self.open = {
                    level: title for level, title in self.open.items() if level < TITLE or not stance_of(title)
                }
            if node.type == "paragraph":
                prose = _plain(nodes[index + 1]) if after == "paragraph" else ""
                lead = yield from self.paragraph(unwrapped(_plain(node), line), leads, listed, after, prose)
                continue
            inner, lead = leads + lead, ()
            if node.type == "heading":
                yield from self.heading(line, int(node.tag[1]), _plain(node))
            elif node.type == "fence" and node.info.strip() in PROSE_FENCES:
                yield from self.paragraph(unwrapped(node.content, line + 1), inner, True, "")
            elif node.type == "fence":
                yield from (self.passage(n, text, inner, True) for n, text in _said_in_code(node, line + 1))
            elif node.type == "table":
                rows = [row for part in node.children for row in part.children]
                yield from self.table([(_line_of(row), list(map(_plain, row.children))) for row in rows], inner)
            elif node.type == "blockquote":  # Its "Note" heads nothing after it.
                yield from replace(self, open=dict(self.open)).walk(node.children, inner, listed)
            else:
                yield from self.walk(node.children, inner, listed or node.type == "list_item")

    def heading(self, line: int, level: int, text: str) -> Iterator[Passage]:
        text = unmarked(text)[:LONGEST_TITLE]
        self.open = {depth: title for depth, title in self.open.items() if depth < level}
        yield replace(self.passage(line, re.sub(r"^\d+[.)] ", "", text), (), True), title=True, heading=True)
        self.open[level] = text

    def paragraph(
        self, lines: list[Line], leads: Leads, listed: bool, after: str, prose: str = ""
    ) -> Generator[Passage, None, Leads]:
        """Returns the lead-in that governs the next block, whose type is `after` and whose words are `prose`."""
        if len(lines) > 1 and is_header(lines[0][1].split("\t")):
            yield from self.table([(line, text.split("\t")) for line, text in lines], leads)
            return ()
        lead: Leads = ()
        for index, (line, text) in enumerate(lines):
            bare, bullet = unmarked(text), listed and not index
            next_line = lines[index + 1][1] if index + 1 < len(lines) else ""
            before_list = not next_line and after in (*LISTS, "table", "fence")
            # The last line of a bullet may be the heading of the next list, which Markdown takes for more of the same.
            may_head = not bullet and bool(next_line or after or listed or self.open)
            if may_head and (level := heading_level(text, before_list, next_line, next_line or prose)):
                yield from self.heading(line, level, bare.rstrip(":"))
                lead, listed = (), False
            elif (next_line or before_list) and _leads_in(bare, before_list, bullet):
                lead = (_last_sentence(bare),)
                yield replace(self.passage(line, text.rstrip(f":.…{BOLD}"), leads, False), title=True)
            else:
                alone = len(bare) < 100 and (len(lines) > 1 or not bare.endswith((".", "!", "?")))
                passage = self.passage(line, text, leads + lead, listed or bool(lead) or alone)
                if bullet and before_list:
                    lead = (passage.label or bare[:LONGEST_TITLE],)
                yield replace(passage, loose=passage.listed and not (bullet or lead or passage.label))
                lead = () if index == 1 and _is_caption(unmarked(lines[0][1])) else lead
        return lead

    def table(self, rows: list[Row], leads: Leads) -> Iterator[Passage]:
        for cell in cells_of([(line, [text.replace(BOLD, "").strip() for text in row]) for line, row in rows]):
            for text in cell.text.split(" ; "):
                yield self.placed(cell.line, text, leads + cell.leads, cell.label, listed=True)

    def passage(self, line: int, text: str, leads: Leads, listed: bool) -> Passage:
        label = ""
        if box := re.match(r"\[[ xX]\]\s*", text):
            text, leads = text[box.end() :], (CHECKLIST, *leads)
        if mark := CROSS.match(text) or TICK.match(text):
            text, leads = text[1:].lstrip("\ufe0f :"), (*leads, mark[0])
        while len(leads) < DEEPEST and (match := label_of(text)):
            leads, label = (*leads, label) if label else leads, match[1].strip()
            line, text = line + match[0].count("\n"), text[match.end() :]
        text = text.replace(BOLD, "").replace("\t", " ")
        return self.placed(line, text, leads, label, listed or bool(label))

    def placed(self, line: int, text: str, leads: Leads, label: str, listed: bool) -> Passage:
        return Passage(line, text, tuple(self.open.values()), leads, label, listed, german=self.german)


def _said_in_code(fence: SyntaxTreeNode, first: int) -> Iterator[Line]:
    """The colours and prompts in a block of code."""
    lines = fence.content.replace('"', "").replace("_prompt", " prompt").split("\n")
    tokens = (
        fenced_tokens(fence.content) if fence.info.strip() in ("json", "yaml", "yml") and "#" in fence.content else []
    )
    yield from ((first, f"Colours: {swatch.name}: {swatch.hex}") for swatch in tokens)
    for number, line in enumerate((line.strip(" \t,;") for line in lines), first):
        if pattern(PROMPT).match(line) or (find_colors(line) and not tokens):
            yield number, line


def _leads_in(text: str, before_list: bool, bullet: bool) -> bool:
    """Whether the line governs the next ones: it ends in a colon, or points at them ("These are banned")."""
    if text.endswith((":", "…", "...")):
        return True
    last = _last_sentence(text)
    if not before_list:
        return bullet and _is_caption(text)
    if bullet:
        return last == text and (is_signpost(last) or not (" " in last or has("adjective", last)))
    # "No text" and "These images never look staged" have a subject of their own, and leave the list alone.
    points = has("forward", pattern(r"^\w+ <picture>").sub("", last))
    return stance_of(last) == "avoid" and (points or (is_signpost(last) and not has("topic", last)))


def _is_caption(text: str) -> bool:
    """Whether it is a verdict such as the "No." under a bad example, which governs the one line after it."""
    return text.endswith((".", "!")) and len(text.split()) < 3 and is_signpost(text) and bool(stance_of(text))


def _last_sentence(text: str) -> str:
    return re.split(r"(?<=[.!?]) ", text.rstrip(":.…"))[-1][-LONGEST_TITLE:]


def _line_of(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 1


def _plain(node: SyntaxTreeNode) -> str:
    """The words of a paragraph, a heading or a cell. Pictures and struck-out words say nothing."""
    inline = node.children[0].token if node.children else None
    pieces, struck = [], False
    for token in (inline.children or []) if inline else []:
        if token.type in ("s_open", "s_close"):
            struck = token.type == "s_open"
        elif token.type in ("softbreak", "hardbreak"):
            pieces.append("\n")
        elif token.type == "strong_close":
            pieces.append(BOLD)
        elif token.type == "link_open" and (link := COOLORS.search(str(token.attrs["href"]))):
            pieces.append(f"{link[0]} ")
        elif token.type in ("text", "code_inline") and not struck:
            pieces.append(token.content)
    return "".join(pieces).strip(" ")
