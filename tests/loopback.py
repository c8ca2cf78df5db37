"""A real HTTP server on 127.0.0.1 that answers like OpenAI, and refuses what OpenAI refuses.

    with Loopback(latency=1.0) as server:
        generator = OpenAIGenerator(server.backend())       # Or, for a subprocess: env=os.environ | server.environ
        server.script(OUT_OF_CREDIT)                         # The next paid request meets this.
        server.verdict = lambda question, image: 1           # From 1 (no) to 5 (yes), for the question as worded.
        server.paint = lambda call: Image.new("RGB", call.size, "teal")
        server.orders                                        # The paid requests that arrived.

With `compatible=True` it is like Ollama instead: no key, any model, and only `max_tokens` as a limit.
"""

import base64
import contextlib
import io
import json
import re
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image, ImageDraw

from critic.backend import Backend

KEY = "sk-CANARY-0123456789abcdef"
IMAGE_MODELS = {"gpt-image-2.6-flare", "gpt-image-2.6-sunburst"}
CHAT_MODELS = {"gpt-6.1-terra", "gpt-6-luna"}
IMAGE_FIELDS = {"model", "prompt", "n", "size", "quality", "output_format", "background", "moderation", "complexity"}
CHAT_FIELDS = {"model", "messages", "response_format", "max_completion_tokens", "store", "reasoning_effort"}
IMAGE_USAGE = {"input_tokens": 100, "input_tokens_details": {"text_tokens": 100}, "output_tokens": 1000}
CHAT_USAGE = {"prompt_tokens": 1000, "completion_tokens": 200}
IMAGE_COST, CHAT_COST = 0.0305, 0.002  # What that usage comes to with the default models, for one image or one answer.


@dataclass
class Reply:
    """A scripted answer. With no body it is the normal one, after the delay; status 0 drops the connection."""

    status: int = 200
    body: object = None
    headers: dict = field(default_factory=dict)
    delay: float = 0.0


def fault(status, code=None, message="Refused.", **headers):
    error = {"message": message, "type": "invalid_request_error", "code": code, "param": None}
    return Reply(status, {"error": error}, {name.replace("_", "-"): str(value) for name, value in headers.items()})


def chat(content, finish_reason="stop", refusal=None, usage=CHAT_USAGE):
    text = json.dumps(content) if isinstance(content, dict) else content
    message = {"role": "assistant", "content": text, "refusal": refusal}
    return Reply(body={"choices": [{"index": 0, "finish_reason": finish_reason, "message": message}], "usage": usage})


def delivery(*images, usage=IMAGE_USAGE):
    data = []
    for image in images:
        image.save(png := io.BytesIO(), "PNG", compress_level=1)
        data.append({"b64_json": base64.b64encode(png.getvalue()).decode()})
    return Reply(body={"created": 0, "data": data, "usage": usage})


def rate_limit(seconds):
    return fault(429, "rate_limit_exceeded", "Rate limit reached.", retry_after=seconds)


MODERATED = fault(400, "moderation_blocked", "Your request was rejected by the safety system.")
OUT_OF_CREDIT = fault(429, "insufficient_quota", "You exceeded your current quota.")
DROPPED = Reply(status=0)


@dataclass
class Call:
    path: str
    headers: dict  # With names in lower case.
    body: dict
    images: list  # Uploaded for an edit, or shown to the judge.
    mask: Image.Image | None
    time: float

    @property
    def size(self):
        return tuple(map(int, self.body.get("size", "1024x1024").split("x")))

    @property
    def parts(self):
        contents = [message["content"] for message in self.body.get("messages", [])]
        return [part for each in contents for part in ([{"text": each}] if isinstance(each, str) else each)]

    @property
    def text(self):
        return self.body.get("prompt") or "\n".join(part["text"] for part in self.parts if "text" in part)

    @property
    def questions(self):
        return re.findall(r"^Question \d+\. (.*)$", self.text, re.MULTILINE)


def disc(call):
    image = Image.new("RGB", call.size, "#FBF3E4")
    ImageDraw.Draw(image).circle((image.width / 2, image.height / 2), min(image.size) / 3, "#1F6F6B")
    return image


def agreeable(question, image):
    """The image shows its brief and has every look, and holds none of the things that it is searched for."""
    return 1 if question.startswith("Is this visible") else 5


class Refusal(Exception):
    def __init__(self, message, status=400, code="invalid_value"):
        self.reply = fault(status, code, message)


def require(condition, *refusal):
    if not condition:
        raise Refusal(*refusal)


