"""What a line is by its looks alone: a heading, a label with its text, or the rest of the line before."""

import re

from critic.color.notation import find_colors
from critic.guideline.stance import is_signpost, stance_of
from critic.guideline.vocabulary import has, only, starts

BOLD = "\x02"  # Marks where bold words end.
LABEL = re.compile(
    r"([^:\x02;]{1,48}?)"
    r"(?:[:.]?\x02\s*[:–—-]\s|[:.]\x02\s?|\x02?:(?:\s+|(?=[^\W\d]{2}))|\s[–—=→-]\s|\t)\s*(?=\S)"
)
NEXT_LABEL = re.compile(r"(?<=[.!?]) (?=[\w'’ ]{2,20}(?::\x02|\x02:)|(?:Do|Don['’]t): )")  # "Wrong: this. Right: that."
CAPITALS, TITLE, SIGNPOST = 7, 8, 9  # Levels of the headings that pasted text has, below Markdown's six.
WRAPPED = 60  # A line this long that ends in mid-sentence was wrapped, not ended.
PARTS = "elsewhere|topic|imagery"

Line = tuple[int, str]


def unmarked(text: str) -> str:
    return " ".join(text.replace(BOLD, "").split())


def label_of(text: str) -> re.Match[str] | None:
    """The word "Mood" is a label. "No gradients" before a colon is a rule, and "HEX" is a part of its colour."""
    match = LABEL.match(text)
    if not match or any(mention.start < match.end(1) for mention in find_colors(text[:80])):
        return None
    words = match[1].strip()
    if is_signpost(words):
        answer = words.lower() in ("none", "keine") and ":" not in match[0]  # "Texture: none – smooth fills"
        return match if re.search(r"\w", words) and not answer else None
    named = BOLD in match[0] or ":" in match[0] or only("elsewhere", words)
    sentence = has("negation|verdict|contrast|verb", words) or starts("order|condition", words)
    return match if named and len(words.split()) <= 4 and not sentence else None


def heading_level(text: str, before_list: bool, next_line: str, next_words: str) -> int:
    """The level of a heading that has no marks, told by its capitals, bold or words. 0 if the line is none."""
    words = re.sub(
        r"^\d{1,2}(?:\.\d+)*(?:[.)]| ?[/|·–—-])? ", "", text.replace(BOLD, "").partition(" ; ")[0].strip().rstrip(":")
    )
    if before_list and has("imagery", words) and stance_of(words) and only("imagery|good|negation|bad", words):
        return TITLE  # "Imagery: do"
    if len(words.split()) > 7 or len(words) > 70 or re.search(r"[.,;:!\d\t]|^\W*$", words) or find_colors(words, True):
        return 0
    colon = text.rstrip(BOLD).endswith(":")
    names_part = has(PARTS, words) and only(f"{PARTS}|principles|color_role|article|joint|pointer|we_do", words)
    if stance_of(words) and is_signpost(words):
        # With a colon and lines straight after it, it governs those lines alone.
        return 0 if colon and (next_line or before_list) else SIGNPOST
    if colon and not names_part:
        return 0
    if (
        words.isupper()
        and not (starts("order", words) or has("negation", words))
        and (names_part or not next_line.isupper())
    ):
        return CAPITALS
    opens_prose = len(next_words) > WRAPPED and "." in next_words and words[0].isupper() and not has("hue", words)
    short = len(words.split()) <= 5 and (before_list or (opens_prose and not stance_of(words)))
    return TITLE if names_part or text.endswith(BOLD) or short else 0


def unwrapped(text: str, first: int) -> list[Line]:
    """A paragraph's lines with their numbers. Those that were only wrapped are one line again."""
    groups: list[tuple[int, list[str]]] = []
    previous = ""
    for number, line in enumerate((line.strip(" ") for line in text.split("\n")), first):
        if line and previous.strip() and _runs_on(previous, line):
            groups[-1][1].append(line)
        elif line.strip():
            groups.append((number, [line]))
        previous = line
    return [(number, part) for number, lines in groups for part in NEXT_LABEL.split("\n".join(lines))]


def _runs_on(previous: str, line: str) -> bool:
    label = LABEL.match(line)
    if line[0] in "#0123456789" and re.fullmatch(r"(?:HEX|RGB|CMYK|HSL):?", previous, re.I):
        return True
    if previous.endswith((".", "!", "?", ":", BOLD)) or "\t" in previous + line:
        return False
    if previous.isupper() and not line.isupper() and not find_colors(previous, True) and previous[-1].isalpha():
        return False  # A heading in capitals, however the line under it begins.
    if label and (BOLD in label[0] or ":" in label[0]) and len(label[1].split()) < 4:
        return False
    last = previous.rpartition(" ")[2]
    if previous.endswith(",") or (
        last.isalpha() and last.islower() and only("joint|preposition|article|contrast", last)
    ):
        return True
    if line[0].islower() and (len(previous) > WRAPPED / 2 or not previous[0].islower()):
        return True
    return len(previous) > WRAPPED and not starts("negation|order", line)
