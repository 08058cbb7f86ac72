"""Whose caption is it?"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from whowhere_clustering.lips import Overlap
from whowhere_core.evidence.document import Evidence
from whowhere_core.evidence.faces import FaceTrack
from whowhere_core.evidence.speech import SpeechTurn
from whowhere_core.evidence.text import Caption
from whowhere_core.time import Span, Timeline


@dataclass(frozen=True, slots=True)
class Claim:
    """A caption, and the chance that it names each face track and each speaker."""

    caption: Caption
    tracks: dict[str, float]
    speakers: dict[str, float]
    """Each one's share of the speech under it."""


def claim_captions(
    evidence: Evidence, overlaps: list[Overlap], talking: Iterable[float]
) -> list[Claim]:
    """`talking` holds, for each overlap, the log odds that the face is the one heard."""
    tracks, turns = Timeline(evidence.face_tracks or ()), Timeline(evidence.speech_turns or ())
    talk = defaultdict(list)
    for overlap, score in zip(overlaps, talking, strict=True):
        talk[overlap.track.id].append((overlap.span, score))
    claims = []
    for caption in evidence.captions or ():
        faces = [] if caption.voice_only else tracks.during(caption)
        scores = {face.id: _mean_during(caption, talk[face.id]) for face in faces}
        owners = _owners(caption, faces, scores)
        claims.append(Claim(caption, owners, _speakers(caption, turns.during(caption))))
    return claims


def _mean_during(caption: Caption, scored: list[tuple[Span, float]]) -> float:
    weights = [span.overlap_ms(caption) for span, _ in scored]
    total = sum(weight * score for weight, (_, score) in zip(weights, scored, strict=True))
    return total / max(sum(weights), caption.duration_ms / 4)


def _owners(
    caption: Caption, faces: list[FaceTrack], talking: dict[str, float]
) -> dict[str, float]:
    """Faces seen together compete. A caption that outlasts a cut is for the longer-seen face."""
    # Where no lips say whose it is, a caption is for the face that the picture is composed around.
    is_anyone_talking = any(score > 0.5 for score in talking.values())
    appeal = {
        face.id: math.exp(0.8 * max(-2, min(5, talking[face.id])))
        * _alignment(caption, face)
        * _prominence(face) ** (0.25 if is_anyone_talking else 1)
        for face in faces
    }
    mass, timeline = {}, Timeline(faces)
    for face in faces:
        shown = face.shared_with(caption)
        rivalry = sum(
            appeal[rival.id] * rival.overlap_ms(shown) / shown.duration_ms
            for rival in timeline.during(shown)
        )
        weight = (shown.duration_ms / caption.duration_ms) ** 2
        weight *= 1.5 if face.start_ms <= caption.start_ms + 500 else 1
        weight *= math.exp(0.3 * max(-2, min(2, talking[face.id])))
        mass[face.id] = weight * appeal[face.id] / rivalry
    # A reporter's name often runs over pictures of other people, who are small and silent.
    largest = max((face.box.height if face.box else 1 for face in faces), default=0)
    nobody = 0.02 if is_anyone_talking else 0.03 + 1.5 * max(0, 1 - largest / 0.09)
    likeliest = max(faces, key=lambda face: mass[face.id], default=None)
    if likeliest and all(f is likeliest or f.overlap_ms(likeliest) < 500 for f in faces):
        nobody += _missed_speaker(caption, likeliest, talking[likeliest.id])
    return {track: share / (sum(mass.values()) + nobody) for track, share in mass.items()}


def _missed_speaker(caption: Caption, face: FaceTrack, talking: float) -> float:
    """A lone listener at one side, and a caption elsewhere: the speaker's face was missed."""
    if not (caption.box and face.box):
        return 0
    if caption.box.left < face.box.right - 0.03 and face.box.left + 0.03 < caption.box.right:
        return 0
    aside = np.interp(abs(face.box.centre[0] - 0.5), (0.15, 0.22), (0, 1))
    return float(aside * np.interp(talking, (-5, -3, -1), (1.5, 0.6, 0)))


def _prominence(face: FaceTrack) -> float:
    if face.box is None:
        return 1
    is_cut_off = min(face.box.left, 1 - face.box.right, 1 - face.box.bottom) < 0.005
    return (face.box.height + 0.01) ** 2 * (0.1 + face.quality) ** 3 * (0.3 if is_cut_off else 1)


def _alignment(caption: Caption, face: FaceTrack) -> float:
    """A caption under one side of a split screen is for that side. A centred one says nothing."""
    if not (caption.box and face.box):
        return 1
    beside = max(0, caption.box.left - face.box.centre[0], face.box.centre[0] - caption.box.right)
    is_across_middle = caption.box.left < 0.45 and caption.box.right > 0.55
    return 1 if is_across_middle else math.exp(-3 * beside)


def _speakers(caption: Caption, turns: list[SpeechTurn]) -> dict[str, float]:
    heard_ms: Counter[str] = Counter()
    for turn in turns:
        heard_ms[turn.speaker] += turn.overlap_ms(caption)
    total = sum(ms**2 for ms in heard_ms.values()) + (0.1 * caption.duration_ms) ** 2
    return {speaker: ms**2 / total for speaker, ms in heard_ms.items()}
