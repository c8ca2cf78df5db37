"""Flat vector drafts in milliseconds, with no model and no download: icons, shapes and the palette."""

import random
from collections.abc import Iterator

from critic.generators.protocol import Abilities, Draft, DrawRequest
from critic.generators.sketch import icons, layout, nouns, scheme
from critic.watch import Watch

DEFAULT_SIZE = (768, 768)


class SketchGenerator:
    name = "sketch"
    model = "lucide"
    abilities = Abilities(candidates=4, reads_hex=True)

    def fits(self, prompt: str) -> bool:
        return True

    def worst_cost(self, request: DrawRequest) -> float:
        return 0.0

    def prepare(self, watch: Watch) -> None:
        nouns.vocabulary()

    def draw(self, request: DrawRequest, watch: Watch) -> Iterator[Draft]:
        subjects = nouns.subjects(request.brief)
        size = request.size or DEFAULT_SIZE
        for seed in request.seeds:
            watch.report("Sketching")
            rng = random.Random(seed)
            colors = scheme.choose(request.palette, request.prompt, rng)
            svg = layout.compose(subjects, colors, size, request.prompt, rng)
            yield Draft(seed, icons.render(svg, size, size).convert("RGB"))
