"""What the tests of the diffusers generator share. They run real pipeline classes with tiny random weights."""

from dataclasses import replace
from unittest import mock

import diffusers
import numpy as np
import torch
from PIL import Image

from critic import hardware
from critic.backend import Backend
from critic.generators.diffusion import DiffusionGenerator, sources
from critic.generators.diffusion.planning import Part
from critic.generators.protocol import DrawRequest
from critic.watch import Watch
from tests import tiny_pipelines

# What a user of plain diffusers would pass for each kind.
STOCK = {
    "sdxs": {"num_inference_steps": 1, "guidance_scale": 0},
    "lcm": {"num_inference_steps": 4, "guidance_scale": 8.5},
    "klein": {"num_inference_steps": 4, "guidance_scale": 1},
    "sana_sprint": {"use_resolution_binning": False},
    "z_image": {"num_inference_steps": 8, "guidance_scale": 0},
    "sd": {"num_inference_steps": 25},
    "sdxl_turbo": {"num_inference_steps": 4, "guidance_scale": 0},
    "unlisted": {},
}
SEVERAL_STEPS = ["lcm", "klein", "sana_sprint", "z_image", "sd", "sdxl_turbo"]
ONE = DrawRequest(brief="a fox", prompt="a fox", seeds=(7,))
THREE = replace(ONE, seeds=(5, 7, 9))
PHOTO = Image.merge("RGB", [Image.radial_gradient("L"), Image.linear_gradient("L"), Image.new("L", (256, 256), 90)])
PHOTO = PHOTO.resize((150, 110))


def prepared(model, lora=None, *, precision="float32", batch=1, compile_after=60, **changes):
    """A generator whose plan has these changes."""

    def plan_for(*arguments):
        plan, source = sources.plan_for(*arguments)
        parts = dict.fromkeys(("denoiser", "text"), Part(precision=precision)) if precision else {}
        return plan.replace(**parts | {"tiled": False, "megapixels": int(batch > 1)} | changes), source

    generator = DiffusionGenerator(Backend(name="diffusers", model=str(model), lora=lora), compile_after=compile_after)
    with mock.patch("critic.generators.diffusion.generator.plan_for", plan_for):
        generator.prepare(Watch())
    return generator


def finished(generator, request=ONE):
    return [draft.finish() if draft.finish else draft.image for draft in generator.draw(request, Watch())]


def distance(one, other):
    return np.abs(np.asarray(one, int) - np.asarray(other, int)).max()


def likeness(one, other):
    return np.corrcoef(np.ravel(one), np.ravel(other))[0, 1]


def stock_image(model, **options):
    pipeline = diffusers.DiffusionPipeline.from_pretrained(model).to(hardware.device())
    side = tiny_pipelines.SIDE
    generator = torch.Generator().manual_seed(7)
    return pipeline(prompt="a fox", width=side, height=side, generator=generator, **options).images[0]
