"""One ComfyUI server, which others may be using too."""

import hashlib
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from urllib.parse import quote, urlsplit

import httpx2
from PIL import Image

from critic.errors import CriticError, InputError, UnavailableError
from critic.generators.comfyui import faults
from critic.generators.comfyui.news import News
from critic.generators.received import opened
from critic.images import encode
from critic.watch import Watch

DEFAULT_URL = "http://127.0.0.1:8188"
TIMEOUT, POLL = 30.0, 1.0  # Seconds: for an answer, and between looks at the queue.


class Client:
    def __init__(self, url: str | None) -> None:
        url = (url or DEFAULT_URL).strip()
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
            self._url = httpx2.URL(parts._replace(query="", fragment="").geturl())
        except (ValueError, httpx2.InvalidURL):
            raise InputError(f"ComfyUI's address is not a web address such as {DEFAULT_URL}.") from None
        self.name = f"ComfyUI at {parts.netloc.rpartition('@')[2]}"

    def lacking(self, classes: Iterable[str]) -> list[str]:
        """Those of these kinds of node that are not installed."""
        with self._connected() as http:
            if "system" not in _json(http.get("/system_stats")):
                raise ValueError
            return [name for name in classes if not _json(http.get(f"/object_info/{quote(name, safe='')}"))]

    def upload(self, image: Image.Image) -> str:
        """The name by which a workflow loads it. It goes to the folder that ComfyUI empties when it starts."""
        data = encode(image)
        file = f"style-critic-{hashlib.sha256(data).hexdigest()[:16]}.png", data, "image/png"
        with self._connected() as http:
            return f"{_json(http.post('/upload/image', files={'image': file}, data={'type': 'temp'}))['name']} [temp]"

    def run(self, workflow: dict[str, Any], result: str, watch: Watch) -> Image.Image:
        """The image of the node `result`. However this ends, it leaves no job of ours behind."""
        watch.report(f"Sending the workflow to {self.name}")
        with self._connected() as http, ExitStack() as stack:
            news = News(http, stack, watch)
            reply = http.post("/prompt", json={"prompt": workflow, "client_id": news.client})
            if reply.status_code == httpx2.codes.BAD_REQUEST:
                raise faults.refusal(reply.json(), self.name)
            id = _json(reply)["prompt_id"]
            try:
                record = self._wait(http, news, id, watch)
            except BaseException:
                _cancel(http, id)
                raise
            if fault := faults.failure(record, self.name):
                raise fault
            if not (images := record["outputs"].get(result, {}).get("images")):
                raise CriticError(f"{self.name} finished, but node {result} saved no image.")
            where = {name: images[0][name] for name in ("filename", "subfolder", "type")}
            if not (image := opened(http.get("/view", params=where).raise_for_status().content)):
                raise CriticError(f"What node {result} saved on {self.name} is no PNG, JPEG or WebP image.")
            return image

    def _wait(self, http: httpx2.Client, news: News, id: str, watch: Watch) -> dict[str, Any]:
        """The job's record once it has ended. The queue and the history decide; the socket only brings news."""
        while True:
            running, waiting = _queue(http)  # First, since a job goes from the queue to the history.
            if record := _json(http.get(f"/history/{id}")).get(id):
                return record
            if id not in (*running, *waiting):
                raise CriticError(f"The job is gone from {self.name}: it was removed there, or ComfyUI restarted.")
            if id in waiting and (ahead := len(running) + waiting.index(id)):
                watch.report(f"Waiting in the queue of {self.name}, behind {ahead}")
            until = time.monotonic() + POLL
            while time.monotonic() < until and not news.pass_on(id):
                continue

    @contextmanager
    def _connected(self) -> Iterator[httpx2.Client]:
        # A proxy from the environment cannot reach this machine's own address.
        here = self._url.host in ("localhost", "127.0.0.1", "::1")
        try:
            with httpx2.Client(base_url=self._url, timeout=TIMEOUT, trust_env=not here) as http:
                yield http
        except httpx2.TransportError:
            raise UnavailableError(
                f"Cannot reach {self.name}. Open its desktop app or run `python main.py`, and check the address."
            ) from None
        except httpx2.HTTPStatusError as error:
            status = error.response.status_code
            advice = "Put its login into the address." if status in (401, 403) else "Check the address, and its log."
            raise UnavailableError(f"{self.name} answered with HTTP {status}. {advice}") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise UnavailableError(f"{self.name} does not answer as ComfyUI does. Check the address.") from None


def _json(reply: httpx2.Response) -> Any:
    return reply.raise_for_status().json()


def _queue(http: httpx2.Client) -> tuple[list[str], list[str]]:
    """The ids of the running jobs, and of the waiting ones in their order."""
    queue = _json(http.get("/queue"))
    running, waiting = (sorted(job[:2] for job in queue[f"queue_{part}"]) for part in ("running", "pending"))
    return [id for _, id in running], [id for _, id in waiting]


def _cancel(http: httpx2.Client, id: str) -> None:
    """An older ComfyUI interrupts whatever is running, whichever job is named, so ours must be seen running first."""
    with suppress(httpx2.HTTPError, ValueError, LookupError, TypeError):
        http.post("/queue", json={"delete": [id]})
        if id in _queue(http)[0]:
            http.post("/interrupt", json={"prompt_id": id})
