"""The Face⇔Speaker mapping: which voice belongs to which faces."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import pairwise

from whowhere_clustering.captions import Claim
from whowhere_clustering.lips import Overlap, against_rivals
from whowhere_core.evidence.faces import FaceTrack
from whowhere_core.evidence.speech import SpeechTurn
from whowhere_core.time import Timeline

Links = dict[tuple[int, str], float]
"""Log odds that a speaker label is the voice of a group of faces, where the two ever coincide."""

_PRIOR = -0.6
_CAPTION_WEIGHT = 2.2
"""Four name captions in five appear while their owner speaks."""
_MOST_WITHOUT_SYNCHRONY = 2.5
_PHONE_GUEST_WEIGHT = 4.0
_SILENT_OVER_OWN_VOICE = 0.5
"""Lips at rest count only so far: a photograph, or a cutaway, may show the very person heard."""


def map_faces_to_speakers(
    group_of: Mapping[str, int],
    overlaps: list[Overlap],
    claims: list[Claim],
    *,
    use_lips: bool = True,
) -> Links:
    """A must-link where positive, and a cannot-link where negative."""
    links: Links = {}
    scores = against_rivals(overlaps, (overlap.score for overlap in overlaps))
    lips: dict[tuple[int, str], list[float]] = defaultdict(list)
    for overlap, score in zip(overlaps, scores, strict=True):
        score += max(0, -overlap.motion - _SILENT_OVER_OWN_VOICE)
        weight = min(1, overlap.span.duration_ms / 1500) * use_lips
        lips[group_of[overlap.track.id], overlap.turn.speaker].append(max(score, -3) * weight)
    for pair, evidence in lips.items():
        # One face's errors repeat, so many measurements are worth less than their sum.
        links[pair] = (_PRIOR if use_lips else -1.2) + sum(evidence) / len(evidence) ** 0.3
    for pair in _phone_guests(group_of, overlaps) if use_lips else ():
        links[pair] += _PHONE_GUEST_WEIGHT
    captioned: dict[tuple[int, str], float] = defaultdict(float)
    for claim in claims:
        for track, chance in claim.tracks.items():
            for speaker, share in claim.speakers.items():
                captioned[group_of[track], speaker] += chance * share * claim.caption.confidence
    for pair in captioned.keys() & links.keys():
        links[pair] += _CAPTION_WEIGHT * min(1.3, captioned[pair])
    # "Voice of" says that the speaker is not among those on screen.
    unseen = Timeline(claim.caption for claim in claims if claim.caption.voice_only)
    for overlap in overlaps:
        if unseen.during(overlap.span) and overlap.synchrony < 2:
            pair = group_of[overlap.track.id], overlap.turn.speaker
            links[pair] = min(links[pair], -3)
    return links


def never_talking(group_of: Mapping[str, int], overlaps: list[Overlap]) -> set[int]:
    """The groups whose lips rest through all the speech over them, as a photograph's do."""
    resting = {group_of[o.track.id] for o in overlaps if o.motion < 0}
    return resting - {group_of[o.track.id] for o in overlaps if o.motion > 0.5}


def _phone_guests(group_of: Mapping[str, int], overlaps: list[Overlap]) -> set[tuple[int, str]]:
    """A lone still picture that comes and goes with a voice, when neither is ever seen to talk.

    A narrator is told apart by talking on across the cuts, or from one picture to the next.
    """
    still = never_talking(group_of, overlaps)
    talking = [o for o in overlaps if o.motion > 0.5 and o.synchrony > 0]
    live_voices = {o.turn.speaker for o in talking if o.span.duration_ms > 1200}
    tracks = Timeline({o.track.id: o.track for o in overlaps if o.track.quality > 0.5}.values())
    by_track = defaultdict(list)
    for overlap in overlaps:
        by_track[overlap.track.id, overlap.turn.speaker].append(overlap)
    pictures = defaultdict(list)
    for (track_id, speaker), parts in by_track.items():
        track = parts[0].track
        inside_ms = sum(o.span.duration_ms for o in parts)
        outside_ms = sum(o.turn.duration_ms for o in parts) - inside_ms
        is_alone = [o.id for o in tracks.during(track) if o.overlap_ms(track) > 500] == [track_id]
        is_still = group_of[track_id] in still and speaker not in live_voices
        if is_alone and is_still and inside_ms > 0.4 * track.duration_ms and outside_ms < 800:
            pictures[speaker].append(track)
    return {
        (group_of[track.id], speaker)
        for speaker, shown in pictures.items()
        if not _is_a_slide_show(shown, group_of)
        for track in shown
    }


def _is_a_slide_show(pictures: list[FaceTrack], group_of: Mapping[str, int]) -> bool:
    pairs = list(pairwise(sorted(pictures, key=lambda track: track.start_ms)))
    changes = sum(
        later.start_ms - earlier.end_ms < 500 and group_of[later.id] != group_of[earlier.id]
        for earlier, later in pairs
    )
    return changes > len(pairs) / 2


def weigh_by_presence(
    links: Links, group_of: Mapping[str, int], overlaps: list[Overlap], turns: list[SpeechTurn]
) -> Links:
    """A voice heard mostly away from a face is a narrator's; one that returns with it, its own."""
    spoken_ms: Counter[str] = Counter()
    for turn in turns:
        spoken_ms[turn.speaker] += turn.duration_ms
    together = defaultdict(list)
    for overlap in overlaps:
        together[group_of[overlap.track.id], overlap.turn.speaker].append(overlap)
    weighed = {}
    for (group, speaker), score in links.items():
        times = together[group, speaker]
        share = min(1, sum(overlap.span.duration_ms for overlap in times) / spoken_ms[speaker])
        returns = min(len({o.track.id for o in times}), len({o.turn.id for o in times})) - 1
        score += max(-3, 1.3 * math.log(share / 0.45)) + min(1.5, 0.5 * returns) * share
        # An interpreter has all the marks of the guest's own voice, but for synchrony.
        weighed[group, speaker] = min(
            score, _MOST_WITHOUT_SYNCHRONY + 1.4 * sum(o.synchrony for o in times if o.motion > 0)
        )
    return weighed