class Loopback(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, *, latency=0.0, compatible=False, key=None, per_second=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.latency, self.compatible, self.per_second = latency, compatible, per_second
        self.key = key or (None if compatible else KEY)
        self.paint, self.verdict = disc, agreeable
        self.calls, self.models = [], []
        self._script, self._admitted = deque(), deque()
        self._lock, self._closed = threading.Lock(), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self.shutdown()
        self.server_close()

    @property
    def environ(self):
        """The variables that make this server stand in for OpenAI itself."""
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": self.key}

    @property
    def orders(self):
        return [call for call in self.calls if "/models" not in call.path]

    def backend(self, **changes):
        return Backend(**{"name": "openai", "base_url": self.url, "api_key": self.key} | changes)

    def script(self, *replies):
        self._script.extend(replies)

    def answer(self, call):
        self.calls.append(call)
        given = call.headers.get("authorization", "").removeprefix("Bearer ")
        require(self.key in (None, given), f"Incorrect API key provided: {given}.", 401, "invalid_api_key")
        if call.path == "/v1/models":
            return Reply(body={"object": "list", "data": [{"id": id} for id in self.models] or None})  # Ollama's null.
        if model := call.path.partition("/v1/models/")[2]:
            self._check_model(model, IMAGE_MODELS | CHAT_MODELS)
            return Reply(body={"id": model, "object": "model", "created": 0, "owned_by": "system"})
        if call.path == "/v1/chat/completions":
            self._check_chat(call)
        else:
            require(call.path in ("/v1/images/generations", "/v1/images/edits"), "Unknown URL.", 404, "unknown_url")
            self._check_images(call)
        reply = self._next()
        self._closed.wait(reply.delay + (self.latency if reply.status == 200 else 0))
        if reply.body is not None or not reply.status:
            return reply
        return self._judged(call) if "messages" in call.body else self._painted(call)

    def _next(self):
        with self._lock:
            now = time.monotonic()
            while self._admitted and self._admitted[0] < now - 1:
                self._admitted.popleft()
            if self.per_second and len(self._admitted) >= self.per_second:
                return rate_limit(round(self._admitted[0] + 1.001 - now, 3))
            self._admitted.append(now)
            return self._script.popleft() if self._script else Reply()

    def _painted(self, call):
        count = int(call.body.get("n", 1))
        usage = {"input_tokens": 100 * count, "output_tokens": 1000 * count}
        usage["input_tokens_details"] = {"text_tokens": 100 * count}
        return delivery(*(self.paint(call) for _ in range(count)), usage=usage)

    def _judged(self, call):
        answers = {}
        for n, question in enumerate(call.questions, 1):
            answers |= {
                f"evidence_{n}": f"Seen for question {n}.",
                f"answer_{n}": self.verdict(question, call.images[0]),
            }
        return chat(answers)

    def _check_model(self, model, known):
        require(self.compatible or model in known, f"The model `{model}` does not exist.", 404, "model_not_found")

    def _check_fields(self, call, known):
        unknown = call.body.keys() - known
        require(self.compatible or not unknown, f"Unknown parameter: {unknown}.", 400, "unknown_parameter")

    def _check_images(self, call):
        editing = call.path.endswith("edits")
        self._check_model(call.body.get("model"), IMAGE_MODELS)
        self._check_fields(call, IMAGE_FIELDS | ({"store", "encrypted_edit_state"} if editing else set()))
        require(1 <= len(call.text) <= 32_000, "The prompt must have 1 to 32,000 characters.")
        require(1 <= int(call.body.get("n", 1)) <= 10, "n must be from 1 to 10.")
        short, long = sorted(call.size)
        require(short % 16 == long % 16 == 0 and long <= min(3840, 3 * short), "Invalid size.")
        require(655_360 <= short * long <= 8_294_400, "Invalid size: the area is out of range.")
        require(not editing or 1 <= len(call.images) <= 16, "An edit takes 1 to 16 images.")
        if call.mask:
            require(call.mask.format == "PNG" and "A" in call.mask.mode, "The mask must be a PNG with alpha.")
            require(call.mask.size == call.images[0].size, "The mask must have the size of the first image.")

    def _check_chat(self, call):
        self._check_model(call.body.get("model"), CHAT_MODELS)
        sampling = {"temperature", "logprobs"} if call.body.get("reasoning_effort") == "none" else set()
        self._check_fields(call, CHAT_FIELDS | sampling)
        _check_strict(call.body["response_format"]["json_schema"]["schema"])


def _check_strict(schema):
    if isinstance(schema, dict) and schema.get("type") == "object":
        require(schema.get("additionalProperties") is False, "Invalid schema: additionalProperties must be false.")
        require(set(schema.get("required", [])) == set(schema["properties"]), "Invalid schema: all must be required.")
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        _check_strict(part)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        try:
            reply = self.server.answer(self._call())
        except Refusal as refusal:
            reply = refusal.reply
        if not reply.status:
            return
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        with contextlib.suppress(ConnectionError):  # A client that timed out has gone.
            self.send_response(reply.status)
            for name, value in (
                {"content-type": "application/json", "content-length": len(data)} | reply.headers
            ).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *_):
        pass

    def _call(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        data = self.rfile.read(int(headers.get("content-length", 0)))
        call = Call(self.path, headers, {}, [], None, time.monotonic())
        if not headers.get("content-type", "").startswith("multipart/"):
            call.body = json.loads(data or "{}")
            urls = [part["image_url"]["url"] for part in call.parts if "image_url" in part]
            call.images = [Image.open(io.BytesIO(base64.b64decode(url.partition(";base64,")[2]))) for url in urls]
            return call
        form = message_from_bytes(
            f"content-type: {headers['content-type']}\r\n\r\n".encode() + data, policy=policy.HTTP
        )
        for part in form.iter_parts():
            name, content = part.get_param("name", header="content-disposition"), part.get_payload(decode=True)
            if not part.get_filename():
                call.body[name] = content.decode()
                continue
            require(part.get_content_type() in ("image/png", "image/jpeg", "image/webp"), "Unsupported mimetype.")
            require(len(content) < (4e6 if name == "mask" else 50e6), "The file is too large.")
            if name == "mask":
                call.mask = Image.open(io.BytesIO(content))
            else:
                call.images.append(Image.open(io.BytesIO(content)))
        return call
