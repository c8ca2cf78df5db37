"""Which passages are worth the model's time. Most of a brand book is about other things than pictures."""

from collections.abc import Iterator, Sequence

from critic.color.notation import find_colors
from critic.guideline.documents.passages import Passage
from critic.guideline.language.sentences import sentences_of
from critic.guideline.stance import is_signpost
from critic.guideline.vocabulary import has, only

MOST_READ = 700  # Sentences. Each takes the model some 15 ms.


def worth_reading(passages: Sequence[Passage]) -> tuple[list[Passage], list[str]]:
    """The passages to read, and a warning if there were too many. Then those that name pictures come first."""
    chosen, count = list[Passage](), 0
    for passage in sorted(_on_pictures(passages), key=_promise, reverse=True):
        if (count := count + len(sentences_of(passage))) > MOST_READ:
            limit = f"the limit is {MOST_READ} sentences. Keep the part on imagery, and take out the rest"
            return chosen, [f"Some passages, from line {passage.line} on, were read only for colours: {limit}."]
        chosen.append(passage)
    return chosen, []


def _on_pictures(passages: Sequence[Passage]) -> Iterator[Passage]:
    """The passages, less a brand book's other chapters. One of no known kind goes with the one before it."""
    outlines = {passage.headings for passage in passages if passage.headings}
    depth = int(len({outline[0] for outline in outlines}) == 1)  # A title above all is no chapter.
    titles = {title for outline in outlines for title in outline[depth : depth + 2]}
    about_pictures = depth and any(has("imagery", outline[0]) for outline in outlines)
    others = sum(has("brand_chapter", title) and not has("imagery", title) for title in titles)
    is_book = others > 1 and not about_pictures and any(has("imagery", title) for title in titles)
    inside = False
    for before, passage in zip([None, *passages], passages, strict=False):
        if before and passage.loose and has("farewell", before.text) and only("farewell", before.text):
            continue  # A signature.
        own = passage.headings[depth:]
        if any(has("imagery", title) for title in own):
            inside = True
        elif any(has("elsewhere", title) for title in own):
            inside = False
        shared = own and not has("elsewhere", " ".join(own)) and (is_signpost(own[0]) or has("topic", own[-1]))
        if not is_book or inside or shared or _names_pictures(passage) or find_colors(passage.text):
            yield passage


def _names_pictures(passage: Passage) -> bool:
    return has("imagery|picture", " ".join((*passage.leads, passage.label, passage.text)))


def _promise(passage: Passage) -> int:
    return 2 * has("imagery", " ".join(passage.headings[1:] or passage.headings)) + _names_pictures(passage)
