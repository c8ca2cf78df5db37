"""A rule's id comes from its own words, so that a correction outlives edits to other lines."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from slugify import slugify

from critic.color import Swatch
from critic.guideline.measures import Absence, Share
from critic.guideline.rule import Rule
from critic.guideline.vocabulary import REMEMBERED, without
from critic.records import fingerprint

RESERVED_IDS = ("brief", "references", "palette", "size", "medium")
ID_LENGTH = 32


@lru_cache(maxsize=REMEMBERED)
def slug_of(text: str) -> str:
    return slugify(re.sub("['’]", "", text))


def with_ids(rules: list[Rule]) -> Iterator[Rule]:
    used = Counter(RESERVED_IDS)
    for rule in rules:
        if not (id := rule.id):
            used[id := _id(rule)] += 1
            id = id if used[id] == 1 else f"{id}.{used[id]}"
        yield rule.model_copy(update={"id": id, "lines": rule.lines or (rule.line,)})


def _id(rule: Rule) -> str:
    color = rule.measure.color if isinstance(rule.measure, Absence | Share) else None
    words = color.name or color.hex if isinstance(color, Swatch) else rule.subject
    prefix = "no" if rule.kind == "avoid" else "share" if isinstance(rule.measure, Share) else ""
    return _slug(f"{prefix} {words}")


@lru_cache(maxsize=REMEMBERED)
def _slug(words: str) -> str:
    slug = slug_of(without("article", words[: ID_LENGTH * 3]))
    if 0 < len(slug) <= ID_LENGTH:
        return slug
    opening = " ".join(without("preposition|joint|verb", slug.replace("-", " ")).split()[:3])
    short = textwrap.shorten(opening, ID_LENGTH - 5, placeholder="").replace(" ", "-")
    return f"{short or 'rule'}-{fingerprint(words)[:4]}"  # The words that were cut off still tell two rules apart.
