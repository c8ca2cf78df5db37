"""Generate, critique and repair until an image passes or a limit is reached."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from math import prod

from PIL.Image import Image, new

from critic.color.regrade import regrade
from critic.critique import Critic, Critique, Standard
from critic.errors import BudgetError, CancelledError, CriticError
from critic.generators.manual import ManualGenerator, NextPrompt, PictureWanted
from critic.generators.protocol import Draft, DrawRequest, Edit, Generator
from critic.images import Picture, encode, fit
from critic.refine import prompts
from critic.refine.candidates import Round
from critic.refine.records import Attempt, RunSettings, Stop, best_of
from critic.refine.repairs import Repair, choose, palette_of
from critic.regions import mask_of
from critic.watch import Watch

REFERENCE_EDGE = 1024
REMEDIES = 2000  # Characters that a judge's remedies may add to a prompt.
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
    next: NextPrompt | None = None  # What the run waits for a picture of.


Event = Noted | Stopped


@dataclass(frozen=True)
class Loop:
    settings: RunSettings
    generator: Generator
    critic: Critic
    standard: Callable[[], Standard]  # Asked before each attempt, so that an edit applies from the next.
    keep: Callable[[bytes], Picture]  # Saves a PNG. The saved file is what is judged and exported.
    watch: Watch

    def run(self, earlier: Sequence[Attempt] = (), last: int = 0) -> Iterator[Event]:
        """The last event is always `Stopped`.

        A run that goes on gives the `earlier` candidates that still count, and the `last` number that is taken.
        """
        try:
            yield from self._rounds(list(earlier), last)
        except CancelledError:
            yield Stopped("cancelled")
        except PictureWanted as wanted:
            yield Stopped("waiting", next=wanted.next)
        except CriticError as error:
            yield Stopped("budget" if isinstance(error, BudgetError) else "error", error)

    def _rounds(self, history: list[Attempt], last: int) -> Iterator[Event]:
        settings = self.settings
        deadline = time.monotonic() + (settings.seconds or float("inf"))
        given = None
        while True:
            if (current := self.standard().for_run()) != given:
                given = current
                self.critic.prepare(given, settings.brief, self.watch)
                standard = self.critic.proved(given, self.watch)
                rounds, history = [list(round) for _, round in groupby(history, lambda a: a.number)], []
                for round in rounds:
                    judged = [self._judged_again(attempt, standard) for attempt in round]
                    history.append(max(judged, key=lambda attempt: attempt.critique.rank).replace(chosen=True))
                    yield from (Noted(each, standard) for each in judged if each.seed != history[-1].seed)
                    yield Noted(history[-1], standard)

            # A picture that the designer has brought is judged, whatever else would end the run.
            if not self._brought and (why := self._ending(history, deadline)):
                yield Stopped(why)
                return

            number = max([last, settings.first - 1, *(attempt.number for attempt in history)]) + 1
            repair = choose(settings, history, standard, self.generator.abilities)
            request = build_request(settings, number, repair, standard, self.generator, self.critic)
            drawing = 0 if repair.action == "regrade" else self.generator.worst_cost(request)
            judging = _judging_cost(len(request.seeds), settings.brief, standard, self.critic)
            if self._brought or not isinstance(self.generator, ManualGenerator):  # A prompt alone costs nothing.
                self.watch.account.require(drawing + judging)
            self.watch.report(f"Attempt {number}: {repair.reason}")
            for attempt in self._play(number, repair, request, standard):
                yield Noted(attempt, standard)
            history.append(attempt)

    def _ending(self, history: Sequence[Attempt], deadline: float) -> Stop | None:
        own = [attempt for attempt in history if attempt.number >= self.settings.first]
        if (best := best_of(own)) and best.critique.image_pass:
            return "passed"
        if best and best.critique.waits_for_eye:
            return "needs_review"
        if own and own[-1].critique.error:
            raise CriticError(own[-1].critique.error)
        if len(own) >= self.settings.attempts:
            return "attempt_limit"
        return "time_limit" if time.monotonic() > deadline else None

    @property
    def _brought(self) -> Picture | None:
        return self.generator.picture if isinstance(self.generator, ManualGenerator) else None

    def _play(self, number: int, repair: Repair, request: DrawRequest, standard: Standard) -> Iterator[Attempt]:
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
        # Only `sketch` draws without AI. A repair keeps the mark of its base, and a picture from elsewhere its own.
        origin = self._brought or (repair.base and Picture(repair.base.critique.image))
        by_ai = self.generator.name not in ("sketch", "manual") or bool(origin and origin.generated)
        drafts = _regraded(repair) if repair.action == "regrade" else self.generator.draw(request, self.watch)
        round = Round(
            template,
            request.size,
            keep=lambda image: self.keep(encode(image, generated=by_ai)),
            judge=lambda picture: self._judge(picture, standard),
        )
        winner = yield from round.play(
            drafts, until_pass=self.settings.candidates is None, paid=self.generator.abilities.remote
        )
        yield winner

    def _judge(self, picture: Picture, standard: Standard) -> Critique:
        return self.critic.critique(picture, standard, self.settings.brief, self.watch)

    def _judged_again(self, attempt: Attempt, standard: Standard) -> Attempt:
        critique = self._judge(Picture(attempt.critique.image), standard)
        return attempt.replace(critique=critique, judge=self.critic.judge_name)


def build_request(
    settings: RunSettings, number: int, repair: Repair, standard: Standard, generator: Generator, critic: Critic
) -> DrawRequest:
    size = settings.size or standard.in_force.size
    if repair.action == "regrade" and repair.base:
        return DrawRequest(settings.brief, repair.base.prompt, (repair.base.seed,), size)
    abilities = generator.abilities
    paid = abilities.remote or critic.remote
    write = prompts.instructing if repair.base and abilities.edit == "instruction" else prompts.describing
    # A small judge's fixes are the catalogue's sentences, for which the prompt has better words.
    worded = critic.judge is not None and critic.judge.large
    remedies = {fault.id: fault.fix for fault in repair.faults if worded and fault.source == "judged" and fault.fix}
    request = DrawRequest(
        brief=settings.brief,
        prompt=write(settings.brief, settings.note, repair.fixes, standard, generator, remedies),
        seeds=settings.seeds(number, settings.candidates or (1 if paid else abilities.candidates)),
        size=size,
        negative=prompts.negative(standard, repair.fixes, generator),
        palette=standard.in_force.palette,
        references=tuple(map(_reference, prompts.references(standard, abilities))),
    )
    if repair.base is None:
        return request
    image = Picture(repair.base.critique.image).image
    mask = mask_of(repair.regions, image.size, MASK_SLACK) if repair.regions else None
    if settings.mask:
        mask = fit(Picture(settings.mask).image.convert("L"), image.size)
    return replace(request, size=size or image.size, edit=Edit(image, mask=mask))


@lru_cache(maxsize=prompts.MOST_REFERENCES)
def _reference(picture: Picture) -> Image:
    return picture.flat(REFERENCE_EDGE)


def worst_cost(
    settings: RunSettings, earlier: Sequence[Attempt], standard: Standard, generator: Generator | None, critic: Critic
) -> float:
    """The most that a run can still cost in US dollars. Only a paid `generator` need be given.

    The earlier images are judged again, and each attempt that is left is a masked edit.
    """
    standard, pictures = standard.for_run(), [Picture(attempt.critique.image) for attempt in earlier]
    again = sum(critic.worst_cost(standard, settings.brief, picture) for picture in pictures if critic.remote)
    each = _judging_cost(settings.candidates or 1, settings.brief, standard, critic)
    if generator:
        repair = Repair("reprompt", "", None, tuple(standard.checks(settings.brief)))
        request = build_request(settings, 1, repair, standard, generator, critic)
        canvas = new("L", request.size or max([(1024, 1024), *(picture.size for picture in pictures)], key=prod))
        padded = request.prompt + " " * REMEDIES
        each += generator.worst_cost(replace(request, prompt=padded, edit=Edit(canvas, mask=canvas)))
    made = {attempt.number for attempt in earlier if attempt.number >= settings.first}
    return again + each * max(settings.attempts - len(made), 0)


def _judging_cost(candidates: int, brief: str, standard: Standard, critic: Critic) -> float:
    looks = candidates + (candidates > 1)  # A winning draft is judged again once it is finished.
    return looks * critic.worst_cost(standard, brief)


def _regraded(repair: Repair) -> Iterator[Draft]:
    if base := repair.base:
        palette = palette_of(repair.fixes)
        yield Draft(base.seed, regrade(Picture(base.critique.image).image, palette.swatches, palette.tolerance))
