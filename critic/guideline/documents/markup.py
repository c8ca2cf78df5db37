"""Turns MDX, HTML and pasted slides into plain Markdown, line for line, so that line numbers still hold."""

import re
import unicodedata

from critic.guideline.documents.blocks import blocks_of
from critic.guideline.documents.rendering import render, table_rows
from critic.guideline.front_matter import find_block
from critic.guideline.stance import is_signpost, stance_of
from critic.guideline.vocabulary import pattern

HIDDEN = re.compile(
    r"\A\+\+\+\n.*?\n\+\+\+|<!--.*?(?:-->|\Z)|\{/\*.*?(?:\*/\}|\Z)|<(style|script|nav|AnchorLinks)\b.*?(?:</\1>|\Z)"
    r"|(?<![^\n])export [^\n]*[{(\[]\n(?:[ \t][^\n]*\n|\n)*+[})\]]++;?",  # A component that an MDX page defines.
    re.S,
)
CODE = re.compile(
    r"^(?:import .{0,300}['\"];?|export (?:const|default) .*|(?i:slide|folie) \d+|(?:.{1,40} [›»>] ){2,5}.{1,40})$"
    r"|\{frontmatter\.\w+\}|\{#[\w-]+\}|\bTL;DR\b:?"
    r"|^(?:From|Von): .*@.*(?:\n(?:To|Cc|Sent|Date|Subject|An|Gesendet|Datum|Betreff): .*)+",
    re.M,
)
# Liquid, Markdoc and Hugo write their components with other brackets.
TEMPLATE_TAG = re.compile(
    r"\{(?:%-?|\{[<%]) ?(?P<close>end|/)?(?P<name>[\w-]+)(?P<rest>[^%<>\n]{0,300}?)-?(?:%\}|>\})\}?"
)
TABLE = re.compile(r"<table\b(?:(?!<table\b).){0,50000}?</table>", re.S)
TAG = re.compile(r"<(?P<close>/?)(?P<name>[A-Za-z][\w.-]*+)(?P<attributes>\s[^<>]{0,2000}?)?(?P<empty>/?)>")
ATTRIBUTE = re.compile(r"\b(\w++)=(?:\{\{[^{}]*?\b(?:text|caption): )?\{?(?:\"([^\"]*+)\"|'((?:[^'\\]|\\.)*+)')")
CALLOUT = re.compile(r"^[ \t]*+(?::::+|!!!)[ \t]*+(?P<kind>[\w'’-]*+)(?P<title>.*)|^> ?\[!\w+\]")
BULLET = re.compile(
    r"^([ \t]*+)(?:[•◦▪▫■□●○‣⁃∙·►▸▶➢➤→»–—☐◆◇❖★➔➜›\ue000-\uf8ff][ \t]*+|[o§Ø](?:\t| +(?=[A-ZÄÖÜ]))|"
    r"(?:[a-z]\)|[A-Z]{1,3}-?\d{1,3}[.)]|\(\d{1,2}\))[ \t]|-(?=[^\W\d])|\d+(?:\.\d+)+\.?[ \t](?=[A-ZÄÖÜ\"“].*[.:;]$))"
)
RESPELLINGS = tuple(
    (re.compile(old, re.M), new)
    for old, new in (
        (r"^(?=(\d+)\.? [^\n.]{1,60}\n+\1\.1\.?[ \t].*[.:;]$)", "## "),  # The title above clause 3.1.
        (r"^[ \t]*+\([a-z]{1,3}\)[ \t]", "  - "),  # Its subclause (a).
        (r"^\{: ?\.([\w-]+) ?\}\n(?:> )?(.+)", r'\n<p class="\1">\2</p>'),  # Kramdown's classes, before or after.
        (r"^(?:> )?(\w.*)\n\{: ?\.([\w-]+) ?\}", r'<p class="\2">\1</p>\n'),
        (r"^\{:.*\}$", ""),
        (r"^# (?=[0-9A-F]{6}$)", "#"),  # A colour, and no heading.
        (r"^(#{2,6}+|#(?![0-9A-Fa-f]{3,8}\b)(?=\S++ [^#\n]*+$))(?=\w)", r"\1 "),  # A heading without its space.
        (r"^h[1-6]\. ", "## "),  # Confluence.
        (r"^\[\d\d?:\d\d[^\]\n]{0,20}\] [\w .]{1,30}: ", "- "),  # Who said it in a chat, and when.
        (r"<details\b[^<>]*>(\s*+)<summary>(?:<\w+>)?([^<\"\n]*)", r'<details title="\2">\1'),
        # A question moves down to its yes or no, which says nothing without it.
        (
            r"^(#+ |\*\*|[QF]: )([^\n*]{5,200}\?)(\** *\n\n?)(?:A: )?(?=(?:Yes|No|Never|Ja|Nein)[.,!])",
            r"\1Answer\3- \2 ",
        ),
    )
)
MARK = re.compile(r"^([ \t]*+)(?=[✅✔✓☑👍❌✗✘✖✕🚫⛔👎])")
SHORTCODES = {":x:": "❌", ":no_entry_sign:": "🚫", ":white_check_mark:": "✅", ":heavy_check_mark:": "✅"}
OPENERS = {"li": "- ", "br": " ; ", **{f"h{level}": "#" * level + " " for level in range(1, 7)}}
SIGNAL = r"(?:(?<=:::)|(?<=!!! )|(?<==\"))(?:{})\b"
KINDS = ("style", "kind", "type", "class", "className", "variant", "status", "verdict", "tone", "intent", "appearance")
SHOWN = ("name", "caption", "text", "description", "label", "hex", "hexcode", "color", "value")
SPACES = str.maketrans(
    {"\v": " ; ", "\f": "", "\u2028": " ", "\u2029": " ", "\x85": " "} | dict.fromkeys("\ufeff\u200b\xad\0\r", "")
)


