"""Which part of a guideline a passage stands in: the one on imagery, one on something else, or neither."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from critic.color.notation import find_colors
from critic.guideline.documents.passages import Passage
from critic.guideline.stance import is_signpost, stance_of
from critic.guideline.vocabulary import has, only, pattern, without

Part = Literal["imagery", "elsewhere"]


class Parts:
    def __init__(self, passages: list[Passage], design_system: bool) -> None:
        outlines = list(dict.fromkeys(passage.headings for passage in passages if passage.headings))
        # The document's own title and subtitle ("Acme App") name the brand, and not a part.
        titles = _titles(outlines)
        self.titles = {title for title in ("", *titles) if _part_named(title) != "imagery"}
        chapters = {title for outline in outlines for title in _chapters(outline[len(titles) :])}
        self.design_system = design_system
        self.chaptered = bool(chapters)
        self.book = _is_book(chapters, design_system) and self.titles.issuperset(titles)

    def of(self, passage: Passage) -> Part | None:
        """The part of the guideline that a passage stands in, by the innermost heading or label that tells."""
        titles = [title for title in passage.context if title not in self.titles]
        if has("hue", passage.label) and find_colors(passage.text, expected=True):
            titles = titles[1:]  # "Process cyan" names a colour.
        if self.book and _first_part(title for title in titles if title in passage.headings) == "elsewhere":
            titles = [title for title in titles if title not in passage.leads]  # "Profile images:", under social media.
        if part := _first_part(titles):
            return part
        if any(has("topic.palette", title) for title in titles):
            return "elsewhere" if any(pattern(r"\w only$|^nur für").search(title) for title in titles) else None
        # Pasted slides have only one level of headings, so "CREW" may well belong to the imagery before it.
        shared = bool(titles) and (_is_shared(titles[-1]) or titles[-1].isupper())
        return "elsewhere" if self.book and not shared else None


@lru_cache(maxsize=4096)
def _part_named(title: str) -> Part | None:
    if len(title.split()) > 6:
        return "elsewhere" if has("unseen", title) or pattern(r"\b(?:the|our|das) logo\b").search(title) else None
    if has("imagery", title):
        return "elsewhere" if has("unseen|paperwork", title) else "imagery"
    return (
        "elsewhere"
        if has("elsewhere|paperwork", title) and not has("topic.composition|topic.mood", without("elsewhere", title))
        else None
    )


def _first_part(titles: Iterable[str]) -> Part | None:
    return next(filter(None, map(_part_named, titles)), None)


def _titles(outlines: list[tuple[str, ...]]) -> list[str]:
    """A title stands above everything. So does a subtitle such as "Brand guidelines"."""
    titles: list[str] = []
    for depth in range(2):
        level = {outline[depth] for outline in outlines if len(outline) > depth}
        if len(level) != 1 or _names_part(*level) or (depth and not has("guide", *level)):
            break
        titles += level
    return titles


def _chapters(outline: tuple[str, ...]) -> tuple[str, ...]:
    """A part of a book, such as "Visual identity", has chapters under it."""
    return outline[:2] if outline and has("book_part", outline[0]) else outline[:1]


def _names_part(title: str) -> bool:
    return bool(stance_of(title)) or only("elsewhere|paperwork|topic|imagery|joint|article|pointer|color_role", title)


def _is_shared(chapter: str) -> bool:
    """Whether a book's chapter may speak of pictures too, though it is not about them."""
    sided = stance_of(chapter) or (has("negation|verdict|bad|good", chapter) and is_signpost(chapter))
    return (bool(sided) and not has("elsewhere", chapter)) or has("shared_chapter", chapter)


def _is_book(chapters: set[str], design_system: bool) -> bool:
    """A book has a chapter on imagery beside chapters on other things. A short guideline is all about imagery."""
    others = [title for title in chapters if _part_named(title) != "imagery" and not _is_shared(title)]
    pictures = any(_part_named(title) == "imagery" and has("picture|imagery_chapter", title) for title in chapters)
    needed = 0 if design_system else 2 if any(has("brand_chapter", title) for title in others) else 5
    return pictures and len(others) >= needed
