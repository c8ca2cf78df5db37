"""Keeping Gradio quiet while nothing happens. It has no public setting for either of these, so tests hold them."""

from functools import cache

import gradio as gr
from gradio.routes import templates
from jinja2 import ChoiceLoader, DictLoader

PAGE = "frontend/index.html"
# The stopwatch of its loading screen is never stopped, and would ask for sixty frames a second for good.
NO_STOPWATCH = r"""<script>
{
  const nextFrame = window.requestAnimationFrame;
  window.requestAnimationFrame = (draw) => (/performance\.now\(\).{0,12}\/1e3/.test(draw) ? 0 : nextFrame(draw));
}
</script>"""


def let_rest(blocks: gr.Blocks) -> None:
    # Its queue is never used, and would look for work a thousand times a second.
    blocks._queue.sleep_when_free = blocks._queue.progress_update_sleep_when_free = 10
    _stop_the_stopwatch()


@cache
def _stop_the_stopwatch() -> None:
    """The script must run before Gradio's own, and so cannot go in with `head`."""
    loader = templates.env.loader
    assert loader
    page = loader.get_source(templates.env, PAGE)[0].replace("<head>", f"<head>{NO_STOPWATCH}", 1)
    templates.env.loader = ChoiceLoader([DictLoader({PAGE: page}), loader])
