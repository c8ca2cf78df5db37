"""The `comfyui` generator: the designer's own workflow, on their own ComfyUI."""

from critic.generators.comfyui.generator import ComfyGenerator

__all__ = ["ComfyGenerator"]
