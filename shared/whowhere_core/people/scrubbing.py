"""Taking erased people out of a video's evidence, result and pictures, whenever it is indexed."""

import hmac
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import Video
from whowhere_core.engine import Pictures
from whowhere_core.evidence.document import Evidence
from whowhere_core.evidence.faces import FaceTrack
from whowhere_core.evidence.speech import SpeechTurn
from whowhere_core.evidence.text import Caption, ScreenText
from whowhere_core.identification import Identification, Person
from whowhere_core.people import roster
from whowhere_core.people.likeness import SAME_FACE, average, unpack
from whowhere_core.people.rebuilding import indexed_video
from whowhere_core.people.resolution import box_at, likeness_of_boxes
from whowhere_core.people.tables import ErasedFace, Erasure, Mark, Part, Template, in_video
from whowhere_core.pictures import read_picture, to_jpeg
from whowhere_core.search.words import tokens_of
from whowhere_core.time import Span, Timeline
from whowhere_core.values import WHOLE, Box

T = TypeVar("T")

_LONGEST_NAME_TOKENS = 7
_SURELY_THE_SAME = 0.6
_FADE_MS = 1500
"""A caption may be legible this long before and after the time in which it was read."""


def digest(secret: str, tokens: Iterable[str]) -> str:
    """Without spaces, which OCR may have dropped."""
    return hmac.digest(bytes.fromhex(secret), "".join(tokens).encode(), "sha256")[:16].hex()


class ErasedNames:
    """Tells whether a text is an erased name, without knowing any."""

    def __init__(self, erasures: Iterable[Erasure]) -> None:
        self._erasures = {(e.secret, value): e for e in erasures for value in e.digests}
        self._secrets = {secret for secret, _ in self._erasures}

    def whose(self, name: str | None) -> Erasure | None:
        return self._find([tokens_of(name or "")])

    def within(self, line: str) -> Erasure | None:
        """A name of one word counts only as a whole line: it may be part of someone else's."""
        tokens = tokens_of(line)
        runs = (
            tokens[first : first + length]
            for length in range(2, _LONGEST_NAME_TOKENS + 1)
            for first in range(len(tokens) - length + 1)
        )
        return self._find([tokens, *runs, *([token] for token in tokens if len(token) > 9)])

    def _find(self, spellings: list[list[str]]) -> Erasure | None:
        keys = ((s, digest(s, tokens)) for s in self._secrets for tokens in spellings)
        return next((self._erasures[key] for key in keys if key in self._erasures), None)