def plain_markdown(text: str) -> tuple[str, dict[int, str]]:
    """The Markdown, and a title such as "Don't" for each line (from 1) that stands inside a component with one."""
    text = unicodedata.normalize("NFKC", without_hidden(text).translate(SPACES).replace("´", "'").replace("№", "Nr."))
    for code, mark in SHORTCODES.items():
        text = text.replace(code, mark)
    for old, new in ((CODE, _blank), (TEMPLATE_TAG, as_tag), (TABLE, _as_rows)):
        text = old.sub(new, text)
    for old, words in RESPELLINGS:
        text = old.sub(words, text)
    if re.search(SIGNAL.format("success"), text):  # Beside green boxes, red ones hold the don'ts.
        text = re.sub(SIGNAL.format("danger|error"), "dont", text)
    text, wrapped = _without_tags(text)
    text = re.sub(r"(?m)^[ \t]*+- *\n[ \t]*+(?=\w)", "\n- ", text)  # A component's words may start on its next line.
    lines: list[str] = []
    inside, indented = "", False
    for number, line in enumerate(text.split("\n"), 1):
        if callout := CALLOUT.match(line):
            inside, indented = _verdict(f"{callout['kind'] or ''} {callout['title'] or ''}"), "!!!" in line
            line = ""
        elif indented and line[:1].strip():
            inside, indented = "", False  # Such a box has no closing mark, and ends with its indent.
        elif inside:
            wrapped[number] = inside
            line = line if lines[-1] or not line[:1].isalnum() else f"- {line}"
        lines.append(MARK.sub(r"\1- ", BULLET.sub(r"\1- ", line)).rstrip())
    return "\n".join(lines), wrapped


def without_hidden(text: str) -> str:
    """The text with blank lines for its front matter, comments, scripts and the like."""
    if block := find_block(text):
        text = _blank(block) + text[block.end() :]
    return HIDDEN.sub(_blank, text)


def as_tag(tag: re.Match[str]) -> str:
    if tag["name"] == "include":  # Jekyll's component, which has no end tag.
        return f"<Card{tag['rest']}/>"
    return f"<{'/' * bool(tag['close'])}{tag['name']}{tag['rest']}>"


def _as_rows(table: re.Match[str]) -> str:
    """An HTML table as Markdown's or, with no room for that, as tab-separated rows. Each cell stays on its line."""
    blocks, room = blocks_of(table[0], "The table"), table[0].count("\n") + 1
    lines = render(blocks)
    if len(lines) >= room:
        rows = [row for block in blocks for row in (table_rows(block) if block.rows else [(block.line, [block.text])])]
        lines = []
        for line, cells in rows:
            lines += [*[""] * (line - len(lines) - 1), "\t".join(cells)]
    if len(lines) > room:
        return table[0]
    return re.sub(r"\\(?=[*_`])", "", "\n".join(lines)) + "\n" * (room - max(len(lines), 1))  # Cells may hold Markdown.


def _blank(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _verdict(words: str) -> str:
    """The side, "Do" or "Don't", that a box's name gives. "Caution" gives none, since it may hold a wish."""
    words = pattern("<guide>|caution").sub("", re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", words))
    return {"avoid": "Don't", "must": "Do"}.get(stance_of(" ".join(words.split())) or "", "")


def _without_tags(text: str) -> tuple[str, dict[int, str]]:
    wrapped: dict[int, str] = {}
    opened: dict[str, list[tuple[int, str]]] = {}
    pieces, position, line = [], 0, 1
    for tag in TAG.finditer(text):
        pieces.append(text[position : tag.start()])
        first = line + pieces[-1].count("\n")
        position, line, name = tag.end(), first + tag[0].count("\n"), tag["name"]
        if tag["close"]:
            start, verdict = opened[name].pop() if opened.get(name) else (0, "")
            wrapped |= (
                {n: verdict for n in range(start, min(line, start + 200) + 1) if n not in wrapped} if verdict else {}
            )
            pieces.append(("\t" if name in ("td", "th") else "") + _blank(tag))
            continue
        verdict, words = _component(name, tag["attributes"] or "")
        if not tag["empty"]:
            opened.setdefault(name, []).append((first, verdict))
        elif verdict:
            wrapped[first] = verdict
        opener = OPENERS.get(name, "- " if words or (verdict and name != "details") else "")
        pieces.append(opener + words + _blank(tag))
    return "".join(pieces) + text[position:], wrapped


def _component(name: str, attributes: str) -> tuple[str, str]:
    """The title that a tag gives to what it holds, and the words that it shows by itself."""
    values = {key: (double or single).replace("\n", " ") for key, double, single in ATTRIBUTE.findall(attributes)}
    if name == "details":
        return values.get("title", ""), ""
    if len(sides := {side: words for key, words in values.items() if (side := _verdict(key))}) == 2:
        return "", "Do: {}. Don't: {} ".format(sides["Do"].rstrip("."), sides["Don't"])
    flags = ATTRIBUTE.sub("", attributes).replace("{false}", " not")  # As in <Example bad> and <Example ok={false}>.
    if verdict := next(
        filter(None, map(_verdict, [*(values[key] for key in KINDS if ":" not in values.get(key, ":")), flags, name])),
        "",
    ):
        values.setdefault("caption", values.get("title", ""))
    shown = [values[key] for key in SHOWN if values.get(key)] if name[0].isupper() or "-" in name else []
    signs = [words for words in (*shown, values.get("title", "")) if _verdict(words) and is_signpost(words)]
    said = "".join(f"{words} " for words in shown if words not in signs)
    return verdict or _verdict("".join(signs[:1])), said
