"""Rules as checks that can be put to the judges: one for each trait, and one for each other thing asked."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from critic.guideline.language.asking import is_gate
from critic.guideline.measures import ClosedPalette, Margin, Measure, Share, StrokeWidth, measure_for
from critic.guideline.rule import Rule
from critic.judges.protocol import Question
from critic.judges.references import References
from critic.traits import TRAITS, Wish

MOST_NAMED = 8  # Of a palette's colours.
LONGEST_NAME = 36  # A trait that is asked for in a longer sentence goes by its own name.

Test = Measure | Question | References


@dataclass(frozen=True)
class Clause:
    test: Test
    condition: Question | None = None
    exception: str | None = None
    need: Question | None = None  # What a picture must have for the trait to apply.
    choice: bool = False  # One of several values of a trait, of which any will do.


@dataclass(frozen=True)
class Check:
    """A criterion, ready to be put to the judges. Its worst clause decides."""

    id: str
    description: str
    clauses: tuple[Clause, ...]
    weight: float = 1.0
    required: bool = False
    insisted: bool = False  # It is required even if it is left to the designer's eye.
    avoid: bool = False
    rules: tuple[Rule, ...] = ()  # What it was made from, each cut down to its part in this check.
    lines: tuple[int, ...] = ()

    @property
    def trait(self) -> str | None:
        return self.rules[0].trait if self.rules else None


def _parts(rule: Rule) -> Iterator[Rule]:
    """The rule, cut so that each part asks one thing. Of a gate, only the part that made it one stays required."""
    of_a_wish = isinstance(rule.measure, Margin) or rule.measure in map(measure_for, rule.wishes)
    none = {"measure": None, "wishes": (), "rest": None}
    if isinstance(rule.measure, StrokeWidth):  # The width and the evenness that it implies are one demand.
        rule = rule.model_copy(update={"weight": rule.weight / 2})
    if rule.measure and not of_a_wish:
        yield rule.model_copy(update=none | {"measure": rule.measure, "required": rule.required and not rule.wishes})
    for wish in rule.wishes:
        measure = rule.measure if of_a_wish and len(rule.wishes) == 1 else measure_for(wish)
        required = rule.required and is_gate(wish)
        yield rule.model_copy(update=none | {"wishes": (wish,), "measure": measure, "required": required})
    if rule.rest:
        required = rule.required and (not rule.wishes or (rule.rest == "thing" and rule.kind == "avoid"))
        yield rule.model_copy(update=none | {"rest": rule.rest, "required": required})


def _clause(part: Rule) -> Clause:
    condition = Question(about="condition", subject=part.condition) if part.condition else None
    if part.measure:
        return Clause(part.measure, condition, part.exception)
    if not part.wishes:
        about = "style" if part.rest in ("look", None) else part.rest
        why = part.doubt if part.doubt and about == "unseen" else ""
        question = Question(about=about, subject=part.subject, avoid=part.kind == "avoid", topic=part.topic, why=why)
        return Clause(question, condition, part.exception)
    wish, needs = part.wishes[0], TRAITS[part.wishes[0].trait].needs
    need = Question(about="need", subject=needs) if needs else None
    if needs in ("face", "people"):
        condition = None  # The trait's own need says as much.
    question = Question(about="trait", subject=wish.words.name, avoid=not wish.wanted, wish=wish)
    return Clause(question, condition, part.exception, need)


def wording(rule: Rule) -> str:
    """The rule on its own. As written it may be a row of a table, or lack its "no", which stood in a heading."""
    match rule.kind, rule.measure:
        case "avoid", _:
            return rule.in_full
        case "must", ClosedPalette(swatches=swatches, tints=tints):
            more = f" and {len(swatches) - MOST_NAMED} more" if len(swatches) > MOST_NAMED else ""
            return f"Only {', '.join(map(str, swatches[:MOST_NAMED]))}{more}{', with tints' * bool(tints)}"
        case "must", Share(color=color, at_least=least, at_most=most):
            amount = f"Up to {most:.0%}" if not least else f"At least {least:.0%}" if most == 1 else ""
            return f"{amount or f'{least:.0%} to {most:.0%}'} {color}"
    return rule.subject if rule.condition and rule.kind == "must" else rule.in_full


def checks_of(rules: Sequence[Rule]) -> Iterator[Check]:
    groups: dict[object, list[Rule]] = {}
    parts = [part for rule in rules for part in _parts(rule)]
    for part in parts:
        groups.setdefault((part.trait, part.condition) if part.wishes else id(part), []).append(part)
    counts, used = Counter(part.id for part in parts), set[str]()
    for group in groups.values():
        first = group[0]
        name = first.id if first.id not in used else f"{first.id}.{first.trait or 'rest'}"
        used.add(first.id)
        yield Check(
            id=name,
            description=_description(group, whole=counts[first.id] == 1),
            clauses=_clauses(group),
            weight=max(part.weight for part in group),
            required=any(part.required or part.insisted for part in group),
            insisted=any(part.insisted for part in group),
            avoid=all(part.wishes[0].forbids if part.wishes else part.kind == "avoid" for part in group),
            rules=tuple(group),
            lines=tuple(sorted({line for part in group for line in part.lines or (part.line,)})),
        )


def _wishes(parts: Sequence[Rule]) -> list[Wish]:
    """Without "an illustration", where a kind of illustration is asked for as firmly."""
    wishes = list(dict.fromkeys(wish for part in parts for wish in part.wishes))
    firmest = [part for part in parts if part.required] or parts
    media = {wish.value for part in firmest for wish in part.wishes if wish.trait == "medium" and wish.wanted}
    return [wish for wish in wishes if str(wish) != "medium=drawn" or not media - {"drawn", "photo"}]


def _clauses(group: Sequence[Rule]) -> tuple[Clause, ...]:
    wishes = _wishes(group)
    wanted = [wish for wish in wishes if wish.wanted]
    clauses = (
        replace(_clause(part), choice=len(wanted) > 1 and part.wishes[0] in wanted)
        for part in group
        if not part.wishes or part.wishes[0] in wishes
    )
    return tuple(dict.fromkeys(clauses))


def _description(group: Sequence[Rule], whole: bool) -> str:
    """The designer's own words, if they say just what is checked."""
    first, wishes = group[0], _wishes(group)
    words = wording(first)
    if wishes and not (whole and len(wishes) == 1 and len(words) <= LONGEST_NAME):
        wanted = " or ".join(wish.name.lower() for wish in wishes if wish.wanted)
        words = ", ".join(filter(None, [wanted, *(wish.name.lower() for wish in wishes if not wish.wanted)]))
        words = words.capitalize().replace("3d", "3D")
    return f"{words} (if {first.condition})" if first.condition else words
