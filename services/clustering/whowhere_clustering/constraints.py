"""Links between groups of faces, propagated from their voices and captions.

Each is a log likelihood ratio: positive for a must-link, and negative for a cannot-link.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

from whowhere_clustering.captions import Claim
from whowhere_clustering.ilp import Pair
from whowhere_clustering.likeness import STRANGERS
from whowhere_clustering.lips import Overlap
from whowhere_clustering.mapping import Links
from whowhere_clustering.odds import probability

_SAME_LABEL_SAME_VOICE = 0.96
_OTHER_LABEL_OTHER_VOICE = 0.75
"""Lower, because one speaker is split more readily than two are merged."""
_LEAST_MUST, _LEAST_CANNOT = 0.4, 0.25
"""Weaker links are left out: being on screen during a voice is not evidence of owning it."""
_HUBS = 2

KeyT = TypeVar("KeyT", bound=Hashable)


def ordered(a: int, b: int) -> Pair:
    return (a, b) if a < b else (b, a)


class Voices:
    """The paper's three schemes."""

    def __init__(self, links: Links, group_of: Mapping[str, int], overlaps: list[Overlap]) -> None:
        # A few words are often given the wrong label, and more so without a voice model.
        heard: dict[tuple[int, str], float] = defaultdict(float)
        for overlap in overlaps:
            enough_ms = 1300 if overlap.turn.embedding is None else 500
            heard[group_of[overlap.track.id], overlap.turn.speaker] += (
                overlap.span.duration_ms / enough_ms
            )
        self._chances: dict[int, dict[str, float]] = defaultdict(dict)
        for (group, speaker), odds in links.items():
            self._chances[group][speaker] = probability(odds) * (
                1 - 0.7 * math.exp(-heard[group, speaker])
            )

    def must_links(self) -> dict[Pair, float]:
        """Scheme 1: two faces that have the same voice."""
        return _share_a_key(self._chances, _SAME_LABEL_SAME_VOICE)

    def cannot_link(self, a: int, b: int) -> float:
        """Scheme 2: their voices differ. Scheme 3: one's voice is heard, and is not the other's."""
        against = 0.0
        for mine, theirs in (
            (self._chances[a], self._chances[b]),
            (self._chances[b], self._chances[a]),
        ):
            if not mine:
                continue
            voice = max(mine, key=mine.__getitem__)
            has_other_voice = max((p for other, p in theirs.items() if other != voice), default=0)
            lacks_this_voice = 1 - theirs.get(voice, 0.1)
            scheme_2 = has_other_voice * lacks_this_voice * _OTHER_LABEL_OTHER_VOICE
            scheme_3 = max(0, 2 * lacks_this_voice - 1) * 0.8 if voice in theirs else 0
            against = max(against, mine[voice] * max(scheme_2, scheme_3))
        return math.log(1 - against) if against > _LEAST_CANNOT else 0


def names_of_groups(
    claims: Iterable[tuple[str, Claim]], group_of: Mapping[str, int]
) -> dict[int, dict[str, float]]:
    """The chance that each group has each name, from the best of its captions."""
    chances: dict[int, dict[str, float]] = defaultdict(dict)
    for name, claim in claims:
        for track, chance in claim.tracks.items():
            known = chances[group_of[track]]
            known[name] = max(known.get(name, 0), chance * claim.caption.confidence)
    return chances


def same_name_links(names: Mapping[int, Mapping[str, float]]) -> dict[Pair, float]:
    return _share_a_key(names, 0.98)


def other_name_link(mine: Mapping[str, float], theirs: Mapping[str, float]) -> float:
    if not mine or not theirs or mine.keys() & theirs.keys():
        return 0
    return math.log(1 - 0.998 * max(mine.values()) * max(theirs.values()))


def _share_a_key(chances: Mapping[int, Mapping[KeyT, float]], trust: float) -> dict[Pair, float]:
    """Each group is tied to its key's surest holders only: more ties would count it again."""
    holders = defaultdict(list)
    for group, keys in chances.items():
        for key, chance in keys.items():
            holders[key].append((chance, group))
    links: dict[Pair, float] = {}
    for ranked in (sorted(groups, reverse=True) for groups in holders.values()):
        for rank, (hub_chance, hub) in enumerate(ranked[:_HUBS]):
            for chance, group in ranked[rank + 1 :]:
                if (both := chance * hub_chance * trust) > _LEAST_MUST:
                    ratio = math.log1p(both / (1 - both) / probability(STRANGERS))
                    pair = ordered(hub, group)
                    links[pair] = max(links.get(pair, 0), ratio)
    return links
