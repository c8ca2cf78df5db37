"""Drafts, previews and frames that are no picture."""

import pytest
import torch

from critic.errors import CriticError
from critic.generators.diffusion import decoding, sampling
from critic.watch import Watch
from tests.generators.diffusion.helpers import (
    STOCK,
    THREE,
    finished,
)


def test_only_the_winner_is_decoded_in_full_and_drafts_come_one_by_one(ready, calls):
    generator = ready("lcm")
    full, steps = calls(generator.loaded.pipeline.vae.decoder), calls(generator.loaded.pipeline.unet)
    drafts = generator.draw(THREE, Watch())
    first = next(drafts)
    assert len(steps) == 4
    assert [draft.seed for draft in (first, *drafts)] == [5, 7, 9]
    assert not full
    assert first.finish().size == first.finish().size == first.image.size
    assert len(full) == 1


def test_a_fitted_decoder_makes_drafts_only_if_it_is_like_the_full_one(folder, ready, calls, monkeypatch):
    decoder = ready("klein").loaded.decoder
    assert decoder.drafts == "full"  # No linear map is like a random network.
    monkeypatch.setattr(decoding, "LIKENESS", -100)
    full = calls(decoder.vae.decoder)
    drafts = list(ready("klein").draw(THREE, Watch()))
    assert not full
    assert drafts[0].image.size == drafts[0].finish().size


def test_a_fitted_decoder_learns_a_linear_autoencoder():
    torch.manual_seed(0)
    layer = torch.nn.Sequential(
        torch.nn.Conv2d(16, 48, 3, padding=1, padding_mode="replicate"), torch.nn.PixelShuffle(4)
    )
    seen, unseen = torch.randn(2, 1, 16, 64, 64) / 4
    with torch.no_grad():
        fitted = decoding.FittedDecoder(seen, layer(seen))
        assert fitted.likeness > 0.99
        assert torch.allclose(fitted(unseen), layer(unseen), atol=0.01)


@pytest.mark.parametrize("kind", ["lcm", "klein"])
def test_every_step_is_told_with_previews_only_for_who_looks(kind, ready):
    for previews in (False, True):
        events = []
        ready(kind).loaded._next_preview = 0
        list(ready(kind).draw(THREE, Watch(events.append, previews=previews)))
        fractions = [event.fraction for event in events if "step" in event.message]
        assert fractions == pytest.approx([step / 12 for step in range(1, 13)])
        assert any(event.preview for event in events) == previews


@pytest.mark.parametrize(("value", "cause"), [(float("nan"), "NaN"), (-1.0, "black frame"), (0.0, "blank frame")])
def test_a_black_or_nan_frame_is_a_fault(value, cause, ready, hook):
    generator = ready("lcm")
    hook(generator.loaded.pipeline.vae.decoder, lambda _, __, out: torch.full_like(out, value))
    with pytest.raises(CriticError, match=cause):
        finished(generator)
    with pytest.raises(CriticError, match=cause):
        next(generator.draw(THREE, Watch())).finish()


def test_one_bad_seed_leaves_the_others(ready, hook):
    generator, spoil = ready("sdxs"), iter([1, float("nan"), 1])
    hook(generator.loaded.pipeline.unet, lambda _, __, out: (out[0] * next(spoil),))
    assert [draft.seed for draft in generator.draw(THREE, Watch())] == [5, 9]


def test_a_flow_models_preview_shows_where_the_image_is_heading_and_not_its_noise(ready, hook):
    """With a constant answer from the denoiser the path is straight, so the forecast must be the end itself."""
    pipeline, forecasts = ready("klein").loaded.pipeline, []
    hook(pipeline.transformer, lambda _, __, out: (torch.ones_like(out[0]),))
    arguments = {"prompt": "a fox", "width": 128, "height": 128} | STOCK["klein"]
    final = sampling.denoise(pipeline, arguments, [7], lambda done, steps, forecast: forecasts.append(forecast))
    assert torch.allclose(forecasts[1].cpu(), final, atol=1e-3)
