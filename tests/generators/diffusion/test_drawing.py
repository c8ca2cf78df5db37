"""Drawing from text."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from critic import hardware
from critic.errors import CancelledError
from critic.watch import Watch
from tests import tiny_pipelines
from tests.generators.diffusion.helpers import (
    ONE,
    SEVERAL_STEPS,
    STOCK,
    THREE,
    distance,
    finished,
    prepared,
    stock_image,
)


def test_the_constructor_imports_no_torch():
    code = (
        "import sys; from critic.backend import Backend; from critic.generators.diffusion import DiffusionGenerator;"
        "DiffusionGenerator(Backend(name='diffusers')); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("kind", STOCK)
def test_a_folder_draws_what_stock_diffusers_draws_with_the_right_settings(kind, folder, ready):
    [draft] = ready(kind).draw(ONE, Watch())
    assert draft.finish is None
    assert np.asarray(draft.image).std() > 10
    assert distance(draft.image, stock_image(folder(kind), **STOCK[kind])) <= 1
    assert distance(draft.image, finished(ready(kind), replace(ONE, prompt="seven green bottles on a wall"))[0]) > 1


def test_an_undistilled_klein_is_guided_as_stock_guides_it(tmp_path):
    model = tiny_pipelines.save_klein(tmp_path, distilled=False)
    assert distance(finished(prepared(model))[0], stock_image(model)) <= 1


@pytest.mark.parametrize("kind", ["sdxs", *SEVERAL_STEPS])
def test_pixels_depend_on_the_seed_and_not_on_the_place_in_a_batch(kind, ready):
    first, second, _ = finished(ready(kind, batch=3), THREE)
    assert distance(second, finished(ready(kind))[0]) <= 1
    assert distance(first, second) > 20


def test_a_prompt_is_encoded_once_and_leaves_nothing_behind(ready, calls):
    generator = ready("lcm")
    encodings = calls(generator.loaded.pipeline.text_encoder)
    owl, elk = replace(THREE, prompt="an owl"), replace(THREE, prompt="an elk")
    before, other, after = (finished(generator, request)[0] for request in (owl, elk, owl))
    assert len(encodings) == 2
    assert distance(before, after) == 0 < distance(before, other)


def test_a_negative_prompt_reaches_only_a_model_that_is_guided(ready):
    for kind, guided in [("sd", True), ("lcm", False), ("klein", False)]:
        generator = ready(kind)
        assert generator.abilities.negative_prompt == guided
        assert (distance(finished(generator)[0], finished(generator, replace(ONE, negative="text"))[0]) > 0) == guided


@pytest.mark.parametrize(("kind", "limit"), [("sdxs", 77), ("sana_sprint", 300), ("klein", 512 - 24)])
def test_fits_counts_tokens_as_the_model_does(kind, limit, ready):
    assert ready(kind).fits("x" * limit)  # These tokenizers spend one token a letter, and 24 on a chat turn.
    assert not ready(kind).fits("x" * (limit + 1))


@pytest.mark.parametrize("kind", ["sdxs", "klein"])
def test_the_size_has_the_wanted_ratio(kind, ready):
    [image] = finished(ready(kind), replace(ONE, size=(1600, 900)))
    assert image.width / image.height == pytest.approx(16 / 9, rel=0.1)


@pytest.mark.parametrize("kind", ["lcm", "unlisted"])
def test_a_stop_ends_the_step_and_the_next_run_is_whole(kind, ready, hook, calls):
    generator, watch = ready(kind), Watch()
    [before] = finished(generator)
    steps = calls(generator.loaded.pipeline.unet)
    hook(generator.loaded.pipeline.unet.conv_in, lambda *_: watch.stop.set())
    with pytest.raises(CancelledError):
        list(generator.draw(THREE, watch))
    assert len(steps) == (0 if hardware.device() == "cpu" else 1)
    assert distance(finished(generator)[0], before) == 0


def test_threads_share_one_generator(ready):
    generator = ready("lcm")
    requests = [replace(ONE, seeds=(seed, seed + 1), prompt=f"fox {seed}") for seed in range(3)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda request: finished(generator, request), requests))
    assert together == [finished(generator, request) for request in requests]


def test_an_abandoned_draw_does_not_keep_the_model(ready):
    abandoned = ready("lcm").draw(THREE, Watch())
    next(abandoned)
    other = threading.Thread(target=finished, args=[ready("lcm")], daemon=True)
    other.start()
    other.join(30)
    assert not other.is_alive()
