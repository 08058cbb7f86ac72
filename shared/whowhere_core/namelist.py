"""An archive's own list of names, to which the names read on screen are snapped."""

import json
import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from threading import Lock

from whowhere_core.models.files import prepared
from whowhere_core.namefile import Authority, NameListError, read_name_file
from whowhere_core.names import fold
from whowhere_core.settings import Settings

__all__ = ["Authority", "NameList", "NameListError", "index_of", "load_name_list"]

_TWINS = {"i": "l", "l": "i", "1": "il", "0": "o", "5": "s", "8": "b"}
_TWIN_PAIRS = {"rn": "m", "m": "rn", "vv": "w", "cl": "d"}
"""Shapes that many typefaces do not tell apart."""
_LOOKALIKES = ("ce", "ef", "cg", "oqd", "uv", "hn", "tlif")
"""Letters that blur confuses. They can also make another real name."""
_LONG_WORD = 8
_WORTH_KEEPING_BYTES = 500_000


class _Letters(dict[int, str]):
    """A table for `str.translate`, which folds a long list far faster than `fold` does."""

    def __missing__(self, code: int) -> str:
        self[code] = fold(chr(code))
        return self[code]


_LETTERS = _Letters()


def _key(name: str) -> str:
    """It has no spaces, because OCR loses them."""
    return name.translate(_LETTERS)


class NameList:
    """It is held as an SQLite index, which is small in memory and quick to load again."""

    def __init__(self, index: bytes | None = None) -> None:
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        self._index.deserialize(index or index_of(()))
        self._lock = Lock()

    def match(self, name: str) -> Authority | None:
        """The one person whom this name, or a misreading of theirs, can mean.

        Namesakes give their shared name with no id.
        """
        words = name.split()
        for keys in ([_key(name)], _misread_as(words), [_key("".join(words[1:] + words[:1]))]):
            if people := self._named(keys):
                return _only(people, name)
        return None

    def _named(self, keys: Iterable[str]) -> set[Authority]:
        query = "SELECT name, id FROM names WHERE key IN (SELECT value FROM json_each(?))"
        with self._lock:
            return set(map(Authority._make, self._index.execute(query, [json.dumps([*keys])])))


def index_of(people: Iterable[tuple[Authority, list[str]]]) -> bytes:
    """From each person and their aliases."""
    rows = (
        (key, *person)
        for person, aliases in people
        for name in (person.name, *aliases)
        if (key := _key(name))
    )
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE TABLE names (key TEXT, name TEXT, id TEXT)")
        index.executemany("INSERT INTO names VALUES (?, ?, ?)", rows)
        index.execute("CREATE INDEX by_key ON names (key)")
        index.commit()
        return index.serialize()


def _only(people: set[Authority], name: str) -> Authority | None:
    written = unicodedata.normalize("NFC", name).lower()
    if not written.isascii():  # OCR drops accents, so only their presence tells people apart.
        people = {person for person in people if person.name.lower() == written} or people
    if len(people) == 1:
        return people.pop()
    names = {person.name for person in people}
    return Authority(names.pop()) if len(names) == 1 else None


def _misread_as(words: list[str]) -> Iterator[str]:
    """The keys that one slip of OCR would turn into these words."""
    keys = [_key(word) for word in words]
    for place, word in enumerate(keys):
        before, after = "".join(keys[:place]), "".join(keys[place + 1 :])
        for meant in _slips(word, is_given_name=place == 0):
            yield before + meant + after


def _slips(word: str, *, is_given_name: bool) -> Iterator[str]:
    for at, letter in enumerate(word):
        yield from (word[:at] + twin + word[at + 1 :] for twin in _TWINS.get(letter, ""))
    for seen, meant in _TWIN_PAIRS.items():
        for found in re.finditer(seen, word):
            yield word[: found.start()] + meant + word[found.end() :]
    if is_given_name or len(word) < _LONG_WORD:
        return
    # Different family names mostly differ at an end: Fernández, Hernández; Kowalski, Kowalska.
    for at in range(1, len(word) - 1):
        alike = "".join(group for group in _LOOKALIKES if word[at] in group)
        yield from (word[:at] + letter + word[at + 1 :] for letter in alike)
        yield from (word[:at] + lost + word[at:] for lost in (word[at], *"iltr"))


def load_name_list() -> NameList:
    """The list that the settings name, or an empty one. It is read again when its file changes."""
    path = Settings().name_list
    if path is None:
        return NameList()
    try:
        status = path.stat()
    except OSError as error:
        raise NameListError(
            f"The name list {path} cannot be read ({error.strerror}). Check WHOWHERE_NAME_LIST."
        ) from error
    return _load(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=1)
def _load(path: Path, size: int, _changed_ns: int) -> NameList:
    def build(source: Path) -> bytes:
        return index_of(read_name_file(source))

    if size < _WORTH_KEEPING_BYTES:
        return NameList(build(path))
    return NameList(prepared(path, "name-list-1", build).read_bytes())
