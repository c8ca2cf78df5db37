"""Batches and audits on a Ray cluster. Images travel as bytes, and only the driver writes the workspace."""

import logging
import os
import socket
import tempfile
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from critic.backend import Backend
from critic.critique import Critic, Critique, Standard
from critic.errors import CriticError, InputError, UnavailableError
from critic.files import read_bytes
from critic.generators import open_generator, ready_generator
from critic.images import MAX_FILE_MB, Picture
from critic.judges.references import References
from critic.refine import Attempt, Loop, Noted, Stopped
from critic.watch import Watch
from critic.workspace.audit import Audit, Item, Spread
from critic.workspace.batch import Perform
from critic.workspace.images import Images
from critic.workspace.orders import Order
from critic.workspace.runner import Runner, worth_keeping
from critic.workspace.runs import Run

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


def performing(address: str) -> tuple[Perform, int]:
    """What carries out a batch's rows on the cluster, and how many to give it at once."""
    ray, shape, workers = _connect(address)
    task = ray.remote(max_retries=0, max_calls=0, **shape)(_loop)
    proving = threading.Lock()  # The first row does the work, and the others find it in the cache.

    def perform(runner: Runner, run: Run, order: Order, standard: Standard) -> Run:
        with proving:
            standard = _proved(ray, shape, runner.workspace.critic(order.terms.judge), standard, order.terms.judge)

        def events(earlier: Sequence[Attempt]) -> Iterator[Noted | Stopped]:
            sent = [(attempt, Parcel.of(attempt.critique.image)) for attempt in earlier]
            stream = task.remote(order, PackedStandard.of(standard), sent, runner.watch.spent)
            for reference in stream:
                event, data, spent = ray.get(reference)
                runner.watch.spend(spent - runner.watch.spent)
                if not isinstance(event, Stopped):
                    yield Noted(event.at(str(runner.workspace.images.add(data).path)), standard)
                if isinstance(event, Stopped) or runner.watch.stop.is_set():
                    ray.cancel(stream)
                    yield event if isinstance(event, Stopped) else Stopped("cancelled")
                    return

        generator = open_generator(order.generator)
        for _ in range(RETRIES + 1):
            try:
                return runner.record(
                    run.model_copy(update={"model": generator.model}),
                    order,
                    standard,
                    events(worth_keeping(run, generator)),
                )
            except ray.exceptions.RayError as error:
                run, cause = runner.workspace.runs.get(run.id), type(error).__name__
        raise CriticError(f"This row's worker failed {RETRIES + 1} times ({cause}).")

    return perform, workers


def auditing(address: str, judge: Backend) -> Spread:
    """What critiques an audit's images on the cluster. Verdicts come home to the driver's cache."""

    def spread(audit: Audit) -> Iterator[Critique]:
        ray, shape, workers = _connect(address)
        task = ray.remote(max_retries=RETRIES, max_calls=0, **shape)(_verdicts)
        audit = replace(audit, standard=_proved(ray, shape, audit.critic, audit.standard, judge))
        standard = ray.put(PackedStandard.of(audit.standard))

        def send(item: Item) -> Any:
            try:
                if item.fault or audit.critic.knows(Picture(item.path), audit.standard, item.brief):
                    return None
                return task.remote(Parcel.of(item.path), item.brief, standard, judge)
            except InputError:
                return None  # Judging it here names the cause.

        def receive(item: Item, reference: Any) -> Critique:
            try:
                found, error = ray.get(reference) if reference else ({}, None)
            except ray.exceptions.RayError as fault:
                found, error = {}, f"This image's worker failed ({type(fault).__name__})."
            for key, value in found.items():
                audit.critic.cache[key] = value
            return Critique.unjudged(item.path, error) if error else audit.judge(item, Watch())

        under_way: deque[tuple[Item, Any]] = deque()
        for item in audit.items:
            under_way.append((item, send(item)))
            if len(under_way) > 2 * workers:
                yield receive(*under_way.popleft())
        yield from (receive(*each) for each in under_way)

    return spread


def _proved(ray: Any, shape: dict[str, int], critic: Critic, standard: Standard, judge: Backend) -> Standard:
    """The driver proves the checklist once for all workers, who do any model work that this takes."""
    rules = replace(standard, references=References(), variant=None, set_aside=())
    if pictures := [] if critic.remote else critic.witnesses(standard):
        task, packed = ray.remote(max_retries=RETRIES, max_calls=0, **shape)(_verdicts), PackedStandard(rules, [], [])
        new = (picture for picture in pictures if not critic.knows(picture, rules, ""))
        for reference in [task.remote(Parcel.of(picture.path), "", packed, judge) for picture in new]:
            with suppress(ray.exceptions.RayError):  # That picture is then judged here.
                for key, value in ray.get(reference)[0].items():
                    critic.cache[key] = value
    return critic.proved(standard, Watch())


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
    order: Order, packed: PackedStandard, earlier: list[tuple[Attempt, Parcel]], spent: float
) -> Iterator[tuple[Attempt | Stopped, bytes, float]]:
    """On a worker, whose process keeps its models from one row to the next."""
    watch = Watch()
    watch.spend(spent)
    with tempfile.TemporaryDirectory() as folder:
        try:
            standard, (generator, _) = packed.open(folder), ready_generator(order.generator, watch)
        except CriticError as error:
            yield Stopped("error", error), b"", spent
            return
        loop = Loop(
            order.job,
            generator,
            Critic.of(order.terms.judge, {}),
            lambda: standard,
            Images(Path(folder)).keeper(generator),
            watch,
        )
        for event in loop.run([attempt.at(str(parcel.open(folder).path)) for attempt, parcel in earlier]):
            if isinstance(event, Stopped):
                yield event, b"", watch.spent
            else:
                yield event.attempt, Path(event.attempt.critique.image).read_bytes(), watch.spent


def _verdicts(
    parcel: Parcel, brief: str, packed: PackedStandard, judge: Backend
) -> tuple[dict[str, bytes], str | None]:
    """On a worker: all that it finds out about one image, as cache entries, and any error."""
    found: dict[str, bytes] = {}
    with tempfile.TemporaryDirectory() as folder:
        try:
            critic, picture = Critic.of(judge, found), parcel.open(folder)
            critique = critic.critique(picture, packed.open(folder), brief)
            critic.likeness.handling(picture)
        except CriticError as error:
            return found, str(error)
    return found, next((result.evidence for result in critique.criteria if result.status == "error"), None)
