"""A passage as the sentence model sees it: its sentences and their words, after the titles that govern it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from critic.color.notation import find_colors
from critic.guideline.documents.passages import Passage
from critic.guideline.stance import CROSS, TICK
from critic.guideline.vocabulary import REMEMBERED
from critic.traits.network import END, START, Ids, ids_of, tokens_of

SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<![\s.(][a-zA-Z]\.)(?<!vom \d\.)(?<!vom \d\d\.)(?<!\b(?:vs|ca|Nr|ie|eg)\.)"
    r"(?<!\b(?:max|min|bzw|ggf|etc|[Rr]e[fv]|ext)\.)"
    r"(?<!\b(?:mind|inkl|incl)\.)(?<!approx\.)(?<![a-z] [Nn]o\.(?= \d))[\"”’)]?\s+"
)
WORD = re.compile(r"[^\W_]+(?:['’.][^\W_]+)*|\S")
PIECE = re.compile(r"\S.{0,399}(?!\S)|\S{400}", re.S)  # Cutting a longer sentence keeps the work linear.
MOST_TOKENS, TITLE_TOKENS, LEAD_TOKENS = 80, 7, 16


class Sentence(NamedTuple):
    line: int
    text: str
    label: int  # How many of its characters are the passage's label.


class Word(NamedTuple):
    start: int
    end: int
    token: int  # Its first.


class Window(NamedTuple):
    """Sentences that are read together."""

    ids: Ids
    sentences: tuple[tuple[Sentence, tuple[Word, ...]], ...]


@lru_cache(maxsize=REMEMBERED)
def sentences_of(passage: Passage) -> tuple[Sentence, ...]:
    sentences, line, start = list[Sentence](), passage.line, 0
    for end in [*(match.end() for match in SENTENCE_END.finditer(passage.text)), len(passage.text)]:
        raw, start = passage.text[start:end], end
        for piece in PIECE.findall(" ".join(raw.split())):
            label = f"{passage.label}: " if passage.label and not sentences else ""
            if re.search(r"\w", label + piece) or CROSS.search(piece):
                sentences.append(Sentence(line, label + piece, len(label)))
        line += raw.count("\n")
    return tuple(sentences)


@lru_cache(maxsize=REMEMBERED)
def windows_of(passage: Passage) -> tuple[Window, ...]:
    windows: list[Window] = []
    context = (START, *_context(passage), END)
    for sentence in sentences_of(passage):
        ids, words = _words(sentence.text)
        if not windows or len(windows[-1].ids) - len(context) + len(ids) > MOST_TOKENS:
            windows.append(Window(context, ()))
        before = windows[-1]
        placed = tuple(word._replace(token=word.token + len(before.ids)) for word in words)
        windows[-1] = Window(before.ids + ids, (*before.sentences, (sentence, placed)))
    return tuple(window._replace(ids=(*window.ids, END)) for window in windows if window.sentences)


def _context(passage: Passage) -> Iterator[int]:
    for title in dict.fromkeys((*passage.headings[:1], *passage.headings[-2:])):
        yield from (*ids_of(_plain(title.lstrip("0123456789. ")), TITLE_TOKENS), *ids_of(">", 1))
    for lead in passage.leads[-2:]:
        ids = ids_of(_plain(f"{lead}:"), 200)
        yield from ids if len(ids) <= LEAD_TOKENS else ids[: LEAD_TOKENS // 2] + ids[-LEAD_TOKENS // 2 :]
    bullet = passage.listed and not passage.loose
    form = "title" if passage.heading else "list" if passage.title else "-" if bullet else "image" * passage.caption
    yield from ids_of(form, 1)


def _plain(text: str) -> str:
    """The text in lower case and at its own length, with one sign for each colour, address, tick and cross."""
    spans = [(mention.start, mention.end, "#") for mention in find_colors(text)]
    for start, end, sign in spans + [(*match.span(), "@") for match in re.finditer(r"https?://\S+", text)]:
        text = text[:start] + sign.ljust(end - start) + text[end:]
    return "".join(letter.lower()[0] for letter in TICK.sub("✅", CROSS.sub("❌", text.replace("’", "'"))))


def _words(text: str) -> tuple[Ids, list[Word]]:
    plain = _plain(text)
    tokens, words, at = tokens_of(plain)[:250], list[Word](), 0
    for match in WORD.finditer(plain):
        while at < len(tokens) and tokens[at][1] <= match.start():
            at += 1
        if at < len(tokens):
            blanked = re.match(r" *+", plain[match.end() :])
            end = match.start() + len(text[match.start() : match.end() + (blanked.end() if blanked else 0)].rstrip())
            words.append(Word(match.start(), end, at))
    return tuple(id for id, _ in tokens), words