def scrub(
    context: ArchiveContext,
    session: Session,
    video: Video,
    evidence: Evidence,
    identification: Identification,
) -> tuple[Evidence, Identification]:
    """Returns the very objects that it was given if they hold nobody who was erased."""
    if not (erasures := session.scalars(select(Erasure)).all()):
        return evidence, identification
    names = ErasedNames(erasures)
    anchors = session.scalars(select(ErasedFace).where(ErasedFace.video_id == video.id)).all()
    tracks = {track.id: track for track in evidence.face_tracks or []}
    faces = _anchored_tracks(list(tracks.values()), anchors)
    vouched = select(Mark).where(Mark.video_id == video.id, Mark.is_them)
    others = _anchored_tracks(list(tracks.values()), session.scalars(vouched).all()) - faces
    heard_at = Timeline(_instant(anchor.time_ms) for anchor in anchors if not anchor.box)

    gone: list[Person] = []
    misnamed: list[Person] = []
    spared: list[Person] = []
    for person in identification.people:
        theirs = [tracks[seen.track] for seen in person.appearances if seen.track in tracks]
        erasure = names.whose(person.name)
        if seen_in := [seen.track for seen in person.appearances if seen.track]:
            # A track that the evidence lacks was removed by an erasure that was then cut short.
            is_anchored = 2 * sum(key in faces or key not in tracks for key in seen_in) > len(
                seen_in
            )
        else:
            is_anchored = 2 * sum(bool(heard_at.during(s)) for s in person.speech) > len(
                person.speech
            )
        if is_anchored:
            (misnamed if others & {*seen_in} else gone).append(person)
        elif erasure and _is_namesake(session, video, person, theirs, erasure):
            spared.append(person)
        elif erasure and any(anchor.person_id == erasure.person_id for anchor in anchors):
            # Their own face is gone already, so their caption has fallen to a bystander.
            misnamed.append(person)
        elif erasure:
            gone.append(person)
            session.add_all(anchors_of(person, erasure.person_id, video.id))
    faces |= {seen.track for person in gone for seen in person.appearances if seen.track in tracks}
    faces |= _same_faces(tracks, faces, identification.people, gone) - others

    kept = Timeline(found for person in spared for found in person.evidence)
    taken = Timeline(found for person in gone + misnamed for found in person.evidence)
    captions = [
        caption
        for caption in evidence.captions or []
        if (names.whose(caption.name) and not kept.during(caption))
        or any(found.text == (caption.text or caption.name) for found in taken.during(caption))
    ]
    beside = Timeline(captions)
    texts = [
        text
        for text in evidence.texts or []
        if (names.within(text.text) and not kept.during(text))
        or any(_belongs_to(text, caption) for caption in beside.during(text))
    ]
    mentions = [mention for mention in evidence.mentions or [] if names.whose(mention.name)]
    voices = {voice for person in gone for voice in person.voices}
    speech = Timeline(evidence.speech_turns or [])
    turns = [
        turn
        for turn in evidence.speech_turns or []
        # Where two speak at once, the time alone does not say whose turn it is.
        if turn.speaker in voices
        or any(len(speech.during(at)) == 1 for at in heard_at.during(turn))
    ]
    if not (gone or misnamed or faces or captions or texts or mentions or turns):
        return evidence, identification

    removed = Timeline(tracks[track_id] for track_id in faces)
    _paint_out(context.files.pictures(video.id), evidence, removed, [*captions, *texts])
    turn_ids = {turn.id for turn in turns}
    talking = [
        t for t in evidence.talking or [] if t.face_track in faces or t.speech_turn in turn_ids
    ]
    cleaned = {
        "shots": [
            s.model_copy(update={"look": None}) if removed.during(s) else s for s in evidence.shots
        ],
        "face_tracks": _without(evidence.face_tracks, [tracks[track_id] for track_id in faces]),
        "speech_turns": _without(evidence.speech_turns, turns),
        "talking": _without(evidence.talking, talking),
        "captions": _without(evidence.captions, captions),
        "texts": _without(evidence.texts, texts),
        "mentions": _without(evidence.mentions, mentions),
    }
    result = _result_without(identification, gone, misnamed, faces, turns)
    warnings = [line for line in result.warnings if not names.within(line)]
    return evidence.model_copy(update=cleaned), result.model_copy(update={"warnings": warnings})


def anchors_of(person: Person, person_id: str, video_id: str) -> list[ErasedFace]:
    places = [(seen.middle_ms, seen.box) for seen in person.appearances if seen.box]
    return [
        ErasedFace(person_id=person_id, video_id=video_id, time_ms=time_ms, box_json=box)
        for time_ms, box in [*places, *((span.middle_ms, None) for span in person.speech)]
    ]


def _instant(time_ms: int, margin_ms: int = 0) -> Span:
    return Span(start_ms=max(0, time_ms - margin_ms), end_ms=time_ms + margin_ms + 1)


def _position(track: FaceTrack, time_ms: int) -> Box | None:
    return box_at(time_ms, track.middle_ms, track.box, track.path)


def _anchored_tracks(tracks: list[FaceTrack], anchors: Sequence[ErasedFace | Mark]) -> set[str]:
    timeline = Timeline(tracks)
    return {
        track.id
        for anchor in anchors
        for track in timeline.during(_instant(anchor.time_ms))
        if anchor.box and likeness_of_boxes(_position(track, anchor.time_ms), anchor.box)
    }


def _same_faces(
    tracks: dict[str, FaceTrack], faces: set[str], people: list[Person], gone: list[Person]
) -> set[str]:
    """Unnamed tracks of an erased face, which a new analysis may have added."""
    vectors = [vector for key in faces if (vector := tracks[key].embedding) is not None]
    others = (person for person in people if person.name and person.id not in {p.id for p in gone})
    named = {seen.track for person in others for seen in person.appearances}
    matrix = np.array(vectors)
    return {
        track.id
        for track in tracks.values()
        if vectors and track.id not in named and track.embedding is not None
        if (matrix @ track.embedding).max() >= _SURELY_THE_SAME
    }


