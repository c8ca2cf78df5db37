"""A passage as clauses, each of which wants, prohibits or permits one thing."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from critic.color.notation import find_colors
from critic.guideline.documents.passages import Passage
from critic.guideline.language.concreteness import is_known_thing, may_be_thing
from critic.guideline.language.conditions import antecedent, split_condition, split_exception
from critic.guideline.language.polarity import masked, negates, parts_of, pieces, trim
from critic.guideline.language.sizes import states_size
from critic.guideline.language.subjects import core_of, is_adjective, is_thing, left_unsaid
from critic.guideline.stance import CROSS, Stance, is_signpost, stance_of
from critic.guideline.vocabulary import REMEMBERED, has, only, pattern, starts, without

SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<![\s.(][a-zA-Z]\.)(?<!vom \d\.)(?<!vom \d\d\.)(?<!\b(?:vs|ca|Nr|ie|eg)\.)"
    r"(?<!\b(?:max|min|bzw|ggf|etc|[Rr]e[fv]|ext)\.)"
    r"(?<!\b(?:mind|inkl|incl)\.)(?<!approx\.)(?<![a-z] [Nn]o\.(?= \d))[\"”’)]?\s+"
)
LONGEST = 600  # Characters in a sentence. Cutting there keeps every later step linear in the text's length.
ITEM_SEAM = r",\s*+(?:<joint>\s)?|\s(?:or|and|nor|oder|und|noch|/|&|·)\s"


@dataclass(frozen=True)
class Clause:
    passage: Passage
    line: int
    sentence: str
    text: str
    stance: Stance | None  # None for a remark, which explains or introduces rules and is none itself.
    condition: str | None
    exception: str | None
    noun: str  # What the sentence speaks of: "shapes" in "Shapes are soft, not sharp".
    who: str  # The thing in the condition that its "they" stands for.


@lru_cache(maxsize=REMEMBERED)
def clauses_of(passage: Passage) -> tuple[Clause, ...]:
    return tuple(_clauses(passage, governing_stance(passage)))


def remarks_of(passage: Passage) -> list[Clause]:
    """Its sentences, uncut."""
    sentences = ((line, sentence) for line, sentence in _sentences(passage) if trim(sentence))
    return [Clause(passage, line, sentence, trim(sentence), None, None, None, "", "") for line, sentence in sentences]


def _clauses(passage: Passage, governing: Stance) -> Iterator[Clause]:
    sentences = _with_verdicts(_sentences(passage))
    last: Stance | None = None
    for index, (line, sentence) in enumerate(sentences):
        text, condition = split_condition(sentence, passage.label)
        own = _among_prohibitions(text, passage, index, condition) if governing == "avoid" else governing
        own = last if last and starts("likewise", text) else own
        parts = list(parts_of(text, own)) if own else [(trim(text), None)]
        last = parts[-1][1]
        if passage.title and index == len(sentences) - 1 and (not passage.listed or is_signpost(parts[-1][0])):
            parts[-1] = (parts[-1][0], None)  # It leads in to a list.
        who = antecedent(text, condition)
        for part, stance in parts:
            part, exception = split_exception(part)
            for item in filter(None, _items(part, passage) if stance == "avoid" else _size_apart(part)):
                noun = left_unsaid(parts[0][0], item)
                yield Clause(passage, line, sentence, item, stance, condition, exception, noun, who)


def governing_stance(passage: Passage) -> Stance:
    return next((stance for title in passage.context if (stance := _governing(title, passage))), "must")


def _governing(title: str, passage: Passage) -> Stance | None:
    """Under "No clichés", a list gives examples of clichés, while prose speaks for itself."""
    stance = stance_of(title)
    if stance == "avoid" and title in passage.headings and starts("negation", title) and not is_signpost(title):
        return stance if passage.listed and not starts("imperative", passage.text) else None
    return stance


def _among_prohibitions(sentence: str, passage: Passage, index: int, condition: str | None) -> Stance | None:
    """A list of don'ts also holds reasons, and says what to do in their place."""
    if pattern(r"(?:always|immer)\b|<insistence>").match(sentence) or (
        condition and (not passage.listed or starts("backward", sentence))
    ):
        return "must"
    demands = pattern(r"<duty|exclusive>|(?:we|wir) <wish>").search(sentence) or states_size(sentence)
    if demands and not passage.listed and not negates(sentence):
        return "must"
    if has("instead", sentence) and (index or starts("instead|imperative", sentence)):
        return "must"
    if negates(sentence) or (passage.listed and not index):
        return "avoid"
    if index and starts("turn|imperative", sentence) and not starts("order", passage.text):
        return "must"
    if not index and pattern(r"(?:this|diese[rs]?) (?:<picture>|motiv)").match(sentence):
        return "avoid"  # The caption of a bad example.
    return None if starts("pronoun", sentence) or (index and has("verb|reasoning", sentence)) else "avoid"


