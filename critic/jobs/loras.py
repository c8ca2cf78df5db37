"""The LoRAs that a guideline names in its front matter."""

import re
from typing import Any

from pydantic import ValidationError

from critic.backend import Backend, Lora
from critic.errors import InputError
from critic.generators import generator_name
from critic.guideline import Guideline
from critic.guideline.front_matter import read_fields
from critic.records import first_fault
from critic.workspace.catalog import inside

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def with_loras(backend: Backend, guideline: Guideline) -> Backend:
    """The generator with the guideline's LoRAs, if it takes LoRAs and was given none of its own."""
    named = read_fields(guideline.text).get("loras")
    if not named or backend.lora or generator_name(backend) != "diffusers":
        return backend
    loras = [_lora(entry, guideline) for entry in (named if isinstance(named, list) else [named])]
    return backend.replace(lora="\n".join(map(str, loras)))


def _lora(entry: Any, guideline: Guideline) -> Lora:
    try:
        lora = Lora.model_validate({"source": entry} if isinstance(entry, str) else entry, extra="forbid")
    except ValidationError as error:
        raise InputError(f"A LoRA in the guideline's front matter is wrong at {first_fault(error)}.") from error
    if HUB_ID.fullmatch(lora.source) and not lora.source.lower().endswith(".safetensors"):
        return lora
    return lora.replace(source=str(inside(guideline.folder, lora.source)))
