"""How likely a word is as a given name, as a family name, and in ordinary text.

`tools/build_lexicon.py` makes the table from open data; `lexicon.NOTICE` credits the sources.
"""

import re
from functools import cache
from math import exp, log
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from anyascii import anyascii

LEXICON_FILE = Path(__file__).with_name("lexicon.npz")
SPELLING_BUCKETS = 2**16
STEPS = 2
"""The table holds minus the logarithm of a probability in this many steps a unit, or 0 for none."""
HAN = re.compile("[\u3040-\u30ff\u4e00-\u9fff々]+")


class Entry(NamedTuple):
    given: float
    family: float
    word: float
    """In the language where it is commonest."""
    place: float
    """The share of the world's people who live in the largest place of this name."""
    occupation: bool


def key_of(text: str) -> str:
    """Without case, accents, spaces or punctuation, all of which captions and OCR change."""
    if HAN.search(text):
        return "".join(HAN.findall(text))
    return re.sub("[^a-z]", "", anyascii(text).lower())


def hash_of(key: str) -> int:
    return crc32(key.encode())


def spelling_features(key: str) -> list[int]:
    marked = f"^{key}$"
    return [
        hash_of(marked[at : at + length]) % SPELLING_BUCKETS
        for length in (2, 3, 4)
        for at in range(len(marked) - length + 1)
    ]


class Lexicon:
    def __init__(self) -> None:
        with np.load(LEXICON_FILE) as table:
            self._hashes = np.cumsum(table["hash_steps"], dtype=np.uint32)
            self._columns = table["columns"]
            self._spelling = table["spelling"].astype(np.float32)
            self._accented: str = table["accented"].tobytes().decode()

    def listed(self, text: str) -> Entry:
        """Zero wherever the sources do not have the text."""
        code = np.uint32(hash_of(key_of(text)))
        at = min(int(self._hashes.searchsorted(code)), len(self._hashes) - 1)
        *steps, occupation = (self._columns[:, at] * (self._hashes[at] == code)).tolist()
        given, family, word, place = (step and exp(-step / STEPS) for step in steps)
        return Entry(given, family, word, place, bool(occupation))

    def estimated(self, text: str) -> Entry:
        """With a small share for what no source has, divided by how the word is spelt."""
        key, entry = key_of(text), self.listed(text)
        like_a_name = float(np.clip(self._spelling[spelling_features(key)].sum(), -4, 3))
        unlisted = -9.5 - min(len(key), 7) - 1.5 * max(0, len(key) - 7)
        return entry._replace(
            given=entry.given + exp(unlisted + like_a_name / 2 - log(5)),
            family=entry.family + exp(unlisted + like_a_name / 2 + log(2)),
            word=entry.word + exp(unlisted - like_a_name / 2),
        )

    def spellings(self, word: str) -> list[str]:
        """The known forms of a name that someone writes with accents, in lower case."""
        at = self._accented.find(f"\n{key_of(word)} ")
        return (
            self._accented[at : self._accented.index("\n", at + 1)].split()[1:] if at >= 0 else []
        )


@cache
def load_lexicon() -> Lexicon:
    return Lexicon()
