"""From a clause to its subject: a short positive phrase that a judge can look for and a generator can draw."""

import re
from functools import lru_cache

from critic.color.notation import find_colors
from critic.guideline.topics import known_topic
from critic.guideline.vocabulary import REMEMBERED, ends, has, only, pattern, starts

NOISE = r"\([\s\0,;/|]*+\)|\0|\(?https?://\S+|\{\w+\}|[^\w\s.,:;%&@'’\"„“”()/×+°–—-]"
OPENING = (
    r"^(?:\W*+(?:<hedge|likewise|negation|contrast|order|verb|aside|pronoun|joint|opener>(?!-)"
    r"|(?:<preposition>\s)?(?:<article>\s)?<picture>(?=\s(?:that\s|which\s)?<verb|order|no|contrast|aside|pronoun>)"
    r"))++"
)
CLOSINGS = ("<verdict>", "<negation>", r"<aside|hedge|joint|closer>|<preposition>\s(?:<article>\s)?<picture>")
LONGEST_CLOSING = 50
SPACE = re.compile(" ")
IF_ANY = r"(?:,\s|\s\()(?:if|when|where) (?:(?:there are )?any|used|we show them|(?:they )?<appearing>)[,)]"
# Each pattern with what takes its place, in order.
REWORDINGS = (
    (r"(?:no|not|never)(?:\s\w+){0,3}?\s(?:more|larger|bigger)\sthan(?=\s(?:\d|a\s|<number|fraction>))", "at most"),
    (r"(?:no|not|never)(?:\s\w+){0,3}?\s(?:less|fewer|smaller)\sthan(?=\s(?:\d|a\s|<number|fraction>))", "at least"),
    (r"^.+, and (?=(?:its|our) <picture> <verb>)", ""),
    (r"^(.+?) (?:is|are)(?: not|n['’]t) (?:part of|our|us|in keeping|wanted|what we)\b.*", r"no \1"),
    (r",\s(?:which|whether)\s.*|^(?:<adverbial>,?\s)+|, no exceptions", ""),
    (r"^(?:there (?:is|should be|must be) )?nothing(?=\s(?:<preposition>|\w+[^\Ws]s the\b))", "something"),
    (r"^(keep\s.+)\s(?:away from|out of(?! focus))\s", r"\1 in "),
    (r"^((?:keep|leave)\s.+)\sout$", r"\1"),
    (r"\snor\s", " or "),
    (r"^<idiom>|(?<=\w)(?:-free|frei)\b", ""),
    (OPENING, ""),
)
# "Gradients look dated, so we never use them" is about gradients.
EXPLAINED = r"(\w.{2,60}?)\s<reasoning|verb>\s.*?(?:, so|[.;–—]| and(?= <verb|wont>)) (.*)"
INSIDE = (
    (r"\s(?:without|with no|(?:that|which|who) ha(?:s|ve) no)\s", " lacking "),
    (r"(?:\s(?:that|which|who)|(?<=\sor))\sdo(?:es)?(?: not|n['’]t) have\s", " lacking "),
    (r"\s(?:free (?:of|from)|clear of|(?:should |must )?ha(?:s|ve) no)\s(?!detail)", " with "),
    (r"\s(is|are)n['’]t\s", r" \1 "),
    (r"(?<=\s)(?:(?:do|does|should|must|shall|will|can|may)\s)?<negation>(?:\sever)?\s(?:be\s)?", ""),
    (r"(?<=s)\s(?:should|must)(?: always)? (?:be|feel|look|stay)\s", " are "),
    (r"\s(?:should|must)(?: always)? (?:be|feel|look|stay)\s", " is "),
    (r"\s(?:should|must|shall|always)(?=\s)|\s(?=[,.;:)])", ""),
)
DESCRIPTION = r"(?:<article> )?([\w-]+(?: [\w-]+)??) (?:is|are|stays?|remains?|feels?|looks?|ist|sind) (.+)"
# Topics whose label is needed even beside a noun: "thin lines" alone does not say that they are the icons'.
THINGS = ("characters", "icons", "infographics", "background")


