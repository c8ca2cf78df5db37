"""From a clause's marked words to its subject: a phrase that a judge can look for and a generator can draw."""

import re

from critic.color.notation import without_colors
from critic.guideline.topics import known_topic
from critic.guideline.vocabulary import ends, has, only, pattern, starts

NOISE = r"\([\s\0,;/|]*+\)|\0|\(?https?://\S+|\{\w+\}|[^\w\s.,:;%&@'’\"„“”()/×+°–—-]"
# Each pattern with what takes its place, in order.
REWORDINGS = (
    (r"(?:no|not|never) (?:more|larger|bigger) than", "at most"),
    (r"(?:no|not|never) (?:less|fewer|smaller) than", "at least"),
    (r"^(?:<no|contrast>\s)+(?:<order>\s)?|\s(?:should|must|shall|always)(?= (?!be ))|\s(?=[,.;:)])", ""),
    (r"\s(?:without|with no|(?:that |which |who )?(?:ha(?:s|ve) no|do(?:es)?(?: not|n['’]t) have))\s", " lacking "),
    (r"(?<=\w) (?:in|inside|within|im) (?:<article> )?<picture>$", ""),
    (r"(?<=\w) (?:is|are)$", ""),
    (r"(?<=s)\s(?:should|must)(?: always)? be\s", " are "),
    (r"\s(?:should|must)(?: always)? be\s", " is "),
)
DESCRIPTION = r"(?:<article> )?([\w-]+(?: [\w-]+)??) (?:is|are|stays?|remains?|feels?|looks?) (.+)"
SHOWN = r"(?:the picture shows|there (?:is|are)) (.+)|(?!the picture)(.+?) (?:<verb|appearing>).*"
# Topics whose label is needed even beside a noun: "thin lines" alone does not say that they are the icons'.
THINGS = ("characters", "icons", "infographics", "background")


def core_of(words: str) -> str:
    """The words less their colour values and markup."""
    words = without_colors(words, sign="\0")
    words = " ".join(pattern(NOISE).sub(" ", re.sub(r"(?<=\d) ?\* ?(?=\d)", "×", words)).split())
    for old, new in REWORDINGS:
        words = pattern(old).sub(new, words)
    return words.strip(' ,;:.–—-/"„“”')


def are_qualities(phrase: str) -> bool:
    """Whether it has only adjectives, which need a noun."""
    items = pattern(r",? <joint> |, ").split(phrase)
    return not has("article|preposition", phrase) and all(
        len(item.split()) <= 3 and ends("adjective", item) and not ends("picture|topic", item) for item in items
    )


def subject_of(words: str, label: str, german: bool) -> str:
    """The core, with its label where it would mean nothing alone: "calm" under "Mood" is "calm mood"."""
    core, label = core_of(words), label.strip(" ?")
    if german:  # Its nouns keep their capitals, and an adjective cannot be moved before one without an ending.
        return f"{label}: {core}" if label and are_qualities(core) else core or label
    if (described := pattern(DESCRIPTION).fullmatch(core)) and are_qualities(described[2]):
        core = f"{described[2]} {described[1].lower()}"
    return _labelled(_uncapitalised(core), label.lower())


def said_of(noun: str, words: str, sentence: str, german: bool) -> str:
    """The words with what they are said of: "candid people", "people wearing helmets"."""
    core = pattern(r"^(\w+ )?<backward> ").sub(r"\1", core_of(words))
    if noun.lower() in core.lower() or only("article|picture", noun):
        return subject_of(words, "", german)
    if german:
        return f"{noun}{':' * are_qualities(core)} {core}"
    noun, core = _uncapitalised(noun), _uncapitalised(core)
    if are_qualities(core):
        return f"{core} {pattern('^<article> ').sub('', noun)}"
    before = sentence.lower().partition(core.lower())[0]
    if re.search(r"\b(?:its|their) $", before):
        return f"{noun}{'’' if noun.endswith('s') else '’s'} {core}"
    if re.search(r"\b(?:ha(?:s|ve)|uses?|with)(?: no)? $", before):
        return f"{noun} with {core}"
    acts = before.rstrip().endswith((noun, "they", "never", "always", "should", "must", "do not", "'t", "’t", ","))
    verb, _, rest = core.partition(" ")
    plain = verb.endswith(("ing", "ed", "s")) or starts("article|preposition|adjective|verb", verb)
    return f"{noun} {_participle(verb)} {rest}".strip() if acts and not plain else f"{noun} {core}"


def antecedent(sentence: str, condition: str | None) -> str:
    """Whom the sentence speaks of, if that is the thing in its condition: "people" after "If people appear"."""
    shown = pattern(SHOWN).fullmatch(condition or "")
    refers = pattern(r"(?:, |: |then )(?:\w+ )?<backward>|\b(?:any|shown|used)[,)]").search(sentence)
    return (shown[1] or shown[2]) if shown and refers else ""


def _uncapitalised(phrase: str) -> str:
    """The phrase with a small first letter. Names such as "Eiffel Tower" and "HDR" keep their capitals."""
    if phrase.isupper() and len(phrase) > 3:
        return phrase.lower()
    return re.sub(r"^[A-Z](?=[a-z'’-]*+(?! [A-Z][a-z])(?!\w))", lambda first: first[0].lower(), phrase)


def _labelled(core: str, label: str) -> str:
    topic = known_topic(label)
    if not (core and label) or topic == "subject" or has("verb", core):
        return core or label
    if label.rstrip("s") in core.lower() or (topic and has(f"topic.{topic}", core)):
        return core
    if re.fullmatch(r"[\d.,–-]+ ?\S{0,7}", core) or (starts("preposition", core) and not starts("article", core)):
        return f"{label} {core}"
    bare = not (core.endswith(("s", "ing")) or has("article|preposition", core))
    if (bare and topic == "mood") or are_qualities(core) or only("hue|joint|mostly|exclusive", core):
        return f"{core} {'mood' if topic == 'mood' else label}"
    return f"{label}: {core}" if topic in THINGS else core


def _participle(verb: str) -> str:
    doubled = re.sub(r"^([^aeiou]+[aeiou])([^aeiouwxy])$", r"\1\2\2", verb)  # Sit, sitting.
    return re.sub(r"(?<=[^e])e$", "", doubled) + "ing"
