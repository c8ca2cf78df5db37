"""Time to the best of four judged candidates, against stock diffusers making four full images for the same critic.

    python -m benchmarks.generation [--model ID_OR_FOLDER] [--size N] [--rounds N] [--ways WAY...]

Without --model it builds a full-size architecture with random weights, which shows speed only: SD 1.5 as LCM runs it,
or FLUX.2-klein-4B on CUDA. If the judge is not in the cache, it gets random weights too, so no hub is needed.
Each way runs in a process of its own, and every round has a new prompt and new seeds, so no cache helps.
"""

from __future__ import annotations

import argparse
import itertools
import math
import multiprocessing
import os
import statistics
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from PIL.Image import Image

from critic import hardware, hub
from critic.backend import Backend
from critic.critique import Critic, Critique, Standard
from critic.devices import JUDGE
from critic.files import write_whole
from critic.generators.diffusion import DiffusionGenerator
from critic.generators.diffusion.presets import recipe_for
from critic.generators.protocol import Draft, DrawRequest
from critic.guideline import Guideline
from critic.images import Picture, encode
from critic.refine.candidates import Round
from critic.refine.records import Attempt
from critic.rubric import Rubric
from critic.watch import Watch

BRIEF = "a rocket launching to the stars"
GUIDELINE = """
# Illustration style
- Flat vector illustration with simple geometric shapes
- Use only #1F6F6B, #F4A259 and #FAF3E8
- Soft, even lighting
- A warm, optimistic mood
## Avoid
- Text
- Logos
"""
RANDOM, SIGLIP, SMOLVLM = "generator", "google/siglip2-base-patch16-224", "HuggingFaceTB/SmolVLM-500M-Instruct"
WAYS = {
    "float32": "Stock as it comes",
    "stock": "Stock in our precision",
    "ours": "Ours",
}
Draw = Callable[[DrawRequest], Iterator[Draft]]


@dataclass(frozen=True)
class Setting:
    model: str
    side: int
    rounds: int
    folder: Path
    random: bool


@dataclass(frozen=True)
class Timing:
    ready: float  # From the start of the process until both models are loaded and the judge has seen one image.
    first: float  # The first round, with any compiling.
    judged: float  # This and the next are medians of the later rounds, if there are any.
    alone: float  # Until there are four candidates and a full image of one, with no judge.
    memory: int
    image: Image
    note: str


def stock(setting: Setting, default_precision: bool) -> tuple[Draw, str]:
    import diffusers
    import torch

    from critic.generators.diffusion.loading import quieten, variant_in
    from critic.generators.diffusion.sources import plan_for

    quieten()
    precision = "float32" if default_precision else plan_for(setting.model, JUDGE, Watch())[0].denoiser.precision
    folder = hub.fetch(setting.model, Watch())
    pipeline = diffusers.DiffusionPipeline.from_pretrained(
        folder, dtype=getattr(torch, precision), variant=variant_in(folder), safety_checker=None
    ).to(hardware.device())
    pipeline.set_progress_bar_config(disable=True)
    options = recipe_for(setting.model, folder).options | {"width": setting.side, "height": setting.side}

    def draw(request: DrawRequest) -> Iterator[Draft]:
        noise = [torch.Generator().manual_seed(seed) for seed in request.seeds]
        images = pipeline(prompt=request.prompt, generator=noise, num_images_per_prompt=len(noise), **options).images
        return map(Draft, request.seeds, images)

    return draw, precision


def ours(setting: Setting) -> tuple[Draw, str]:
    from critic.generators.diffusion import decoding

    if setting.random:
        decoding.LIKENESS = -math.inf  # No cheap decoder is like a random network, and only its speed counts here.
    # A sitting compiles after its first minute. Here that cost falls in the first round.
    backend = Backend(name="diffusers", model=setting.model)
    generator = DiffusionGenerator(backend, compile_after=0)
    generator.prepare(Watch())
    return lambda request: generator.draw(request, Watch()), f"{generator.loaded.decoder.drafts} drafts"


