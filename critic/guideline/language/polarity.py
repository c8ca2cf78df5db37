"""Cuts a sentence wherever it turns from wanted to unwanted or back.

The sentence is cut at every comma, dash and conjunction. Each piece then either starts a new part or joins the one
before it. In doubt it joins, so that the tail of a "don't" is never taken for a "do".
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from critic.color.notation import find_colors
from critic.guideline.language.subjects import core_of, is_adjective
from critic.guideline.stance import CROSS, Stance
from critic.guideline.vocabulary import REMEMBERED, has, only, pattern, starts

SEAM = (
    r"(?:\s*+[,;(—]|\s[–-](?=\s)|:(?=\s)|\s[/|](?=\s<no>)|\s--(?=no\b))\s*+(?:<joint|proviso>\s)?"
    r"|(?<!anything)\s(?:<joint|proviso>|while|whereas|in favou?r of)\s"
    r"|\s(?:that|who|which)\s(?=(?:<verb>\s)?<no>)"
    r"|(?<!want)(?<!try)(?<!need)(?<!best)\s(?=to avoid\s)"
    r"|\s(?=<contrast>|[❌✅✗✓✔🚫]|<we_use> wir\b(?!.{0,80}<no>))"
)
# The negation in "if the light isn't good" prohibits nothing.
SUPPOSED = (
    r"(\b(?:if|when) (?:(?:<pronoun>|<article> \w+)(?:['’](?:s|re)| just| is| are| do| does)* )?)(not?\b|\w+n['’]t)"
)
RELATIVE = r"(.+?) (?:that|which|who|where|with) \w+\b(.*)"  # "Images that are blurry"
THAN = r"(?:over|than|als|to(?<!prefer to)(?! <order|verb>))\s"  # After a word of preference only.
OPENS_WITH_NEGATION = r"\W*+(?:<verb|pronoun|aside|article>\s){0,3}(?:<negation|contrast>|\w+-free\W*$)"


@dataclass
class Part:
    start: int
    end: int
    stance: Stance
    seam: str  # What stands between it and the part before.


@lru_cache(maxsize=REMEMBERED)
def masked(text: str) -> str:
    """The text, as long as it was, with colour values, idioms, reasons and plain brackets blotted out."""
    for mention in find_colors(text):
        text = text[: mention.start] + "0" * (mention.end - mention.start) + text[mention.end :]
    text = pattern(SUPPOSED).sub(lambda match: match[1] + "0" * len(match[2]), text)
    for blot in (r"\((?!(?:<joint>\s)?<no|contrast|exception>)[^()]*\)", r"(?<=[\w,] )<reason>\s[^;]*", "<idiom>"):
        text = blotted(blot, text)
    return text


def blotted(template: str, text: str) -> str:
    return pattern(template).sub(lambda match: "0" * len(match[0]), text)


def negates(text: str) -> bool:
    text = masked(text)
    return has("negation|verdict|complaint", text) or starts("contrast", text) or CROSS.search(text) is not None


def trim(text: str) -> str:
    text = re.sub(r"^(?:(?!--\w)[ ,;:.!–—-])+", "", text).rstrip(" ,;:.!–—-")  # A CSS variable keeps its dashes.
    return text.strip("() ,.") if text.count("(") != text.count(")") else text


def pieces(text: str, seam: str) -> Iterator[tuple[str, int, int]]:
    """The seam before each piece of the text, and the piece's span."""
    start, before = 0, ""
    for match in pattern(seam).finditer(masked(text)):
        if match.start() > start:
            yield before, start, match.start()
            before = ""
        start, before = match.end(), before + match[0].lower()
    yield before, start, len(text)


@lru_cache(maxsize=REMEMBERED)
def parts_of(sentence: str, governing: Stance) -> tuple[tuple[str, Stance | None], ...]:
    """Each part with its stance, or with None if it only gives a reason."""
    compares = has("preference", masked(sentence))
    seams = SEAM + rf"|\s(?={THAN})" * compares + r"|\s(?:with|for|durch)\s" * starts("swap", sentence)
    parts: list[Part] = []
    for seam, start, end in pieces(sentence, seams):
        piece = sentence[start:end]
        stance = "avoid" if compares and pattern(THAN).match(piece) and parts else _own_stance(piece)
        if not parts:
            parts.append(Part(start, end, stance or governing, seam))
        elif turned := _turn(sentence, parts[-1], seam, start, end, stance, governing):
            parts.append(Part(start, end, turned, seam))
        else:
            parts[-1].end = end
            parts[-1].stance = "avoid" if parts[-1].stance == stance == "avoid" else stance or parts[-1].stance
    finished = [_finished(sentence, part, previous) for previous, part in zip([None, *parts], parts, strict=False)]
    if len(parts) > 1 and starts("result", finished[1][0]) and pattern("<pronoun>(?: <verb>|['’])").match(sentence):
        finished[0] = (finished[0][0], None)  # "We are a bank, so no jokes"
    return tuple(finished)


def _own_stance(piece: str) -> Stance | None:
    if has("leave", masked(piece)):
        return "allowed"
    if negates(piece):
        return "avoid"
    return "allowed" if has("permission", masked(piece)) else None


def _says_something(text: str) -> bool:
    return bool(core_of(text) or find_colors(text, expected=True))


