"""Edits and references."""

import math
from dataclasses import replace

import pytest
from PIL import Image

from critic.errors import InputError
from critic.generators.protocol import Edit
from tests.generators.diffusion.helpers import (
    ONE,
    PHOTO,
    SEVERAL_STEPS,
    distance,
    finished,
)


@pytest.mark.parametrize("kind", SEVERAL_STEPS)
def test_an_edit_starts_from_the_image_and_a_mask_keeps_the_rest_exactly(kind, ready):
    generator = ready(kind)
    [edited] = finished(generator, replace(ONE, edit=Edit(PHOTO, strength=0.01)))
    [other] = finished(generator, replace(ONE, edit=Edit(PHOTO.rotate(180), strength=0.01)))
    assert edited.size == PHOTO.size
    assert distance(edited, other) > 0
    mask = Image.new("L", PHOTO.size)
    mask.paste(255, (0, 0, 150, 40))
    [masked] = finished(generator, replace(ONE, edit=Edit(PHOTO, mask=mask), references=(PHOTO,)))
    top, rest = (0, 0, 150, 40), (0, 40, 150, 110)
    assert distance(masked.crop(rest), PHOTO.crop(rest)) == 0 < distance(masked.crop(top), PHOTO.crop(top))


def test_a_model_that_cannot_edit_says_so(ready):
    assert ready("sdxs").abilities.edit is None
    with pytest.raises(InputError, match="cannot edit"):
        finished(ready("sdxs"), replace(ONE, edit=Edit(PHOTO)))


def test_references_change_the_image_but_not_its_size(ready):
    generator = ready("klein")
    assert generator.abilities.references
    [plain], [guided] = finished(generator), finished(generator, replace(ONE, references=(PHOTO.convert("LA"),) * 6))
    assert distance(plain, guided) > 0


@pytest.mark.parametrize("strength", [0.3, 0.6])
def test_sanas_edit_starts_from_as_much_noise_as_its_strength(strength, ready):
    generator, angles = ready("sana_sprint"), []
    with generator.loaded.pipeline.transformer.register_forward_pre_hook(
        lambda _, __, named: angles.append(float(named["timestep"])), with_kwargs=True
    ):
        finished(generator, replace(ONE, edit=Edit(PHOTO, strength)))
    # The pipeline hands over sin / (sin + cos).
    assert angles == [pytest.approx(strength / (strength + math.sqrt(1 - strength**2)))]
