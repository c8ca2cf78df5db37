import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from critic.generators.diffusion import PRESETS
from critic.generators.diffusion.presets import RECIPES, recipe_for


def test_every_preset_has_a_licence_and_says_its_steps():
    for preset in PRESETS.values():
        assert preset.licence
        assert RECIPES[preset.recipe].options["num_inference_steps"] <= 8


def test_every_recipe_names_real_pipelines():
    diffusers = pytest.importorskip("diffusers", reason="needs the `local` extra")
    for recipe in RECIPES.values():
        for name in filter(None, (recipe.pipeline, recipe.edit_pipeline, recipe.mask_pipeline)):
            assert name in dir(diffusers)


def test_a_presets_name_outranks_its_configs(tmp_path):
    (tmp_path / "model_index.json").write_text(json.dumps({"_class_name": "Flux2KleinPipeline"}))
    assert recipe_for("black-forest-labs/FLUX.2-klein-4B", tmp_path) == RECIPES["klein"]
    assert recipe_for(str(tmp_path), tmp_path) == RECIPES["klein-base"]


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(sorted(RECIPES)), st.integers(1, 9000), st.integers(1, 9000), st.booleans())
def test_the_nearest_size_keeps_the_ratio_at_an_area_that_the_model_takes(name, width, height, grow):
    recipe = RECIPES[name]
    across, down = recipe.nearest_size((width, height), 1024, grow=grow)
    assert across % recipe.grid == down % recipe.grid == 0
    assert across / down == pytest.approx(min(max(width / height, 1 / 3), 3), rel=0.12)
    assert 0.9 * recipe.reach[0] <= (across * down) ** 0.5 / recipe.side <= (1.05 * recipe.reach[1] if grow else 1)


def test_a_size_that_the_model_takes_is_kept():
    assert RECIPES["klein"].nearest_size((1280, 720), 1024) == (1280, 720)
    assert RECIPES["klein"].nearest_size((1280, 720), 1024, grow=False) == (1280, 720)
    assert RECIPES["lcm"].nearest_size(None, 768) == (512, 512)
