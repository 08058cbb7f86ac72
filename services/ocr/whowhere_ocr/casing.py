"""Writing a name that was set in capitals as its owner would."""

import re

from whowhere_ocr.lexicon import key_of, load_lexicon
from whowhere_ocr.vocabulary import PARTICLES

_CAPITALISED_PARTICLES = {"al", "el", "ben", "abu", "di", "le", "la", "mac", "nic", "ni", "o", "st"}
_ROMAN_NUMERALS = {"II", "III", "IV"}
_COMMON_GIVEN_NAME = 2e-5


def is_initials(word: str) -> bool:
    """Such as J., J.-P., JD or A.J., but not Al, Jo or LI."""
    if re.fullmatch(r"(\w\.-?)*\w\.?", word):
        return word.isupper()
    if not (word.isupper() and word.isalpha() and len(word) <= 3):
        return False
    if len(word) == 2 and word[1] == "J":
        return True
    entry = load_lexicon().listed(word)
    return not re.search("[aeiouy]", key_of(word)) and entry.family < _COMMON_GIVEN_NAME


def proper_case(words: list[str]) -> str:
    """A word that has both cases already is left as it was read."""
    written: list[str] = []
    all_lower = all(word.islower() for word in words)
    for place, word in enumerate(words):
        if not (word.isupper() or all_lower) or word in _ROMAN_NUMERALS or is_initials(word):
            written.append(word)
        elif 0 < place < len(words) - 1 and _is_lower_particle(word, words[0], written[-1]):
            written.append(word.lower())
        else:
            written.append(re.sub(r"[^\W\d_]+", lambda part: _capitalised(part[0]), word))
    return " ".join(written)


def _is_lower_particle(word: str, first: str, previous: str) -> bool:
    key = key_of(word)
    if key == "van" and key_of(first) in ("nguyen", "tran", "le", "pham"):
        return False  # In Vietnamese it is a name.
    return key in PARTICLES and (key not in _CAPITALISED_PARTICLES or previous == "de")


def _capitalised(part: str) -> str:
    # Python lowers a dotted capital I to two characters.
    lower = part[1:].replace("İ", "i").lower()
    if part.upper().startswith("MC") and len(part) > 3:
        return "Mc" + lower[1:].capitalize()
    return part[0].upper() + lower