def _is_namesake(
    session: Session, video: Video, person: Person, tracks: list[FaceTrack], erasure: Erasure
) -> bool:
    """Someone else of that name stays, where their face or their place in this video is known."""
    others = roster.known_as(session, person.name or "", roster.Merges(session))
    keys = [other.key for other in others if other.id in erasure.namesakes or other.confirmed]
    if indexed := indexed_video(session, video.id):
        here = select(Part.id).where(in_video(Part.id, indexed.key), Part.person_key.in_(keys))
        if session.scalar(here.where(Part.caption == person.name).limit(1)):
            return True
    vectors = [track.embedding for track in tracks if track.embedding is not None]
    known = select(Template.vector).where(Template.person_key.in_(keys))
    faces = [unpack(v or b"") for v in session.scalars(known.where(Template.model.like("face:%")))]
    return bool(vectors) and any(
        len(face) == len(vectors[0]) and face @ average(vectors) >= SAME_FACE for face in faces
    )


def _belongs_to(text: ScreenText, caption: Caption) -> bool:
    """The name as it was misread, or the role beside it."""
    if caption.box and text.box.shared_area(_grown(caption.box, 0, 1.5)):
        return 2 * text.overlap_ms(caption) > text.duration_ms
    return text.text in (caption.text, caption.name, caption.role)


def _grown(box: Box, widths: float, heights: float) -> Box:
    wide, high = widths * box.width, heights * box.height
    return Box(box.left - wide, box.top - high, box.right + wide, box.bottom + high).clipped()


def _paint_out(
    pictures: Pictures,
    evidence: Evidence,
    tracks: Timeline[FaceTrack],
    lines: list[Caption | ScreenText],
) -> None:
    """Keyframes are kept, since they also show the place and other people."""
    covers: dict[str, list[Box]] = defaultdict(list)
    timeline = Timeline(lines)
    for keyframe in evidence.keyframes or []:
        for track in tracks.during(_instant(keyframe.time_ms, _FADE_MS // 3)):
            position = _position(track, keyframe.time_ms) or WHOLE
            seen = [box for box in keyframe.faces if likeness_of_boxes(box, position)]
            if seen or track.overlap_ms(_instant(keyframe.time_ms)):
                covers[keyframe.picture] += [_grown(box, 0.5, 0.5) for box in (position, *seen)]
        for line in timeline.during(_instant(keyframe.time_ms, _FADE_MS)):
            covers[keyframe.picture].append(_grown(line.box or WHOLE, 0.05, 0.4))
    for key, boxes in covers.items():
        if data := pictures.get(key):
            pixels = read_picture(data)
            size = np.tile(pixels.shape[1::-1], 2)
            for left, top, right, bottom in (np.array(boxes) * size).astype(int):
                pixels[top : bottom + 1, left : right + 1] = 128
            pictures[key] = to_jpeg(pixels)
    for track in tracks.during(Span(start_ms=0, end_ms=2**62)):
        if track.portrait and track.portrait in pictures:
            del pictures[track.portrait]


def _without(items: list[T] | None, unwanted: list[T]) -> list[T] | None:
    ids = set(map(id, unwanted))
    return items and [item for item in items if id(item) not in ids]


def _result_without(
    identification: Identification,
    gone: list[Person],
    misnamed: list[Person],
    faces: set[str],
    turns: list[SpeechTurn],
) -> Identification:
    nameless = dict.fromkeys(("name", "role", "confidence", "authority_id"), None)
    people = []
    for person in _without(identification.people, gone) or []:
        appearances = [seen for seen in person.appearances if seen.track not in faces]
        silenced = Timeline(turn for turn in turns if turn.speaker in person.voices)
        update: dict[str, object] = {"speech": [s for s in person.speech if not silenced.during(s)]}
        if any(person is other for other in misnamed):
            appearances = [seen.model_copy(update={"linked_by": None}) for seen in appearances]
            update |= nameless | {"evidence": []}
        people.append(person.model_copy(update=update | {"appearances": appearances}))
    ids = {person.id for person in people}
    shots = [
        shot.model_copy(update={"speakers": [s for s in shot.speakers if s.person in ids]})
        for shot in identification.shots
    ]
    return identification.model_copy(update={"people": people, "shots": shots})
