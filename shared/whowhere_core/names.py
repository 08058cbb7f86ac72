"""Comparing names as people do."""

import re
import unicodedata

from anyascii import anyascii


def fold(name: str) -> str:
    """The name without case, accents or punctuation: equal for two spellings of one name."""
    letters = (
        anyascii(letter) if unicodedata.name(letter, "").startswith("LATIN") else letter
        for letter in unicodedata.normalize("NFKD", name.casefold())
        if not "\u0300" <= letter <= "\u036f" and letter not in ".'’"
    )
    kept = (letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in letters)
    return re.sub(" +", " ", "".join(kept)).strip().casefold()
