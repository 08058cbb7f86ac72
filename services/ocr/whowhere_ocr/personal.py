"""Whether a few words are a person's name, from the words alone.

Scores here and in the modules above are natural logarithms of odds, so evidence adds up.
"""

import re
from math import log
from typing import Literal, NamedTuple

from whowhere_ocr.casing import is_initials
from whowhere_ocr.lexicon import HAN, key_of, load_lexicon
from whowhere_ocr.vocabulary import (
    GENERATIONS,
    NOT_NAMES,
    PARTICLES,
    PLACE_OPENERS,
    PLACE_OR_BODY,
    ROLE,
)

NEVER = -20.0
MAX_WORDS = 6
_WORD = re.compile(r"[^\W\d_]+(?:(?:[-'’]|\.-?)[^\W\d_]+)*\.?|['’]t")
_LISTED = 5e-7
_MOST_FOR_A_WORD, _MOST_FOR_A_NAME = 4.0, 5.0
"""However like a name words are, where they stand must still count."""


def is_role_word(word: str) -> bool:
    key = key_of(word)
    entry = load_lexicon().listed(key)
    if max(entry.given, entry.family) > entry.word:
        return False  # Evangelista, Lindquist and Baker are names first.
    return entry.occupation or any(
        ROLE.fullmatch(part) for part in (key, *map(key_of, re.split("[-/'’]", word)))
    )


def name_score(words: list[str]) -> float:
    """The odds that these words are a full name rather than other words."""
    if HAN.fullmatch("".join(words)):
        return _han_score("".join(words))
    if len(words) > 2 and key_of(words[-1]) in GENERATIONS:
        words = words[:-1]
    if not 2 <= len(words) <= MAX_WORDS or not all(map(_WORD.fullmatch, words)):
        return NEVER
    first, *between, last = words
    middle = [word for word in between if key_of(word) not in PARTICLES and not is_initials(word)]
    if any(key_of(word) in ("vs", "v") and word != "V." for word in between):
        return NEVER
    if len(key_of(last)) < 2 or is_initials(last) or len(middle) > 2:
        return NEVER
    if is_initials(first):
        score = 1 + _odds(last, "family").lenient
    else:
        score = _pair_score(_odds(first, "given"), _odds(last, "family"))
        if not between:
            score = max(score, _pair_score(_odds(last, "given"), _odds(first, "family")) - 2.5)
    if between and len(between[-1]) > 1 and key_of(between[-1]) in PARTICLES:
        score += max(0, min(1.5, _odds(first, "given").strict - 1))
    if not any(
        any(load_lexicon().listed(word)[:2]) for word in re.split("[- ]", f"{first} {last}")
    ):
        score -= 2
    # Without its stop, a letter may be a small word.
    score -= 1.5 * sum(is_initials(word) and "." not in word for word in between)
    score += sum(
        min(1, max(_odds(word, "given").lenient, _odds(word, "family").lenient)) - 1.5
        for word in middle
    )
    # A little is kept beyond the limit, so that the better of two good parsings wins.
    score = min(score, _MOST_FOR_A_NAME + (score - _MOST_FOR_A_NAME) / 5)
    return score + _case_score([first, *middle, last]) + _place_score(words)


class _Odds(NamedTuple):
    strict: float
    lenient: float
    """If the word beside it is taken for a name."""


def _pair_score(given: _Odds, family: _Odds) -> float:
    """One word vouches for the other. For both to be doubtful at once costs more."""
    return max(
        given.strict + (family.lenient if given.strict > 0 else family.strict),
        family.strict + (given.lenient if family.strict > 0 else given.strict),
        given.lenient + family.lenient - 1.2,
    )


def _odds(word: str, part: Literal["given", "family"]) -> _Odds:
    listed, entry = load_lexicon().listed(word), load_lexicon().estimated(word)
    pieces = [piece for piece in word.split("-") if key_of(piece) not in PARTICLES]
    if "-" in word and pieces and not getattr(listed, part):
        both = zip(*(_odds(piece, part) for piece in pieces), strict=True)
        return _Odds(*((min(odds) + sum(odds) / len(odds)) / 2 for odds in both))
    share: float = getattr(entry, part)
    strict = lenient = log(share / entry.word)
    if share > _LISTED:
        # Tim and Müller are everyday words somewhere, but seldom in the caption's language.
        lenient = max(strict, (strict + log(share / 2e-5)) / 2)
    elif not (listed.given or listed.family):
        # Family names are without number, but so are the words of languages that we lack.
        strict, lenient = min(0, strict - 0.5), strict if listed.word else max(0, strict)
    is_other = key_of(word) in NOT_NAMES or re.search("['’][sS]$", word) or is_role_word(word)
    most = -4 if is_other else _MOST_FOR_A_WORD
    return _Odds(min(strict, most), min(lenient, most))


def _case_score(words: list[str]) -> float:
    lower = [word.islower() for word in words]
    if any(lower):
        return -2 if all(lower) else -6
    # "Hélène MARCHETTI" is a style kept for names; "NHS England" is not.
    return 1 if words[-1].isupper() and len(words[-1]) > 3 and not words[0].isupper() else 0


def _place_score(words: list[str]) -> float:
    score = -4.5 * ((key_of(words[0]) in PLACE_OPENERS) + (key_of(words[-1]) in PLACE_OR_BODY))
    if share := load_lexicon().listed("".join(words)).place:
        # Many villages bear a person's name; a city's name is seldom a person's.
        return score - 3.5 - min(3, max(0, log(share * 8e9 / 5000)))
    return score


def _han_score(text: str) -> float:
    """Chinese and Japanese names are a listed family name and up to three more characters."""
    lexicon = load_lexicon()
    if lexicon.listed(text).word:
        return NEVER
    scores = [
        2 + 2 * bool(rest.given) - 5 * (rest.word > rest.given and len(text) - cut > 1)
        for cut in (1, 2, 3)
        if 0 < len(text) - cut <= min(3, cut + 1) and lexicon.listed(text[:cut]).family
        for rest in [lexicon.listed(text[cut:])]
    ]
    return max(scores, default=NEVER)


def respaced(word: str) -> list[str]:
    """The word, or the given and family names that it is with their space lost."""
    lexicon = load_lexicon()
    whole = lexicon.listed(word)
    if len(word) < 7 or whole.given or whole.family or whole.word or HAN.search(word):
        return [word]
    best, least = [word], max(lexicon.estimated(word)[:3]) / 20
    for cut in range(2, len(word) - 2):
        given, family = word[:cut], word[cut:]
        if not (given[-1].isalpha() and family[0].isupper()) or key_of(given) in ("mc", "mac"):
            continue
        # A capital in the midst of small letters all but marks the place.
        marked = given[-1].islower()
        rest = 1000 * lexicon.estimated(family).family if marked else lexicon.listed(family).family
        share = lexicon.listed(given).given * rest
        if share > least:
            best, least = [given, family], share
    return best
