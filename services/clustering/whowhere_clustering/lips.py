"""Which face is talking, from its lips alone."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from whowhere_clustering.odds import log_odds
from whowhere_core.evidence.document import Evidence
from whowhere_core.evidence.faces import FaceTrack
from whowhere_core.evidence.speech import Envelope, SpeechTurn
from whowhere_core.time import Span, Timeline
from whowhere_core.values import Floats

_SHORTEST_OVERLAP_MS = 200
# Lips lead the sound by some 60 ms. Recordings are often a few frames out, and video calls more.
_LAGS_MS = np.arange(-280, 501, 20)
_LAG_PRIOR = np.exp(-0.5 * ((_LAGS_MS - 60) / 70) ** 2) + 0.035
_LAG_PRIOR /= _LAG_PRIOR.sum()
_TALKING_CORRELATION, _ITS_SPREAD = 0.42, 0.15
_UNMEASURABLE = 0.08
"""How often a talking mouth shows no synchrony: a beard, a profile, a hand."""


@dataclass(frozen=True, slots=True)
class Overlap:
    """A face on screen during a speech turn. The scores are log likelihood ratios for talking."""

    track: FaceTrack
    turn: SpeechTurn
    span: Span
    motion: float
    synchrony: float

    @property
    def score(self) -> float:
        return self.motion + self.synchrony


class _Rival(Span):
    at: int
    score: float


def measure_overlaps(evidence: Evidence) -> list[Overlap]:
    turns = Timeline(evidence.speech_turns or ())
    given = {
        (link.face_track, link.speech_turn): link.probability for link in evidence.talking or ()
    }
    loudness = _loudness(evidence.envelope) if evidence.envelope else None
    overlaps = []
    for track in evidence.face_tracks or ():
        for turn in turns.during(track):
            span = track.shared_with(turn)
            if span.duration_ms < min(_SHORTEST_OVERLAP_MS, track.duration_ms, turn.duration_ms):
                continue
            if evidence.talking is None:
                overlaps.append(Overlap(track, turn, span, *_measure(track, span, loudness)))
            else:
                stated = log_odds(given.get((track.id, turn.id), 0.2))
                overlaps.append(Overlap(track, turn, span, 0, stated))
    return overlaps


def against_rivals(overlaps: list[Overlap], scores: Iterable[float]) -> list[float]:
    """Each face's log odds of being the talker, when it may be another face or nobody seen."""
    by_turn = defaultdict(list)
    for at, (overlap, score) in enumerate(zip(overlaps, scores, strict=True)):
        by_turn[overlap.turn.id].append(
            _Rival(start_ms=overlap.span.start_ms, end_ms=overlap.span.end_ms, at=at, score=score)
        )
    results = [0.0] * len(overlaps)
    for rivals in map(Timeline, by_turn.values()):
        for face in rivals:
            rivalry = sum(
                math.exp(min(rival.score, 20)) * share
                for rival in rivals.during(face)
                if rival is not face and (share := rival.overlap_ms(face) / face.duration_ms) > 0.3
            )
            results[face.at] = face.score - math.log1p(rivalry)
    return results


def _loudness(envelope: Envelope) -> tuple[Floats, int] | None:
    if len(envelope.values) < 7:
        return None
    kernel = np.exp(-0.5 * (np.arange(-3, 4) * envelope.step_ms / 30) ** 2)
    return np.convolve(np.sqrt(np.abs(envelope.values)), kernel, "same"), envelope.step_ms


def _measure(
    track: FaceTrack, span: Span, loudness: tuple[Floats, int] | None
) -> tuple[float, float]:
    if track.mouth is None:
        return 0, 0
    times = track.mouth.times_ms.astype(float) + track.start_ms
    inside = slice(*np.searchsorted(times, (span.start_ms, span.end_ms)))
    if (count := len(times[inside])) < 3:
        return 0, 0
    activity = float(np.median(track.mouth.activity[inside]))
    motion = float(np.interp(activity, (0.03, 0.07, 0.14, 0.3), (-3, -2.2, 0, 1.2))) * min(
        1, count / 12
    )
    if loudness is None or count < 8:
        return motion, 0
    synchrony = _synchrony(times[inside], track.mouth.opening[inside], *loudness)
    # A mouth at rest is out of step with everything, which says no more than that it is at rest.
    return motion, synchrony * float(np.interp(activity, (0.05, 0.14), (0.3 * (synchrony > 0), 1)))


def _synchrony(times_ms: Floats, opening: Floats, loudness: Floats, step_ms: int) -> float:
    """Does the mouth open as the sound swells? Averaged over the lags that it might have."""

    def heard(at_ms: Floats) -> Floats:
        steps = np.clip((at_ms + _LAGS_MS[:, None]) / step_ms - 0.5, 0, len(loudness) - 1.001)
        whole = steps.astype(int)
        level: Floats = loudness[whole] + (steps - whole) * (loudness[whole + 1] - loudness[whole])
        return level

    swell = heard(times_ms) - heard(times_ms - np.median(np.diff(times_ms)))
    swell, opening = swell - swell.mean(axis=1, keepdims=True), opening - opening.mean()
    correlation = swell @ opening / (np.linalg.norm(swell, axis=1) * np.linalg.norm(opening) + 1e-9)
    by_chance = 1.15 / len(opening) + 0.04**2
    if_talking = by_chance * 0.7 + _ITS_SPREAD**2
    ratios = 0.5 * (
        np.maximum(correlation, 0) ** 2 / by_chance
        - np.minimum(correlation - _TALKING_CORRELATION, 0) ** 2 / if_talking
        + math.log(by_chance / if_talking)
    )
    return min(6, math.log(_UNMEASURABLE + _LAG_PRIOR @ np.exp(np.minimum(ratios, 30))))
