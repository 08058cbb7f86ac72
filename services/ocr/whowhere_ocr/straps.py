"""Taking one line of a caption apart: titles, the name, a party, the role."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from whowhere_core.namelist import NameList
from whowhere_core.names import fold
from whowhere_ocr.casing import proper_case
from whowhere_ocr.lexicon import key_of, load_lexicon
from whowhere_ocr.personal import MAX_WORDS, NEVER, is_role_word, name_score, respaced
from whowhere_ocr.vocabulary import (
    CREDIT,
    DATELINE,
    GENERATIONS,
    QUALIFICATIONS,
    TITLES,
    VOICE_ONLY,
)

# OCR often reads a vertical bar as a letter.
_SEPARATOR = re.compile(r"\s*([|¦•·▪■●►▶>/\\–—:;,，、]+|(?<=\s)[-Il1!](?=\s)|\s-|-\s)\s*")
_ASIDE = re.compile(r"\s*[(\[][^)\]]*[)\]]?|(?<=\w)\s+[\"“«][^\"”»]{1,14}[\"”»](?=\s+\w)")
"""A party in brackets, or a nickname in the midst of a name."""
_US_PARTY = re.compile(r"\b[DRI]\s?[-–]\s?[A-Z][A-Za-z.]+( [A-Z][A-Za-z]+)?$")
_DECORATION = " …*★☆▲▼◆♦_~=+<«»"
_CLOCK_OR_ADDRESS = re.compile(r"\d:\d\d|www\.|\.com\b", re.IGNORECASE)
_LONGEST_ROLE = 9
_LISTED_NAME = 6.0
_TAG = re.compile(r"[^\w]*\d*[^\w]*|[@#]\w+|(?i:live)")
"""A number, a symbol or a handle, which may share a name's line."""


@dataclass(frozen=True, slots=True)
class Strap:
    name: str
    role: str | None
    score: float
    voice_only: bool = False


def role_score(text: str) -> float:
    """The evidence that this text, set beside a name, gives of its being a caption."""
    words = text.replace(",", " ").split()
    if _CLOCK_OR_ADDRESS.search(text) or DATELINE.fullmatch(fold(text)):
        return 0
    if not any(len(key_of(word)) > 1 for word in words) or len(words) > _LONGEST_ROLE + 3:
        return 0
    if any(map(is_role_word, words)):
        return 2.5 if len(words) <= _LONGEST_ROLE else 1
    return 1 if len(words) <= 6 else 0


def parse_strap(text: str, names: NameList) -> Strap | None:
    """The likeliest name in a line, if any part of it could be one."""
    text, voice_only = VOICE_ONLY.subn("|", text)
    text, parties = _US_PARTY.subn("", text)
    text = _ASIDE.sub(lambda aside: " " if aside[0][-1] in '"”»' else "|", text)
    pieces = _SEPARATOR.split(re.sub(r"(?<=\w\w\.)(?=[^\W\d_]{3})|(?<=\b\w\.)(?=\w{3})", " ", text))
    parts = [
        (part, mark)
        for piece, mark in zip(pieces[::2], [*pieces[1::2], ""], strict=True)
        if (part := piece.strip(_DECORATION))
    ]
    straps = [
        _in_line(strap, parts[:place], mark, [later for later, _ in parts[place + 1 :]])
        for place, (part, mark) in enumerate(parts[:3])
        for strap in _in_part(part.split(), names)
    ]
    best = max(straps, key=lambda strap: strap.score, default=None)
    if best is None or best.score < NEVER / 2:
        return None
    bonus = 2 * bool(voice_only or parties)
    return replace(best, score=best.score + bonus, voice_only=bool(voice_only))


