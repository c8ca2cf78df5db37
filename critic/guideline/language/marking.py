"""The trained reader: which sentences state a rule, and which of their words are wanted, unwanted or a condition."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np

from critic.guideline.documents.passages import Passage
from critic.guideline.language.sentences import Sentence, Window, Word, windows_of
from critic.traits.network import Answers, Network

NETWORK = Path(__file__).with_name("reading.onnx")
# A ban is on a thing that is there or not. A noun is what the marks after it are said of.
Role = Literal["none", "must", "avoid", "ban", "allowed", "condition", "exception", "noun"]
ROLES: tuple[Role, ...] = get_args(Role)
UNWANTED = ("avoid", "ban")
NONE, MUST, AVOID, BAN = range(4)
TURN = 1.0  # What a change of role between two words costs, in log-odds.
REMEMBERED = 20_000


class Mark(NamedTuple):
    role: Role
    start: int
    end: int
    sureness: float  # That it points this way and not the other.

    def words_in(self, text: str) -> str:
        """Its words, with the article before them."""
        article = re.search(r"(?i)\b(?:an?|the) $", text[: self.start])
        return text[article.start() if article else self.start : self.end]


class Marked(NamedTuple):
    sentence: Sentence
    chance: float  # That it states a rule which one picture can show.
    marks: tuple[Mark, ...]  # What it says, if it does.


def _read(windows: list[Window]) -> Iterator[tuple[Window, list[Marked]]]:
    odds = dict(_network().run([window.ids for window in windows]))
    for window in windows:
        yield window, [marked(sentence, words, odds[window.ids]) for sentence, words in window.sentences]


_marks = Answers(_read, REMEMBERED)


def mark(passages: Iterable[Passage]) -> list[list[Marked]]:
    """The sentences of each passage. Only those that changed since the last call go through the model."""
    windows = [windows_of(passage) for passage in passages]
    answers = iter(_marks.to([window for own in windows for window in own]))
    return [[sentence for _ in own for sentence in next(answers)] for own in windows]


@cache
def _network() -> Network:
    return Network(NETWORK)


def marked(sentence: Sentence, words: Sequence[Word], odds: np.ndarray) -> Marked:
    """The sentence's marks. `odds` has a row for each token, a column for each role and one for stating a rule."""
    if not words:
        return Marked(sentence, 0, ())
    rows = odds[[word.token for word in words]].astype(float)
    chances = np.exp(rows[:, :-1] - np.logaddexp.reduce(rows[:, :-1], axis=1, keepdims=True))
    bans = chances[:, BAN].copy()
    chances[:, AVOID] += bans  # The two differ only in degree, so a phrase is not cut between them.
    chances[:, BAN] = 0
    chance, marks = float(1 / (1 + np.exp(-rows[:, -1].mean()))), []
    roles = _likeliest(np.log(chances + 1e-9))
    for role, group in groupby(enumerate(roles), key=lambda pair: pair[1]):
        places = [place for place, _ in group]
        start, end = words[places[0]].start, words[places[-1]].end
        if role != NONE and sentence.text[start:end].strip(" ,;:.()–—-"):
            total = chances[places].sum(0)
            sureness = total[role] / (total[MUST] + total[AVOID]) if role in (MUST, AVOID) else 1.0
            firm = role == AVOID and bans[places].sum() > total[AVOID] / 2
            marks.append(Mark(ROLES[BAN if firm else role], start, end, float(sureness)))
    return Marked(sentence, chance, tuple(marks))


def _likeliest(scores: np.ndarray) -> list[int]:
    """The role of each word, by Viterbi's method."""
    turns = TURN * (np.eye(len(ROLES)) - 1)
    best, steps = scores[0], []
    for row in scores[1:]:
        steps.append((best + turns).argmax(1))
        best = (best + turns).max(1) + row
    roles = [int(best.argmax())]
    for step in reversed(steps):
        roles.append(int(step[roles[-1]]))
    return roles[::-1]
