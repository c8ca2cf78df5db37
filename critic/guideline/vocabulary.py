"""The words that the reader knows, in English and German. They are data, in the files of `words/`.

Entries are separated by commas or line ends. `*` stands for any letters, a space also matches a hyphen, and the rest
is a regular expression.
"""

import re
import tomllib
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

# A guideline is read again at each keystroke, so answers about its unchanged sentences are kept.
REMEMBERED = 250_000  # Enough for 300 pages.
FILLER = "picture|order|verb|aside|pronoun|article|preposition|joint"  # The lists whose words name nothing.
LISTS: dict[str, str | dict[str, str]] = {
    name: entries
    for file in sorted(Path(__file__).with_name("words").glob("*.toml"))
    for name, entries in tomllib.loads(file.read_text(encoding="utf-8")).items()
}


def entries_of(name: str) -> list[str]:
    table, _, key = name.partition(".")
    listed = LISTS[table]
    if isinstance(listed, dict):
        listed = listed[key] if key else ",".join(listed.values())
    return [entry.strip() for entry in re.split(r",(?![\d}])|\n", listed) if entry.strip()]


@cache
def any_of(*names: str) -> str:
    """A pattern for any whole entry of these lists. A name is `negation`, `hue` or `hue.red`."""
    by_initial = defaultdict(list)  # Branching on the first letter makes a long list several times faster.
    for entry in sorted({entry for name in names for entry in entries_of(name)}, key=lambda e: (-len(e), e)):
        initial = entry[0] if (entry[0].isalpha() or entry[0] == "*") and entry[1:2] != "?" else ""
        rest = re.sub(r"(?<!\\W)\*", r"\\w*", entry.removeprefix(initial)).replace(" ", "[ -]").replace("'", "['’]")
        by_initial[initial.replace("*", r"\w*")].append(rest)
    branches = (f"{initial}(?:{'|'.join(rests)})" for initial, rests in sorted(by_initial.items()))
    return rf"(?:(?<![\w'’])(?:{'|'.join(branches)})(?!\w|['’]t))"


@cache
def pattern(template: str) -> re.Pattern[str]:
    """A regular expression in which `<negation>` or `<hue|filler>` stands for any entry of those lists."""
    return re.compile(re.sub(r"(?<!\?P)<([a-z0-9_.|]+)>", lambda m: any_of(*m[1].split("|")), template), re.I)


@lru_cache(maxsize=REMEMBERED)
def has(names: str, text: str) -> bool:
    # One pattern a list, and none for a mix of lists: compiling them is most of the first reading's time.
    return any(pattern(f"<{name}>").search(text) for name in names.split("|"))


@lru_cache(maxsize=REMEMBERED)
def starts(names: str, text: str) -> bool:
    start = len(text) - len(re.sub(r"^\W+", "", text))
    return any(pattern(f"<{name}>").match(text, start) for name in names.split("|"))


def ends(names: str, text: str) -> bool:
    return any(match.end() == len(text) for name in names.split("|") for match in pattern(f"<{name}>").finditer(text))


@lru_cache(maxsize=REMEMBERED)
def without(names: str, text: str) -> str:
    for name in names.split("|"):
        text = pattern(f"<{name}>").sub(" ", text)
    return text


@lru_cache(maxsize=REMEMBERED)
def only(names: str, text: str) -> bool:
    """Whether the text has no word beyond these lists."""
    return not re.search(r"[^\W\d_]", without(names, text))


def keys_in(table: str, text: str) -> list[str]:
    """The keys of a table whose words the text holds, in the text's order."""
    if not has(table, text):
        return []
    found = {key: match.start() for key in LISTS[table] if (match := pattern(f"<{table}.{key}>").search(text))}
    return sorted(found, key=found.__getitem__)