@lru_cache(maxsize=REMEMBERED)
def core_of(text: str) -> str:
    """The clause less its negation, its order to the illustrator, its reason and its colour values."""
    for mention in reversed(find_colors(text)):
        text = f"{text[: mention.start]}\0{text[mention.end :]}"
    text = pattern(NOISE).sub(" ", re.sub(r"(?<=\d) ?\* ?(?=\d)", "×", text))
    text = re.sub(
        r"\([^\W\d][^()\d]*+\)?", lambda note: "" if only("negation|verdict|aside", note[0]) else note[0], text
    )
    text = pattern(rf"(?<=\w),?\s<reason>\s.*|{IF_ANY}").sub("", " ".join(text.split()))
    if (explained := pattern(EXPLAINED).match(text)) and has("negation|verdict", explained[2]):
        text = explained[1]
    text = _without_closing(" " + _reworded(text, REWORDINGS))
    text = " ".join(_reworded(text, INSIDE).split()).strip(' ,;:.–—-/"„“”')
    if pattern("<medium>").fullmatch(text):
        return text  # "No photographs"
    return (
        ""
        if only("verdict|picture|article|preposition|pronoun|particle", text) and not re.search(r"\d", text)
        else text
    )


def _without_closing(text: str) -> str:
    while True:
        end = len(re.sub(r"(?<=\w)\W+$", "", text))
        spaces = (space.end() for space in SPACE.finditer(text, max(len(text) - LONGEST_CLOSING, 0)))
        closings = (at for at in spaces for closing in CLOSINGS if pattern(closing).fullmatch(text, at, end))
        if not (start := next(closings, 0)):
            return text
        text = text[: start - 1]


def _reworded(text: str, changes: tuple[tuple[str, str], ...]) -> str:
    for old, new in changes:
        text = pattern(old).sub(new, text)
    return text


def is_adjective(phrase: str) -> bool:
    """Whether the phrase ends in an adjective, and so names a quality of something else."""
    last = phrase.rpartition(" ")[2]
    return ends("adjective", last) and not has("noun|thing|picture|topic", last)


def is_thing(phrase: str) -> bool:
    """Whether the phrase ends in a plural, or in another word that is known to be a noun."""
    return bool(
        re.search(r"(?i)(?:\w[^\Wsu]s|ing)$", phrase) or ends("noun|thing|compound", phrase)
    ) and not is_adjective(phrase)


def head_of(subject: str) -> str:
    """What the subject is at heart: "people" in "people in the background" and in "pictures of people"."""
    subject = pattern(
        r"^(?:<picture>|scenes?|depictions?|use|something|anything) (?:of|with|showing|containing|featuring) "
    ).sub("", subject)
    return pattern(r",|\s(?:<preposition>|that|which|who)\s").split(subject)[0]


def all_adjectives(phrase: str) -> bool:
    items = pattern(r",? <joint> |, ").split(phrase)
    return all(len(item.split()) <= 3 and is_adjective(item) for item in items) and not has(
        "article|preposition", phrase
    )


def left_unsaid(first: str, later: str) -> str:
    """What a later clause takes from the first: "shapes" in "Shapes are soft, not sharp"."""
    if later == first:
        return ""
    if preposition := pattern("<preposition>").match(core_of(later)):
        said, found, _ = core_of(first).rpartition(f" {preposition[0]} ")
        return said if found else ""  # "They look at their work, not at us"
    described = pattern(DESCRIPTION).fullmatch(core_of(first))
    return described[1] if described and all_adjectives(described[2]) else ""


def subject_of(text: str, label: str, german: bool) -> str:
    """The core, with its label where it would mean nothing alone: "calm" under "Mood" is "calm mood"."""
    core, label = core_of(text), label.strip(" ?")
    if german:  # Its nouns keep their capitals, and an adjective cannot be moved before one without an ending.
        return f"{label}: {core}" if label and all_adjectives(core) else core or label
    if (described := pattern(DESCRIPTION).fullmatch(core)) and all_adjectives(described[2]):
        core = f"{described[2]} {described[1].lower()}"
    if core.isupper() and len(core) > 3:
        core = core.lower()
    elif re.match(r"[A-Z](?:[a-z'’-]*+(?! [A-Z][a-z])(?!\w))", core):  # "Eiffel Tower" and "HDR" keep their capitals.
        core = core[0].lower() + core[1:]
    return _labelled(core, label.lower())


def _labelled(core: str, label: str) -> str:
    topic = known_topic(label)
    if not (core and label) or topic == "subject" or has("verb", core):
        return core or label
    if label.rstrip("s") in core.lower() or (topic and has(f"topic.{topic}", core)):
        return core
    if re.fullmatch(r"[\d.,–-]+ ?\S{0,7}", core) or (starts("preposition", core) and not starts("article", core)):
        return f"{label} {core}"
    bare = not (is_thing(core) or has("article|preposition|thing|manner", core))
    quality = bare and (topic == "mood" or (topic and " " not in core))
    if quality or all_adjectives(core) or only("hue|joint|mostly|exclusive", core):
        return f"{core} {'mood' if topic == 'mood' else label}"
    return f"{label}: {core}" if topic in THINGS and not has("thing", core) else core
