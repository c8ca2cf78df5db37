"""The `diffusers` generator: diffusion models that run on this machine."""

from critic.generators.diffusion.generator import DiffusionGenerator
from critic.generators.diffusion.presets import PRESETS
from critic.generators.diffusion.sources import default_model

__all__ = ["PRESETS", "DiffusionGenerator", "default_model"]