def measure(way: str, setting: Setting, started: float) -> Timing:
    from critic.generators.diffusion.decoding import draw_card

    os.chdir(setting.folder)  # A folder here that has a hub model's name is taken for that model.
    peak_memory = watch_memory()
    is_stock = way in ("float32", "stock")
    draw, note = stock(setting, way == "float32") if is_stock else ours(setting)
    size = (setting.side, setting.side)
    round = open_round(setting.folder, size)
    round.judge(round.keep(draw_card()))
    ready = time.time() - started

    def best_of(drafts: Iterator[Draft]) -> float:
        start = time.perf_counter()
        if fault := list(round.play(drafts))[-1].critique.error:
            raise SystemExit(fault)
        return time.perf_counter() - start

    def request(take: int) -> DrawRequest:
        return DrawRequest(BRIEF, f"{BRIEF}, take {take}", tuple(range(4 * take, 4 * take + 4)), size)

    judged, alone = [], []
    for take in range(setting.rounds):
        if not is_stock:  # Drawing and judging overlap, so they are timed together, and drawing again apart.
            judged.append(best_of(draw(request(setting.rounds + take))))
        start = time.perf_counter()
        drafts = list(draw(request(take)))
        image = drafts[0].finish() if drafts[0].finish else drafts[0].image
        alone.append(time.perf_counter() - start)
        if is_stock:
            judged.append(alone[-1] + best_of(iter(drafts)))
    return Timing(ready, judged[0], typical(judged), typical(alone), peak_memory(), image, note)


def typical(seconds: list[float]) -> float:
    return statistics.median(seconds[1:] or seconds)


def open_round(folder: Path, size: tuple[int, int]) -> Round:
    def keep(image: Image) -> Picture:
        path = folder / "images" / f"{uuid.uuid4().hex}.png"
        write_whole(path, encode(image))
        return Picture(path)

    critic = Critic.of(Backend(name="local"), {})
    standard = Standard(Guideline.parse(GUIDELINE), Rubric(), pass_mark=3)
    names = dict.fromkeys(("reason", "prompt", "generator", "model", "judge"), "")
    template = Attempt(number=1, action="generate", seed=0, critique=Critique(image=""), **names)
    return Round(template, size, keep, lambda picture: critic.critique(picture, standard, BRIEF))


def watch_memory() -> Callable[[], int]:
    """Gives the peak so far: of the card on CUDA, else of the process."""
    import torch

    if hardware.device() == "cuda":
        return torch.cuda.max_memory_allocated
    samples = [0]

    def sample() -> None:
        while True:
            samples.append(psutil.Process().memory_info().rss)
            time.sleep(0.05)

    threading.Thread(target=sample, daemon=True).start()
    return lambda: max(samples)


def build(folder: Path, missing: list[str]) -> None:
    from benchmarks import random_models
    from critic.generators.diffusion.loading import quieten

    quieten()
    generator = random_models.save_klein if hardware.device() == "cuda" else random_models.save_sd15
    savers = {RANDOM: generator, SIGLIP: random_models.save_siglip, SMOLVLM: random_models.save_smolvlm}
    for name in missing:
        savers[name](folder / name)


def apart(work: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def difference(one: Image, other: Image) -> str:
    gaps = np.abs(np.asarray(one, float) - np.asarray(other, float))
    return f"{gaps.mean():.2f} on average, {gaps.max():.0f} at most"


def main() -> None:
    on_gpu = hardware.device() == "cuda"
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model")
    parser.add_argument("--size", type=int, default=1024 if on_gpu else 512)
    parser.add_argument("--rounds", type=int, default=4 if on_gpu else 1)
    # klein is published in bfloat16, and nobody runs it in float32.
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS)[on_gpu:])
    options = parser.parse_args()
    missing = [name for name in (SIGLIP, SMOLVLM) if not hub.is_cached(name)] + ([] if options.model else [RANDOM])
    print(f"{hardware.measure()}, {options.size} px. Random weights, for speed only: {', '.join(missing) or 'none'}.\n")
    timings: dict[str, Timing] = {}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        apart(build, folder, missing)
        model = str(hub.fetch(options.model, Watch()).absolute() if options.model else folder / RANDOM)
        setting = Setting(model, options.size, options.rounds, folder, random=not options.model)
        print("| Way | Best of four | Generation alone | Start | First round | Peak memory |\n" + "|---" * 6 + "|")
        for way in options.ways:
            timing = timings[way] = apart(measure, way, setting, time.time())
            seconds = (timing.judged, timing.alone, timing.ready, timing.first)
            cells = [f"{WAYS[way]} ({timing.note})", *(f"{s:.1f} s" for s in seconds), f"{timing.memory / 1e9:.1f} GB"]
            print("|", " | ".join(cells), "|", flush=True)
    print()
    for (base, slow), (way, fast) in itertools.combinations(timings.items(), 2):
        print(
            f"- {WAYS[way]} against {WAYS[base].lower()}: {slow.judged / fast.judged:.2f}× as fast "
            f"({slow.alone / fast.alone:.2f}× in generation alone); "
            f"a seed's pixels differ by {difference(slow.image, fast.image)}, of 255."
        )


if __name__ == "__main__":
    main()
