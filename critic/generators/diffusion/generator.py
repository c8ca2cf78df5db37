"""Draws candidates as cheap drafts, and finishes the ones that are asked for."""

from __future__ import annotations

import gc
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PIL.Image import Image

from critic import devices, hardware, hub
from critic.backend import Backend
from critic.errors import CriticError, UnavailableError
from critic.generators.diffusion.drawing import Drawing
from critic.generators.diffusion.loras import apply_loras, find_lora
from critic.generators.diffusion.planning import Plan
from critic.generators.diffusion.presets import PRESETS
from critic.generators.diffusion.sources import Source, plan_for, preset_plan
from critic.generators.protocol import Abilities, Draft, DrawRequest
from critic.watch import Watch

if TYPE_CHECKING:
    from torch import Tensor

    from critic.generators.diffusion.model import Model

Result = TypeVar("Result")
# Seconds of denoising after which a sitting is long enough to repay compiling. A short one never waits for it.
COMPILE_AFTER = 60.0


class DiffusionGenerator:
    name = "diffusers"

    def __init__(self, backend: Backend, *, large_judge: bool = False, compile_after: float = COMPILE_AFTER) -> None:
        self.model = backend.model or ""
        self.abilities = Abilities()
        self._backend, self._compile_after = backend, compile_after
        self._judge = devices.LARGE_JUDGE if large_judge else devices.JUDGE
        self.plan: Plan | None = None  # Known before the model is downloaded.
        self._batch: int | None = None  # What running out of memory has shown to fit.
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

    def check(self) -> None:
        """Refuse a preset that cannot run here, with no download."""
        if self._loaded is None and self._backend.model in PRESETS:
            preset_plan(self._backend.model, self._judge)

    def prepare(self, watch: Watch) -> None:
        if self._loaded is not None:
            return
        hardware.require_local()
        gc.collect()  # A model that was dropped gives up its memory before this one is planned.
        plan, source = plan_for(self._backend.model, self._judge, watch)  # With no lock, since it may ask the user.
        if plan.denoiser.four_bit or plan.text.four_bit:
            hardware.require_local("bitsandbytes")
        self.model, self.plan = plan.model, plan
        loras = [(find_lora(lora.source, watch), lora.strength) for lora in self._backend.loras]
        folder = hub.fetch(source.base, watch, source.parts, agreed=True)
        full = plan.device != hardware.device()
        watch.report(f"Loading {self.model}{' on the CPU, since the GPU has no room for it' * full}")
        with self._preparing:
            try:
                self._loaded = self._loaded or self._assemble(folder, source, plan, loras, watch)
            finally:
                if self._loaded is None:
                    devices.reserve(self, 0)

    def draw(self, request: DrawRequest, watch: Watch) -> Iterator[Draft]:
        self.prepare(watch)
        from critic.generators.diffusion.decoding import FrameError

        drawing = Drawing.plan(request, self.loaded.recipe, self.loaded.side)
        seeds, faults = list(request.seeds), []
        while seeds:
            batch = self._denoise(drawing, seeds, watch)
            del seeds[: len(batch)]
            for seed, latents in batch:
                try:
                    yield self._retrying(partial(self._draft, drawing, seed, latents, watch), watch)
                except FrameError as fault:  # One bad seed does not spoil the round.
                    faults.append(fault)
        if faults and len(faults) == len(request.seeds):
            raise faults[0]

    def _assemble(
        self, folder: Path, source: Source, plan: Plan, loras: list[tuple[Path, float]], watch: Watch
    ) -> Model:
        from critic.generators.diffusion import loading
        from critic.generators.diffusion.model import Model

        recipe = source.candidate.recipe
        devices.reserve(self, plan.reserved)
        with devices.drawing(plan.device), devices.LOADING:
            pipeline = loading.load_pipeline(folder, source, plan)
            if getattr(pipeline, "tokenizer", None) is None:
                raise UnavailableError(f"{self.model} does not draw from text.")
            if loras:
                apply_loras(pipeline, loras, merge=not (plan.denoiser.four_bit or plan.text.four_bit))
            loading.place(pipeline, plan)
            tiny = loading.load_draft_decoder(folder, source, plan, watch)
            model = Model(pipeline, recipe, plan, tiny, self._compile_after)
        # A model of many steps is too slow on a CPU for more than one candidate a round.
        quick = plan.device != "cpu" or recipe.options.get("num_inference_steps", 50) <= 4
        self.abilities = Abilities(
            candidates=4 if quick else 1,
            reads_hex=recipe.reads_hex,
            negative_prompt=recipe.negative_prompt,
            edit=recipe.edit,
            references=recipe.edit == "instruction",
            triggers=", ".join(lora.trigger for lora in self._backend.loras if lora.trigger),
        )
        return model

    def _denoise(self, drawing: Drawing, waiting: Sequence[int], watch: Watch) -> list[tuple[int, Tensor | None]]:
        """The next batch of the waiting seeds, with their latents. A pipeline that is run whole gives none."""
        model = self.loaded
        if not model.recipe.embeddings:
            return [(waiting[0], None)]
        # Edit pipelines share one seed's noise across a batch.
        seeds = waiting[: 1 if drawing.request.edit else self._batch or model.plan.batch(drawing.size)]
        try:
            latents = self._retrying(partial(model.denoise, drawing, seeds, watch), watch)
        except devices.OutOfMemoryError:
            if len(seeds) == 1:
                raise
            self._batch = len(seeds) // 2
            return self._denoise(drawing, waiting, watch)
        return list(zip(seeds, latents.split(1), strict=True))

    def _draft(self, drawing: Drawing, seed: int, latents: Tensor | None, watch: Watch) -> Draft:
        model = self.loaded
        if latents is None:
            return Draft(seed, model.draw_whole(drawing, seed, watch))

        def finish() -> Image:
            watch.report("Finishing the image")
            return drawing.deliver(model.decoder.full(latents))

        if len(drawing.request.seeds) == 1 or model.decoder.drafts == "full":
            return Draft(seed, finish())
        likeness = model.decoder.draft(latents).resize(drawing.size)
        return Draft(seed, drawing.deliver(likeness), cache(partial(self._retrying, finish, watch)))

    def _retrying(self, work: Callable[[], Result], watch: Watch) -> Result:
        """Do a piece of work with the model. Running out of memory clears the device, so that earns a second try."""
        try:
            with self.loaded.turn(watch):
                return work()
        except devices.OutOfMemoryError:
            watch.report("Ran out of memory; trying again with more room")
        with self.loaded.turn(watch):
            return work()
