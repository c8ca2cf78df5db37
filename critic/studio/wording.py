"""Messages in the words that are on the screen, and how far each rule can be trusted."""

import re
from typing import NamedTuple

from critic.backend import Backend
from critic.guideline import Rule
from critic.guideline.measures import measure_for
from critic.traits.catalogue import ACCURACY

KEYS = "under Generator and judge"
# The command line's words, and the studio's.
WORDS = {
    r"Set OPENAI_API_KEY, or enter a key in the studio": f"Enter one {KEYS}",
    r"Set CRITIC_(JUDGE_)?API_KEY": f"Enter one {KEYS}",
    r"Check (CRITIC_(JUDGE_)?API_KEY|OPENAI_API_KEY)": f"Enter another {KEYS}",
    r"until `critic agreement` has run": "until you apply a calibration on the Rate page",
    r"Bad value for candidates": "Bad value for Drafts per attempt",
    r"Bad value for attempts": "Bad value for Attempt limit",
    r"Bad value for size(\.\d)?": "Bad value for Size",
    r"Bad value for seed": "Bad value for Seed",
    r"Bad value for budget": "Bad value for Budget",
    r"should be a valid integer[^.]*": "it must be a whole number",
    r"should be a valid number[^.]*": "it must be a number",
    r"(The|A) base URL": r"\1 server’s address",
    r"Choose one in the studio or with --prompt-node": f"Choose one {KEYS}",
    r"Check the base URL": "Check the server’s address",
    r"`([^`\n]+)`": r"“\1”",
}


class Method(NamedTuple):
    icon: str
    name: str
    trust: str


def in_screen_words(message: object) -> str:
    text = str(message)
    for pattern, words in WORDS.items():
        text = re.sub(pattern, words, text)
    return text


def method_of(rule: Rule, judge: Backend) -> Method:
    """How this judge checks the rule."""
    if rule.kind == "not_scored":
        return Method("", "Not scored", "It was not read as a rule that a picture can show.")
    if rule.source == "measured":
        return Method("ruler", "Measured", "Measured from the pixels. The critique gives the number.")
    large = judge.name == "openai" or (judge.name == "local" and "smolvlm" not in (judge.model or "smolvlm").lower())
    if judge.name == "measured" or rule.rest == "unseen" or (rule.source == "eye" and not large):
        return Method("eye", "By eye", "This judge cannot tell it. It is outside the score until you tick it off.")
    heads = [ACCURACY[key] for w in rule.wishes if not measure_for(w) and w.trusted and (key := f"{w.trait}={w.value}")]
    if heads and judge.name == "local" and rule.rest not in ("look", "thing"):
        trust = f"A trained detector, right {min(heads):.0%} of the time on clear, model-labelled test pictures."
        return Method("scan-eye", f"Judged · {min(heads):.0%}", trust)
    if large:
        return Method("scan-eye", "Judged", "Asked of your judge, which we have not measured. The Rate page does that.")
    doubt = (
        "It can miss small things." if rule.rest == "thing" else "It tells distinct styles apart, but not fine points."
    )
    return Method("scan-eye", "Judged", f"A general model is asked in these words. {doubt}")
