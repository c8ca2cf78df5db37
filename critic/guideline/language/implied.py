"""Lists of don'ts whose title does not say so in any known word, as "Hall of shame" does not."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from critic.color.notation import find_colors
from critic.guideline.documents.passages import Passage
from critic.guideline.language.polarity import negates
from critic.guideline.stance import stance_of
from critic.guideline.vocabulary import has, pattern, starts

Path = tuple[str, ...]  # The titles above a list, outermost first.
KNOWN_TITLE = "topic|imagery|elsewhere|paperwork|leftovers|principles|guide|hue|color_role|neutral"


def with_implied_donts(passages: list[Passage]) -> tuple[list[Passage], list[str]]:
    """The passages, and a warning for each list whose side is a guess."""
    lists: dict[Path, list[Passage]] = defaultdict(list)
    for passage in passages:
        if passage.listed and not passage.title and _path(passage):
            lists[_path(passage)].append(passage)
    opposed = {path[:-1] for path in lists if stance_of(path[-1]) == "avoid"}
    has_palette = any(has("topic.palette", path[-1]) for path in lists)
    implied, warnings = set(), []
    for before, path in pairwise([(), *lists]):
        items = lists[path]
        if not _unmarked(path, items):
            continue
        opening = f"Line {items[0].line}: the list under “{path[-1]}” is read as things"
        # A list of dos calls for an opposite. With none beside it, the next list of its rank is that opposite.
        contrasted = _follows_dos(before, path) and path[:-1] not in opposed
        hinted = contrasted or (has_palette and _has_odd_color(path, items))
        if _mostly_faults(items) or (hinted and not has(KNOWN_TITLE, path[-1])):
            implied.add(path)
            warnings.append(f"{opening} to avoid. If they are wanted, add “Do” to that title.")
        elif pattern(r"(?:what|things|stuff|was|dinge)\b").match(path[-1]) and has("imagery", " ".join(path)):
            warnings.append(f"{opening} to show. If they are unwanted, add “Avoid” to that title.")
    marked = [replace(p, leads=(*p.leads, "Don't")) if p.listed and _path(p) in implied else p for p in passages]
    return marked, warnings


def _path(passage: Passage) -> Path:
    return (*passage.headings, *passage.leads)


def _unmarked(path: Path, items: list[Passage]) -> bool:
    """Items that have their own "no" or their own verb speak for themselves."""
    own = any(negates(item.text) or starts("imperative|condition", item.text) for item in items)
    return not own and not any(map(stance_of, (*path, *(item.label for item in items))))


def _mostly_faults(items: list[Passage]) -> bool:
    faults = sum(has("fault", item.text) for item in items)
    return faults > 1 and faults * 2 >= len(items)


def _follows_dos(before: Path, path: Path) -> bool:
    return bool(before) and before[:-1] == path[:-1] and stance_of(before[-1]) == "must"


def _has_odd_color(path: Path, items: list[Passage]) -> bool:
    """Wanted colours stand with the palette. One that stands alone in a list of things is there to be kept out."""
    colored = [item for item in items if find_colors(item.text) and not item.label]
    return len(colored) == 1 and len(items) > 2 and not has("topic.palette", " ".join(path))
