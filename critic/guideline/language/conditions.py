"""When a rule holds ("If people appear, ..."), when it does not ("unless ..."), and whom its "they" stands for."""

import re

from critic.guideline.language.polarity import blotted, masked, parts_of, trim
from critic.guideline.language.subjects import IF_ANY, all_adjectives, core_of, head_of, is_thing
from critic.guideline.vocabulary import ends, has, only, pattern, starts

LEADING_IF = (
    r"(?:<condition>|(?:should|werden|wird|sind|ist|kommen|kommt)(?=(?:\s\w+){1,4}\s(?:<appearing>|be [^,]{1,40}),))"
    r"\s([^,:]+?)(?:(?:[,:]|\s[–—-])\s(?:then\s|dann\s)?|\s(?=(?:they|then|it(?= \w+s\b))\s))(?=\S)"
)
LEADING_PLACE = r"(?:on|in|at|for) (?:<article> )?(?:\w+ ){0,2}<setting>(?:,\s|\s(?=<pronoun>))"
TRAILING_IF = r",?\s(?<!even )(?<!as )(?:only )?(?:if|when|whenever|wenn|falls|sofern)\s([^,;]+)$"
OF_ALL = r"(?:(?:all|any|our) )?(<cast>) (?:always |\w+ly )?(?:are|should|must|look|wear|have)\b"
DOING = r"(?:(?:they|never|don['’]t|do not|always|should|must) )++(?!<verb|order|preposition|article|no>)"
SHOWN = r"(?:the picture shows|there (?:is|are)|(?:we|you) \w+) (.+)|(.+?) (?:<verb|appearing>).*"


def split_condition(sentence: str, label: str) -> tuple[str, str | None]:
    """The sentence less its condition, and the condition as a statement."""
    plain = blotted("<hedge|exception>", masked(sentence))
    if match := pattern(rf"([^,(]+?){IF_ANY}").match(sentence):
        return sentence, f"{sentence[: match.end(1)].lower()} appear"
    if match := pattern(LEADING_IF).match(plain):
        condition = sentence[slice(*match.span(1))]
        if label and only("appearing|article|pronoun|verb", condition):  # "Children: if shown, ..."
            condition = f"{label.lower()} appear"
        # "When drawing" and "when you shoot" hold for every picture; "when drawing people" does not.
        if doing := pattern(r"(?:(?:you|we) \w+|\w+ing\b(?! <verb|appearing>))(?: <article>)?(.*)").match(condition):
            shown = core_of(head_of(doing[1].strip()))
            condition = "" if not shown or ends("picture", shown) else f"the picture shows{doing[1]}"
        return sentence[match.end() :], condition or None
    if match := pattern(LEADING_PLACE).match(plain):
        return sentence[match.end() :], f"the picture is {trim(sentence[: match.end()]).lower()}"
    match = pattern(TRAILING_IF).search(plain)
    if match and has("verb", match[1]) and core_of(sentence[: match.start()]) and not starts("pronoun", match[1]):
        return sentence[: match.start()], trim(sentence[match.start(1) :])
    # "Robots are friendly" asks nothing of a picture that has none.
    match = pattern(OF_ALL).match(plain)
    if match and not has("focal", plain) and parts_of(sentence, "must")[0][1] == "must":
        return sentence, f"{match[1].lower()} appear"
    return sentence, None


def split_exception(text: str) -> tuple[str, str | None]:
    match = pattern(r"[\s(]<exception>[\s,:]+(?=\S)").search(masked(text))
    return (trim(text[: match.start()]), trim(text[match.end() :])) if match else (text, None)


def antecedent(sentence: str, condition: str | None) -> str:
    """Whom the sentence speaks of, if that is the thing in its condition: "people" after "If people appear"."""
    shown = pattern(SHOWN).fullmatch(condition or "")
    refers = has("backward", " ".join(sentence.split()[:3])) or pattern(IF_ANY).search(sentence)
    return (shown[1] or shown[2]) if shown and refers and shown[2] != "the picture" else ""


def said_of(who: str, text: str, german: bool) -> str:
    """A clause about `who`, as a phrase that stands alone: "candid people", "people wearing helmets"."""
    text = pattern(rf"^[^,(]+?{IF_ANY}").sub("sie" if german else "they", text)
    if owned := pattern(r"(?:\w+ )?(?:its|their) (.+)").match(text):
        return core_of(f"{who}{'’' if who.endswith('s') else '’s'} {owned[1]}")
    core = core_of(pattern(r"^(\w+ )?<backward> ").sub(r"\1", text))
    if who.lower() in core.lower():
        return core
    if german:
        return f"{who}{':' if all_adjectives(core) else ''} {core}"
    if all_adjectives(core):
        return f"{core} {pattern('^<article> ').sub('', who)}"
    if pattern(DOING).match(text) and not all_adjectives(core.partition(" ")[0]):
        verb, _, rest = core.partition(" ")
        return f"{who} {_participle(verb)} {rest}".strip()
    if not is_thing(core) or pattern(r"<preposition>|\w+(?:ing|ed|en)\b|\w+ <preposition>").match(core):
        return f"{who} {core}"
    return f"{who} {'as' if pattern('(?:they|it) (?:is|are) ').match(text) else 'with'} {core}"


def _participle(verb: str) -> str:
    if verb.endswith(("ing", "ed")):
        return verb
    doubled = re.sub(r"^([^aeiou]+[aeiou])([^aeiouwxy])$", r"\1\2\2", verb)  # Sit, sitting.
    return re.sub(r"(?<=[^e])e$", "", doubled) + "ing"
