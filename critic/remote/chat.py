"""One structured answer from a chat model. Chat Completions is the endpoint that all compatible servers share."""

import json
import re
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from critic.errors import CriticError
from critic.records import Record, first_fault
from critic.remote.prices import most_text_tokens
from critic.remote.server import Server
from critic.watch import Watch

Answer = TypeVar("Answer", bound=BaseModel)
# Tokens that a model may spend before it answers. vLLM refuses a limit that its context cannot hold.
OPENAI_THINKING, OTHER_THINKING = 4000, 1500
FRAMING = 200  # Tokens that a server wraps around the messages.


class Choice(Record):
    finish_reason: str | None = None
    content: str | None = Field(default=None, validation_alias=AliasPath("message", "content"))
    refusal: str | None = Field(default=None, validation_alias=AliasPath("message", "refusal"))
    # As LM Studio and Ollama each name it.
    reasoning: str | None = Field(
        default=None,
        validation_alias=AliasChoices(AliasPath("message", "reasoning_content"), AliasPath("message", "reasoning")),
    )


class Completion(Record):
    choices: list[Choice] = Field(min_length=1)


@dataclass(frozen=True)
class Chat:
    server: Server
    instructions: str
    text: str
    schema: dict[str, Any]
    answer_tokens: int
    image_tokens: int = 0

    def worst_cost(self) -> float:
        sent = most_text_tokens(self.instructions + self.text + json.dumps(self.schema)) + FRAMING
        return self.server.price.of(sent, self.image_tokens, self._limit)

    def send(self, record: type[Answer], watch: Watch, image_url: str | None = None) -> Answer:
        image = [{"type": "image_url", "image_url": {"url": image_url}}] if image_url else []
        body: dict[str, Any] = {
            "model": self.server.model,
            "messages": [
                {"role": "system", "content": self.instructions},
                {"role": "user", "content": [*image, {"type": "text", "text": self.text}]},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": self.schema},
            },
        }
        # OpenAI's reasoning models refuse `temperature` and `max_tokens`; Ollama knows no other limit.
        if self.server.openai_model:
            body |= {"max_completion_tokens": self._limit, "store": False}
        else:
            body |= {"max_tokens": self._limit, "temperature": 0}
        reply = self._order(body, watch)
        try:
            return record.model_validate_json(self._content(reply))
        except ValidationError as error:
            raise self.server.unusable(f"cannot be used ({first_fault(error)})") from None

    def _order(self, body: dict[str, Any], watch: Watch) -> object:
        """A local model is asked not to think, where its server takes that."""
        effort: dict[str, Any] = {"reasoning_effort": "none"} if self.server.takes_effort else {}
        try:
            return self.server.order(
                lambda api: api.chat.completions.with_raw_response.create(**body | effort),
                self.worst_cost(),
                watch,
                cheap=True,
            )
        except CriticError as error:
            if not (effort and re.search(r"refused by .*(reasoning|effort|think|'low')", str(error))):
                raise
        self.server.takes_effort = False
        return self._order(body, watch)

    @property
    def _limit(self) -> int:
        return self.answer_tokens + (OPENAI_THINKING if self.server.openai_model else OTHER_THINKING)

    def _content(self, reply: object) -> str:
        try:
            choice = Completion.model_validate(reply).choices[0]
        except ValidationError:
            raise self.server.unusable("is no chat answer. Check the base URL") from None
        if choice.refusal or choice.finish_reason == "content_filter":
            raise self.server.unusable(f"is a refusal: {choice.refusal or 'a content filter withheld it'}")
        if choice.finish_reason == "length":
            thought = choice.reasoning or "<think>" in (choice.content or "")
            why = ", since the model spent its tokens thinking. Choose its instruct build" if thought else ""
            raise self.server.unusable(f"was cut off before its end{why}")
        # Servers that do not enforce the schema let a model think aloud first, or fence its JSON.
        # LM Studio takes the whole of a thinking model's JSON for its thoughts.
        text = (choice.content or "").rpartition("</think>")[2].strip() or (choice.reasoning or "").strip()
        if found := re.fullmatch(r"(?:```\w*\s*)?(\{.*?)(?:```)?", text, re.DOTALL):
            return found[1]
        raise self.server.unusable(f"is not the JSON that was asked for: {text or 'it is empty'}")
