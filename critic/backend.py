"""A user's choice of generator or judge."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_serializer

from critic.records import Record, valid

LORA = re.compile(r"(?P<source>.+?)(?::(?P<strength>[-+]?[\d.,]*)(?::(?P<trigger>.*))?)?")


class Lora(Record):
    source: str = Field(pattern=r"^[^\p{Cc}\p{Zl}\p{Zp}]+$")  # A file, a folder or a Hugging Face id.
    strength: float = Field(default=1, ge=-4, le=4)
    trigger: str = Field(default="", max_length=200)

    def __str__(self) -> str:
        return f"{self.source}:{self.strength:g}:{' '.join(self.trigger.split())}"


class Backend(Record):
    name: str
    model: str | None = None  # None takes the back end's default.
    base_url: str | None = None
    lora: str | None = None  # One on each line, as SOURCE[:STRENGTH[:TRIGGER WORDS]].
    workflow: str | None = None  # The path of a ComfyUI workflow.
    prompt_node: str | None = None  # The id of its node that takes the prompt, where that is not plain.
    # A key typed into the studio. It outranks the environment's, and is left out of all that is stored.
    api_key: SecretStr | None = Field(default=None, exclude=True, repr=False)

    @property
    def loras(self) -> list[Lora]:
        lines = filter(None, (LORA.fullmatch(line.strip()) for line in (self.lora or "").splitlines()))
        return [
            valid(Lora, **{name: part.strip() for name, part in line.groupdict().items() if part}) for line in lines
        ]

    @property
    def server(self) -> str:
        """Who is sent the work, which is nobody for a back end inside this program."""
        if not self.base_url:
            return {"openai": "OpenAI", "comfyui": "localhost"}.get(self.name, "")
        with suppress(ValueError):  # It may be half typed.
            if host := urlsplit(self.base_url if "//" in self.base_url else f"//{self.base_url}").hostname:
                return host
        return "the server that you named"

    @field_serializer("base_url")
    def _without_password(self, url: str | None) -> str | None:
        return url and re.sub(r"(^|//)[^/]*@", r"\1", url)
