"""Where an archive is, and how much it takes on."""

import os
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, SecretStr
from pydantic_settings import SettingsConfigDict

from whowhere_core.settings import Settings

_SECRETS = Path("/run/whowhere")
"""A file here holds the setting of its name, which keeps passwords out of the environment."""


class ArchiveSettings(Settings):
    model_config = SettingsConfigDict(secrets_dir=_SECRETS if _SECRETS.is_dir() else None)

    archive: Path = Field(default_factory=lambda: user_data_path("whowhere") / "archive")
    """The archive's folder. With another database and file store, only uploads pass through it."""
    database_url: SecretStr | None = None
    """A `postgresql://` address. By default the database is SQLite, in the archive's folder."""
    files_url: str | None = None
    """A folder or `s3://` address for uploads, evidence and pictures. By default, the archive's."""
    redis_url: SecretStr | None = None
    """A `redis://` address. With it, jobs go to `whowhere worker` processes, not to local ones."""
    workers: int = Field(default_factory=lambda: max(1, min(4, (os.cpu_count() or 1) // 4)), ge=1)
    """Videos analysed at once without Redis. By default one for every four cores, up to four."""
    max_running_jobs: int = Field(500, ge=1)
    """How far the quick services may run ahead of the slowest, which bounds what Redis holds."""
    max_queued_jobs: int = Field(10_000, ge=1)
    """With this many jobs waiting, a new video is refused with 429."""
    min_free_mb: int = Field(500, ge=0)
    """An upload that would leave less disk space than this is refused with 507."""
    lease_s: float = Field(60, gt=0)
    """How long a worker may be silent before its stage is given to another."""

    @property
    def sqlite_path(self) -> Path:
        return self.archive.resolve() / "archive.db"
