"""Batches and audits on a Ray cluster. Images travel as bytes, and only the driver writes the workspace."""

import logging
import os
import socket
import tempfile
import threading
from collections import ChainMap, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from critic.backend import Backend
from critic.critique import Critic, Standard
from critic.errors import CriticError, UnavailableError
from critic.files import read_bytes
from critic.generators import ready_generator
from critic.images import MAX_FILE_MB, Picture
from critic.jobs.request import Request
from critic.jobs.runs import Player
from critic.jobs.setup import Setup
from critic.judges.references import References
from critic.money import Account
from critic.refine import Attempt, Loop, Noted, Stopped, worst_cost
from critic.refine.records import worth_keeping
from critic.watch import Watch
from critic.workspace.images import Images

RETRIES = 3  # Of work whose worker died.
CORES_PER_WORKER = 4  # Each worker holds its own models, so one for every core would run out of memory.


@dataclass(frozen=True)
class Parcel:
    name: str
    data: bytes

    @classmethod
    def of(cls, path: Path | str) -> "Parcel":
        return cls(Path(path).name, read_bytes(Path(path), MAX_FILE_MB))

    def open(self, folder: str) -> Picture:
        path = Path(tempfile.mkdtemp(dir=folder), self.name)
        path.write_bytes(self.data)
        return Picture(path)


@dataclass(frozen=True)
class PackedStandard:
    standard: Standard
    approved: list[Parcel]
    rejected: list[Parcel]

    @classmethod
    def of(cls, standard: Standard) -> "PackedStandard":
        approved, rejected = (
            [Parcel.of(p.path) for p in side] for side in (standard.references.approved, standard.references.rejected)
        )
        return cls(replace(standard, references=References()), approved, rejected)

    def open(self, folder: str) -> Standard:
        approved, rejected = (tuple(parcel.open(folder) for parcel in side) for side in (self.approved, self.rejected))
        return replace(self.standard, references=References(approved, rejected))


def player(address: str) -> tuple[Player, int]:
    """What plays a batch's rows on the cluster, and how many to give it at once."""
    ray, shape, workers = _connect(address)
    task = ray.remote(max_retries=0, max_calls=0, **shape)(_loop)
    proving = threading.Lock()  # The first row does the work, and the others find it in the cache.

    def play(setup: Setup, earlier: list[Attempt], last: int, watch: Watch) -> Iterator[Noted | Stopped]:
        with proving:
            standard = judge_ahead(address, setup, {}, watch)[0]
        request = setup.request.replace(generator=setup.generator)
        heard = {(attempt.number, attempt.seed): attempt for attempt in earlier}
        pricing = standard, setup.paid_generator, setup.critic
        for _ in range(RETRIES + 1):
            earlier = worth_keeping([attempt for attempt in heard.values() if not attempt.draft])
            # Workers cannot write the ledger, so all that the row can cost is reserved before it is sent.
            limit = max(min(worst_cost(request, earlier, *pricing), watch.account.left), 0)
            settle, spent = watch.account.reserve(limit), 0.0
            in_flight = worst_cost(request.replace(attempts=1), [], *pricing)
            sent = [(attempt, Parcel.of(attempt.critique.image)) for attempt in earlier]
            known = [setup.critic.known(Picture(each.critique.image), standard, request.brief) for each in earlier]
            stream = task.remote(request, PackedStandard.of(standard), sent, dict(ChainMap(*known)), last, limit)
            try:
                for event, data, spent in map(ray.get, stream):  # noqa: B007 - `spent` is settled below.
                    if isinstance(event, Stopped):
                        in_flight = 0
                        break
                    heard[event.number, event.seed] = event = event.at(str(setup.workspace.images.add(data).path))
                    yield Noted(event, standard)
                    if watch.stop.is_set():
                        event = Stopped("cancelled")
                        break
                ray.cancel(stream)
            except ray.exceptions.RayError as error:
                cause = type(error).__name__
                continue
            finally:
                settle(min(spent + in_flight, max(limit, spent)))
            yield event
            return
        yield Stopped("error", CriticError(f"This row's worker failed {RETRIES + 1} times ({cause})."))

    return play, workers


def judge_ahead(
    address: str, setup: Setup, images: Mapping[int, tuple[Picture, str]], watch: Watch
) -> tuple[Standard, dict[int, str]]:
    """Have the cluster fill the driver's cache for these pictures and briefs. Gives the proved standard and faults."""
    critic, standard = setup.critic, setup.standard
    witnesses = dict(enumerate((p, "") for p in critic.witnesses(standard) if not critic.remote))
    rules = replace(standard, references=References(), variant=None, set_aside=())
    _spread(address, setup.under(rules), witnesses, watch)
    standard = critic.proved(standard, watch)
    return standard, _spread(address, setup.under(standard), images, watch)


