"""A picture as it was found in a guide, with the words around it."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from critic.guideline.documents.blocks import side_named
from critic.guideline.stance import is_signpost, stance_of

LONGEST_CAPTION = 240
FORBIDS = re.compile(
    r"(?i)[❌✗✘✖✕🚫⛔👎]|^\W*(?:don['’]?t|do not|avoid|never|not|too|nicht|nie|vermeide\w*)\b|\btoo (?:much|many)\b"
)
APPROVES = re.compile(r"(?i)[✅✔✓☑👍]")


@dataclass(frozen=True)
class Figure:
    place: str
    source: str = ""  # The address that the guide gives for it.
    data: bytes = b""
    alt: str = ""
    caption: str = ""
    headings: tuple[str, ...] = ()  # Outermost first.
    label: str = ""  # The title of the column, the box or the group that it stands in.
    left_out: str = ""

    @property
    def name(self) -> str:
        return "" if self.source.startswith("data:") else PurePosixPath(self.source.partition("?")[0]).stem

    @property
    def rejected(self) -> bool:
        """The nearest words that take a side decide."""
        words = (self.label, self.alt, side_named(self.name), self.caption, *self.headings[::-1])
        return next(filter(None, map(side_of, words)), "") == "Don't"


def side_of(words: str) -> str:
    """The side, "Do" or "Don't", that a caption or a title takes. "A cat with no hat" takes none."""
    opening = re.split(r"[:.!,]| [–—-] ", words[:LONGEST_CAPTION])[0].strip()
    if opening and is_signpost(opening) and (stance := stance_of(opening)):
        return "Don't" if stance == "avoid" else "Do"
    if bool(forbids := FORBIDS.search(words)) == bool(APPROVES.search(words)):
        return ""
    return "Don't" if forbids else "Do"
