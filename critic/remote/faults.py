"""What a failed request means: in plain words, whether it may be sent again, and whether it may have been paid for."""

import re
from dataclasses import dataclass
from typing import Literal

import httpx2
import openai

from critic.errors import CriticError, UnavailableError

OUT_OF_CREDIT = r"quota|credit|billing|(spend|usage).*limit"
MODERATION = r"moderation|content_policy|content_filter"
UNKNOWN_MODEL = r"model_not_found|\bmodel [`'\"].*(not found|not exist)"
GATEWAY_STATUSES = (408, 502, 504, 524)  # A proxy gave up, while the work may have gone on behind it.
UNSENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)


@dataclass(frozen=True)
class Failure:
    kind: Literal["unreachable", "lost", "rate_limit", "failed", "key", "credit", "model", "refused"]
    error: CriticError
    wait: float = 0.0  # The seconds that the server asked for.


def redact(text: str, key: str) -> str:
    """A server's words on one short line, less any word that holds the key or a part of it."""
    pieces = {key[start : start + 8] for start in range(max(len(key) - 7, 1))} - {""}
    words = text[:2000].split()[:60]
    secret = (re.search(r"\bsk-|\*{3}", word) or any(piece in word for piece in pieces) for word in words)
    return " ".join("[key]" if hidden else word for word, hidden in zip(words, secret, strict=True))[:300].rstrip(".")


def diagnose(error: openai.APIError, server: str, model: str, key: str, key_source: str) -> Failure:
    if isinstance(error.__cause__, UNSENT):
        return Failure("unreachable", UnavailableError(f"Cannot reach {server}. Check the address and the connection."))
    if not isinstance(error, openai.APIStatusError) or error.status_code in GATEWAY_STATUSES:
        slow = isinstance(error, openai.APITimeoutError | openai.APIStatusError)
        what = "timed out" if slow else "was cut off"
        advice = "It was not sent again, since it may have been charged."
        return Failure("lost", CriticError(f"The request to {server} {what}. {advice}"))

    status, code, said = error.status_code, f"{error.code} {error.type}", _said(error)
    quoted = f": {redact(said, key)}." if said else "."
    if status == 402 or re.search(OUT_OF_CREDIT, code):
        return Failure(
            "credit", UnavailableError(f"The account at {server} is out of credit or over its spending limit.")
        )
    if re.search(MODERATION, code):
        message = f"The request was blocked by moderation at {server}. Reword the brief, or change the pictures sent."
        return Failure("refused", CriticError(message))
    if status == 429:
        message = f"The rate limit at {server} has not lifted. Try again later."
        return Failure("rate_limit", UnavailableError(message), _asked_wait(error.response.headers))
    if status == 503 and "overloaded" in code:  # The work was not begun, so it waits its turn as at a rate limit.
        message = f"There is still too much demand at {server}. Try again later."
        return Failure("rate_limit", UnavailableError(message), _asked_wait(error.response.headers))
    if status == 401 and "scope" not in said:
        message = f"The key was refused by {server}. Check" if key else f"A key is needed for {server}. Set"
        return Failure("key", UnavailableError(f"{message} {key_source}."))
    if re.search(UNKNOWN_MODEL, f"{code} {said}"):
        return Failure("model", UnavailableError(f"The model {model} is not available at {server}. Name another."))
    if status in (401, 403):
        return Failure("refused", UnavailableError(f"Access was denied by {server}{quoted}"))
    if status in (404, 405, 501):
        message = f"This kind of request is not served by {server} (HTTP {status}). A base URL usually ends in /v1."
        return Failure("refused", UnavailableError(message))
    if status >= 500:
        return Failure("failed", CriticError(f"The request failed at {server} (HTTP {status}){quoted}"))
    return Failure("refused", CriticError(f"The request was refused by {server}{quoted}"))


def _said(error: openai.APIStatusError) -> str:
    """The server's own message. An HTML error page has none worth showing."""
    body = error.body
    said = str((body.get("message") or body.get("detail") or "") if isinstance(body, dict) else body or "")
    return "" if said.startswith("<") else said


def _asked_wait(headers: httpx2.Headers) -> float:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * seconds
    return 0.0
