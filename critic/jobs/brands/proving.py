"""A guideline held against its own pictures: which rules they set aside, and which of them pass."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from critic.critique import Critic, Critique, Standard
from critic.errors import InputError
from critic.images import Picture
from critic.jobs.job import Job
from critic.jobs.setup import Setup
from critic.judges.references import References
from critic.records import Record
from critic.watch import Watch


class RuleSetAside(Record):
    id: str  # Of its criterion.
    rules: tuple[str, ...]  # The ids of the rules to confirm. A rubric's own criterion has none.
    description: str
    lines: tuple[int, ...]
    evidence: str
    broken_by: tuple[str, ...]


class Proof(Record):
    set_aside: tuple[RuleSetAside, ...] = ()
    approved: tuple[Critique, ...] = ()
    rejected: tuple[Critique, ...] = ()

    @property
    def tally(self) -> str:
        passing = sum(critique.image_pass for critique in self.approved)
        failing = sum(not (critique.image_pass or critique.error) for critique in self.rejected)
        ours = f"{passing} of your {len(self.approved)} picture{'s' * (len(self.approved) != 1)}"
        others = f"{failing} of {len(self.rejected)} rejected one{'s' * (len(self.rejected) != 1)}"
        parts = [f"{ours} pass{'es' * (1 in (passing, len(self.approved)))}."] * bool(self.approved)
        return " ".join(parts + [f"{others} fail{'s' * (1 in (failing, len(self.rejected)))}."] * bool(self.rejected))


def prove(setup: Setup) -> Job[Proof]:
    proving, references = Proving(setup.standard, setup.critic), setup.standard.references
    count = len(references.approved + references.rejected)
    return setup.job(proving.run, cost=proving.worst_cost(), count=count, things="pictures")


@dataclass(frozen=True)
class Proving:
    standard: Standard
    critic: Critic

    @property
    def known(self) -> bool:
        """Whether every verdict is in the cache, so that no model has any work."""
        return all(self.critic.knows(picture, others, "") for picture, others in self._trials(self.standard))

    def worst_cost(self) -> float:
        trials = self._trials(self.standard) if self.critic.remote else ()
        return sum(self.critic.worst_cost(others, "", picture) for picture, others in trials)

    def run(self, watch: Watch) -> Proof:
        if not self.known:
            self.critic.prepare(self.standard, "", watch)
        # The proof itself asks a remote judge nothing, so all verdicts are gathered before it.
        first = self._critiques(replace(self.standard, set_aside=()), watch, {})
        failed = {critique.image: critique for critique in first if critique.error}  # A second try would cost again.
        proved = self.critic.proved(self.standard, watch)
        critiques, count = self._critiques(proved, watch.part(), failed), len(proved.references.approved)
        set_aside = (
            RuleSetAside(
                id=aside.check.id,
                rules=tuple(dict.fromkeys(rule.id for rule in aside.check.rules if aside.check.lines)),
                description=aside.check.description,
                lines=aside.check.lines,
                evidence=aside.evidence,
                broken_by=tuple(map(str, aside.broken_by)),
            )
            for aside in proved.set_aside or ()
        )
        return Proof(set_aside=tuple(set_aside), approved=tuple(critiques[:count]), rejected=tuple(critiques[count:]))

    def _critiques(self, standard: Standard, watch: Watch, failed: Mapping[str, Critique]) -> list[Critique]:
        trials, critiques = list(self._trials(standard)), list[Critique]()
        for picture, others in trials:
            watch.report("Judging the brand's pictures", len(critiques) / len(trials))
            try:
                # A picture of its own, since the standard's would keep their pixels in memory.
                own = Picture(picture.path)
                critiques.append(failed.get(str(own.path)) or self.critic.critique(own, others, "", watch.part()))
            except InputError as error:
                critiques.append(Critique.unjudged(picture.path, str(error)))
        return critiques

    @staticmethod
    def _trials(standard: Standard) -> Iterator[tuple[Picture, Standard]]:
        """Each picture with the standard that it is judged by, in which it is not compared with itself."""
        sides = standard.references.approved, standard.references.rejected
        for picture in (*sides[0], *sides[1]):
            ours, theirs = (tuple(other for other in side if other.digest != picture.digest) for side in sides)
            yield (
                picture,
                replace(standard, references=References(ours, theirs, held_out=(picture,) * (picture in sides[0]))),
            )
