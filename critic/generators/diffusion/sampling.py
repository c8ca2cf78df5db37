"""One run of a pipeline's denoising loop, watched through its own callback."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

# Told the steps done, the steps in all, and the first image's latents for a preview, if they show anything yet.
OnStep = Callable[[int, int, Tensor | None], None]


class _Denoised(Exception):
    """Leaves the pipeline after its last step, with the latents before each pipeline's own way of scaling them."""


def accepted(function: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: arguments[name] for name in inspect.signature(function).parameters if name in arguments}


def noise_sources(seeds: Sequence[int]) -> list[torch.Generator]:
    """One for each image, so that its place in a batch changes nothing; on the CPU, so that the device does not."""
    return [torch.Generator().manual_seed(seed % 2**64) for seed in seeds]


def denoise(pipeline: Any, arguments: Mapping[str, Any], seeds: Sequence[int], on_step: OnStep) -> Tensor:
    """The images' final latents, on the CPU."""
    earlier: Tensor | None = None

    def after_step(_: Any, index: int, timestep: Tensor, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
        nonlocal earlier
        done, steps, scheduler = index + 1, pipeline.num_timesteps, pipeline.scheduler
        latents = _as_cells(tensors["latents"], arguments["height"] // pipeline.vae_scale_factor, scheduler)
        if done == steps:
            on_step(done, steps, None)
            raise _Denoised(latents.cpu())
        on_step(done, steps, _forecast(scheduler, earlier, latents[:1], done / steps))
        earlier = latents[:1]
        return tensors

    call = {"generator": noise_sources(seeds), "num_images_per_prompt": len(seeds), "callback_on_step_end": after_step}
    try:
        pipeline(**accepted(pipeline.__call__, arguments), **call)
    except _Denoised as denoised:
        return denoised.args[0]
    raise RuntimeError("the pipeline ended before its last step")


def _forecast(scheduler: Any, earlier: Tensor | None, latents: Tensor, share_done: float) -> Tensor | None:
    """A flow model's last two latents point at its image. Other latents show one once they are half denoised."""
    if type(scheduler).__name__ != "FlowMatchEulerDiscreteScheduler":
        return latents if share_done > 0.5 else None
    before, now = scheduler.sigmas[scheduler.step_index - 1 : scheduler.step_index + 1].tolist()
    return None if earlier is None else latents + (latents - earlier) * now / (before - now)


def _as_cells(latents: Tensor, rows: int, scheduler: Any) -> Tensor:
    if latents.ndim == 3:  # FLUX.2 works on a list of patches, each of 2 by 2 cells.
        return functional.pixel_shuffle(latents.transpose(1, 2).unflatten(2, (rows // 2, -1)), 2)
    return latents / scheduler.config.sigma_data if type(scheduler).__name__ == "SCMScheduler" else latents
