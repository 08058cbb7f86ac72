"""The archive's files, in a folder or on S3. All that came from a video is under `videos/ID/`."""

import gzip
import os
import shutil
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from pathlib import Path

from fsspec.core import url_to_fs

from whowhere_core.archive.database import new_id
from whowhere_core.engine import Pictures
from whowhere_core.evidence.document import Evidence
from whowhere_core.extras import import_extra


class Folder(MutableMapping[str, bytes]):
    """Files by key, which may hold `/`. A reader never sees half a file."""

    def __init__(self, url: str) -> None:
        if url.startswith("s3://"):
            import_extra("s3fs", "s3")
        # Other processes write too, so a listing is never cached.
        options = {"use_listings_cache": False} if "://" in url else {"auto_mkdir": True}
        self._fs, self._root = url_to_fs(url, **options)
        self.is_local = "file" in self._fs.protocol
        self.url: str = self._root if self.is_local else self._fs.unstrip_protocol(self._root)

    def folder(self, key: str) -> "Folder":
        return Folder(self.location(key))

    def location(self, key: str) -> str:
        """The file's local path, or its address."""
        return self.url + self._path(key).removeprefix(self._root)

    def copy_in(self, key: str, file: Path) -> None:
        self._fs.put_file(str(file), self._path(key))

    def move_in(self, key: str, file: Path) -> None:
        """Take over a local file, with no copy where it is on the same disk."""
        if self.is_local:
            Path(self._path(key)).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(file, self._path(key))
        else:
            self.copy_in(key, file)
            file.unlink()

    def clear(self) -> None:
        with suppress(FileNotFoundError):
            self._fs.rm(self._root, recursive=True)

    def __getitem__(self, key: str) -> bytes:
        try:
            path = self._path(key)
            return Path(path).read_bytes() if self.is_local else bytes(self._fs.cat_file(path))
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            raise KeyError(key) from None

    def __setitem__(self, key: str, data: bytes) -> None:
        if not self.is_local:
            self._fs.pipe_file(self._path(key), data)
            return
        target = Path(self._path(key))
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f"{new_id()}.partial")
        with partial.open("wb") as file:
            file.write(data)
            if target.suffix != ".jpg":  # Pictures come by the thousand, and can be made again.
                file.flush()
                os.fsync(file.fileno())
        partial.replace(target)

    def __delitem__(self, key: str) -> None:
        try:
            self._fs.rm_file(self._path(key))
        except FileNotFoundError:
            raise KeyError(key) from None

    def __contains__(self, key: object) -> bool:
        with suppress(KeyError):
            return bool(self._fs.isfile(self._path(str(key))))
        return False

    def __iter__(self) -> Iterator[str]:
        return (path.removeprefix(f"{self._root}/") for path in self._fs.find(self._root))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _path(self, key: str) -> str:
        """Keys come from URLs, so none may leave the folder."""
        parts = key.split("/")
        if {"", ".", ".."} & set(parts) or {"\\", "\0"} & set(key) or len(key.encode()) > 240:
            raise KeyError(key)
        return f"{self._root}/{key}"


class FileStore(Folder):
    def video(self, video_id: str) -> Folder:
        """Removed whole when the video is deleted."""
        return self.folder(f"videos/{video_id}")

    def pictures(self, video_id: str) -> Pictures:
        return self.video(video_id).folder("pictures")

    def evidence(self, video_id: str) -> Evidence:
        """What the video was last indexed from. A KeyError before that."""
        return Evidence.model_validate_json(gzip.decompress(self.video(video_id)["evidence.gz"]))

    def save_evidence(self, video_id: str, evidence: Evidence) -> None:
        """Call it inside a write transaction, so that two changes cannot cross."""
        document = evidence.model_dump_json(exclude_none=True).encode()
        self.video(video_id)["evidence.gz"] = gzip.compress(document, compresslevel=1)
