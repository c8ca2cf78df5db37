"""Finding LoRAs, and putting them on a pipeline."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from critic import hub
from critic.errors import InputError, first_line
from critic.generators.diffusion.sources import PICKLED, safetensors_file
from critic.watch import Watch


def find_lora(source: str, watch: Watch) -> Path:
    path = Path(source).expanduser()
    if path.suffix.lower() in (".safetensors", *PICKLED):
        return safetensors_file(path, "LoRA")
    folder = hub.fetch(source, watch)
    files = list(folder.glob("*.safetensors"))
    if len(files) != 1:
        raise InputError(f"{folder} holds {len(files)} .safetensors files: give the path of the LoRA that you want.")
    return files[0]


def apply_loras(pipeline: Any, loras: Sequence[tuple[Path, float]], *, merge: bool) -> None:
    """Merged into the weights, they cost nothing at each step. In 4-bit weights they would be rounded away."""
    names = [f"lora{number}" for number in range(len(loras))]
    for name, (file, _) in zip(names, loras, strict=True):
        try:
            pipeline.load_lora_weights(str(file.parent), weight_name=file.name, adapter_name=name, use_safetensors=True)
        except Exception as error:  # Each format's converter fails in its own way.
            raise InputError(f"The LoRA {file.name} does not suit this model: {first_line(error)}.") from error
        if not any(name in held for held in pipeline.get_list_adapters().values()):
            raise InputError(f"The LoRA {file.name} changes no layer of this model, so it was made for another.")
    pipeline.set_adapters(names, [strength for _, strength in loras])
    if merge:
        pipeline.fuse_lora(adapter_names=names)
        pipeline.unload_lora_weights()
