"""Whether a heading, a label, a lead-in or a column opens a list of "dos", of "don'ts" or of permissions."""

import re
from functools import lru_cache
from typing import Literal

from critic.guideline.vocabulary import ends, has, only, pattern, starts, without

Stance = Literal["must", "avoid", "allowed"]
CROSS = re.compile("[❌✗✘✖✕🚫⛔👎❎]")
TICK = re.compile("[✅✔✓☑👍]")
SMALL_WORDS = "pointer|picture|order|verb|aside|pronoun|article|preposition|joint"


@lru_cache(maxsize=4096)
def stance_of(title: str) -> Stance | None:
    words = without("idiom", title).strip(" :.!…*_").lstrip("0123456789./|·–— ")
    if _opens_both(words):
        return None
    if has("elsewhere", words) and only("elsewhere", words):  # "To do"
        return None
    if has("guide", words) and not has("firm", words) and not is_signpost(words):  # "No Waste Kitchen style guide"
        return None
    if has("permission", words) and (only("permission", words) or not has("negation", words)):
        return "allowed"
    if CROSS.search(words):
        return "avoid"
    if is_contrast(words):
        return None
    if has("negation|verdict|bad", words) or ends("contrast", words):
        return "avoid"
    return "must" if TICK.search(words) or has("good", words) else None


def negates(text: str) -> bool:
    return has("negation|verdict|contrast", without_idioms(text)) or CROSS.search(text) is not None


def without_idioms(text: str) -> str:
    """The text at its own length, with "not only" and the like blotted out."""
    return pattern("<idiom>").sub(lambda idiom: "0" * len(idiom[0]), text)


def _opens_both(title: str) -> bool:
    """Whether the title heads both sides, as "Dos and don'ts" and "Good vs. bad" do."""
    if (CROSS.search(title) and TICK.search(title)) or re.fullmatch(r"(?i)dos? don'?ts?", title):
        return True
    versus = re.match(r"(?i)(.{1,60}?)\s(?:/|vs\.?|versus|and what|und was)\s", title)
    return (versus is not None and not has("negation|bad", versus[1])) or any(
        ends("good|permission", title[: seam.start()]) and starts("negation|bad|verdict", title[seam.end() :])
        for seam in pattern(r"\s*+(?:<joint>|[&/+,|])").finditer(title)
    )


def is_contrast(title: str) -> bool:
    """Whether the title is a rule of its own, such as "Real, not staged", and so heads no list of don'ts."""
    tails = pattern(r"(?<=\w)(?:,| <joint>| [–—-]) ").split(title)[1:]
    return any(starts("negation", tail) and not only(f"bad|verdict|negation|{SMALL_WORDS}", tail) for tail in tails)


@lru_cache(maxsize=4096)
def is_signpost(title: str) -> bool:
    """Whether the title only points at a list, as "What we don't want" does, and names nothing to look for."""
    return only(f"verdict|negation|bad|good|permission|topic|{SMALL_WORDS}", title)