def _in_line(strap: Strap, before: list[tuple[str, str]], mark: str, after: list[str]) -> Strap:
    """Weigh what the line's other parts say."""
    score, name, roles = strap.score, strap.name, [strap.role] if strap.role else []
    if after and key_of(after[0]) in GENERATIONS:
        name = f"{name} {proper_case([after.pop(0)])}"
    for part, its_mark in before:
        if CREDIT.fullmatch(fold(part)):
            score -= 9
        elif role_score(part) > 1:
            roles.append(part)
        elif len(part) > 2:
            score -= 3 if its_mark in ":," else 1.5
    rest = ", ".join(part for part in after if key_of(part) not in QUALIFICATIONS and key_of(part))
    if mark == ":" and rest and not (role_score(rest) > 1 and len(rest.split()) < 4):
        score -= 7  # What someone said, in a headline.
    elif rest and not role_score(rest):
        score -= 6 if mark == "," else 3
    elif mark == "," and rest and role_score(rest) <= 1:
        # A town and its county, a list of people, or a sentence that goes on.
        score -= 1.5 + 3 * (len(rest.split()) > 2 or name_score(after[0].split()) > 3)
        roles.append(rest)
    elif rest:
        roles.append(rest)
    return Strap(name, ", ".join(roles) or None, score)


def _in_part(words: list[str], names: NameList) -> Iterator[Strap]:
    """Each way to see a name in words that no punctuation divides."""
    if len(words) > MAX_WORDS + _LONGEST_ROLE:
        return
    for start in range(min(5, len(words))):
        lead = _lead_score(words[:start])
        for end in range(start + 1, min(len(words), start + MAX_WORDS) + 1 if lead > NEVER else 0):
            tail = _tail_score(words[start:end], words[end:])
            if tail == NEVER or _holds_a_title(words[start:end]):
                continue
            name, score = _best_spacing(words[start:end], names)
            role = words[:start] if lead < 0 and not _is_tag(words[:start]) else []
            if not _is_tag(words[end:]):
                role += [word for word in words[end:] if key_of(word) not in QUALIFICATIONS]
            yield Strap(name, " ".join(role) or None, score + lead + tail)


def _holds_a_title(words: list[str]) -> bool:
    """Without a stop, a title may be a given name: Nat, Con, Judge."""
    return any(
        key_of(word) in TITLES and word.endswith(".") and word.count(".") == 1 for word in words
    )


def _best_spacing(words: list[str], names: NameList) -> tuple[str, float]:
    spaced = respaced(words[0]) if len(words) == 1 else words
    score = name_score(spaced)
    if spaced != words:
        score -= 5 if words[0].isupper() else 1  # BRENTWOOD is no Brent Wood, unless he has a role.
    name = proper_case(spaced)
    if names.match(name):
        score = max(score, 0) / 5 + _LISTED_NAME
    return name, score


def _lead_score(words: list[str]) -> float:
    """For words ahead of a name: titles are good, and an office may begin a headline."""
    if not words:
        return 0
    if all(key_of(word) in TITLES or re.fullmatch(r"([A-Za-z]+\.-?)+", word) for word in words):
        return 2 if any(key_of(word) in TITLES for word in words) else NEVER
    if key_of(words[-1]) in TITLES or is_role_word(words[-1]):
        return -1.5 * len(words)
    return -1.5 if _is_tag(words) else NEVER


def _is_tag(words: list[str]) -> bool:
    return len(words) == 1 and bool(_TAG.fullmatch(words[0]))


def _tail_score(name: list[str], words: list[str]) -> float:
    """For words after a name, with nothing to part them but perhaps a change of case."""
    if not words:
        return 0
    if all(key_of(word) in QUALIFICATIONS and not word.istitle() for word in words):
        return 2
    if _is_tag(words):
        return -1.5
    if name[-1].isupper() and not " ".join(words).isupper() and len(words[0]) > 1:
        return -1 if not words[0].isupper() else -2.5 if len(words[0]) < 5 else NEVER
    if is_role_word(words[0]) or (len(words) == 2 and _is_compound_role(words)):
        return -2 - 0.3 * len(words)
    return NEVER


def _is_compound_role(words: list[str]) -> bool:
    """Such as "Political Editor", but not "named chairman" or a family name and a job."""
    entry = load_lexicon().estimated(words[0])
    is_verb = re.search("(ed|[^s]s)$", words[0].lower()) and key_of(words[0]) not in ("news",)
    return is_role_word(words[1]) and entry.word > 10 * entry.family and not is_verb
