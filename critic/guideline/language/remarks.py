"""Sentences that ask nothing of a picture: they introduce, define, explain or tell how the style came about."""

import re

from critic.guideline.language.clauses import Clause
from critic.guideline.vocabulary import has, only, pattern, starts, without

PICTORIAL = "seen|look|hue|tone|thing|topic.lighting|topic.background|topic.line|topic.shape|topic.texture"
ORDERS = "imperative|order|craft"
PREDICATE = (
    r"(?<=\S) (?:(?:\w+ly|also|often|will|\w+n['’]t) )?(?:(?P<effect><effect>)|(?P<being>is|are|ist|sind)\b|<verb>)"
)
DENIAL = (
    r"(?:it|that|this|there|let|they|the \w+)(?:['’]s| is| will| does| can)?(?: \w+ly)? ?(?:not?|nothing|\w+n['’]t)\b"
    r"|not sure|not all"
)
DEFINING = r"\s(?:\w+ly |just |also )?(?:an?|the|our|(?:one|some) of|eine?|das|die|der|unsere?)\s((?:\S+\s?){1,5})"


def is_remark(clause: Clause) -> bool:
    if clause.stance != "must":
        # A lost "don't" does more harm than an idle "do", so one word about pictures is enough to keep it.
        return (
            not clause.passage.listed
            and only_denies(clause)
            and not has(f"{PICTORIAL}|manner|marks|lettering", clause.text)
        )
    text = pattern(r"^(?:\W*+<adverbial>,)+ ").sub("", clause.text)
    if has("deliberation", text) and not has(PICTORIAL, without("deliberation", text)):
        return True
    if not clause.passage.listed and not starts(ORDERS, text) and _narrates(text):
        return True
    return not directs(text) and (
        starts("signposting", clause.sentence) or _speaks_of_itself(text, clause.passage.listed)
    )


def only_denies(clause: Clause) -> bool:
    """Whether its "not" says what is so, as in "it won't be much good", and gives no order."""
    return bool(pattern(DENIAL).match(clause.text)) and not has("duty|verdict|order", clause.text)


def directs(text: str) -> bool:
    return starts(f"{ORDERS}|exclusive", without("aside", text)) or has("duty", text)


def _narrates(text: str) -> bool:
    """The past and the conditional, in the main clause, tell how it came to be or what might happen."""
    main = pattern(r"\s(?:that|which|who|as if|as though|like|als|<duty>)\s").split(text)[0]
    return has("narration", main) or (has("forward_reference", text) and not has("exclusive", text))


def _speaks_of_itself(text: str, listed: bool) -> bool:
    """As "Photography is a powerful tool" and "Illustrations help our users" do, and "Light helps the mood" not."""
    if not (predicate := pattern(PREDICATE).search(text)):
        return False
    subject, rest = text[: predicate.start()], text[predicate.end() :]
    if listed and not (has("imagery|picture", subject) or only("pronoun", subject)):
        return False  # In a list, "A fox guides a hedgehog" is a motif.
    if predicate["being"] and (defined := re.match(DEFINING, rest)):
        general = only("imagery|picture|pronoun|article|brand_word", subject) and not starts("each", subject)
        return has("abstraction", defined[1]) or (general and not has(f"{PICTORIAL}|manner|adjective", defined[1]))
    return bool(predicate["effect"]) and not has(PICTORIAL, subject) and not has("look|hue|tone", rest)
