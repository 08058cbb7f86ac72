"""Scans of the mirror: whom a vector may be, and which parts a template may name."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from whowhere_core.people.likeness import NAMING, SUGGESTING, calibration, logistic
from whowhere_core.people.mirror import Columns, Integers, Mirror
from whowhere_core.values import Floats

_AT_ONCE = 64
"""Vectors compared with a whole table in one product, which bounds the memory."""


@dataclass(frozen=True, slots=True)
class Match:
    person_key: int
    probability: float
    cosine: float
    taught: bool = False


Near = tuple[Integers, Floats]
"""Rows of a table, and their cosines, best first."""


def scan(
    mirror: Mirror, table: Columns | None, model: str, vectors: Sequence[Floats]
) -> Iterator[Near]:
    """For each vector, the rows that are close enough to be suggested."""
    least = calibration(model).least_cosine(SUGGESTING, mirror.strangers)
    matrix = table["vector"] if table else np.zeros((0, len(vectors[0])), np.float32)
    for first in range(0, len(vectors), _AT_ONCE):
        for cosines in np.stack(vectors[first : first + _AT_ONCE]) @ matrix.T:
            rows = np.flatnonzero(cosines >= least)
            rows = rows[np.argsort(-cosines[rows], kind="stable")]
            yield rows, cosines[rows]


def named_matches(
    mirror: Mirror, model: str, near: Near, collection: str | None, rejected: Collection[int]
) -> list[Match]:
    """Likeliest first. People who fit share the probability, so a tie names nobody."""
    rows, cosines = near
    if not len(rows):
        return []
    table = mirror.templates[model]
    odds = calibration(model).log_odds(cosines, mirror.strangers)
    people, scopes = table["person"][rows].tolist(), table["collection"][rows]
    allowed = [n for n, key in enumerate(people) if key not in rejected]
    own = [n for n in allowed if collection and scopes[n] == collection]
    # In their own series an actor is the character, whatever the news calls them.
    if not any(logistic(odds[n]) >= NAMING for n in own):
        own += [n for n in allowed if scopes[n] is None]
    best = list({people[n]: n for n in sorted(own, reverse=True)}.values())
    if not best:
        return []
    shares = np.exp(odds[best]) * table["weight"][rows[best]]
    matches = [
        Match(people[n], float(logistic(odds[n]) * share), cosines[n], table["taught"][rows[n]])
        for n, share in zip(best, shares / shares.sum(), strict=True)
    ]
    return sorted(matches, key=lambda match: -match.probability)


def unnamed_matches(
    mirror: Mirror, model: str, near: Near, rejected: Collection[int]
) -> list[Match]:
    """The two unnamed people who have the closest clear faces."""
    rows, cosines = mirror.vectors[model]["row"][near[0]], near[1]
    people = mirror.parts["person"][rows]
    usable = (people > 0) & ~mirror.parts["named"][rows] & ~mirror.parts["weak"][rows]
    usable &= ~np.isin(people, list(rejected))
    keys, firsts = np.unique(people[usable], return_index=True)
    closest = sorted(zip(cosines[usable][firsts].tolist(), keys.tolist(), strict=True))[::-1]
    return [
        Match(key, float(calibration(model).probability(cosine, mirror.strangers)), cosine)
        for cosine, key in closest[:2]
    ]
