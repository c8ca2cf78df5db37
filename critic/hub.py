"""Models by name: a folder, the Hugging Face cache, or a download of just the files that we load."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import httpx2
import huggingface_hub as hf
from filelock import FileLock, Timeout
from huggingface_hub import errors
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, tqdm

from critic.errors import UnavailableError
from critic.hardware import free_disk
from critic.watch import Watch

hf.constants.HF_HUB_DISABLE_TELEMETRY = True

LARGE_DOWNLOAD = 5_000_000_000
# The shipped heads and thresholds were fitted to exactly these weights. Any other model follows its main branch.
REVISIONS = {
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "google/siglip2-base-patch16-224": "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    "HuggingFaceTB/SmolVLM-500M-Instruct": "753c1752602b5e739af7a7fa6947a635051897a3",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
PATIENCE = 10  # Seconds for the hub's first answer.
INDEX = "model_index.json"
SETTINGS = {".json", ".txt", ".model", ".jinja"}
HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
# As in model.fp16.safetensors, model.fp16-00001-of-00002.safetensors and model.safetensors.index.fp16.json.
VARIANT = re.compile(r"\.(fp16|bf16|fp32|non_ema|ema)[.-]")


class _NoBar(tqdm):
    """Progress goes through the watch."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__(*args, **kwargs | {"disable": True})


def fetch(model: str, watch: Watch, without: Collection[str] = (), *, agreed: bool = False) -> Path:
    """The folder that holds the model, less the weights of the parts in `without`. Only missing files are asked for."""
    folder, missing = _listing(model, watch, without)
    if size := sum(missing.values()):
        if size > (free := free_disk(folder)):
            raise UnavailableError(f"{model} is a download of {_amount(size)}, and the disk has {_amount(free)} free.")
        if not agreed:
            _confirm(model, size, watch)
    with _failure_named(model):
        _download(model, folder, missing, watch)
    return folder


def look_up(model: str, watch: Watch, without: Collection[str] = ()) -> tuple[Path, dict[str, int]]:
    """The model's folder with its configs, and the sizes of the files that are left, which the user has agreed to."""
    folder, missing = _listing(model, watch, without)
    if missing and (size := sum(missing.values())) <= free_disk(folder):  # Else `fetch` refuses it.
        _confirm(model, size, watch)
    configs = {name: size for name, size in missing.items() if name.endswith("config.json")}
    with _failure_named(model):
        _download(model, folder, configs, watch.part())
    return folder, {name: size for name, size in missing.items() if name not in configs}


def parameters(model: str, folder: Path, name: str) -> int:
    """How many a file holds that is not downloaded, from its header on the hub."""
    with _failure_named(model):
        header = hf.HfApi().parse_safetensors_file_metadata(model, name, revision=folder.name)
    return sum(header.parameter_count.values())


def left_to_download(model: str) -> int | None:
    """In bytes, as far as the cache can tell without a request."""
    known = _at_hand(model)
    return sum(known[1].values()) if known else None


def is_cached(model: str) -> bool:
    return bool((known := _at_hand(model)) and not known[1])


def parts_of(folder: Path) -> list[str]:
    """A pipeline's parts. The safety checker is never loaded, and a part's name must not lead out of the folder."""
    parts = json.loads((folder / INDEX).read_bytes())
    return [part for part in parts if part.isidentifier() and part != "safety_checker"]


def needed(files: Collection[str], parts: Collection[str] | None) -> list[str]:
    """One set of safetensors with its settings: from each of a pipeline's `parts`, else from the top folder."""
    chosen = []
    for part in ["."] if parts is None else parts:
        inside = [name for name in files if str(PurePosixPath(name).parent) == part]
        variants = {_variant(name) for name in inside if name.endswith(".safetensors")}
        # Half-precision weights are half the download, and diffusers loads them on any device.
        variant = "fp16" if parts is not None and "fp16" in variants else ""
        for name in inside:
            if _variant(name) == variant if ".safetensors" in name else _is_settings(name):
                chosen.append(name)
    return chosen


def _variant(name: str) -> str:
    return match[1] if (match := VARIANT.search(name)) else ""


def _is_settings(name: str) -> bool:
    return PurePosixPath(name).suffix in SETTINGS and ".index." not in name


def _confirm(model: str, size: int, watch: Watch) -> None:
    if size > LARGE_DOWNLOAD:
        watch.confirm(f"{model} is a download of {_amount(size)}.")


def _listing(model: str, watch: Watch, without: Collection[str]) -> tuple[Path, dict[str, int]]:
    if (known := _at_hand(model, without)) and not known[1]:
        return known
    if not HUB_ID.fullmatch(model):
        raise UnavailableError(f"The model {model} is neither a folder nor a Hugging Face id such as owner/name.")
    watch.report(f"Looking for {model} on Hugging Face")
    with _failure_named(model):
        hf.HfApi().model_info(model, timeout=PATIENCE)  # The calls below can wait for minutes on a dead connection.
        first = [INDEX, "README.md", ".gitattributes"]
        hf.snapshot_download(model, revision=REVISIONS.get(model), allow_patterns=first, tqdm_class=_NoBar)
        return _snapshot(model, without)


