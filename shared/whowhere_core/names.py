"""Comparing names as people do."""

import re
import unicodedata

from anyascii import anyascii

_APOSTROPHES = re.compile("['’‘ʼʻ`´]")
# Accents, and the vowel points of Hebrew and Arabic. Other scripts' marks are part of the letter.
_IGNORED = re.compile("[.\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u0670]")


def fold(name: str) -> str:
    """The name without case, accents or punctuation: equal for two spellings of one name."""
    # Decomposing can reveal a capital, and changing case can reveal an accent.
    plain = unicodedata.normalize("NFKD", _APOSTROPHES.sub("", name)).casefold()
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", plain))
    return " ".join("".join(map(_folded_letter, _APOSTROPHES.sub("", plain))).split())


def _folded_letter(letter: str) -> str:
    kind = unicodedata.category(letter)
    if kind == "Cf":  # Soft hyphens and direction marks are invisible.
        return ""
    if kind[0] not in "LMN":
        return " "
    if not letter.isascii() and unicodedata.name(letter, "").startswith("LATIN"):
        return "".join(filter(str.isalnum, anyascii(letter))).lower()
    return letter
