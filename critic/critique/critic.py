"""The critic: it puts a standard's checks to the right judges, and asks nothing twice."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

from critic.backend import Backend
from critic.cache import Cache
from critic.critique.checklist import ENOUGH_REFERENCES
from critic.critique.checks import Check, Test
from critic.critique.deciding import result_of
from critic.critique.overrides import with_overrides
from critic.critique.proof import broken_by_most, can_be_set_aside
from critic.critique.record import Critique, Override, conclude
from critic.critique.standard import Standard
from critic.critique.variants import best_fit, medium_question, results_under
from critic.errors import ConsentError, CriticError, InputError, UnavailableError
from critic.images import Picture
from critic.judges import measured, open_judge
from critic.judges.local import DEFAULT_MODEL as CALIBRATED_MODEL
from critic.judges.local.siglip import Siglip
from critic.judges.protocol import Context, Judge, Question, Verdict
from critic.judges.references import Likeness, References
from critic.records import fingerprint
from critic.rubric import Result
from critic.watch import Watch


@dataclass(frozen=True)
class Critic:
    judge: Judge | None  # None measures only.
    likeness: Likeness
    cache: Cache
    overrides: Callable[[Picture, Standard], Sequence[Override]] = lambda picture, standard: ()

    @classmethod
    def of(cls, judge: Backend, cache: Cache) -> Self:
        return cls(open_judge(judge, cache), Likeness(cache, Siglip(cache) if judge.name == "local" else None), cache)

    @property
    def remote(self) -> bool:
        return self.judge is not None and self.judge.remote

    @property
    def judge_name(self) -> str:
        return self.judge.model if self.judge else "measured"

    @property
    def calibration_key(self) -> str:
        return f"{self.judge.name} {self.judge.model}" if self.judge else "measured"

    def critique(self, picture: Picture, standard: Standard, brief: str = "", watch: Watch | None = None) -> Critique:
        """A fault in the image or the judge is told in `error`. Only a judge that cannot work at all raises."""
        tests, watch = _tests_of(standard, brief), watch or Watch()
        try:
            verdicts = self._verdicts(picture, tests, standard.context(brief), watch)
            notes = self._notes(picture, standard, verdicts)
            standard = best_fit(self.proved(standard, watch), brief, verdicts, self._grounds(picture, standard))
        except InputError as error:
            return Critique.unjudged(picture.path, str(error))
        results = results_under(standard, brief, verdicts)
        if standard.calibration:
            results = [standard.calibration.apply(result) for result in results]
        rubric, pass_mark = standard.rubric, standard.pass_mark
        own = conclude(str(picture.path), results, rubric, pass_mark, notes=notes).replace(variant=standard.variant)
        return with_overrides(own, self.overrides(picture, standard), rubric, pass_mark, brief)

    def proved(self, standard: Standard, watch: Watch) -> Standard:
        """The standard with the rules that most of its approved pictures break set aside.

        This never spends: of a remote judge's verdicts, only those in the cache count.
        """
        if standard.set_aside is not None:
            return standard
        outcomes, pictures = [], self.witnesses(standard)
        whole = replace(standard, variant=None)
        tests = [test for test in _tests_of(whole, "") if not isinstance(test, References)] if pictures else []
        context, unasked = standard.context(""), Verdict.by_eye("It was not asked.")
        for done, picture in enumerate(map(copy, pictures)):  # A copy, so that its pixels do not stay in memory.
            if missing := self._missing(picture, tests, context):
                watch.report("Proving the checklist on the approved pictures", done / len(pictures))
            paid = [test for test in missing if self.remote and isinstance(test, Question)]
            with suppress(InputError):  # The comparison with the references names a picture that cannot be read.
                found = self._verdicts(picture, [test for test in tests if test not in paid], context, watch.part())
                unknown: list[Test] = [standard.references, *paid]
                verdicts = dict.fromkeys(unknown, unasked) | found
                fitting = best_fit(whole, "", verdicts, self._grounds(picture, whole))
                outcomes.append((picture.path, fitting.style, results_under(fitting, "", verdicts)))
        return replace(standard, set_aside=broken_by_most(outcomes))

    @staticmethod
    def witnesses(standard: Standard) -> list[Picture]:
        """The approved pictures, each once, if there are enough of them and there is a rule to prove."""
        pictures = list({picture.digest: picture for picture in standard.references.approved}.values())
        if len(pictures) < ENOUGH_REFERENCES:
            return []
        return pictures if any(can_be_set_aside(c) for each in standard.choices for c in each.style) else []

    def results(self, picture: Picture, checks: Sequence[Check], watch: Watch) -> list[Result]:
        """How the picture does on checks that belong to no standard."""
        verdicts = self._verdicts(picture, _tests(checks), Context(), watch)
        return [result_of(check, verdicts) for check in checks]

    def knows(self, picture: Picture, standard: Standard, brief: str) -> bool:
        """Whether every verdict on this picture is in the cache."""
        return not self._missing(picture, _tests_of(standard, brief), standard.context(brief))

    def known(self, picture: Picture, standard: Standard, brief: str) -> dict[str, bytes]:
        """The cache's entries for the verdicts on this picture, for a critic elsewhere."""
        keys = (self._key(picture, t, standard.context(brief)) for t in _tests_of(standard, brief) if self._takes(t))
        return {key: kept for key in keys if (kept := self.cache.get(key))}

    def worst_cost(self, standard: Standard, brief: str, picture: Picture | None = None) -> float:
        """The most that judging this picture, or any new one, can cost in US dollars."""
        context = standard.context(brief)
        questions = [test for test in _tests_of(standard, brief) if isinstance(test, Question) and self._takes(test)]
        if picture:
            questions = [q for q in questions if self.cache.get(self._key(picture, q, context)) is None]
        return self.judge.worst_cost(questions, context) if self.judge and questions else 0.0

    def prepare(self, standard: Standard, brief: str, watch: Watch) -> None:
        """Fail now, and not once an image has been paid for, if a judge that is needed cannot work."""
        for test in _tests_of(standard, brief):
            if isinstance(test, Question) and self.judge and self._takes(test):
                self.judge.prepare(watch)
            elif isinstance(test, References):
                self.likeness.prepare(test, watch)

    def _takes(self, test: Test) -> bool:
        """Whether it is checked at all, and not left to the designer's eye."""
        if not isinstance(test, Question):
            return True
        return self.judge is not None and test.about != "unseen" and (self.judge.large or not test.needs_large_judge)

    def _missing(self, picture: Picture, tests: Sequence[Test], context: Context) -> list[Test]:
        return [test for test in tests if self._takes(test) and not self.cache.get(self._key(picture, test, context))]

    def _grounds(self, picture: Picture, standard: Standard) -> list[str]:
        """The kinds of ground that the picture fits, if the choice of a variant hangs on that."""
        if standard.variant or not any(variant.ground for variant in standard.guideline.variants):
            return []
        key = fingerprint(picture.key, measured.VERSION, "grounds")
        if (kept := self.cache.get(key)) is None:
            kept = self.cache[key] = " ".join(measured.grounds(picture)).encode()
        return kept.decode().split()

    def _left(self, question: Question) -> Verdict:
        if question.about == "unseen":
            return Verdict.by_eye(question.why or "No one picture can settle this.")
        return Verdict.by_eye("The judge cannot tell this." if self.judge else "Only measurements were asked for.")

    def _key(self, picture: Picture, test: Test, context: Context) -> str:
        if isinstance(test, Question):
            return fingerprint(picture.key, self.judge and self.judge.key(test, context))
        return fingerprint(
            picture.key, self.likeness.key(test) if isinstance(test, References) else (measured.VERSION, test)
        )

    def _verdicts(self, picture: Picture, tests: list[Test], context: Context, watch: Watch) -> dict[Test, Verdict]:
        keys = {test: self._key(picture, test, context) for test in tests if self._takes(test)}
        verdicts = {test: Verdict.model_validate_json(kept) for test in keys if (kept := self.cache.get(keys[test]))}
        verdicts |= {test: self._left(test) for test in tests if isinstance(test, Question) and test not in keys}
        new = [test for test in tests if test not in verdicts]
        if new:
            picture.image  # noqa: B018 - an unreadable file is refused before any model is loaded or paid.
        try:
            for test, verdict in self._ask(picture, new, context, watch):
                verdicts[test] = verdict
                self.cache[keys[test]] = verdict.model_dump_json().encode()
        except (UnavailableError, ConsentError):
            raise
        except CriticError as error:
            return dict.fromkeys(tests, Verdict(value=0, status="error", evidence=str(error))) | verdicts
        return verdicts

    def _ask(
        self, picture: Picture, tests: list[Test], context: Context, watch: Watch
    ) -> Iterator[tuple[Test, Verdict]]:
        questions = []
        for test in tests:
            if isinstance(test, Question):
                questions.append(test)
            elif isinstance(test, References):
                yield test, self.likeness.compare(picture, test)
            else:
                yield test, measured.measure(picture, test)
        if self.judge and questions:
            yield from zip(questions, self.judge.judge(picture, questions, context, watch), strict=True)

    def _notes(self, picture: Picture, standard: Standard, verdicts: dict[Test, Verdict]) -> list[str]:
        key = fingerprint(picture.key, "note")
        if (note := self.cache.get(key)) is None:
            note = self.cache[key] = picture.note.encode()
        notes = [note.decode()] if note else []
        if any(isinstance(test, Question) for test in verdicts):
            if not self.judge:
                notes.append("Rules that need a model were not checked.")
            elif self.judge.model != CALIBRATED_MODEL and not standard.calibration:
                notes.append(f"The judge {self.judge.model} is uncalibrated until `critic agreement` has run.")
        return notes


def _tests_of(standard: Standard, brief: str) -> list[Test]:
    """All that a picture is asked, in one go: under any variant that it may fit, and also what is set aside.

    So a cost is known before the variant is, and confirming a rule asks nothing new.
    """
    tests = _tests([check for each in standard.choices for check in each.checks(brief)])
    media = map(medium_question, standard.guideline.variants if len(standard.choices) > 1 else ())
    return list(dict.fromkeys([*tests, *filter(None, media)]))


def _tests(checks: Sequence[Check]) -> list[Test]:
    clauses = [clause for check in checks for clause in check.clauses]
    return list(
        dict.fromkeys(test for clause in clauses for test in (clause.condition, clause.need, clause.test) if test)
    )
