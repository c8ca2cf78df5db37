"""A user's choice of generator or judge."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_serializer

from critic.records import Record


class Backend(Record):
    name: str
    model: str | None = None  # None takes the back end's default.
    base_url: str | None = None
    lora: str | None = None
    # A key typed into the studio. It outranks the environment's, and is left out of all that is stored.
    api_key: SecretStr | None = Field(default=None, exclude=True, repr=False)

    @property
    def server(self) -> str:
        """Who is sent the work, which is nobody for a back end inside this program."""
        if not self.base_url:
            return "OpenAI" if self.name == "openai" else ""
        with suppress(ValueError):  # It may be half typed.
            if host := urlsplit(self.base_url).hostname:
                return host
        return "the server that you named"

    @field_serializer("base_url")
    def _without_password(self, url: str | None) -> str | None:
        return url and re.sub(r"//[^/]*@", "//", url)
