"""Results as lines for a terminal."""

from collections.abc import Callable, Iterator
from pathlib import Path
from textwrap import shorten

from critic.critique import Critique
from critic.critique.checklist import ENOUGH_REFERENCES
from critic.guideline import Guideline, Rule
from critic.jobs.brands.proving import Proof
from critic.jobs.brands.report import SIDES, Brand
from critic.reports.pages import STATUSES
from critic.workspace import Run

LONGEST_CAPTION = 80
WIDEST_LINES = 11  # Characters in the column of line numbers. A longer list pushes its own row along.


def headline(critique: Critique) -> str:
    if critique.error:
        return critique.verdict
    score = f", {critique.score} of 5 ({critique.label})" if critique.score else ""
    return f"{critique.verdict}{score}, {critique.tally}{f'. {critique.held_back_by}' * (not critique.image_pass)}"


def critique_lines(critique: Critique, *, full: bool = True) -> Iterator[str]:
    yield f"{critique.image}: {headline(critique)}"
    if critique.error:
        yield f"  {critique.error}"
        return
    listed = sorted(critique.criteria, key=lambda result: result.status == "by_eye") if full else critique.failed
    for result in listed:
        said = f": {(not full and result.fix) or result.evidence}"
        if result.status == "by_eye":
            said = f"{said * result.set_aside} [{result.id}]"
        yield f"  {STATUSES[result.status]:<9} {result.description}{' (required)' * result.required}{said}"
    yield from (f"  {line}" for line in ([critique.feedback] if full else critique.notes))


def run_lines(run: Run) -> Iterator[str]:
    for attempt in run.attempts:
        yield f"Attempt {attempt.number} ({attempt.action}, by {attempt.generator}): {headline(attempt.critique)}"
    if run.best:
        yield from critique_lines(run.best)
    if run.notice:
        yield run.notice
    if run.behaviour:
        yield from (f"Behaviour, {result.id}: {result.evidence}" for result in run.behaviour.criteria)
    yield f"{run.outcome}{f' Spent ${run.spent:.2f}.' if run.spent else ''}"
    if run.next:
        yield f"Prompt: {run.next.prompt}"
        yield from [f"Leave out: {run.next.negative}"] * bool(run.next.negative)
        yield from ["Size: {} × {}".format(*run.next.size)] if run.next.size else []
        yield f"Bring its picture back: critic resume {run.id} --image FILE"
    else:
        yield (
            f"To export it: critic export {run.id} --to OUT.zip" if run.passed else f"To go on: critic resume {run.id}"
        )


def batch_lines(runs: list[Run]) -> Iterator[str]:
    for number, run in enumerate(runs, 1):
        outlier = " It is an outlier in this set." * run.outlier
        yield f"{number}. {run.name or run.brief} [{run.id}]: {run.outcome}{outlier}"
    yield from dict.fromkeys(run.notice for run in runs if run.notice)
    spent = sum(run.spent for run in runs)
    yield f"{sum(run.passed for run in runs)} of {len(runs)} briefs passed.{f' Spent ${spent:.2f}.' if spent else ''}"


def guideline_lines(guideline: Guideline) -> Iterator[str]:
    for label, swatches in ("Palette", guideline.palette), ("Forbidden", guideline.forbidden_colors):
        if swatches:
            yield f"{label}: {', '.join(map(str, swatches))}"
    if guideline.variants:
        picked = guideline.find_variant(guideline.variant)
        yield f"Variants: {', '.join(v.name + ' (for runs)' * (v == picked) for v in guideline.variants)}"
    width = max([4, *(len(_line_numbers(rule)) for rule in guideline.rules)])
    for rule in guideline.rules:
        how = "not scored" if rule.kind == "not_scored" else f"{rule.kind}, {rule.source}{', required' * rule.required}"
        yield f"{_line_numbers(rule):>{min(width, WIDEST_LINES)}}  {how:<26} {_rule_text(rule)}"
    questions = guideline.questions
    for rule in guideline.rules:
        if rule.id in questions:
            yield f"Question on line {rule.line}, “{rule.text}”: {rule.doubt} [{rule.id}]"
    yield from (f"Warning: {warning}" for warning in guideline.warnings)


def brand_lines(brand: Brand) -> Iterator[str]:
    yield f"The guideline {brand.name} is in {brand.path}"
    yield from brand.notes
    names = {str(offer.path): offer.source for offer in brand.pictures}
    for title in ("approved", "rejected", "left out"):
        if offers := [
            offer for offer in brand.pictures if title == ("left out" if offer.left_out else SIDES[offer.side])
        ]:
            yield f"\nPictures {title}:"
            for offer in offers:
                caption = f", “{shorten(offer.caption, LONGEST_CAPTION, placeholder='…')}”" * bool(offer.caption)
                yield f"  {offer.source}{caption}{f': {offer.left_out}' * bool(offer.left_out)}"
    yield "\nChecklist:"
    yield from guideline_lines(brand.guideline)
    yield ""
    yield from _proof_lines(brand.proof, lambda path: names.get(path) or Path(path).name)
    if brand.proof.set_aside or brand.guideline.questions:
        yield "Confirm a rule in the studio, or in the front matter: corrections: {ID: {confirmed: true}}"
    if len(brand.proof.approved) < ENOUGH_REFERENCES:
        yield f"It takes {ENOUGH_REFERENCES} approved pictures to prove the checklist. Add some with --approved."


def _proof_lines(proof: Proof, name_of: Callable[[str], str]) -> Iterator[str]:
    for aside in proof.set_aside:
        lines = f" (line {', '.join(map(str, aside.lines))})" * bool(aside.lines)
        yield f"“{aside.description}”{lines} [{', '.join(aside.rules) or aside.id}]. {aside.evidence}"
        yield f"  {', '.join(map(name_of, aside.broken_by))}"
    if proof.tally:
        yield proof.tally
    for critique in proof.approved:
        if not critique.image_pass:
            yield f"  {name_of(critique.image)}: {critique.error or headline(critique)}"
    for critique in proof.rejected:
        if critique.image_pass or critique.error:
            yield f"  {name_of(critique.image)}, which is rejected: {critique.error or headline(critique)}"


def _line_numbers(rule: Rule) -> str:
    return ",".join(map(str, rule.lines or [rule.line]))


def _rule_text(rule: Rule) -> str:
    parts = (
        rule.in_full,
        rule.condition and f"(if {rule.condition})",
        rule.wishes and f"({'; '.join(wish.name.lower() for wish in rule.wishes)})",
        rule.variants and f"(only in {' and '.join(f'“{name}”' for name in rule.variants)})",
        rule.kind != "not_scored" and f"[{rule.id}]",
    )
    return " ".join(str(part) for part in parts if part)
