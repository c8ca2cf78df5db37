"""One round's candidates: each is saved and judged while the next is drawn, and only the winner is finished."""

import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from PIL.Image import Image

from critic.critique import Critique
from critic.errors import CriticError
from critic.generators.protocol import Draft
from critic.guideline.measures import Size
from critic.images import Picture, fit
from critic.refine.records import Attempt, best_of

UNJUDGED = "The run ended before this image was judged."


@dataclass(frozen=True)
class Round:
    template: Attempt  # What its candidates have in common.
    size: Size | None
    keep: Callable[[Image], Picture]
    judge: Callable[[Picture], Critique]

    def play(
        self, drafts: Iterator[Draft], *, until_pass: bool = False, paid: bool = False
    ) -> Generator[Attempt, None, Attempt]:
        """Yields each candidate once it is saved and again once it is judged. Returns the best, finished."""
        drawn: dict[int, Draft] = {}
        saved: list[Attempt] = []
        judged: list[Attempt] = []
        for draft, seconds in _timed(drafts) if paid else _ahead(_timed(drafts)):
            if _is_black(draft.image):
                continue
            drawn[draft.seed] = draft
            saved.append(self._save(draft, seconds))
            yield saved[-1]
            if not paid:  # What was paid for is all saved before any judging, which could fail or be stopped.
                judged.append((yield from self._judge(saved.pop())))
                if until_pass and not draft.finish and judged[-1].critique.image_pass:
                    break
        for attempt in saved:
            judged.append((yield from self._judge(attempt)))
        if not judged:
            raise CriticError("The generator gave only black frames, which are a fault of the model and no image.")
        winner = best_of(judged) or judged[0]
        if finish := drawn[winner.seed].finish:
            started = time.perf_counter()
            finished = Draft(winner.seed, finish())
            yield (winner := self._save(finished, winner.generate_seconds + time.perf_counter() - started))
            winner = yield from self._judge(winner)
        return winner.model_copy(update={"chosen": True})

    def _save(self, draft: Draft, seconds: float) -> Attempt:
        picture = self.keep(fit(draft.image, self.size) if self.size else draft.image)
        own = {"seed": draft.seed, "draft": draft.finish is not None, "generate_seconds": round(seconds, 3)}
        return self.template.model_copy(update=own | {"critique": Critique.unjudged(picture.path, UNJUDGED)})

    def _judge(self, attempt: Attempt) -> Generator[Attempt, None, Attempt]:
        started = time.perf_counter()
        critique = self.judge(Picture(attempt.critique.image))
        seconds = round(time.perf_counter() - started, 3)
        yield (attempt := attempt.model_copy(update={"critique": critique, "judge_seconds": seconds}))
        return attempt


def _is_black(image: Image) -> bool:
    return image.convert("RGBA").getextrema() == ((0, 0), (0, 0), (0, 0), (255, 255))


def _timed(drafts: Iterator[Draft]) -> Iterator[tuple[Draft, float]]:
    """Each draft and the seconds that it took."""
    started = time.perf_counter()
    for draft in drafts:
        yield draft, time.perf_counter() - started
        started = time.perf_counter()


def _ahead(drafts: Iterator[tuple[Draft, float]]) -> Iterator[tuple[Draft, float]]:
    """Each draft, with the next already under way."""
    with ThreadPoolExecutor(1, "draw") as drawer:
        coming = drawer.submit(next, drafts, None)
        while ready := coming.result():
            coming = drawer.submit(next, drafts, None)
            yield ready