def _spread(address: str, setup: Setup, images: Mapping[int, tuple[Picture, str]], watch: Watch) -> dict[int, str]:
    ray, shape, workers = _connect(address)
    critic, standard, faults = setup.critic, setup.standard, {}
    # A paid request is not sent again, since it may have been charged.
    task = ray.remote(max_retries=0 if critic.remote else RETRIES, max_calls=0, **shape)(_verdicts)
    new = {index: pair for index, pair in images.items() if not critic.knows(pair[0], standard, pair[1])}
    packed = new and ray.put(PackedStandard.of(standard))
    under_way: deque[tuple[int, Any, Callable[[float], object]]] = deque()

    def receive() -> None:
        index, reference, settle = under_way.popleft()
        try:
            found, fault, spent = ray.get(reference)
            settle(spent)
        except ray.exceptions.RayError as error:
            found, fault = {}, f"This image's worker failed ({type(error).__name__})."
        for key, value in found.items():
            critic.cache[key] = value
        if fault:
            faults[index] = fault

    try:
        for done, (index, (picture, brief)) in enumerate(new.items()):
            watch.report(f"Sent {done} of {len(new)} to the cluster", done / len(new))
            parcel, settle = Parcel.of(picture.path), watch.account.reserve(critic.worst_cost(standard, brief, picture))
            kept = critic.known(picture, standard, brief)  # The worker asks only for the rest.
            under_way.append((index, task.remote(parcel, brief, packed, setup.request.judge, kept), settle))
            if len(under_way) > 2 * workers:
                receive()
    finally:
        while under_way:
            receive()
    return faults


def _connect(address: str) -> tuple[Any, dict[str, int], int]:
    """Ray, what one worker takes of the cluster, and how many fit."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    os.environ.setdefault("RAY_NUM_REDIS_GET_RETRIES", "2")
    try:
        # Ray itself would go on trying a dead address for many minutes.
        if (target := urlsplit(f"//{address.removeprefix('ray://')}")).port:
            socket.create_connection((target.hostname, target.port), timeout=5).close()
        import ray

        if not ray.is_initialized():
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, include_dashboard=False)
    except ImportError as error:
        raise UnavailableError('A cluster needs the `ray` extra: pip install ".[ray]".') from error
    except (OSError, ValueError, RuntimeError) as error:
        raise UnavailableError(f"There is no Ray cluster to be reached at {address}.") from error
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    if gpus := int(sum(node.get("GPU", 0) for node in nodes)):
        return ray, {"num_gpus": 1}, gpus
    cores = [int(node["CPU"]) for node in nodes if node.get("CPU")] or [1]
    each = min(CORES_PER_WORKER, *cores)
    return ray, {"num_cpus": each}, sum(count // each for count in cores)


def _loop(
    request: Request,
    packed: PackedStandard,
    earlier: list[tuple[Attempt, Parcel]],
    known: dict[str, bytes],
    last: int,
    limit: float,
) -> Iterator[tuple[Attempt | Stopped, bytes, float]]:
    """On a worker, whose process keeps its models from one row to the next. Each event comes with the spend so far."""
    watch = Watch().charging(Account(limit))
    with tempfile.TemporaryDirectory() as folder:
        try:
            standard, (generator, _) = packed.open(folder), ready_generator(request.generator, watch)
        except CriticError as error:
            yield Stopped("error", error), b"", 0
            return
        words = {Path(attempt.critique.image).stem: attempt.critique.overrides for attempt, _ in earlier}
        critic = replace(Critic.of(request.judge, known), overrides=lambda picture, _: words.get(picture.digest, ()))
        loop = Loop(request, generator, critic, lambda: standard, Images(Path(folder)).add, watch)
        for event in loop.run([attempt.at(str(parcel.open(folder).path)) for attempt, parcel in earlier], last):
            if isinstance(event, Stopped):
                yield event, b"", watch.account.spent
            else:
                yield event.attempt, Path(event.attempt.critique.image).read_bytes(), watch.account.spent


def _verdicts(
    parcel: Parcel, brief: str, packed: PackedStandard, judge: Backend, known: dict[str, bytes]
) -> tuple[dict[str, bytes], str | None, float]:
    """On a worker: all that it finds out about one image, as cache entries, any error, and what it spent."""
    watch = Watch()
    with tempfile.TemporaryDirectory() as folder:
        try:
            critic, picture = Critic.of(judge, known), parcel.open(folder)
            critique = critic.critique(picture, packed.open(folder), brief, watch)
            if not critique.error:
                critic.likeness.style_features(picture)
            fault = next((result.evidence for result in critique.criteria if result.status == "error"), None)
        except CriticError as error:
            fault = str(error)
    return known, fault, watch.account.spent
