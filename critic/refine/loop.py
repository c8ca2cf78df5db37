"""Generate, critique and repair until an image passes or a limit is reached."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from PIL.Image import Image, new

from critic.color.regrade import regrade
from critic.critique import Critic, Critique, Standard
from critic.errors import CancelledError, CriticError
from critic.generators.protocol import Draft, Edit, Generator, Request
from critic.images import Picture, fit
from critic.refine import prompts
from critic.refine.candidates import Round
from critic.refine.job import Attempt, Job, Stop, best_of
from critic.refine.repairs import Repair, choose, palette_of
from critic.regions import mask_of
from critic.watch import Watch

REFERENCE_EDGE = 1024
MASK_SLACK = 0.04  # Room round a fault, for the edit to blend in.


@dataclass(frozen=True)
class Noted:
    """A candidate was saved, judged, chosen for its round, or judged again under an edited guideline."""

    attempt: Attempt
    standard: Standard


@dataclass(frozen=True)
class Stopped:
    why: Stop
    error: CriticError | None = None


Event = Noted | Stopped


@dataclass(frozen=True)
class Loop:
    job: Job
    generator: Generator
    critic: Critic
    standard: Callable[[], Standard]  # Asked before each attempt, so that an edit applies from the next.
    keep: Callable[[Image], Picture]  # Saves an image. The saved file is what is judged and exported.
    watch: Watch

    def run(self, earlier: Sequence[Attempt] = ()) -> Iterator[Event]:
        """The last event is always `Stopped`. `earlier` holds the attempts of a run that goes on."""
        try:
            yield from self._rounds(list(earlier))
        except CancelledError:
            yield Stopped("cancelled")
        except CriticError as error:
            yield Stopped("error", error)

    def _rounds(self, history: list[Attempt]) -> Iterator[Event]:
        job = self.job
        deadline = time.monotonic() + (job.seconds or float("inf"))
        given = None
        while True:
            if (current := self.standard().for_run()) != given:
                given = current
                self.critic.prepare(given, job.brief, self.watch)
                standard = self.critic.proved(given, self.watch)
                for index, attempt in enumerate(history):
                    picture = Picture(attempt.critique.image)
                    if not self._affords(self.critic.worst_cost(standard, job.brief, picture)):
                        yield Stopped("budget")
                        return
                    history[index] = attempt.model_copy(
                        update={"critique": self._judge(picture, standard), "chosen": True}
                    )
                    yield Noted(history[index], standard)

            own = [attempt for attempt in history if attempt.number >= job.first]
            if (best := best_of(own)) and best.critique.image_pass:
                yield Stopped("passed")
                return
            if best and best.critique.waits_for_eye:
                yield Stopped("needs_review")
                return
            if own and own[-1].critique.error:
                raise CriticError(own[-1].critique.error)
            if len(own) >= job.attempts or time.monotonic() > deadline:
                yield Stopped("attempt_limit" if len(own) >= job.attempts else "time_limit")
                return

            number = max([job.first - 1, *(attempt.number for attempt in history)]) + 1
            repair = choose(job, history, standard, self.generator.abilities)
            request = build_request(job, number, repair, standard, self.generator, self.critic)
            drawing = 0 if repair.action == "regrade" else self.generator.worst_cost(request)
            if not self._affords(drawing + _judging_cost(len(request.seeds), job.brief, standard, self.critic)):
                yield Stopped("budget")
                return
            self.watch.report(f"Attempt {number}: {repair.reason}")
            for attempt in self._play(number, repair, request, standard):
                yield Noted(attempt, standard)
            history.append(attempt)

    def _play(self, number: int, repair: Repair, request: Request, standard: Standard) -> Iterator[Attempt]:
        template = Attempt(
            number=number,
            action=repair.action,
            reason=repair.reason,
            prompt=request.prompt,
            negative=request.negative,
            seed=request.seeds[0],
            parent=repair.base and repair.base.number,
            generator=self.generator.name,
            model=self.generator.model,
            judge=self.critic.judge_name,
            critique=Critique(image=""),
        )
        drafts = _regraded(repair) if repair.action == "regrade" else self.generator.draw(request, self.watch)
        round = Round(template, request.size, self.keep, lambda picture: self._judge(picture, standard))
        winner = yield from round.play(
            drafts, until_pass=self.job.candidates is None, paid=self.generator.abilities.remote
        )
        yield winner

    def _judge(self, picture: Picture, standard: Standard) -> Critique:
        return self.critic.critique(picture, standard, self.job.brief, self.watch)

    def _affords(self, usd: float) -> bool:
        return usd == 0 or self.watch.spent + usd <= self.job.budget


def build_request(
    job: Job, number: int, repair: Repair, standard: Standard, generator: Generator, critic: Critic
) -> Request:
    size = job.size or standard.in_force.size
    if repair.action == "regrade" and repair.base:
        return Request(job.brief, repair.base.prompt, (repair.base.seed,), size)
    abilities = generator.abilities
    paid = abilities.remote or critic.remote
    write = prompts.instructing if repair.base and abilities.edit == "instruction" else prompts.describing
    # A small judge's fixes are the catalogue's sentences, for which the prompt has better words.
    worded = critic.judge is not None and critic.judge.large
    remedies = {fault.id: fault.fix for fault in repair.faults if worded and fault.source == "judged" and fault.fix}
    request = Request(
        brief=job.brief,
        prompt=write(job.brief, job.note, repair.fixes, standard, generator, remedies),
        seeds=job.seeds(number, job.candidates or (1 if paid else abilities.candidates)),
        size=size,
        negative=prompts.negative(standard, repair.fixes, generator),
        palette=standard.in_force.palette,
        references=tuple(map(_reference, prompts.references(standard, abilities))),
    )
    if repair.base is None:
        return request
    image = Picture(repair.base.critique.image).image
    mask = mask_of(repair.regions, image.size, MASK_SLACK) if repair.regions else None
    if job.mask:
        mask = fit(Picture(job.mask).image.convert("L"), image.size)
    return replace(request, size=size or image.size, edit=Edit(image, mask=mask))


@lru_cache(maxsize=prompts.MOST_REFERENCES)
def _reference(picture: Picture) -> Image:
    return picture.flat(REFERENCE_EDGE)


def worst_cost(job: Job, standard: Standard, generator: Generator, critic: Critic) -> float:
    """The most that a run can cost in US dollars: every attempt an edit, and never more than the budget."""
    standard = standard.for_run()
    each = _judging_cost(job.candidates or 1, job.brief, standard, critic)
    if generator.abilities.remote:  # A local generator is free, and need not be loaded to say so.
        repair = Repair("reprompt", "", None, tuple(standard.checks(job.brief)))
        request = build_request(job, 1, repair, standard, generator, critic)
        each += generator.worst_cost(replace(request, edit=Edit(new("L", request.size or (1024, 1024)))))
    return min(job.budget, job.attempts * each)


def _judging_cost(candidates: int, brief: str, standard: Standard, critic: Critic) -> float:
    looks = candidates + (candidates > 1)  # A winning draft is judged again once it is finished.
    return looks * critic.worst_cost(standard, brief)


def _regraded(repair: Repair) -> Iterator[Draft]:
    if base := repair.base:
        palette = palette_of(repair.fixes)
        yield Draft(base.seed, regrade(Picture(base.critique.image).image, palette.swatches, palette.tolerance))