def _is_clause(text: str) -> bool:
    if (narrowed := re.match(RELATIVE, text)) and not has("verb|order|pronoun", narrowed[1]):
        return has("verb", narrowed[2])  # Else its own verb is to come.
    return has("verb", text) or starts("order|pronoun", text) or len(text.split()) > 4


def _turn(
    sentence: str, last: Part, seam: str, start: int, end: int, stance: Stance | None, governing: Stance
) -> Stance | None:
    """The stance of the new part that a piece starts, or None if it belongs to the last one."""
    head, piece = sentence[last.start : last.end], sentence[start:end]
    if stance is None and re.fullmatch("(?i)none|keine", head) and re.search("[,;–—-]", seam):
        return "must"  # "Texture: none – clean fills"
    if piece.startswith("to avoid "):  # "Use a reflector to avoid glare", as against "colours to avoid".
        asks = last.stance == "must" and (starts("order|imperative", head) or has("duty", head))
        return "avoid" if asks and _says_something(head) else None
    if (
        last.stance == "avoid"
        and " that " in head
        and re.match(r"(?:do|does|are|is)(?: not|n['’]t) ", piece)
        and "or" in seam
    ):
        return None  # "No photos that are dark or do not have a subject"
    if stance is None and "(" in last.seam and head.count(")") > head.count("("):
        return governing  # A prohibition in brackets ends with them.
    place = pattern(r"(?:free|clear) ").match(piece) and len(core_of(head).split()) < 3 and not is_adjective(head)
    if place or (only("picture", core_of(head)) and "," not in seam and not find_colors(head, expected=True)):
        return None  # "Keep the background free of clutter" and "Photos without text" each ask one thing.
    # "... and must never appear in artwork" is a verdict on the words before it, and so is "..., so it is fine".
    verdict = not _says_something(piece) and (not has("picture", piece) or starts("verb|wont|pronoun|result", piece))
    if not _says_something(head) or (stance and verdict) or (stance == "allowed" and starts("result", piece)):
        return None
    if starts("contrast", piece) and (has("verdict", masked(piece)) or pattern(" <verb> <no>").search(masked(piece))):
        return None  # "Climbing without a rope is never shown"
    if stance is None:
        if starts("result", piece) and last.stance == "must" and negates(sentence[end:]):
            return "must"  # In "..., so wires and plugs never appear", the verdict reaches back to here only.
        if last.stance != "must" and _turns_back(head, seam, piece, sentence[end:], last):
            return "must"
        return governing if ";" in seam else None
    firm = bool(pattern(r"[;–—:]|but|aber|while|whereas").search(seam)) or (
        seam.startswith(", and") and "," not in head
    )
    if stance == "avoid" and (pattern(OPENS_WITH_NEGATION).match(piece) or not negates(piece)):
        # "Never people without helmets" is one prohibition, and so is "Busy, no focus" in a list of faults.
        describes = last.stance == "avoid" and (
            starts("contrast", piece) or not seam.strip(" whoticn") or not negates(head)
        )
        return None if describes and ";" not in seam else stance
    if stance == "avoid" and seam.strip(", ") in ("or", "oder") and not starts("order", head):
        return None
    # In "Gradients, shadows and textures are banned", the verdict reaches back over the list.
    return stance if firm or _is_clause(head) or (last.stance != governing and stance != last.stance) else None


def _turns_back(head: str, seam: str, piece: str, tail: str, last: Part) -> bool:
    """Whether a piece with no negation of its own, after a prohibition, says what is wanted."""
    if has("instead", piece) or (
        pattern(r"but|sondern|favou?r|<proviso>").search(seam) and (negates(head) or last.stance == "allowed")
    ):
        return True
    if starts("swap", head) and seam.strip() in ("with", "for", "durch"):
        return True
    if starts("contrast", head) and not last.start:  # "Instead of skulls, wilted flowers"
        return (seam.strip() in ("", ",") and not pattern(r",|\bor\b").search(tail)) or starts(
            "imperative|pronoun|turn", piece
        )
    if not seam.strip() or pattern(r"\b(?:or|nor|oder|noch)\b").search(seam + (tail if seam.strip() == "," else "")):
        return False
    if not negates(head):  # Only its heading made it a prohibition.
        return bool(re.search("[;–—]| - ", seam)) and starts("turn|imperative", piece) and not starts("order", head)
    if starts("turn|imperative|pronoun", piece) or pattern(r"\b(?:only|nur)\W*$").search(piece) or ";" in seam:
        return True
    if (pattern(r", (?:and|und)").match(seam) and "," not in head) or (
        has("verb", piece)
        and not starts("example", piece)
        and not pattern(r"\b(?:that|which|who|where|d(?:ie|er|as))\b").search(piece)
    ):
        return True
    # In "flat shapes, no gradients, warm light", the negation is one item of a list of wishes.
    return (
        last.seam.strip() == seam.strip() == ","
        and is_adjective(piece.split(" ")[0])
        and "," not in head
        and not has("joint", tail)
        and not has("unwanted", piece)
    )


def _finished(sentence: str, part: Part, previous: Part | None) -> tuple[str, Stance | None]:
    text = trim(sentence[part.start : part.end])
    describes = starts("pronoun", text) if part.stance == "must" else pattern("<pronoun>(?: is| are|['’])").match(text)
    explains = previous and previous.stance == "avoid" and describes and not has("instead|turn|wish", text)
    return text, None if explains and (part.stance == "must" or re.search("[–—]", part.seam)) else part.stance
