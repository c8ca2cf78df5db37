"""When a rule holds, as a statement about the picture: "people appear", "the picture is on a dark ground"."""

import re

from critic.guideline.documents.passages import Passage
from critic.guideline.language.marking import Mark, Marked
from critic.guideline.vocabulary import FILLER, has, only, pattern, starts

ON_THE_PICTURE = "the picture is "
IF_ANY = r"([^,:(]+?)(?:[,:] | \()(?:if|when|where) (?:(?:there are )?any|used|(?:they )?<appearing>)[,)]"
OF_ALL = r"(?:(?:all|any|our|(?!<order|no>)\w+) )?(<cast>) (?:always |\w+ly )?(?:are|should|must|look|wear|have)\b"
SUPPOSING = r"<condition>|^(?:should|werden|wird|sind|ist|kommen|kommt)\b"
PLACES = "topic.background|variant_word|medium_named|picture|cast|setting"


def condition_of(rule: Mark, marked: Marked, passage: Passage, *, wanted: bool) -> str | None:
    """The rule's condition, if it has one. `wanted` tells whether the sentence opens with a wish."""
    _, text, label = marked.sentence
    if idle := pattern(IF_ANY).match(text):
        return f"{idle[1].lower()} appear"
    stated = [(mark, words) for mark in marked.marks if mark.role == "condition" and (words := _stated(mark, text))]
    if stated:
        return next((words for mark, words in reversed(stated) if mark.start < rule.start), stated[0][1])
    # "Robots are friendly" asks nothing of a picture that has none.
    kind = pattern(OF_ALL).match(text[label:])
    if kind and wanted and not (has("focal", text) or only(f"cast|appearing|{FILLER}", text[label:])):
        return f"{kind[1].lower()} appear"
    # Nor does the prose in a section on vehicles. People set a whole scene, so theirs speaks of any picture.
    section = "".join(passage.headings[1:][-1:])
    of_a_kind = has("cast", section) and only("cast|joint", section) and not has("topic.characters", section)
    return f"{section.lower()} appear" if of_a_kind and wanted and not passage.listed else None


def _stated(mark: Mark, text: str) -> str:
    """A marked condition as a statement. It is empty for the likes of "For clarity", which always holds."""
    words, opening = mark.words_in(text), re.split("[,;:] ", text[: mark.end])[-1]
    if pattern(SUPPOSING).search(opening) and not starts("preposition", words):
        return words if has("verb|appearing", words) else f"the picture shows {words}"
    if not has(PLACES, words) or only("picture|article|preposition", words):
        return ""
    if place := re.search(r"(?i)\b(?:on|in|at|auf|im)\b.*", opening):
        return f"{ON_THE_PICTURE}{place[0][0].lower()}{place[0][1:]}"
    return f"the picture shows {pattern('^<preposition> ').sub('', words)}" if has("preposition", opening) else ""
