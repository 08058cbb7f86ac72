"""Finding a model's file: in the user's folder, in the hub's cache, or by downloading it."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from whowhere_core.errors import UnavailableError
from whowhere_core.models.catalogue import Model
from whowhere_core.settings import Settings

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


class ModelUnavailableError(UnavailableError):
    code = "model_unavailable"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def find(model: Model) -> Path | None:
    """The model's file if it is on this machine already. A user's own folder is trusted."""
    settings = Settings()
    folders = filter(None, [settings.models_dir, settings.cache_dir / "models"])
    return next((path for folder in folders if (path := folder / model.filename).is_file()), None)


def fetch(model: Model) -> Path:
    """The model's file, downloaded and checked on first use."""
    return find(model) or _download(model, Settings().cache_dir / "models" / model.filename)


def can_fetch(model: Model) -> bool:
    try:
        fetch(model)
    except ModelUnavailableError:
        return False
    return True


def _download(model: Model, target: Path) -> Path:
    import huggingface_hub as hub
    from httpx2 import HTTPError
    from huggingface_hub.errors import EntryNotFoundError

    remedy = (
        f"Get {model.hub_path} from https://huggingface.co/{model.repository}, "
        + (f"save it as {model.saved_as}, " if model.saved_as else "")
        + "and set WHOWHERE_MODELS_DIR to its folder."
    )
    try:
        address = model.repository, model.hub_path
        if not isinstance(hub.try_to_load_from_cache(*address), str):
            # Asked once first, because a download retries for half a minute with no network.
            hub.get_hf_file_metadata(
                hub.hf_hub_url(*address), timeout=hub.constants.HF_HUB_ETAG_TIMEOUT
            )
            hub.hf_hub_download(*address)
        downloaded = Path(hub.hf_hub_download(*address, local_files_only=True))
    except (EntryNotFoundError, HTTPError, OSError) as error:
        raise ModelUnavailableError(f"The {model.title} cannot be downloaded. {remedy}") from error
    if sha256_of(downloaded) != model.sha256:
        raise ModelUnavailableError(f"The downloaded {model.title} has the wrong hash. {remedy}")
    return _write_once(target, downloaded.read_bytes)


def prepared(source: Path, recipe: str, build: Callable[[Path], bytes]) -> Path:
    """The file that `build` makes from `source`, made once and kept.

    Change `recipe` whenever `build` changes.
    """
    status = source.stat()
    key = hashlib.sha256(f"{source.resolve()}{status.st_size}{status.st_mtime_ns}".encode())
    target = Settings().cache_dir / "prepared" / f"{recipe}-{key.hexdigest()[:12]}.onnx"
    return target if target.is_file() else _write_once(target, lambda: build(source))


def _write_once(target: Path, make: Callable[[], bytes]) -> Path:
    """Workers start together, so one makes the file and none sees half of it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.is_file():
            partial = target.with_suffix(".partial")
            partial.write_bytes(make())
            partial.replace(target)
    return target
