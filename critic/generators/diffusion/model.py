"""A loaded model, and the pieces of work that it can do."""

import copy
import functools
import inspect
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from importlib.util import find_spec
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from critic import devices
from critic.errors import CancelledError, CriticError, first_line
from critic.generators.diffusion import sampling
from critic.generators.diffusion.attention import BlockedAttention
from critic.generators.diffusion.decoding import Decoder, checked, to_image
from critic.generators.diffusion.drawing import Drawing
from critic.generators.diffusion.loading import sibling
from critic.generators.diffusion.planning import Plan
from critic.generators.diffusion.presets import Recipe
from critic.watch import Watch

PREVIEW_SHARE = 0.1  # The most of the time that previews may take.


class Model:
    def __init__(self, pipeline: Any, recipe: Recipe, plan: Plan, tiny: Any, compile_after: float) -> None:
        self.pipeline, self.recipe, self.plan = pipeline, recipe, plan
        self.decoder = Decoder(getattr(pipeline, "vae", None), tiny)
        self._parts = {name: part for name, part in pipeline.components.items() if isinstance(part, torch.nn.Module)}
        self._denoiser: Any = self._parts.get("unet", self._parts.get("transformer"))
        self._pipelines = {recipe.pipeline: pipeline} | {
            name: sibling(pipeline, name) for name in (recipe.edit_pipeline, recipe.mask_pipeline) if name
        }
        self._tokenizer = copy.deepcopy(pipeline.tokenizer)  # The pipeline changes its own while it works.
        self._embed = functools.lru_cache(maxsize=16)(self._encode)
        self._lock = threading.Lock()
        self._until_compile, self._compiled = compile_after, False
        self._next_preview = 0.0
        self._modules = [part for part in (*self._parts.values(), tiny) if part is not None]
        for part in self._modules:
            if plan.device != "mps" and type(part).__name__.startswith(("UNet", "AutoencoderKL", "AutoencoderTiny")):
                part.to(memory_format=torch.channels_last)
        slow_kernel = plan.device == "cpu" and not torch.cpu.get_capabilities().get("amx_tile")
        self._attention = BlockedAttention if slow_kernel and plan.denoiser.precision == "bfloat16" else nullcontext

    @property
    def side(self) -> int:
        """The side of the square that the model was made for."""
        if cells := self._denoiser and self._denoiser.config.get("sample_size"):
            return int(cells * getattr(self.pipeline, "vae_scale_factor", 1))
        return int(getattr(self.decoder.vae, "config", {}).get("sample_size", self.recipe.side))

    def fits(self, prompt: str) -> bool:
        tokenizer = self._tokenizer
        if type(self.pipeline.text_encoder).__name__.startswith("Qwen3"):  # These read the prompt as a chat turn.
            turn = [{"role": "user", "content": prompt}]
            prompt = tokenizer.apply_chat_template(
                turn, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        stated = self._settings.get("max_sequence_length") or tokenizer.model_max_length
        limit = self.recipe.tokens or min(stated, tokenizer.model_max_length)
        return bool(len(tokenizer(prompt, verbose=False).input_ids) <= limit)

    @contextmanager
    def turn(self, watch: Watch) -> Iterator[None]:
        """The model to oneself, for one piece of work."""
        while not self._lock.acquire(timeout=0.2):
            watch.report("Waiting for the generator")

        def heed_stop(*_: object) -> None:
            if watch.stop.is_set():
                raise CancelledError

        try:
            with devices.drawing(self.plan.device), torch.no_grad(), ExitStack() as hooks:
                # On a CPU one step or one decode takes many seconds, so each layer looks for a stop.
                for part in self._modules if self.plan.device == "cpu" else ():
                    for layer in part.modules():
                        if isinstance(layer, torch.nn.Conv2d | torch.nn.Linear):
                            hooks.enter_context(layer.register_forward_pre_hook(heed_stop))
                yield
        except (RuntimeError, ValueError, TypeError) as error:
            raise CriticError(f"The model could not draw this: {first_line(error)}.") from error
        finally:
            self._lock.release()

    def denoise(self, drawing: Drawing, seeds: Sequence[int], watch: Watch) -> Tensor:
        def on_step(done: int, steps: int, forecast: Tensor | None) -> None:
            watch.report(*drawing.progress(seeds, done, steps), self._preview(forecast, watch))

        watch.report(*drawing.progress(seeds))
        embeddings = self._embed(drawing.prompt, drawing.negative)
        with self._attention():
            self._compile_when_due(watch)
            start = time.monotonic()
            arguments = self.recipe.options | drawing.arguments | embeddings
            result = sampling.denoise(self._pipelines[drawing.pipeline], arguments, seeds, on_step)
            self._until_compile -= time.monotonic() - start
        return result

    def draw_whole(self, drawing: Drawing, seed: int, watch: Watch) -> Image.Image:
        """From text to pixels in one call, for a pipeline whose insides we do not know."""

        def after_step(pipeline: Any, index: int, _: Tensor, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
            watch.report(*drawing.progress([seed], index + 1, pipeline.num_timesteps))
            return tensors

        watch.report(*drawing.progress([seed]))
        call = {
            "prompt": drawing.prompt,
            "generator": sampling.noise_sources([seed]),
            "callback_on_step_end": after_step,
        }
        arguments = self.recipe.options | drawing.arguments | call | {"output_type": "pt"}
        pixels = self.pipeline(**sampling.accepted(self.pipeline.__call__, arguments)).images
        return checked(to_image(pixels.float() * 2 - 1))

    @functools.cached_property
    def _settings(self) -> dict[str, Any]:
        """The pipeline's own defaults, with the recipe's over them."""
        parameters = inspect.signature(self.pipeline.__call__).parameters
        return {name: parameter.default for name, parameter in parameters.items()} | self.recipe.options

    def _encode(self, prompt: str, negative: str) -> dict[str, Any]:
        device, dtype = torch.device(self.plan.device), getattr(torch, self.plan.denoiser.precision)
        call = self._settings | {"device": device, "do_classifier_free_guidance": self.recipe.negative_prompt}
        encode = self.pipeline.encode_prompt
        values = encode(**sampling.accepted(encode, call | {"prompt": prompt, "negative_prompt": negative}))
        embeddings = dict(zip(self.recipe.embeddings, values, strict=False))
        if self.recipe.edit == "instruction" and not self.pipeline.config.is_distilled:
            # It is guided away from the empty prompt, which it would encode again for every candidate.
            embeddings["negative_prompt_embeds"] = encode("", device=device)[0]

        def cast(value: Any) -> Any:
            """The text encoder may have another precision than the denoiser."""
            if isinstance(value, list):
                return [cast(each) for each in value]
            return value.to(dtype) if value is not None and value.is_floating_point() else value

        return {name: cast(value) for name, value in embeddings.items()}

    def _preview(self, forecast: Tensor | None, watch: Watch) -> Image.Image | None:
        start = time.monotonic()
        wanted = watch.previews and self.decoder.has_previews and start >= self._next_preview
        if not wanted or forecast is None or not forecast.isfinite().all():
            return None
        image = self.decoder.preview(forecast)
        self._next_preview = start + min((time.monotonic() - start) / PREVIEW_SHARE, 10)
        return image

    def _compile_when_due(self, watch: Watch) -> None:
        denoiser = self._denoiser
        if (
            self.plan.device != "cuda"
            or self._until_compile > 0
            or not (denoiser._repeated_blocks and find_spec("triton"))
        ):
            return
        # Without a C compiler it goes on uncompiled. Each thread has its own copy of this setting.
        torch._dynamo.config.suppress_errors = True
        if not self._compiled:
            watch.report("Compiling the model, once, to draw faster")
            denoiser.compile_repeated_blocks()
            self._compiled = True
