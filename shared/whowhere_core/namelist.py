"""An archive's own list of names, to which the names read on screen are snapped."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from whowhere_core.namefile import Authority, NameListError, read_name_file
from whowhere_core.names import fold
from whowhere_core.settings import Settings

__all__ = ["Authority", "NameList", "NameListError", "load_name_list"]

_TWINS = {"i": "l", "l": "i", "1": "il", "0": "o", "5": "s", "8": "b"}
_TWIN_PAIRS = {"rn": "m", "m": "rn", "vv": "w", "cl": "d"}
"""Shapes that many typefaces do not tell apart."""
_LOOKALIKES = ("ce", "ef", "cg", "oqd", "uv", "hn", "tlif")
"""Letters that blur confuses. They can also make another real name."""
_LONG_WORD = 8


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
    def __init__(self, people: Iterable[tuple[Authority, list[str]]] = ()) -> None:
        self._named: dict[str, tuple[Authority, ...]] = {}
        for person, aliases in people:
            for key in {_key(name) for name in (person.name, *aliases)} - {""}:
                if person not in (known := self._named.get(key, ())):
                    self._named[key] = (*known, person)

    def __bool__(self) -> bool:
        return bool(self._named)

    def match(self, name: str) -> Authority | None:
        """The one person whom this name, or a misreading of theirs, can mean.

        Namesakes give their shared name with no id.
        """
        words = name.split()
        for keys in ([_key(name)], _misread_as(words), [_key("".join(words[1:] + words[:1]))]):
            if people := {person for key in keys for person in self._named.get(key, ())}:
                return _only(people, name)
        return None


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
        return _load(path, (status.st_mtime_ns, status.st_size))
    except OSError as error:
        raise NameListError(
            f"The name list {path} cannot be read ({error.strerror}). Check WHOWHERE_NAME_LIST."
        ) from error


@lru_cache(maxsize=1)
def _load(path: Path, _version: tuple[int, int]) -> NameList:
    return NameList(read_name_file(path))
