"""The way back: faces decide whose each voice is, and mend the clustering of speakers."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from whowhere_clustering.lips import Overlap, against_rivals
from whowhere_clustering.mapping import Links
from whowhere_core.evidence.speech import SpeechTurn
from whowhere_core.values import Floats, unit

_SURE_ENOUGH = 0.6
_COSINES, _SAME_VOICE_ODDS = (0.05, 0.3, 0.55), (-4, -1, 3)
_OVERRULING_LIPS = 4.0


@dataclass
class Voicing:
    owner: dict[str, tuple[int, float]] = field(default_factory=dict)
    """By speaker label: the cluster of faces, and the chance that it is right."""
    moved: dict[str, int] = field(default_factory=dict)
    """By turn id: the cluster whose lips show that the turn has the wrong label."""

    def owner_of(self, turn: SpeechTurn) -> tuple[int | None, float]:
        if turn.id in self.moved:
            return self.moved[turn.id], 0.9
        return self.owner.get(turn.speaker, (None, 0))


def give_voices(
    links: Links, turns: list[SpeechTurn], overlaps: list[Overlap], cluster_of: Mapping[str, int]
) -> Voicing:
    """A voice has one owner. A person has several only if they sound alike, or lips insist."""
    sounds = _centroids(turns)
    candidates: dict[str, dict[int, float]] = defaultdict(dict)
    for (cluster, speaker), odds in links.items():
        candidates[speaker][cluster] = odds
    voicing, first_voice = Voicing(), dict[int, str]()
    for speaker in sorted(candidates, key=lambda speaker: -max(candidates[speaker].values())):
        weights = {}
        for cluster, odds in candidates[speaker].items():
            if cluster in first_voice:
                odds += _same_voice(sounds.get(speaker), sounds.get(first_voice[cluster]))
            weights[cluster] = math.exp(min(odds, 30))
        best = max(weights, key=weights.__getitem__)
        if (chance := weights[best] / (1 + sum(weights.values()))) > _SURE_ENOUGH:
            voicing.owner[speaker] = best, chance
            first_voice.setdefault(best, speaker)

    scores = against_rivals(overlaps, (overlap.score for overlap in overlaps))
    for overlap, score in zip(overlaps, scores, strict=True):
        turn, cluster = overlap.turn, cluster_of[overlap.track.id]
        if (
            overlap.span.duration_ms > 0.7 * turn.duration_ms
            and voicing.owner_of(turn)[0] != cluster
        ):
            usual = sounds.get(first_voice.get(cluster, ""))
            if score + _same_voice(turn.embedding, usual) > _OVERRULING_LIPS:
                voicing.moved[turn.id] = cluster
    return voicing


def chance_of_talking(
    overlaps: list[Overlap], voicing: Voicing, cluster_of: Mapping[str, int]
) -> list[float]:
    """Log odds for each overlap, from the lips and now also from whose voice it is."""
    voiced = {cluster for cluster, _ in voicing.owner.values()}
    scores = []
    for overlap in overlaps:
        cluster, (owner, chance) = cluster_of[overlap.track.id], voicing.owner_of(overlap.turn)
        if owner is None:
            prior = -1.5 * (cluster in voiced)
        else:
            prior = (2.6 if owner == cluster else -4) * chance
        scores.append(overlap.score + prior)
    return against_rivals(overlaps, scores)


def _centroids(turns: list[SpeechTurn]) -> dict[str, Floats]:
    vectors = defaultdict(list)
    for turn in turns:
        if turn.embedding is not None:
            vectors[turn.speaker].append(unit(turn.embedding) * min(turn.duration_ms, 5000))
    return {speaker: unit(np.sum(weighted, axis=0)) for speaker, weighted in vectors.items()}


def _same_voice(first: Floats | None, second: Floats | None) -> float:
    if first is None or second is None:
        return -1
    return float(np.interp(unit(first) @ second, _COSINES, _SAME_VOICE_ODDS))
