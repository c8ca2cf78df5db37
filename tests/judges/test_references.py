import numpy as np
import pytest
from PIL import Image, ImageFilter

from critic.generators.protocol import DrawRequest
from critic.generators.sketch import SketchGenerator
from critic.images import Picture
from critic.judges.references import Likeness, References
from critic.watch import Watch
from tests.artwork import poster
from tests.fakes import saved

SUBJECTS = ["a cat", "a house", "a camera", "a tree", "a boat", "a fish", "a rocket"]


def grainy(image):
    pixels = np.asarray(image.convert("RGB").filter(ImageFilter.GaussianBlur(4)), float) * 0.5
    return Image.fromarray((pixels + np.random.default_rng(0).normal(0, 12, pixels.shape)).clip(0, 255).astype("uint8"))


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    """The same subjects, flat and grainy."""
    folder = tmp_path_factory.mktemp("sets")
    images = [next(SketchGenerator().draw(DrawRequest(s, s, (1,), (256, 256)), Watch())).image for s in SUBJECTS]
    return [
        tuple(saved(folder / f"{name}-{n}.png", look(image)) for n, image in enumerate(images))
        for name, look in (("flat", Image.Image.copy), ("grainy", grainy))
    ]


def test_likeness_is_of_style_and_not_of_subject(sets):
    flat, rough = sets
    likeness, references = Likeness({}, None), References(flat[:6])
    same_subject = likeness.compare(rough[0], references)
    assert (likeness.compare(flat[6], references).status, same_subject.status) == ("met", "unmet")
    assert "differs most in its" in same_subject.evidence


def test_rejected_pictures_count_with_or_without_approved_ones(sets):
    flat, rough = sets
    for references in References((), rough[:2]), References(flat[:3], rough[:2]):
        assert [Likeness({}, None).compare(each[6], references).status for each in sets] == ["met", "unmet"]


def test_the_stray_of_a_set_is_flagged(sets):
    flat, rough = ([str(picture.path) for picture in each] for each in sets)
    assert Likeness({}, None).outliers([*flat, rough[0]]) == {rough[0]}
    assert Likeness({}, None).outliers(flat) == Likeness({}, None).outliers([flat[0], rough[0]]) == set()


def test_the_dont_of_a_pair_fails_only_itself(tmp_path):
    def variant(name, spot):
        (image := poster()).paste("black", (spot, 0, spot + 4, 4))
        image.save(tmp_path / name)
        return Picture(tmp_path / name)

    do, dont, new = variant("do.png", 0), variant("dont.png", 40), variant("new.png", 41)
    likeness = Likeness({}, None)
    assert [likeness.compare(each, References((do,), (dont,))).status for each in (new, do)] == ["met", "met"]
    assert likeness.compare(dont, References((do,), (dont,))).status != "met"
    assert likeness.compare(do, References((), (dont,), held_out=(do,))).status == "met"
