"""What a rule's words ask for, by the sentence model as it was tuned to say so."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Literal, cast, get_args

from pydantic import Field

from critic.records import Record
from critic.traits.catalogue import Wish
from critic.traits.network import END, START, Answers, Ids, Network, ids_of

NETWORK = Path(__file__).with_name("wording.onnx")
MOST_TOKENS, REMEMBERED = 64, 100_000
LIKELY, SURE = 1.0, 3.0  # Log-odds.

# look: a style that anyone would recognise. thing: there or not. eye: it takes judgement. unseen: no picture shows it.
Rest = Literal["look", "thing", "eye", "unseen"]
RESTS = get_args(Rest)


class Meaning(Record):
    wishes: tuple[Wish, ...] = ()
    rest: Rest | None = None  # What it asks beyond its wishes.
    colors: bool = False  # It asks for colours, in words.
    skin: bool = False  # It exempts skin from the palette.
    odds: dict[str, float] = Field(default_factory=dict)  # The log-odds of each label that was chosen.

    @property
    def sureness(self) -> float:
        return max(self.odds.values())


def _read(texts: list[Ids]) -> Iterator[tuple[Ids, Meaning]]:
    for ids, odds in _network().run(texts):
        yield ids, meaning_from(dict(zip(_network().labels, odds.tolist(), strict=True)))


_meanings = Answers(_read, REMEMBERED)


def understand(texts: Iterable[str]) -> list[Meaning]:
    """The meaning of each text. Many are read faster together than one by one."""
    return _meanings.to(list(map(encode, texts)))


def encode(text: str) -> Ids:
    return START, *ids_of(normalised(text), MOST_TOKENS), END


def normalised(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split()).strip(" .!;,")


@cache
def _network() -> Network:
    return Network(NETWORK)


def meaning_from(odds: dict[str, float]) -> Meaning:
    """The labels that are likelier than not. With none, it is left to the designer's eye."""
    ranked = sorted(odds, key=odds.__getitem__, reverse=True)
    chosen = [label for label in ranked if odds[label] > 0] or ["eye"]
    chosen[1:] = [label for label in chosen[1:] if "=" not in label or odds[label] > LIKELY]  # Further traits.
    wishes: list[Wish] = []
    for wish in (Wish.parse(label) for label in chosen if "=" in label):
        if wish.turned not in wishes:
            wishes.append(wish)
    return Meaning(
        wishes=tuple(wishes),
        rest=cast(Rest | None, next((label for label in chosen if label in RESTS), None)),
        colors="colors" in chosen,
        skin="skin" in chosen,
        odds={label: odds[label] for label in chosen},
    )
