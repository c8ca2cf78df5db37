"""Markdown and MDX as HTML in which each picture, however it was written, is an <img> that knows its line."""

import re
from bisect import bisect
from html import escape, unescape

from markdown_it import MarkdownIt

from critic.guideline.documents.blocks import side_named
from critic.guideline.documents.markup import ATTRIBUTE, CALLOUT, TEMPLATE_TAG, as_tag, plain_markdown, without_hidden
from critic.guideline.limits import check_length
from critic.images import PICTURE_SUFFIXES

MARKDOWN = MarkdownIt("commonmark").enable("table").disable("code")
PICTURE = re.compile(
    r"!\[\[(?P<embed>[^\[\]|\n]++)[^\[\]\n]*+\]\]"  # Obsidian's.
    r"|!\[(?P<alt>[^\[\]]*+)\](?:\((?P<target>(?:[^()\n]|\([^()\n]*+\))*+)\)|\[(?P<key>[^\[\]\n]*+)\])?"
    r"|<(?P<tag>[A-Za-z][\w.-]*+)(?P<attributes>\s[^<>]*+)>"
)
DEFINITION = re.compile(r"""^ {0,3}\[([^\[\]\n]++)\]: *+(\S.*)|^import (\w++) from ['"](.+)['"];?$""", re.M)
GROUP = re.compile(r"\b(\w++)=\{\{([^{}]*+)\}\}")  # As in nope={{ imgSrc: 'a.svg', text: 'Too busy.' }}.
FIELD = re.compile(r"""\b(\w++): *+(?:"([^"]*+)"|'((?:[^'\\]|\\.)*+)')""")
BARE = re.compile(r"""\b(src|width|height)=\s?\{?(?:require\(['"])?([^\s"'{}]++)""")


def html_of(text: str, name: str) -> str:
    check_length(len(text), name)
    sides = plain_markdown(text)[1]
    names = {(key or alias).lower(): target or file for key, target, alias, file in DEFINITION.findall(text)}
    text = TEMPLATE_TAG.sub(as_tag, without_hidden(text))
    ends = [end.start() for end in re.finditer("\n", text)]

    def as_images(match: re.Match[str]) -> str:
        line = bisect(ends, match.start() - 1) + 1
        pictures = _in_tag(match["attributes"], names) if match["tag"] else _in_link(match, names)
        if not pictures:
            return match[0]
        whole = match["tag"] in (None, "img") or match[0].endswith("/>")
        known = {"data-place": f"line {line}", "data-side": side_named(match["tag"] or "") or sides.get(line, "")}
        fields = (" ".join(f'{key}="{_quoted(value)}"' for key, value in (known | own).items()) for own in pictures)
        # A tag alone on its line would make raw HTML of the Markdown after it.
        return ("" if whole else f"<{match['tag']}>") + "".join(f"<span><img {each}></span>" for each in fields)

    lines = PICTURE.sub(as_images, text).split("\n")
    return MARKDOWN.render("\n".join("" if CALLOUT.match(line) else line for line in lines))


def _quoted(value: str) -> str:
    return escape(" ".join(unescape(value).split())).replace("|", "&#124;")


def _in_link(match: re.Match[str], names: dict[str, str]) -> list[dict[str, str]]:
    target = match["embed"] or match["target"] or names.get((match["key"] or match["alt"] or "").lower(), "")
    source, *title = re.split(r"""\s(?=["'])""", target.strip(), maxsplit=1)
    alt = match["alt"] or "".join(title).strip("\"'")
    return [{"src": source.strip("<> "), "alt": alt}] if source else []


def _in_tag(attributes: str, names: dict[str, str]) -> list[dict[str, str]]:
    """Any attribute that names a picture file is a picture, since each site has components of its own."""
    groups = [(name, FIELD.findall(body)) for name, body in GROUP.findall(attributes)]
    rest = GROUP.sub("", attributes)
    bare = [(key, names.get(value.lower(), value.removesuffix("px")), "") for key, value in BARE.findall(rest)]
    pictures = []
    for group, fields in [*groups, ("", bare + ATTRIBUTE.findall(rest))]:
        values = {key: double or single for key, double, single in fields}
        said = {key: values[key] for key in ("width", "height", "class") if key in values}
        said["alt"] = next((value for key, value in values.items() if key.lower().endswith("alt")), "")
        said["data-caption"] = values.get("caption") or values.get("text") or values.get("description", "")
        for key, value in values.items():
            is_file = f".{value.partition('?')[0].rpartition('.')[2].lower()}" in PICTURE_SUFFIXES
            if (is_file and key not in ("href", "alt", "title", "srcset")) or value.startswith("data:image/"):
                side = side_named(group) or side_named(key)
                pictures.append(said | {"src": value} | ({"data-side": side} if side else {}))
    return pictures
