"""One model on one server, shared by many threads."""

from __future__ import annotations

import json
import math
import os
import random
import re
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pydantic import HttpUrl, ValidationError

from critic.backend import Backend
from critic.errors import CancelledError, CriticError, InputError, UnavailableError
from critic.remote.prices import Price, Role, Usage
from critic.watch import Watch

if TYPE_CHECKING:
    from httpx2 import Request
    from openai import OpenAI

    from critic.remote.faults import Failure

OPENAI_URL = "https://api.openai.com/v1"
TIMEOUT = 300.0  # Seconds, as are the waits.
FIRST_WAIT, LONGEST_WAIT = 0.5, 120.0
# How often each kind of fault is tried again. The doubling waits for a rate limit add up to over a minute.
RETRIES = {"rate_limit": 7, "unreachable": 2, "failed": 2}
PLAIN_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent"}
PLAIN_HEADERS |= {"x-stainless-raw-response"}  # The SDK reads this one back from the request.


class Server:
    def __init__(self, backend: Backend, role: Role) -> None:
        self.model = backend.model or role.default
        self._compatible = bool(backend.base_url)
        # OPENAI_BASE_URL says where OpenAI is, as it does for every program on its SDK, so OpenAI's key goes there.
        self.url = _checked(backend.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL)
        host = urlsplit(self.url).netloc.rpartition("@")[2]
        self._name = "OpenAI" if self.url == OPENAI_URL else f"the server {host}"
        variable = role.key_variable if self._compatible else "OPENAI_API_KEY"
        typed = backend.api_key.get_secret_value().strip() if backend.api_key else ""
        self._key = typed or os.environ.get(variable, "").strip()
        self._key_source = "the key that you entered" if typed else variable
        # OpenAI's models keep their own rules behind a gateway too.
        self.openai_model = not self._compatible or self.model.startswith("gpt-")
        listed = role.prices.get(re.sub(r"-\d{4}-\d\d-\d\d$", "", self.model))
        # Nobody can send a bill without a key.
        self.price = listed or (Price() if self._compatible and not self._key else role.unlisted)
        self._lock = threading.Lock()
        self._client: OpenAI | None = None
        self._prepared = False
        self.takes_effort = not self.openai_model  # Whether it is asked not to think, until it refuses that.
        self._resume_at = 0.0
        self._answered_at = -math.inf

    def prepare(self, watch: Watch) -> None:
        """Try the address, the key and the model for free. Not every server lists its models, or to every key."""
        if not self._prepared:
            outcome = self._send(lambda api: api.models.with_raw_response.retrieve(self.model, timeout=20), (), watch)
            if not isinstance(outcome, bytes) and outcome.kind in ("unreachable", "key", "credit", "model"):
                raise outcome.error
            self._prepared = True

    def models(self) -> list[str]:
        outcome = self._send(lambda api: api.models.with_raw_response.list(timeout=5), (), Watch())
        if not isinstance(outcome, bytes):
            raise outcome.error
        try:
            return sorted(str(model["id"]) for model in json.loads(outcome)["data"] or ())
        except (ValueError, TypeError, KeyError):
            raise UnavailableError(f"What {self._name} lists is no models. A base URL usually ends in /v1.") from None

    def order(self, send: Callable[[OpenAI], Any], worst_cost: float, watch: Watch, *, cheap: bool = False) -> Any:
        """The JSON answer to a paid request, with its cost counted. Only a `cheap` one is sent again after a 5xx."""
        settle = watch.account.reserve(worst_cost)  # It stands if the answer is lost, or the program is killed.
        try:
            outcome = self._send(send, RETRIES.keys() if cheap else ("rate_limit", "unreachable"), watch)
        except (CancelledError, CriticError):  # These come only before a request goes out.
            settle(0)
            raise
        if not isinstance(outcome, bytes):
            if outcome.kind != "lost":
                settle(0)
            raise outcome.error
        try:
            answer = json.loads(outcome)
        except ValueError:
            answer = None
        with suppress(TypeError, KeyError, ValidationError):
            settle(self.price.of_usage(Usage.model_validate(answer["usage"])))
        return answer

    def unusable(self, why: str) -> CriticError:
        from critic.remote.faults import redact

        return CriticError(f"The answer from {self.model} at {self._name} {redact(why, self._key)}.")

    def _send(self, send: Callable[[OpenAI], Any], retried: Collection[str], watch: Watch) -> bytes | Failure:
        import openai

        from critic.remote.faults import diagnose

        client, tries, own_turn = self._connect(), 0, 0.0
        while True:
            self._wait(own_turn, watch)
            try:
                content: bytes = send(client).content
            except openai.APIError as error:
                fault = diagnose(error, self._name, self.model, self._key, self._key_source)
            except UnicodeEncodeError:
                raise InputError("The text to be sent holds a broken character. Type or paste it again.") from None
            else:
                self._answered_at = time.monotonic()
                return content
            if fault.kind not in retried or tries >= RETRIES[fault.kind] or fault.wait > LONGEST_WAIT:
                return fault
            now = time.monotonic()
            with self._lock:
                self._resume_at = max(self._resume_at, now + fault.wait)
            # While others get through, a rate limit is a queue and no reason to give up.
            queued = fault.kind == "rate_limit" and now - self._answered_at < FIRST_WAIT * 2 ** RETRIES[fault.kind]
            own_turn = now + max(fault.wait, FIRST_WAIT * 2**tries) + random.uniform(0, FIRST_WAIT)
            tries = min(tries + 1, 4) if queued else tries + 1

    def _wait(self, own_turn: float, watch: Watch) -> None:
        """A rate limit that one thread has met holds back them all. This is the last place to stop before paying."""
        while (left := max(own_turn, self._resume_at) - time.monotonic()) > 0:
            watch.report(f"Waiting {max(left, 1):.0f} s before asking {self._name} again")
            watch.stop.wait(left)
        watch.report(f"Waiting for {self.model} at {self._name}")

    def _connect(self) -> OpenAI:
        import openai

        if not self._key and not self._compatible:
            raise UnavailableError("There is no key for OpenAI. Set OPENAI_API_KEY, or enter a key in the studio.")
        if not re.fullmatch(r"[ -~]*", self._key):
            raise UnavailableError(f"There are characters in {self._key_source} that no key has. Paste it again.")
        with self._lock:
            self._client = self._client or openai.OpenAI(
                base_url=self.url,
                api_key=self._key or "none",  # Given nothing, the SDK would take OPENAI_API_KEY.
                default_headers={"Authorization": f"Bearer {self._key or 'none'}"} if self._compatible else None,
                timeout=openai.Timeout(TIMEOUT, connect=10),
                max_retries=0,  # The SDK's own retries would order an image again after a timeout.
                http_client=openai.DefaultHttpxClient(event_hooks={"request": [self._strip] * self._compatible}),
            )
        return self._client

    def _strip(self, request: Request) -> None:
        """The SDK makes headers of OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and the like, which are for OpenAI alone."""
        for name in set(request.headers) - PLAIN_HEADERS - ({"authorization"} if self._key else set()):
            del request.headers[name]


def _checked(url: str) -> str:
    try:
        return str(HttpUrl(url.strip())).rstrip("/")
    except ValidationError:
        raise InputError("The base URL is not a web address such as http://localhost:11434/v1.") from None
