"""The studio: a Gradio app over the jobs, with the state of its own windows."""

from critic.studio.server import launch

__all__ = ["launch"]