def _sentences(passage: Passage) -> Iterator[tuple[int, str]]:
    line, start = passage.line, 0
    for end in [*(match.end() for match in SENTENCE_END.finditer(passage.text)), len(passage.text)]:
        raw, start = passage.text[start:end], end
        sentence = " ".join(raw.split())
        for piece in textwrap.wrap(sentence, LONGEST) if len(sentence) > LONGEST else [sentence]:
            if re.search(r"\w", piece) or CROSS.search(piece):
                yield line, piece
        line += raw.count("\n")


def _with_verdicts(sentences: Iterator[tuple[int, str]]) -> list[tuple[int, str]]:
    """ "Avoid them." and "Never." belong to the sentence before them."""
    joined: list[tuple[int, str]] = []
    for line, sentence in sentences:
        if (
            joined
            and len(joined[-1][1]) < LONGEST
            and negates(sentence)
            and not core_of(sentence)
            and not find_colors(sentence)
        ):
            joined[-1] = (joined[-1][0], f"{joined[-1][1]} {sentence}")
        else:
            joined.append((line, sentence))
    return joined


def _size_apart(text: str) -> list[str]:
    """A size is measured, so in "flat vector, 16:9" it must not take the rest with it."""
    if not states_size(text):
        return [text]
    spans = [(start, end) for _, start, end in pieces(text, r",\s|\s(?:with|mit)\s|\s(?:in|at|im)\s(?=(?:a\s)?\d)")]
    runs = [
        list(run)
        for _, run in groupby(
            spans,
            key=lambda span: (
                not states_size(text[slice(*span)]) and has("seen|look|manner|side|drawn", text[slice(*span)])
            ),
        )
    ]
    return [trim(text[run[0][0] : run[-1][1]]) for run in runs]


def _items(text: str, passage: Passage) -> list[str]:
    """A list of separate unwanted things is one rule a thing. One description stays whole, commas and all."""
    items = [item for _, start, end in pieces(text, ITEM_SEAM) if (item := trim(text[start:end]))]
    if len(items) < 2 or has("monochrome", text) or any(starts("example|reason|pronoun", item) for item in items[1:]):
        return [text]
    if only("lettering|embedded|joint|article", core_of(text)):
        return [text]
    cores = [core_of(item) for item in items]
    if all(find_colors(item) or (core and only("hue", core)) for item, core in zip(items, cores, strict=True)):
        return items
    return items if all(cores) and _is_list(text, cores, bool(passage.label)) else [text]


def _is_list(text: str, cores: list[str], labelled: bool) -> bool:
    commas = masked(text).count(",")
    qualities = [is_adjective(core) or only("hue", core) for core in cores]
    banned_anywhere = any(only("lettering|marks|embedded", core) for core in cores)
    if commas and (only("lettering", cores[0]) or (commas > 2 and (banned_anywhere or labelled))):
        return True  # As a negative prompt is.
    if any(qualities[:-1]) or any(len(without("article", core).split()) > 5 for core in cores):
        return False
    if banned_anywhere or find_colors(text):
        return True  # What can be measured is not left to a model.
    if not commas or not (labelled or negates(text) or not has("joint", text)):
        return " / " in text  # A bullet with an "or" in it is the designer's own unit.
    things = [is_thing(core) for core in cores]
    if labelled or pattern(r"\s(?:n?or|oder|noch)\s").search(text):
        return not qualities[-1] or sum(things) > 1
    # "Thick outlines, flat colours" paints one look, and "gradients, shadows" names two.
    if has("look", cores[0]) and " " in cores[0] and not any(only("thing", core) for core in cores):
        return False
    plain = not any(has("adjective|look", core.rpartition(" ")[0]) for core in cores)
    return any(map(is_known_thing, cores)) or (all(things) and (plain or all(map(may_be_thing, cores))))
