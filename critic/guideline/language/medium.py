"""The medium that a guideline is about, which it requires even if no line says so."""

from collections import Counter
from collections.abc import Sequence

from critic.guideline.language.asking import meaning_of, words_of
from critic.guideline.language.clauses import Clause
from critic.guideline.language.statements import Statement
from critic.guideline.rule import Rule, Variant
from critic.guideline.vocabulary import has, keys_in
from critic.traits import TRAITS, Wish

HEADING, ENOUGH = 3, 3  # What a heading counts against a line, and how much evidence settles the matter.
DOMINANT = 0.75
LONG = 30  # Rules.
PHOTOGRAPHIC = ("lit_by=day", "ground=blur", "candid=y", "gaze=n", "processing=natural")
VECTOR = ("evenness=even", "caps=round", "caps=square", "gradients=n")  # No painting or render has these.


def with_medium(statements: Sequence[Statement], rules: Sequence[Rule], variants: Sequence[Variant]) -> list[Rule]:
    """The rules, after one that requires the medium, unless that is stated, unclear or mixed."""
    stating = [rule for rule in rules if any(wish.trait == "medium" and wish.wanted for wish in rule.wishes)]
    text = " ".join(each.clause.sentence for each in statements if each.clause.chance)
    painted = has("painting", text)
    of_variants = [_of_variant(variant, variant.medium, rules, painted) for variant in variants if variant.medium]
    is_long = sum(rule.kind != "not_scored" for rule in rules) > LONG or any(s.clause.among_talk for s in statements)
    stated = not is_long and any(
        rule.required and not rule.doubt and has("drawn|photography|topic.style", rule.text) for rule in stating
    )
    if not (gates := of_variants or ([] if stated else _implied(statements, rules, painted))):
        return list(rules)
    # A long guide names other media in passing, as in "Initial sketch", and none of those may be its gate.
    return [*gates, *(rule.model_copy(update={"required": False}) if rule in stating else rule for rule in rules)]


def _of_variant(variant: Variant, wish: Wish, rules: Sequence[Rule], painted: bool) -> Rule:
    gate = _gate(wish, variant.line, [rule for rule in rules if variant.name in rule.variants], painted)
    own = {"id": f"medium.{wish.value}", "text": f"{wish.name}, in this variant", "variants": (variant.name,)}
    return gate.model_copy(update=own)


def _implied(statements: Sequence[Statement], rules: Sequence[Rule], painted: bool) -> list[Rule]:
    checked = {rule.line for rule in rules if rule.wishes or rule.measure}
    votes, lines = _named([each.clause for each in statements if each.seen], checked)
    if votes.total() < ENOUGH:
        votes, lines = _by_traits([each.clause for each in statements if each.seen and not each.colors])
    if votes.total() < ENOUGH:  # All that the model read.
        votes, lines = _named([each.clause for each in statements if each.clause.chance], checked)
    drawn = votes["drawn"] + votes["icon"]
    if votes.total() < ENOUGH or max(drawn, votes["photo"]) < DOMINANT * votes.total():
        return []
    medium = "photo" if votes["photo"] > drawn else "icon" if votes["icon"] >= DOMINANT * drawn else "drawn"
    if (wish := Wish(trait="medium", value=medium)).turned in (asked for rule in rules for asked in rule.wishes):
        return []
    return [_gate(wish, lines.get(medium) or min(lines.values()), rules, painted)]


def _gate(wish: Wish, line: int, rules: Sequence[Rule], painted: bool) -> Rule:
    """The rule that requires the medium. It bans renders for a vector look, and paintings unless they are named."""
    wishes = [wish]
    if wish.value != "photo" and any(str(asked) in VECTOR for rule in rules for asked in rule.wishes):
        wishes += map(Wish.parse, ("medium!=3d", "medium!=paint"))
    elif wish.value == "drawn" and not painted:
        wishes.append(Wish.parse("medium!=paint"))
    return Rule(
        id="medium",
        line=line,
        text=f"{wish.name}, since that is what the guideline is about",
        topic="medium",
        kind="must",
        subject=wish.words.prompt,
        wishes=tuple(wishes),
        required=True,
    )


def _named(clauses: Sequence[Clause], checked: set[int]) -> tuple[Counter[str], dict[str, int]]:
    """How often the clauses and their headings name each medium, and the surest `checked` line that does."""
    votes, lines, counted = Counter[str](), dict[str, int](), set[tuple[str, object]]()
    for clause in sorted(clauses, key=lambda clause: (clause.line not in checked, -round(clause.chance, 2))):
        texts: list[tuple[str, object, int]] = [(title, title, HEADING) for title in clause.passage.headings]
        if clause.stance == "must" and not clause.condition and not clause.passage.heading:
            texts.append((clause.sentence, clause.line, 1))
        for text, place, weight in texts:
            for medium in keys_in("medium_named", text):
                votes[medium] += weight * ((medium, place) not in counted)
                counted.add((medium, place))
                lines.setdefault(medium, clause.line)
    return votes, lines


def _by_traits(clauses: Sequence[Clause]) -> tuple[Counter[str], dict[str, int]]:
    """Votes for each medium by the traits that go with it: daylight for photographs, outlines for drawings."""
    found: dict[str, dict[str, int]] = {"photo": {}, "drawn": {}}
    for clause in clauses:
        for wish in meaning_of(words_of(clause)).wishes:
            if str(wish) in PHOTOGRAPHIC:
                found["photo"].setdefault(wish.trait, clause.line)
            elif TRAITS[wish.trait].needs in ("drawn", "lines"):
                found["drawn"].setdefault(wish.trait, clause.line)
    votes = Counter({medium: 2 * len(set(traits.values())) for medium, traits in found.items()})
    return votes, {medium: min(traits.values()) for medium, traits in found.items() if traits}