@contextmanager
def _failure_named(model: str) -> Iterator[None]:
    try:
        yield
    except (OSError, httpx2.HTTPError, ValueError, errors.SafetensorsParsingError) as error:
        raise UnavailableError(f"Cannot download {model}: {_cause(error)}.") from error


def _at_hand(model: str, without: Collection[str] = ()) -> tuple[Path, dict[str, int]] | None:
    with suppress(OSError, ValueError, errors.CachedRepoTreeNotFoundError, UnavailableError):
        if model and Path(model).expanduser().is_dir():
            return Path(model).expanduser(), {}
        return _snapshot(model, without)
    return None


def _snapshot(model: str, without: Collection[str]) -> tuple[Path, dict[str, int]]:
    """The model's folder in the cache, and the sizes of the files that it lacks, by the cached listing."""
    revision = REVISIONS.get(model)
    sizes = {file.path: file.size for file in hf.get_cached_repo_tree(model, revision=revision)}
    repo = Path(hf.constants.HF_HUB_CACHE, "--".join(["models", *model.split("/")]))
    folder = repo / "snapshots" / (revision or (repo / "refs" / "main").read_text())
    names = needed(sizes, parts_of(folder) if INDEX in sizes else None)
    if not any(name.endswith(".safetensors") for name in names):
        raise UnavailableError(f"{model} has no safetensors weights, and other formats can run code when loaded.")
    names = [name for name in names if not (".safetensors" in name and name.partition("/")[0] in without)]
    return folder, {name: sizes[name] for name in names if not (folder / name).exists()}


def _download(model: str, folder: Path, missing: dict[str, int], watch: Watch) -> None:
    """The hub's own client throws a part-finished file away when it is stopped, and one file can be 8 GB."""
    total, done = sum(missing.values()), 0
    message = f"Downloading {model} ({_amount(total)})"
    for name, size in missing.items():
        target = folder / name
        partial = folder.parents[1] / "partial" / hashlib.sha256(f"{folder.name}/{name}".encode()).hexdigest()[:16]
        with _turn(partial.with_suffix(".lock"), watch, message):
            if not target.exists():
                for received in _resume(hf.hf_hub_url(model, name, revision=folder.name), partial, size):
                    watch.report(message, (done + received) / max(total, 1))
                target.parent.mkdir(parents=True, exist_ok=True)
                partial.replace(target)
        done += size


def _turn(path: Path, watch: Watch, message: str) -> AbstractContextManager[object]:
    """Wait, open to a stop, while another process fetches the same file."""
    while True:
        with suppress(Timeout):
            return FileLock(path).acquire(timeout=0.5)
        watch.report(message)


def _resume(url: str, partial: Path, size: int) -> Iterator[int]:
    """Fill the file from where it ends, and yield its length as it grows."""
    with partial.open("ab") as file:
        yield file.tell()
        while (start := file.tell()) < size:
            try:
                yield from _append(url, file)
                break
            except httpx2.TransportError:
                if file.tell() <= start:  # A connection that drops is opened again for as long as that gains ground.
                    raise
    if partial.stat().st_size != size:
        partial.unlink()
        raise OSError("a file arrived with the wrong size, so try again")


def _append(url: str, file: BinaryIO) -> Iterator[int]:
    headers = build_hf_headers() | {"Accept-Encoding": "identity", "Range": f"bytes={file.tell()}-"}
    with hf.get_session().stream(
        "GET", url, headers=headers, timeout=hf.constants.HF_HUB_DOWNLOAD_TIMEOUT, follow_redirects=True
    ) as reply:
        hf_raise_for_status(reply)
        if reply.status_code != httpx2.codes.PARTIAL_CONTENT:
            file.seek(0)
            file.truncate()
        for chunk in reply.iter_bytes(1 << 20):
            file.write(chunk)
            yield file.tell()


def _cause(error: Exception) -> str:
    match error:
        case errors.GatedRepoError():
            return "it is gated, so accept its terms on Hugging Face and run `hf auth login`"
        case errors.RepositoryNotFoundError() | errors.HFValidationError():
            return "there is no such folder here and no such public model on Hugging Face"
        case errors.HfHubHTTPError():
            return f"Hugging Face refused it (HTTP {error.response.status_code})"
        case json.JSONDecodeError():
            return "its list of parts is damaged"
        case errors.OfflineModeIsEnabled():
            return "it is not in the cache, and HF_HUB_OFFLINE is set"
        case httpx2.HTTPError() | errors.LocalEntryNotFoundError():
            return "the connection to Hugging Face failed (what has arrived is kept for the next try)"
    return getattr(error, "strerror", None) or str(error)


def _amount(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"
