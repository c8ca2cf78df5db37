"""Model ids and prices, and what an answer cost."""

from importlib.resources import files
from typing import Self

import yaml
from pydantic import AliasChoices, AliasPath, Field, NonNegativeInt, model_validator

from critic.records import Record


class Usage(Record):
    """Tokens, as the image and the chat endpoints each report them."""

    input_tokens: NonNegativeInt = Field(validation_alias=AliasChoices("input_tokens", "prompt_tokens"))
    output_tokens: NonNegativeInt = Field(validation_alias=AliasChoices("output_tokens", "completion_tokens"))
    # Without this detail, all input is counted at the images' price, which is the higher.
    text_tokens: NonNegativeInt = Field(default=0, validation_alias=AliasPath("input_tokens_details", "text_tokens"))
    written: NonNegativeInt | None = Field(
        default=0, validation_alias=AliasPath("prompt_tokens_details", "cache_write_tokens")
    )
    cached: NonNegativeInt | None = Field(
        default=0, validation_alias=AliasPath("prompt_tokens_details", "cached_tokens")
    )

    @model_validator(mode="after")
    def _counted(self) -> Self:
        if not self.input_tokens + self.output_tokens:
            raise ValueError("servers that do not count tokens report zeros")
        return self


class Price(Record):
    """US dollars for a million tokens."""

    text_in: float = 0
    image_in: float = 0
    out: float = 0
    cache_write: float = 1  # This and the next multiply the price of input.
    cache_read: float = 1

    def of(self, text_tokens: float, image_tokens: float, output_tokens: float) -> float:
        """At worst, all input is written to the cache."""
        given = (text_tokens * self.text_in + image_tokens * self.image_in) * self.cache_write
        return (given + output_tokens * self.out) / 1e6

    def of_usage(self, usage: Usage) -> float:
        given = usage.text_tokens * self.text_in + max(usage.input_tokens - usage.text_tokens, 0) * self.image_in
        cached = min(usage.cached or 0, usage.input_tokens)
        given += ((usage.written or 0) * (self.cache_write - 1) + cached * (self.cache_read - 1)) * self.image_in
        return (given + usage.output_tokens * self.out) / 1e6


class Role(Record):
    """What a server is used for."""

    default: str
    key_variable: str  # Where the key for a base URL is kept.
    unlisted: Price
    prices: dict[str, Price]


def most_text_tokens(text: str) -> int:
    """No token is shorter than a byte."""
    return len(text.encode(errors="replace"))


def most_image_tokens(size: tuple[int, int]) -> int:
    """A token for each 16-pixel patch. Small images are scaled up first."""
    return max(size[0] * size[1] // 256, 2500)


_ROLES = yaml.safe_load(files(__package__).joinpath("models.yaml").read_bytes())
GENERATOR, JUDGE = Role(**_ROLES["generator"]), Role(**_ROLES["judge"])
