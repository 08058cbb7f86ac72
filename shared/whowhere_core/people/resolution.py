"""What the index keeps of a video's evidence: enough to apply a correction without reading it."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import Self

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.evidence.document import Evidence, Stage
from whowhere_core.evidence.faces import FaceTrack, Keyframe, Sighting
from whowhere_core.evidence.text import ScreenText
from whowhere_core.identification import Appearance, Identification, Person
from whowhere_core.people.likeness import Kind, average, model_name
from whowhere_core.people.tables import StoredResolution
from whowhere_core.settings import Profile
from whowhere_core.time import Span
from whowhere_core.values import Box, Floats, Record, unit


class Face(Record):
    """What the evidence adds to an appearance."""

    quality: float = 0
    portrait: str | None = None
    moves: list[Sighting] = []
    """A coarse path, for a face that leaves its box."""


class Resolved(Record):
    identification: Identification
    faces: list[Face]
    """One for each of `appearances(identification)`."""
    keyframes: list[Keyframe]
    texts: list[ScreenText]
    look_model: str | None
    voice_model: str | None


@dataclass(frozen=True, slots=True)
class Resolution:
    found: Resolved
    looks: Floats
    """A row for each appearance: its face, or else its clothing. Zero where there is none."""
    voices: Floats
    """A row for each person."""

    @classmethod
    def of(cls, evidence: Evidence, identification: Identification, *, vectors: bool) -> Self:
        by_id = {track.id: track for track in evidence.face_tracks or []}
        tracks = [by_id.get(seen.track or "") for _, seen in appearances(identification)]
        has_faces = any(track.embedding is not None for track in by_id.values())
        is_classic = evidence.profile == Profile.CLASSIC
        kind: Kind = "clothing" if is_classic or not has_faces else "face"
        look_model, looks = _matrix(
            kind,
            evidence.models.get(Stage.FACE, ""),
            [
                (track.embedding if kind == "face" else track.clothing)
                if track and vectors
                else None
                for track in tracks
            ],
        )
        voice_model, voices = _matrix(
            "voice",
            evidence.models.get(Stage.SPEECH, ""),
            [
                _voice(evidence, person) if vectors and not is_classic else None
                for person in identification.people
            ],
        )
        found = Resolved(
            identification=identification,
            faces=[_face(track) if track else Face() for track in tracks],
            keyframes=[
                keyframe.model_copy(update={"faces": []}) for keyframe in evidence.keyframes or []
            ],
            texts=evidence.texts or [],
            look_model=look_model,
            voice_model=voice_model,
        )
        return cls(found, looks, voices)

    @classmethod
    def load(cls, session: Session, video_key: int) -> Self:
        vectors = session.execute(
            select(StoredResolution.vectors).where(StoredResolution.video_key == video_key)
        ).scalar_one()
        with np.load(BytesIO(vectors)) as arrays:
            looks, voices = (arrays[name].astype(np.float32) for name in ("looks", "voices"))
        return cls(load_resolved(session, video_key), looks, voices)

    def save(self, session: Session, video_key: int) -> None:
        vectors = BytesIO()
        np.savez(vectors, looks=self.looks.astype("<f2"), voices=self.voices.astype("<f2"))
        document = zlib.compress(self.found.model_dump_json().encode(), level=1)
        session.merge(
            StoredResolution(video_key=video_key, document=document, vectors=vectors.getvalue())
        )


def load_resolved(session: Session, video_key: int) -> Resolved:
    document = session.execute(
        select(StoredResolution.document).where(StoredResolution.video_key == video_key)
    ).scalar_one()
    return Resolved.model_validate_json(zlib.decompress(document))


def appearances(identification: Identification) -> Iterator[tuple[Person, Appearance]]:
    """In the order by which the index numbers them."""
    return ((person, seen) for person in identification.people for seen in person.appearances)


def box_at(time_ms: int, middle_ms: int, box: Box | None, path: list[Sighting]) -> Box | None:
    """The nearest known position of a face that has `box` at `middle_ms`."""
    known = [(sighting.time_ms, sighting.box) for sighting in path]
    known += [(middle_ms, box)] if box else []
    return min(known, key=lambda at: abs(at[0] - time_ms))[1] if known else None


def position_at(track: FaceTrack, time_ms: int) -> Box | None:
    return box_at(time_ms, track.middle_ms, track.box, track.path)


def instant(time_ms: int, margin_ms: int = 0) -> Span:
    return Span(start_ms=max(0, time_ms - margin_ms), end_ms=time_ms + margin_ms + 1)


def likeness_of_boxes(first: Box | None, second: Box | None) -> float:
    """Zero unless they are one face's. Two detectors may draw it at quite different sizes."""
    if first is None or second is None:
        return float(first is second)
    is_one_face = first.shared_area(second) > 0.4 * min(first.area, second.area)
    return first.iou(second) if is_one_face else 0


def _face(track: FaceTrack) -> Face:
    moves = track.path[:1]
    for sighting in track.path:
        if sighting.box.iou(moves[-1].box) < 0.5:
            moves.append(sighting)
    return Face(
        quality=track.quality, portrait=track.portrait, moves=moves if len(moves) > 1 else []
    )


def _voice(evidence: Evidence, person: Person) -> Floats | None:
    turns = [
        turn.embedding * turn.duration_ms
        for turn in evidence.speech_turns or []
        if turn.speaker in person.voices and turn.embedding is not None
    ]
    return average(turns) if turns else None


def _matrix(kind: Kind, tag: str, vectors: list[Floats | None]) -> tuple[str | None, Floats]:
    first = next((vector for vector in vectors if vector is not None), None)
    if first is None:
        return None, np.zeros((len(vectors), 0), np.float32)
    rows = [np.zeros_like(first) if vector is None else vector for vector in vectors]
    return model_name(kind, tag, first), unit(np.stack(rows))
