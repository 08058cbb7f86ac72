"""The people of one video, put together from clusters of faces and from voices."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from whowhere_clustering.captions import Claim
from whowhere_clustering.faces import Cluster
from whowhere_clustering.naming import Naming, Vote, name_people
from whowhere_clustering.odds import probability
from whowhere_clustering.spellings import Name
from whowhere_clustering.voices import Voicing
from whowhere_core.evidence.faces import FaceTrack
from whowhere_core.evidence.speech import SpeechTurn
from whowhere_core.identification import LinkedBy
from whowhere_core.values import Floats

_LEAST_LINK = 0.5


@dataclass(frozen=True, slots=True)
class Seen:
    track: FaceTrack
    chance: float
    """That it shows this person."""
    linked_by: LinkedBy


@dataclass
class Member:
    seen: list[Seen] = field(default_factory=list)
    turns: list[SpeechTurn] = field(default_factory=list)
    naming: Naming | None = None
    sound_bites: dict[int, float] = field(default_factory=dict)
    """By shot index, where there are no faces to tell: the chance of being seen and speaking."""

    def confidence_in(self, seen: Seen) -> float:
        """That the track shows this person, and that their name, if they have one, is right."""
        return seen.chance * (self.naming.confidence if self.naming else 1)


def assemble(
    clusters: list[Cluster],
    turns: list[SpeechTurn],
    voicing: Voicing,
    claims: list[tuple[Name, Claim]],
) -> list[Member]:
    """One member for each cluster, and one for each voice that has no face."""
    members = [Member() for _ in clusters]
    member_of_track = {t.id: at for at, cluster in enumerate(clusters) for t in cluster.tracks}
    member_of_speaker = {speaker: owner for speaker, (owner, _) in voicing.owner.items()}
    for turn in turns:
        owner = voicing.owner_of(turn)[0]
        if owner is None:
            owner = member_of_speaker.setdefault(turn.speaker, len(members))
            members += [Member()] * (owner == len(members))
        members[owner].turns.append(turn)

    votes = []
    for name, claim in claims:
        people: dict[int, float] = defaultdict(float)
        for track, chance in claim.tracks.items():
            people[member_of_track[track]] += chance
        if not claim.tracks:
            for speaker, share in claim.speakers.items():
                if speaker in member_of_speaker:
                    people[member_of_speaker[speaker]] += share * _chance_for_a_voice(claim)
        votes.append(Vote(name, claim.caption, people))
    for at, naming in name_people(votes).items():
        members[at].naming = naming

    claim_of = {id(claim.caption): claim for _, claim in claims}
    for member, cluster in zip(list(members), clusters, strict=False):
        captions = member.naming.captions if member.naming else []
        captioned = {t for c in captions for t, p in claim_of[id(c)].tracks.items() if p > 0.1}
        for group in _link(cluster, captioned):
            if member.confidence_in(group[0]) >= _LEAST_LINK:
                member.seen += group
            else:
                members.append(Member([Seen(seen.track, 1, "face") for seen in group]))
    return members


def _chance_for_a_voice(claim: Claim) -> float:
    """With no face under it, a caption is more often a place, unless it has a role or says so."""
    if claim.caption.voice_only:
        return 1
    return 0.7 if claim.caption.role else 0.3


def _link(cluster: Cluster, captioned: set[str]) -> list[list[Seen]]:
    """A group is as sure as the weakest step on its best path from a captioned group."""
    anchors = np.array([any(track.id in captioned for track in group) for group in cluster.groups])
    if not anchors.any():
        anchors[np.argmax([sum(t.quality * t.duration_ms for t in g) for g in cluster.groups])] = (
            True
        )
    by_looks = _widest_paths(cluster.by_looks, anchors)
    by_everything = _widest_paths(cluster.by_everything, anchors)
    return [
        [
            Seen(
                track,
                probability(overall),
                "caption" if track.id in captioned else "face" if looks > 0 else "voice",
            )
            for track in group
        ]
        for group, looks, overall in zip(cluster.groups, by_looks, by_everything, strict=True)
    ]


def _widest_paths(odds: Floats, anchors: NDArray[np.bool_]) -> Floats:
    width = np.where(anchors, np.inf, -np.inf)
    while ((wider := np.maximum(width, np.minimum(odds, width).max(axis=1))) > width).any():
        width = wider
    return width.astype(np.float32)
