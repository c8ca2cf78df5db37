"""A guideline from pictures alone: the palette and the traits that they share, as plain bullets."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import mean

from critic.color.survey import Survey
from critic.critique.checks import Check, checks_of
from critic.critique.critic import Critic
from critic.critique.shared_colors import NEARLY_ALL, SharedColors, shared_colors
from critic.guideline import Guideline
from critic.images import Picture
from critic.traits import TRAITS, Wish
from critic.watch import Watch

FIRM = 0.75  # A verdict's value.
MOST_TRAITS = 9
# These tell what the pictures happen to show. A few pictures without people are no ban on people.
OF_THE_SUBJECT = ("people", "smile", "setting", "text", "symmetry", "place", "shot", "angle", "focal", "space")
# Nearly every picture has these, so they say nothing of a style.
USUAL = ("glow=n", "sharpness=crisp", "opacity=solid", "horizon=level", "crop=whole", "margin=n", "contrast=high")
TONES = ("saturation", "brightness", "contrast", "warmth")  # A closed palette says all that they would.
BREADTH = {"medium=flat": 1, "medium=icon": 2, "medium=drawn": 3}  # The narrowest medium that is shared is named.
WORDINGS = {"medium=drawn": "Use illustrations"}  # Where a value's name is no rule on its own.


def propose(title: str, pictures: Sequence[Picture], critic: Critic, watch: Watch) -> str:
    """The guideline's Markdown. It has no front matter, so naming the pictures as references is left to the caller."""
    checks = _candidates()
    values: dict[Wish, list[float]] = {wish: [] for wish in checks}
    surveys = []
    for done, picture in enumerate(Picture(each.path) for each in pictures):
        watch.report("Finding what the pictures share", done / len(pictures))
        surveys.append(Survey(picture.image))
        for wish, result in zip(checks, critic.results(picture, list(checks.values()), watch.part()), strict=True):
            values[wish].append(result.value or 0)
    firm = [wish for wish, found in values.items() if mean(value >= FIRM for value in found) >= NEARLY_ALL]
    colors = SharedColors() if Wish.parse("medium=photo") in firm else shared_colors(surveys)
    wishes = _best({wish: mean(values[wish]) for wish in firm if not (colors.closed and wish.trait in TONES)})
    bullets = [*map(_bullet, wishes), *_color_bullets(colors)]
    return f"# {title}\n\n" + "".join(f"- {bullet}.\n" for bullet in bullets)


def _best(firmness: dict[Wish, float]) -> list[Wish]:
    """The medium, then the firmest traits, with one value for each."""
    best: dict[str, Wish] = {}
    for wish in sorted(firmness, key=lambda wish: (BREADTH.get(str(wish), 0), -firmness[wish])):
        best.setdefault(wish.trait, wish)
    kept = sorted(best.values(), key=lambda wish: wish.trait != "medium")[:MOST_TRAITS]
    return [wish for wish in firmness if wish in kept]


@lru_cache(maxsize=1)
def _candidates() -> dict[Wish, Check]:
    """A check for each trusted value of a trait whose bullet is read back as just that."""
    candidates = {}
    for wish in (Wish(trait=name, value=value) for name, trait in TRAITS.items() for value in trait.values):
        if wish.trusted and wish.trait not in OF_THE_SUBJECT and str(wish) not in USUAL:
            rules = [rule for rule in Guideline.parse(f"- {_bullet(wish)}.").rules if rule.kind != "not_scored"]
            checks = list(checks_of(rules))
            if len(checks) == 1 and {asked for rule in rules for asked in rule.wishes} == {wish}:
                candidates[wish] = checks[0]
    return candidates


def _bullet(wish: Wish) -> str:
    return WORDINGS.get(str(wish), wish.name)


def _color_bullets(colors: SharedColors) -> list[str]:
    if not colors.swatches:
        return []
    first = {swatch.name: swatch for swatch in reversed(colors.swatches)}  # Two colours must not share a name.
    listed = ", ".join(f"{s.name} ({s.hex})" if first[s.name] == s else s.hex for s in colors.swatches)
    return [f"Only {listed}"] if colors.closed else [f"Main colours: {listed}. Other colours are allowed"]
