"""Draws candidates as cheap drafts, and finishes the ones that are asked for."""

from __future__ import annotations

import gc
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PIL.Image import Image

from critic import devices, hub
from critic.backend import Backend
from critic.errors import CriticError, UnavailableError
from critic.generators.diffusion import tuning
from critic.generators.diffusion.drawing import Drawing
from critic.generators.diffusion.presets import default_model, recipe_for
from critic.generators.protocol import Abilities, Draft, DrawRequest
from critic.watch import Watch

if TYPE_CHECKING:
    from torch import Tensor

    from critic.generators.diffusion.model import Model

Result = TypeVar("Result")


class DiffusionGenerator:
    name = "diffusers"

    def __init__(
        self,
        backend: Backend,
        *,
        draft_share: float = 1,
        precision: str | None = None,
        batch: int | None = None,
        compile_after: float = tuning.COMPILE_AFTER,
    ) -> None:
        """With a `draft_share` under 1, a draft has had only that share of the steps, and `finish` does the rest.

        `precision` (the name of a torch dtype) and `batch` are chosen for the device unless given.
        """
        self.model = backend.model or ""
        self.abilities = Abilities()
        self._backend = backend
        self._draft_share, self._precision, self._batch = draft_share, precision, batch
        self._compile_after = compile_after
        self._preparing = threading.Lock()
        self._loaded: Model | None = None

    @property
    def loaded(self) -> Model:
        if self._loaded is None:
            raise CriticError("The generator was used before it was prepared.")
        return self._loaded

    def fits(self, prompt: str) -> bool:
        return self.loaded.fits(prompt)

    def worst_cost(self, request: DrawRequest) -> float:
        return 0.0

    def prepare(self, watch: Watch) -> None:
        if self._loaded is not None:
            return
        devices.require_local()
        self.model = self.model or default_model()
        folder = hub.fetch(self.model, watch)  # Before any lock is taken, since it may wait for the user's yes.
        watch.report(f"Loading {self.model}")
        from critic.generators.diffusion.loading import find_lora

        lora_file = find_lora(self._backend.lora, watch) if self._backend.lora else None
        with self._preparing, devices.LOADING:
            self._loaded = self._loaded or self._assemble(folder, lora_file, watch)

    def draw(self, request: DrawRequest, watch: Watch) -> Iterator[Draft]:
        self.prepare(watch)
        from critic.generators.diffusion.decoding import FrameError

        drawing = Drawing.plan(request, self.loaded.recipe, self.loaded.side)
        seeds, faults = list(request.seeds), []
        while seeds:
            makers = self._retrying(partial(self._start, drawing, seeds, watch), watch)
            del seeds[: len(makers)]
            for make in makers:
                try:
                    yield self._retrying(make, watch)
                except FrameError as fault:  # One bad seed does not spoil the round.
                    faults.append(fault)
        if faults and len(faults) == len(request.seeds):
            raise faults[0]

    def _assemble(self, folder: Path, lora_file: Path | None, watch: Watch) -> Model:
        from critic.generators.diffusion import loading
        from critic.generators.diffusion.model import Model

        recipe = recipe_for(self.model, folder)
        gc.collect()  # A model that was dropped gives up its memory before this one needs it.
        precision = self._precision or loading.best_precision()
        pipeline = loading.load_pipeline(folder, recipe, precision)
        if getattr(pipeline, "tokenizer", None) is None:
            raise UnavailableError(f"{self.model} does not draw from text.")
        if lora_file:
            loading.merge_lora(pipeline, lora_file)
        tiny = loading.load_draft_decoder(self.model, folder, recipe, precision, watch)
        # A model of many steps is too slow on a CPU for more than one candidate a round.
        quick = devices.pick() != "cpu" or recipe.options.get("num_inference_steps", 50) <= 4
        self.abilities = Abilities(
            candidates=4 if quick else 1,
            reads_hex=recipe.reads_hex,
            negative_prompt=recipe.negative_prompt,
            edit=recipe.edit,
            references=recipe.edit == "instruction",
        )
        return Model(pipeline, recipe, tiny, self._compile_after)

    def _start(self, drawing: Drawing, waiting: Sequence[int], watch: Watch) -> list[Callable[[], Draft]]:
        """Denoise the next batch of the waiting seeds, and give a way to make each one's draft."""
        model = self.loaded
        if not model.recipe.embeddings:
            return [lambda seed=waiting[0]: Draft(seed, model.draw_whole(drawing, seed, watch))]  # type: ignore[misc]
        share = self._draft_share if len(drawing.request.seeds) > 1 else 1
        # Edit pipelines share one seed's noise across a batch, and a cut run is taken up again alone.
        alone = drawing.request.edit or share < 1
        seeds = waiting[
            : 1 if alone else self._batch or tuning.batch_size(devices.pick(), devices.capacity(), drawing.size)
        ]
        answers: list[Any] | None = [] if share < 1 else None
        try:
            latents, final = model.denoise(drawing, seeds, watch, share, answers)
        except devices.OutOfMemoryError:
            if len(seeds) == 1:
                raise
            self._batch = len(seeds) // 2
            return self._start(drawing, waiting, watch)
        return [
            partial(self._draft, drawing, seed, one, None if final else answers, watch)
            for seed, one in zip(seeds, latents.split(1), strict=True)
        ]

    def _draft(self, drawing: Drawing, seed: int, latents: Tensor, answers: list[Any] | None, watch: Watch) -> Draft:
        """`answers` are the denoiser's so far, if it has steps left to do."""
        model = self.loaded

        def finish() -> Image:
            final = latents if answers is None else model.denoise(drawing, [seed], watch, answers=answers)[0]
            watch.report("Finishing the image")
            return drawing.deliver(model.decoder.full(final))

        if answers is None and (len(drawing.request.seeds) == 1 or model.decoder.drafts == "full"):
            return Draft(seed, finish())
        likeness = model.decoder.draft(latents).resize(drawing.size)
        return Draft(seed, drawing.deliver(likeness), cache(partial(self._retrying, finish, watch)))

    def _retrying(self, work: Callable[[], Result], watch: Watch) -> Result:
        """Do a piece of work with the model. Running out of memory clears the device, so that earns a second try."""
        with self.loaded.turn(watch):
            try:
                return work()
            except devices.OutOfMemoryError:
                watch.report("Ran out of memory; trying again with more room")
            return work()
