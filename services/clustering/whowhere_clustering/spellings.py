"""One spelling for each name, however its captions were read."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from whowhere_core.evidence.speech import Mention
from whowhere_core.evidence.text import Caption
from whowhere_core.namelist import NameList
from whowhere_core.names import fold


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    authority_id: str | None = None


def spell_names(
    captions: Iterable[Caption], mentions: Iterable[Mention], name_list: NameList
) -> dict[str, Name]:
    """For each name as it was read. Readings that differ only in case, accents or spaces agree."""
    seen_ms: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for caption in captions:
        seen_ms[_letters(caption.name)][caption.name] += caption.duration_ms
    said = {_letters(mention.name): mention.name for mention in mentions}
    names: dict[str, Name] = {}
    for letters, readings in seen_ms.items():
        # OCR drops spaces and accents far more often than it invents them.
        best = max(readings, key=lambda text: readings[text] * 3 ** _marks(text))
        best = _as_said(letters, said, seen_ms.keys()) or best
        listed = name_list.match(best)
        name = Name(listed.name, listed.id) if listed else Name(unicodedata.normalize("NFC", best))
        names |= dict.fromkeys(readings, name)
    return names


def near_misses(names: Iterable[Name]) -> list[tuple[Name, Name]]:
    """Pairs that may be one name misread. Only a shared face or voice can say that they are."""
    distinct = list(dict.fromkeys(names))
    letters = [_letters(name.text) for name in distinct]
    pairs = []
    for at, name in enumerate(distinct):
        close = process.extract_iter(
            letters[at], letters[:at], scorer=Levenshtein.normalized_similarity, score_cutoff=0.7
        )
        pairs += [
            (distinct[other], name)
            for _, _, other in close
            if not (name.authority_id and distinct[other].authority_id)
        ]
    return pairs


def _as_said(letters: str, said: dict[str, str], read: Collection[str]) -> str | None:
    """Speech recognition spells by ear, so it settles only a name that OCR read in two ways."""
    if letters in said or not said:
        return None
    heard = process.extractOne(letters, list(said), scorer=Levenshtein.distance, score_cutoff=1)
    readings = process.extract(letters, list(read), scorer=Levenshtein.distance, score_cutoff=2)
    return said[heard[0]] if heard and len(readings) > 1 else None


def _letters(name: str) -> str:
    return fold(name).replace(" ", "")


def _marks(text: str) -> int:
    accents = sum(not letter.isascii() for letter in text)
    return min(2, len(text.split()) - 1) + min(2, accents) + (not text.isupper())
