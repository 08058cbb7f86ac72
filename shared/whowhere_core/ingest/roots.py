"""The only places from which a caller of the API may have a video read."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator
from pydantic_settings import NoDecode

from whowhere_core.errors import InvalidInputError
from whowhere_core.settings import EnvironmentSettings

S3 = "s3://"


def _split(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


class IngestSettings(EnvironmentSettings):
    source_roots: Annotated[list[str], NoDecode, BeforeValidator(_split)] = []
    """Folders and `s3://` prefixes, between commas, from which the API may read a `source`."""
    watch_dir: Path | None = None
    """A folder whose videos the server indexes, each once it is complete."""
    watch_settle_s: float = 30
    """How long a file in the watch folder must stay unchanged to count as complete."""


class SourceRefusedError(InvalidInputError):
    code = "source_not_allowed"


class Roots:
    def __init__(self, roots: Iterable[str | Path]) -> None:
        names = list(map(str, roots))
        self._prefixes = tuple(name.rstrip("/") + "/" for name in names if name.startswith(S3))
        self._folders = [Path(name).absolute() for name in names if not name.startswith(S3)]

    @classmethod
    def configured(cls) -> Self:
        return cls(IngestSettings().source_roots)

    def admit(self, source: str) -> str:
        """The location to store and open, with every link followed.

        The refusal is the same whether or not something is there, so it maps no disk.
        """
        if not self._prefixes and not self._folders:
            raise SourceRefusedError(
                "This server reads no source by reference. Upload the file, or have its folder "
                "added to WHOWHERE_SOURCE_ROOTS."
            )
        location = self._in_bucket(source) if source.startswith(S3) else self._on_disk(source)
        if not location:
            raise SourceRefusedError(
                f"{source!r} is not a file under a root in WHOWHERE_SOURCE_ROOTS."
            )
        return location

    def _in_bucket(self, address: str) -> str | None:
        # Some S3 servers and proxies collapse these as a file system would.
        plain = not {"", ".", ".."} & set(address.removeprefix(S3).replace("\\", "/").split("/"))
        allowed = plain and address.isprintable() and address.startswith(self._prefixes)
        return address if allowed else None

    def _on_disk(self, source: str) -> str | None:
        roots = [folder.resolve() for folder in self._folders]
        # Judged as text first: merely looking at another path can mount or contact a share.
        written = Path(os.path.normpath(source))
        if not any(map(written.is_relative_to, [*self._folders, *roots])):
            return None
        try:
            path = written.resolve(strict=True)
        except (OSError, ValueError, RuntimeError):
            return None
        return str(path) if path.is_file() and any(map(path.is_relative_to, roots)) else None
