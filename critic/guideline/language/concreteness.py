"""Whether a subject is a thing that is there or not, as against a look, a mood or something done to the picture."""

import re

from critic.guideline.language.subjects import head_of, is_adjective, is_thing
from critic.guideline.vocabulary import ends, has, pattern, starts

LONGEST_NAME = 8  # Words. More than that tells of a situation.
PARTICIPLE = re.compile(r" \w+(?:ing|ed)\b(?!.* \w+(?:ing|ed)\b).*")
ACTION = (
    r"(?:<preposition>|that) |.* (?:is|are) |\w+ing <preposition|article>"
    r"|\w+ (?:(?!<preposition>)\w+ )?(?:the|more|every)\b"
)


def is_known_thing(subject: str) -> bool:
    head = head_of(subject)
    if len(subject.split()) > 2 * LONGEST_NAME or pattern(
        r"(?<!that)(?<!who)(?<!which) (?:is|are|ist|sind|wird|werden) "
    ).search(subject):
        return False
    if has("marks", head) or ends("lettering", head):
        return not has("look", head) or not ends("manner", head)
    # In "children playing", the thing stands before its participle.
    return not _has_look(subject) and any(ends("thing", words) for words in (head, PARTICIPLE.sub("", head)))


def may_be_thing(subject: str, german: bool = False) -> bool:
    """No list holds every thing, so grammar decides the rest: things are prohibited in the plural, or by bare name."""
    choices = re.split(r",? (?:or|oder) |, ", subject) if re.search(" (?:or|oder) ", subject) else []
    nouns = (choice for choice in choices if is_thing(choice) and not re.fullmatch(r"\w+ing", choice))
    if is_known_thing(subject) or any(may_be_thing(choice, german) for choice in nouns):
        return True
    head = head_of(subject)
    if len(subject.split()) > LONGEST_NAME or has("judgement", subject) or ends("notion", head):
        return False
    if _has_look(subject) or ends("manner|picture|hue", head) or has("verb", head) or is_adjective(head):
        return False
    if pattern(ACTION).match(subject) or (german and subject.islower()):
        return False
    counted = pattern(r"[^\Wsu]s$").search(head) or starts("article", head)
    described = has("adjective", head) or "," in subject or head.rpartition(" ")[2].istitle()
    return not has("manner", head) and bool(german or counted or not described)


def _has_look(subject: str) -> bool:
    """What comes after the head only places the thing: "people in the fog" are people still."""
    look, head = pattern("<look>").search(subject), head_of(subject)
    return look is not None and look.start() < subject.find(head) + len(head)
