import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lucide import get_icon_list
from PIL import ImageColor

from critic.color import Swatch
from critic.errors import CancelledError
from critic.generators.protocol import DrawRequest
from critic.generators.sketch import SketchGenerator
from critic.generators.sketch.nouns import AIRBORNE, subjects, vocabulary
from critic.watch import Watch

ROCKET = "a rocket launching to the stars"
PALETTE = (
    Swatch(hex="#1F6F6B", name="Deep teal"),
    Swatch(hex="#F4A261", name="Apricot"),
    Swatch(hex="#FFF8EC"),
    Swatch(hex="#22313F"),
)
quick = settings(derandomize=True, deadline=None, max_examples=25)


def sketches(brief=ROCKET, prompt="", seeds=range(6), size=(256, 256), palette=PALETTE):
    request = DrawRequest(brief, f"{brief}. {prompt}", tuple(seeds), size, palette=palette)
    return [np.asarray(draft.image) for draft in SketchGenerator().draw(request, Watch())]


def share(pixels, hex):
    return (pixels == ImageColor.getrgb(hex)).all(axis=-1).mean()


@pytest.mark.parametrize(
    ("brief", "icons"),
    [
        (ROCKET, ["rocket", "star"]),
        ("Two PUPPIES chasing a ball", ["dog", "volleyball"]),
        ("an icon of a cup of coffee", ["coffee"]),
        ("a bowl of cherries", ["cherry"]),
        ("a tall apple tree", ["tree-deciduous"]),
        ("a pine tree", ["tree-pine"]),
        ("a rocking chair by a washing machine", ["rocking-chair", "washing-machine"]),
        ("a robot holds a flower", ["bot", "flower-2"]),
        ("a house without trees or clouds, at night", ["house", "moon"]),
        ("a bus", ["bus"]),
        ("the news", []),
        ("a giraffe", []),
        ("a giraffe under the moon", ["moon"]),
        ("plan B for x, heading 1 in bold type", []),
        ("the alphabet", ["case-sensitive"]),
        ("<svg onload=1> &amp; 猫", []),
    ],
)
def test_a_brief_names_its_icons_with_the_main_subject_first(brief, icons):
    assert [subject.icon for subject in subjects(brief)] == icons


def test_only_a_plural_is_drawn_many_times():
    assert [subject.plural for subject in subjects("a bus among trees and a star")] == [False, True, False]


def test_every_icon_that_we_name_is_in_the_library():
    assert {*vocabulary().values(), *AIRBORNE} <= set(get_icon_list())


def test_no_single_letter_or_digit_has_an_icon():
    assert not [word for word in vocabulary() if re.fullmatch(r"\w", word)]


def test_a_seed_gives_the_same_pixels_and_other_seeds_give_others():
    first, again = sketches(), sketches(seeds=reversed(range(6)))
    assert all(np.array_equal(*pair) for pair in zip(first, reversed(again), strict=True))
    assert len({pixels.tobytes() for pixels in first}) == 6


def test_the_subject_changes_the_middle_of_the_picture():
    (cat,), (car,) = sketches("a cat", seeds=[1]), sketches("a car", seeds=[1])
    assert (cat != car).any(axis=-1)[64:192, 64:192].mean() > 0.25


@quick
@given(st.lists(st.integers(0, 0xFFFFFF).map("#{:06X}".format), max_size=6), st.integers(0, 2**32))
def test_all_but_the_edges_is_exactly_on_the_palette(colors, seed):
    colors = [*colors, "#101020", "#F0F0E0"]
    (pixels,) = sketches(seeds=[seed], size=(400, 400), palette=tuple(Swatch(hex=hex) for hex in colors))
    assert sum(share(pixels, hex) for hex in set(colors)) > 0.94


@pytest.mark.parametrize("only", ["#000000", "#FFFFFF", "#FF5A1F", "#808080"])
def test_one_colour_gets_paper_or_ink_to_show_on(only):
    for pixels in sketches(palette=(Swatch(hex=only),)):
        assert 0.05 < share(pixels, only) < 0.95


@quick
@given(st.text(max_size=40), st.tuples(st.integers(1, 300), st.integers(1, 300)), st.integers(0, 2**32))
def test_any_text_and_size_can_be_drawn(text, size, seed):
    (pixels,) = sketches(f"trees {text}", text, [seed], size)
    assert pixels.shape == (size[1], size[0], 3)


@pytest.mark.parametrize(
    ("prompt", "ground"),
    [
        ("On a dark background.", "#22313F"),
        ("Dark outlines, light ground.", "#FFF8EC"),
        ("The background is apricot.", "#F4A261"),
        ("Deep teal (#1F6F6B) background.", "#1F6F6B"),
        ("Palette of deep teal (#1F6F6B). plain background. bright and light", "#FFF8EC"),
        ("Low-key lighting.", "#22313F"),
    ],
)
def test_the_prompt_sets_the_ground(prompt, ground):
    assert all(share(pixels[:4], ground) == 1 for pixels in sketches(prompt=prompt))


def test_dark_outlines_are_no_cue_for_a_dark_ground():
    assert any(share(pixels[:4], "#FFF8EC") == 1 for pixels in sketches(prompt="Dark outlines."))


def test_a_plain_ground_has_no_hills():
    assert all(share(pixels[-4:], "#FFF8EC") == 1 for pixels in sketches(prompt="A plain white background."))


@pytest.mark.parametrize(
    ("prompt", "third"),
    [
        ("Keep the left third empty.", np.s_[:, :128]),
        ("Copy space on the right.", np.s_[:, -128:]),
        ("Room for a headline at the top.", np.s_[:72]),
        ("Leave the lower third clear.", np.s_[-72:]),
    ],
)
def test_a_side_is_left_empty(prompt, third):
    for pixels in sketches(prompt=prompt, size=(384, 216)):
        assert (pixels[third] == pixels[third][0, 0]).all()


def test_it_stops_between_drafts():
    watch = Watch()
    drafts = SketchGenerator().draw(DrawRequest(ROCKET, ROCKET, (1, 2), (64, 64)), watch)
    assert next(drafts).seed == 1
    watch.stop.set()
    with pytest.raises(CancelledError):
        next(drafts)
