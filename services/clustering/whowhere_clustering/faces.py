"""Clustering face tracks into people, under the constraints from voices and captions."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from whowhere_clustering.captions import Claim
from whowhere_clustering.constraints import (
    Voices,
    names_of_groups,
    ordered,
    other_name_link,
    same_name_links,
)
from whowhere_clustering.ilp import Pair, Problem, solve
from whowhere_clustering.likeness import SURE, Likeness, merge_near_identical, seen_together
from whowhere_clustering.lips import Overlap
from whowhere_clustering.mapping import map_faces_to_speakers, never_talking
from whowhere_clustering.settings import ClusteringSettings
from whowhere_core.evidence.faces import FaceTrack
from whowhere_core.values import Floats

_CANDIDATE_CENTRES = 8
_SEEN_TOGETHER = -6.8
"""Only faces that are all but identical overcome it: a studio screen, or a mirror."""


@dataclass(frozen=True, slots=True)
class Cluster:
    """Groups of near-identical tracks, and the log odds that each two groups are one person."""

    groups: list[list[FaceTrack]]
    by_looks: Floats
    by_everything: Floats

    @property
    def tracks(self) -> list[FaceTrack]:
        return [track for group in self.groups for track in group]


def cluster_faces(
    tracks: list[FaceTrack],
    overlaps: list[Overlap],
    named_claims: list[tuple[str, Claim]],
    settings: ClusteringSettings,
) -> tuple[list[Cluster], bool]:
    """The clusters, and whether they were proved optimal."""
    apart = seen_together(tracks) if settings.uses_seen_together else {}
    groups = merge_near_identical(tracks, apart)
    group_of = {track.id: at for at, group in enumerate(groups) for track in group}
    likeness = Likeness(groups, still=never_talking(group_of, overlaps))

    named_claims = named_claims if settings.uses_captions else []
    claims = [claim for _, claim in named_claims]
    links = map_faces_to_speakers(group_of, overlaps, claims, use_lips=settings.uses_lips)
    voices = Voices({} if settings.constraints == "baseline" else links, group_of, overlaps)
    names = names_of_groups(named_claims, group_of)
    together = {ordered(group_of[a], group_of[b]) for a, others in apart.items() for b in others}
    must = voices.must_links()
    for pair, ratio in same_name_links(names).items():
        must[pair] = max(must.get(pair, 0), ratio)

    def cannot(a: int, b: int) -> float:
        by_voice = 0 if (a, b) in must else voices.cannot_link(a, b)
        by_name = other_name_link(names[a], names[b])
        return min(by_voice + by_name, _SEEN_TOGETHER * ((a, b) in together))

    problem = _pose(len(groups), likeness, must, cannot, settings.fixed_lambda)
    solution = solve(problem, time_limit_s=5 + len(groups) / 50)
    members = defaultdict(list)
    for group, centre in sorted(solution.centres.items()):
        members[centre].append(group)
    clusters = []
    for chosen in members.values():
        by_looks = np.array([likeness.odds(group, np.array(chosen)) for group in chosen])
        pull = np.array([[must.get(ordered(a, b), 0) for b in chosen] for a in chosen])
        pull = pull if settings.fixed_lambda is None else np.sign(pull) * 2 * SURE
        clusters.append(Cluster([groups[at] for at in chosen], by_looks, by_looks + pull))
    return clusters, solution.is_optimal


def _pose(
    count: int,
    likeness: Likeness,
    must: dict[Pair, float],
    cannot: Callable[[int, int], float],
    fixed_lambda: float | None,
) -> Problem:
    """Log odds become costs in centres: a join at even odds costs as much as a new cluster."""
    near = []
    for group in range(count):
        odds = likeness.odds(group)
        alike = np.flatnonzero(odds > 0)
        near.append({group, *alike[np.argsort(-odds[alike])[:_CANDIDATE_CENTRES]].tolist()})
    reach = [set(centres) for centres in near]
    for a, b in must:
        reach[a] |= near[b]
        reach[b] |= near[a]

    problem = Problem(range(count))
    joiners: dict[int, set[int]] = defaultdict(set)
    for group, centres in enumerate(reach):
        # A hidden face resembles everyone equally, so as a centre it would join strangers.
        allowed = [
            c for c in sorted(centres - {group}) if likeness.trust[c] >= likeness.trust[group] - 0.5
        ]
        for centre, odds in zip(allowed, likeness.odds(group, np.array(allowed, int)), strict=True):
            problem.costs[group, centre] = 1 - float(odds) / (SURE + 0.1)
            joiners[centre] |= {group, centre}
    problem.must = {pair: fixed_lambda or ratio / SURE for pair, ratio in must.items()}
    for pair in sorted({p for groups in joiners.values() for p in combinations(sorted(groups), 2)}):
        if ratio := cannot(*pair):
            problem.cannot[pair] = fixed_lambda or -ratio / SURE
    return problem
