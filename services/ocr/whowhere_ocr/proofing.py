"""Correcting the slips that OCR makes in names."""

import re

from whowhere_ocr.lexicon import key_of, load_lexicon
from whowhere_ocr.voting import Reading

_SURE = 0.95


def proofread(reading: Reading) -> str:
    """A letter that was read with certainty keeps its accent, or its lack of one."""

    def corrected(word: re.Match[str]) -> str:
        return _with_accents(_with_twins_told(word[0]), reading.certainties[slice(*word.span())])

    return re.sub(r"[^\W_]{3,}", corrected, reading.text)


def _with_twins_told(word: str) -> str:
    """In many typefaces I is l and O is 0, so the lexicon must choose."""
    if sum(map(str.isalpha, word)) < max(3, len(word) - 1) or _is_known(word):
        return word
    if sum(map(str.isupper, word)) >= len(word) - 1:
        other = word.translate(str.maketrans("l10", "IIO"))
    else:
        other = word[0].replace("l", "I") + word[1:].translate(str.maketrans("I10", "llo"))
    return other if _is_known(other) else word


def _is_known(word: str) -> bool:
    return word.isalpha() and any(load_lexicon().listed(word))


def _with_accents(word: str, certainties: tuple[float, ...]) -> str:
    lower = word.lower()
    if min(certainties) >= _SURE or len(lower) != len(word):
        return word
    known = load_lexicon().spellings(word)
    fitting = [
        spelling
        for spelling in known
        if len(spelling) == len(word)
        and all(
            meant == seen or (certainty < _SURE and key_of(meant) == key_of(seen))
            for meant, seen, certainty in zip(spelling, lower, certainties, strict=True)
        )
    ]
    if lower in known or len(fitting) != 1:
        return word
    return "".join(
        meant.upper() if seen.isupper() else meant
        for meant, seen in zip(fitting[0], word, strict=True)
    )
