"""Finding the videos in a folder, or under an S3 prefix, without opening any."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from stat import S_ISDIR, S_ISREG
from typing import NamedTuple

from whowhere_core.extras import import_extra
from whowhere_core.ingest.roots import S3

VIDEO_SUFFIXES = {
    *(".mxf", ".gxf", ".dv", ".dif", ".mov", ".qt", ".mp4", ".m4v", ".3gp", ".f4v", ".flv"),
    *(".ts", ".m2t", ".m2ts", ".mts", ".trp", ".mpg", ".mpeg", ".m2p", ".vob", ".mod", ".tod"),
    *(".mkv", ".webm", ".avi", ".divx", ".wmv", ".asf", ".ogv"),
}
_HOUSEKEEPING = (".", "@eaDir", "$RECYCLE.BIN", "#recycle", "lost+found")
"""Names that hold partial copies, thumbnails and deleted files."""


class File(NamedTuple):
    location: str
    stamp: str
    """Changes when the file does."""

    @property
    def name(self) -> str:
        return PurePath(self.location).name


@dataclass
class Walk:
    """One or more walks, with what they passed over."""

    archive: Path
    """Left out, since it holds the uploads and their previews."""
    follow_links: bool = True
    faults: list[str] = field(default_factory=list)
    others: int = 0
    """Files whose names are not those of videos."""
    _visited: set[Path] = field(default_factory=set)

    def files(self, location: str) -> Iterator[File]:
        """A folder's videos in order of name, or the one file named, whatever it is called."""
        if location.startswith(S3):
            return self._objects(location)
        return self._entry(Path(location).absolute(), named=True)

    def _entry(self, path: Path, *, named: bool = False) -> Iterator[File]:
        try:
            status = path.stat(follow_symlinks=named or self.follow_links)
            if S_ISDIR(status.st_mode):
                yield from self._folder(path)
            elif not named and not _is_video(path):
                self.others += 1
            elif not S_ISREG(status.st_mode):
                self.faults.append(f"{_shown(path)} is not a regular file.")
            elif _shown(path) != str(path):
                self.faults.append(f"{_shown(path)} has a name that is not text in this locale.")
            else:
                yield File(str(path), f"{status.st_size} {status.st_mtime_ns}")
        except OSError as error:
            self.faults.append(f"{_shown(path)} cannot be read: {error.strerror}.")

    def _folder(self, folder: Path) -> Iterator[File]:
        real = folder.resolve()
        if real in self._visited or real == self.archive.resolve():
            return
        self._visited.add(real)
        for path in sorted(folder.iterdir()):
            if not path.name.startswith(_HOUSEKEEPING):
                yield from self._entry(path)

    def _objects(self, address: str) -> Iterator[File]:
        store = import_extra("s3fs", "s3").S3FileSystem(use_listings_cache=False)
        unreachable = import_extra("botocore.exceptions", "s3").BotoCoreError
        try:
            found = store.find(address, detail=True)
        except (OSError, unreachable) as error:
            self.faults.append(f"{address} cannot be read: {error}.")
            return
        if not found:
            self.faults.append(f"{address} holds nothing.")
        for key, details in sorted(found.items()):
            path = PurePath(key)
            if S3 + key == address or (_is_video(path) and not path.name.startswith(".")):
                yield File(S3 + key, f"{details['size']} {details.get('ETag')}")
            else:
                self.others += 1


def _is_video(path: PurePath) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def _shown(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")
