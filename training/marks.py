"""Guides whose rules are marked, as examples for the reader. guides/README.md explains the marks."""

import csv
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from critic.guideline.documents.passages import passages_of
from critic.guideline.language.marking import ROLES
from critic.guideline.language.sentences import windows_of
from training.sentences import FOLDER as WORDINGS
from training.sentences import FRAMES, NEGATION

FOLDER = Path(__file__).with_name("guides")
SIGNS = " +-!=?/@"  # In the order of ROLES.
MARK = re.compile(r"\{([-+!=?/@])([^{}]+)\}")
TITLES = ("", "", "", "## Do\n", "## Style\n", "# Imagery\n", "# Brand\n## Illustration\n", "# Photography\n")
# Sentences that turn. + stands for a wanted phrase, and ~ for an unwanted one.
TURNS = {
    "en": "+ without ~|+, not ~|+, never ~|+ rather than ~|+ instead of ~|instead of ~, use +|prefer + to ~"
    "|favour + over ~|choose + over ~|replace ~ with +|swap ~ for +|less ~, more +|no ~, use +|no ~; + instead"
    "|we avoid ~, and every picture has +|+ rather than ~, and each drawing shows +"
    "|+ (no ~) and +|avoid: ~, ~|no ~, ~ or ~"
    "|~ and ~ are not allowed|look out for ~|watch for ~|~ can spoil a picture and should be avoided|use + to avoid ~"
    "|~ looks dated, so we use +|we dropped ~ in favour of +|not ~ but +|never leave out +|don't forget +|+ is enough"
    "|we turn down ~|we want +, and ~ gets sent back|can I use ~? No.|may we show ~? No, never.|+; ~ is out",
    "de": "+ ohne ~|+ statt ~|statt ~ setzen wir + ein|statt ~ nutzen wir +|anstelle von ~ zeigen wir +|+, nicht ~"
    "|nicht ~, sondern +|lieber + als ~|~ ersetzen wir durch +|keine ~, ~ oder ~|weder ~ noch ~|+; auf ~ verzichten wir"
    "|~ lassen wir weg, dafür gibt es +|wir zeigen + und vermeiden ~|weniger ~, mehr +|+ ja, ~ nein|+ reicht aus",
}
assert len(SIGNS) == len(ROLES)


class Example(NamedTuple):
    ids: tuple
    sentences: list  # For each, its words' tokens and their roles.

    @property
    def states_rule(self):
        return any(any(roles) for _, roles in self.sentences)


def words_in(text):
    return list(re.finditer(r"[^\W_]+", text.lower()))


def inline(source):
    """A guide that has its marks in it, as its text and each mark's line, sign and words."""
    marks = [(source.count("\n", 0, m.start()) + 1, m[1], m[2]) for m in MARK.finditer(source)]
    return MARK.sub(r"\2", source), marks


def written():
    for file in sorted(FOLDER.glob("*-*.md")):
        yield from map(inline, re.split(r"(?m)^=====\s*\n", file.read_text(encoding="utf-8")))


def marked(sources):
    """The guides of marked.csv: the project's samples, and public ones from clones named OWNER+REPOSITORY."""
    with (FOLDER / "marked.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            command = [
                "git",
                "-C",
                sources / row["repository"].replace("/", "+"),
                "show",
                "{commit}:{path}".format(**row),
            ]
            shown = subprocess.check_output(command) if row["repository"] else Path(row["path"]).read_bytes()
            text, marks = shown.decode(errors="replace").replace("\r\n", "\n"), []
            for mark in row["marks"].split():
                line, column, length = map(int, mark[1:].split(":"))
                words = text.split("\n", line - 1)[-1][column : column + length]
                marks.append((line, mark[0], re.sub(r"\]\([^)]*\)|</?\w[^>]*>", " ", words)))
            yield text, marks


def framed(draw, count):
    """Lines made of the trait model's phrases, in frames that want one, ban one, or do both."""
    phrases = defaultdict(list)
    for file in sorted(WORDINGS.glob("*.phrases.tsv")):
        for label, phrase, *_ in (line.split("\t") for line in file.read_text(encoding="utf-8").splitlines()):
            if not NEGATION.search(phrase):
                phrases[file.name[:2]].append((label, phrase))

    def phrase_in(language, banned):
        label, phrase = draw.choice(phrases[language])
        sign = "+" if not banned else "!" if label in ("thing", "text=y", "people=some") else "-"
        return re.sub(r"^((?:an?|the) )?(.+)", rf"\1{{{sign}\2}}", phrase)

    for _ in range(count):
        language, banned, title = draw.choice(("en", "en", "de")), draw.random() < 0.6, draw.choice(TITLES)
        if draw.random() < 0.55:
            frame = draw.choice(TURNS[language].split("|"))
            line = re.sub("[+~]", lambda sign, language=language: phrase_in(language, sign[0] == "~"), frame)
        else:
            line = draw.choice(FRAMES[language][banned].split("|")).format(phrase_in(language, banned))
        yield inline(f"{title}{draw.choice(('- ', '- ', ''))}{line}")


def examples_of(text, marks):
    """One for each window. A line with a mark that cannot be found gives none."""
    windows = [(passage, window) for passage in passages_of(text) for window in windows_of(passage)]
    on_line, roles = defaultdict(list), {}
    for number, (passage, window) in enumerate(windows):
        for index, (_, words) in enumerate(window.sentences):
            roles[number, index] = [0] * len(words)
            for line in range(passage.line, passage.line + passage.text.count("\n") + 1):
                on_line[line].append((number, index))
    lost, last = set(), ((0, 0), 0)
    for line, sign, quoted in marks:
        places = [
            (key, span)
            for key in on_line[line] or on_line[line - 1] + on_line[line - 2]
            for span in _spans(quoted, *windows[key[0]][1].sentences[key[1]])
            if not any(roles[key][span])
        ]
        if not places:
            lost |= {number for number, _ in on_line[line]}
            continue
        key, span = next((place for place in places if (place[0], place[1].start) >= last), places[0])
        roles[key][span] = [SIGNS.index(sign)] * (span.stop - span.start)
        last = key, span.stop
    examples = [Example(window.ids, []) for _, window in windows]
    for (number, index), own in roles.items():
        if own and number not in lost:
            examples[number].sentences.append(([word.token for word in windows[number][1].sentences[index][1]], own))
    return [example for example in examples if example.sentences]


def _spans(quoted, sentence, words):
    wanted, found = [word[0] for word in words_in(quoted)], words_in(sentence.text)
    for first in range(len(found) - len(wanted) + 1):
        if wanted and [word[0] for word in found[first : first + len(wanted)]] == wanted:
            start, end = found[first].start(), found[first + len(wanted) - 1].end()
            end += quoted.endswith((")", "%", "°")) and sentence.text[end : end + 1] == quoted[-1]
            if inside := [place for place, word in enumerate(words) if word.start < end and word.end > start]:
                yield slice(inside[0], inside[-1] + 1)
