"""Giving each name to at most one person, and each person at most one name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from whowhere_clustering.spellings import Name, near_misses
from whowhere_core.evidence.text import Caption

LEAST_CONFIDENCE = 0.55

PersonT = TypeVar("PersonT", int, str)


@dataclass(frozen=True, slots=True)
class Vote(Generic[PersonT]):
    """A caption, and the chance that it is each person's."""

    name: Name
    caption: Caption
    people: Mapping[PersonT, float]


@dataclass(frozen=True, slots=True)
class Naming:
    name: Name
    confidence: float
    captions: list[Caption]

    @property
    def role(self) -> str | None:
        seen_ms: Counter[str] = Counter()
        for caption in self.captions:
            if caption.role:
                seen_ms[caption.role] += caption.duration_ms
        return max(seen_ms, key=seen_ms.__getitem__, default=None)


def name_people(votes: Iterable[Vote[int]]) -> dict[int, Naming]:
    by_name = join_misreadings(votes)
    weights = {name: _weights(ballots) for name, ballots in by_name.items()}
    return {
        person: Naming(
            name, chance, [v.caption for v in by_name[name] if v.people.get(person, 0) > 0.1]
        )
        for (name, person), chance in _match(weights).items()
        if chance >= LEAST_CONFIDENCE
    }


def join_misreadings(votes: Iterable[Vote[PersonT]]) -> dict[Name, list[Vote[PersonT]]]:
    """Names a letter or two apart, over one person, are one name. The longest shown wins."""
    by_name: dict[Name, list[Vote[PersonT]]] = defaultdict(list)
    for vote in votes:
        by_name[vote.name].append(vote)

    def owners(name: Name) -> set[PersonT]:
        return {person for vote in by_name[name] for person, p in vote.people.items() if p > 0.4}

    def standing(name: Name) -> tuple[bool, float]:
        shown = sum(vote.caption.duration_ms * vote.caption.confidence for vote in by_name[name])
        return name.authority_id is not None, shown

    for pair in near_misses(by_name):
        if all(name in by_name for name in pair) and owners(pair[0]) & owners(pair[1]):
            misread, right = sorted(pair, key=standing)
            by_name[right] += by_name.pop(misread)
    return by_name


def _weights(votes: list[Vote[int]]) -> dict[int, float]:
    """The odds of each person against nobody. Text that runs over several people is not a name."""
    support: dict[int, float] = defaultdict(float)
    for vote in votes:
        for person, chance in vote.people.items():
            support[person] += chance
    power = min(2, len(votes))
    unclaimed = max(0, len(votes) - sum(support.values()))
    total = sum(share**power for share in support.values()) + unclaimed**power / power
    is_name = min(0.995, max(vote.caption.confidence for vote in votes))
    chances = {person: is_name * share**power / total for person, share in support.items()}
    # A name shown again and again outweighs one shown once.
    return {
        p: chance / (1 - sum(chances.values())) * max(1, support[p]) ** (is_name > 0.7)
        for p, chance in chances.items()
    }


def _match(weights: dict[Name, dict[int, float]]) -> dict[tuple[Name, int], float]:
    """The chance of each pair in a one-to-one matching, by belief propagation."""
    free = {(name, person): 1.0 for name, people in weights.items() for person in people}
    for _ in range(20):
        bids, pressure = {}, defaultdict[int, float](float)
        for name, people in weights.items():
            total = 1 + sum(weight * free[name, person] for person, weight in people.items())
            for person, weight in people.items():
                bids[name, person] = weight / (total - weight * free[name, person])
                pressure[person] += bids[name, person]
        free = {pair: 1 / (1 + pressure[pair[1]] - bid) for pair, bid in bids.items()}
    return {pair: bid / (1 + pressure[pair[1]]) for pair, bid in bids.items()}
