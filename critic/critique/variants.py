"""Which of a guideline's variants a picture is judged under."""

from collections.abc import Collection, Mapping

from critic.critique.checks import Test
from critic.critique.deciding import result_of
from critic.critique.record import conclude
from critic.critique.standard import Standard
from critic.guideline.rule import Variant
from critic.judges.protocol import Question, Verdict
from critic.rubric import Result


def medium_question(variant: Variant) -> Question | None:
    if not (wish := variant.medium):
        return None
    return Question(about="trait", subject=wish.words.name, avoid=not wish.wanted, wish=wish)


def results_under(standard: Standard, brief: str, verdicts: Mapping[Test, Verdict]) -> list[Result]:
    """The judges' own word on each of the standard's checks."""
    results = ((standard.aside(check), result_of(check, verdicts)) for check in standard.checks(brief))
    return [aside.applied_to(result) if aside else result for aside, result in results]


def best_fit(standard: Standard, brief: str, verdicts: Mapping[Test, Verdict], grounds: Collection[str]) -> Standard:
    """The standard under one variant: by the medium, then the ground, then by how well the picture does."""

    def fit(each: Standard) -> tuple[object, ...]:
        variant = each.in_force.variants[0]
        medium = medium_question(variant)
        return (
            medium is None or verdicts[medium].status != "unmet",
            variant.ground is None or variant.ground in grounds,
            conclude("", results_under(each, brief, verdicts), each.rubric, each.pass_mark).rank,
        )

    return max(standard.choices, key=fit) if len(standard.choices) > 1 else standard.choices[0]
