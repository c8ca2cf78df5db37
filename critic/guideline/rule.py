"""One line of the checklist that a guideline becomes."""

import re
from typing import Literal, Self

from critic.guideline.measures import Measure, measure_for
from critic.guideline.stance import negates
from critic.records import Record
from critic.traits import Wish
from critic.traits.wording import Rest

Kind = Literal["must", "avoid", "not_scored"]
Source = Literal["measured", "judged", "eye"]
TERSE = 6  # Words.
PART = r"(?:^|[,;:(–—] ?| (?:and|but|und|aber) )"  # What may stand before a part of a sentence, and after one.
PART_END = r"(?:[,;:)]| [(–—-]| (?:and|or|but|without|rather|und|oder|ohne)\b|$)"


class Variant(Record):
    """One of several styles in a guideline, with what tells a picture of that style, where its name says."""

    name: str
    line: int
    medium: Wish | None = None
    ground: Literal["light", "dark", "colored", "grey"] | None = None  # Grey is a picture with no colour at all.


class Rule(Record):
    id: str  # Unique in its guideline, and unchanged when other rules are edited or moved.
    line: int
    lines: tuple[int, ...] = ()  # Every line that asks the same.
    restated_ids: tuple[str, ...] = ()  # Those of the rules that were merged into it.
    text: str  # The clause as written.
    sentence: str = ""
    topic: str  # A slug, such as `lighting`.
    kind: Kind
    subject: str  # What to look for or to draw, with no negation, condition or markup: "cast shadows".
    condition: str | None = None  # As a statement: "people appear".
    exception: str | None = None  # "the wording on our own labels"
    concrete: bool = False  # A thing that is there or not (a logo, a car), as against a manner or a mood.
    # What it asks, in up to three parts. The first two state the wanted outcome, whichever way the rule was worded.
    measure: Measure | None = None
    wishes: tuple[Wish, ...] = ()
    rest: Rest | None = None
    weight: float = 1.0
    required: bool = False
    insisted: bool = False  # The designer made it required, so it holds even where only their eye can check it.
    variants: tuple[str, ...] = ()  # The names of those that it holds in. With none, it holds in all.
    doubt: str | None = None  # What the reader asks the designer, where it is unsure. Such a rule is no gate.
    answered: bool = False  # The designer has confirmed it or given its kind, and is asked no more.
    confirmed: bool = False  # The designer has said how it is meant, so the brand's pictures cannot set it aside.

    @property
    def in_full(self) -> str:
        """The rule as a whole thought. Where its words break off in mid-phrase, that is the designer's sentence."""
        quoted = self.text if self.sentence in self.text else self.sentence
        if self.kind != "avoid":
            return quoted if self._breaks_off(self.text, PART) else self.text
        reworded = self.subject.lower() not in self.sentence.lower() and len(self.sentence.split()) > TERSE
        own_words = negates(self.sentence) and (self.source == "eye" or reworded or self._breaks_off(self.subject))
        return quoted if own_words else f"Avoid {self.subject}"

    def _breaks_off(self, words: str, opening: str = "") -> bool:
        bounded = re.search(opening + re.escape(words) + PART_END, self.sentence)
        return words in self.sentence and not (bounded and words.count("(") == words.count(")"))

    def left_to_eye(self, rest: Rest | None) -> Self:
        """The rule with nothing that the default judge checks."""
        nothing = {"measure": None, "wishes": (), "required": False, "concrete": False}
        return self.model_copy(update=nothing | {"rest": rest})

    @property
    def trait(self) -> str | None:
        return self.wishes[0].trait if self.wishes else None

    @property
    def source(self) -> Source:
        """How the default judge checks it."""
        judged = [wish for wish in self.wishes if not measure_for(wish)]
        if self.kind == "not_scored" or self.rest in ("look", "thing") or any(wish.trusted for wish in judged):
            return "judged"
        return "measured" if self.measure or len(judged) < len(self.wishes) else "eye"
