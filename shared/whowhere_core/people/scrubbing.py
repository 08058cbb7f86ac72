"""Taking erased people out of a video's evidence, result and pictures, whenever it is indexed."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import Video
from whowhere_core.evidence.document import Evidence
from whowhere_core.evidence.faces import FaceTrack
from whowhere_core.evidence.speech import SpeechTurn
from whowhere_core.evidence.text import Caption, ScreenText
from whowhere_core.identification import Identification, NameEvidence, Person
from whowhere_core.people import roster
from whowhere_core.people.erased_names import ErasedNames
from whowhere_core.people.likeness import SAME_FACE, average, unpack
from whowhere_core.people.painting import Region, grown, paint_out
from whowhere_core.people.rebuilding import indexed_video
from whowhere_core.people.resolution import instant, likeness_of_boxes, position_at
from whowhere_core.people.tables import (
    ErasedFace,
    ErasedText,
    Erasure,
    Mark,
    Part,
    Template,
    in_video,
)
from whowhere_core.time import Span, Timeline
from whowhere_core.values import WHOLE

T = TypeVar("T")

_SURELY_THE_SAME = 0.6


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
    traces = _Traces(session, video, evidence, ErasedNames(erasures))
    for person in identification.people:
        traces.judge(person)
    faces, turns = traces.faces(identification.people), traces.turns()
    captions = traces.captions()
    texts = traces.texts(captions)
    mentions = [mention for mention in evidence.mentions or [] if traces.names.whose(mention.name)]
    # New keyframes need painting even when the text was not read again.
    regions = traces.remember([*captions, *texts])
    paint_out(context.files.pictures(video.id), evidence, faces, regions)
    if not (traces.gone or traces.misnamed or faces or captions or texts or mentions or turns):
        return evidence, identification

    removed, face_ids, turn_ids = Timeline(faces), {f.id for f in faces}, {t.id for t in turns}
    talking = [
        t for t in evidence.talking or [] if t.face_track in face_ids or t.speech_turn in turn_ids
    ]
    cleaned = {
        "shots": [
            s.model_copy(update={"look": None}) if removed.during(s) else s for s in evidence.shots
        ],
        "face_tracks": _without(evidence.face_tracks, faces),
        "speech_turns": _without(evidence.speech_turns, turns),
        "talking": _without(evidence.talking, talking),
        "captions": _without(evidence.captions, captions),
        "texts": _without(evidence.texts, texts),
        "mentions": _without(evidence.mentions, mentions),
    }
    result = _result_without(identification, traces.gone, traces.misnamed, face_ids, turns)
    warnings = [line for line in result.warnings if not traces.names.within(line)]
    return evidence.model_copy(update=cleaned), result.model_copy(update={"warnings": warnings})


class _Traces:
    """Finds the erased in one video: by their names, and by where they were when it was cleaned."""

    def __init__(
        self, session: Session, video: Video, evidence: Evidence, names: ErasedNames
    ) -> None:
        self._session, self._video, self._evidence, self.names = session, video, evidence, names
        anchors = session.scalars(select(ErasedFace).filter_by(video_id=video.id)).all()
        vouched = session.scalars(select(Mark).filter_by(video_id=video.id, is_them=True)).all()
        self._cleaned_of = {anchor.person_id for anchor in anchors}
        self._tracks = {track.id: track for track in evidence.face_tracks or []}
        self._anchored = _anchored_tracks(evidence.face_tracks or [], anchors)
        self._someone_elses = _anchored_tracks(evidence.face_tracks or [], vouched) - self._anchored
        self._heard_at = Timeline(instant(anchor.time_ms) for anchor in anchors if not anchor.box)
        self._regions = [
            Region(start_ms=row.start_ms, end_ms=row.end_ms, box=row.box or WHOLE)
            for row in session.scalars(select(ErasedText).filter_by(video_id=video.id))
        ]
        self.gone: list[Person] = []
        self.misnamed: list[Person] = []
        """They stay, but lose their name."""
        self._namesakes: list[Person] = []

    def judge(self, person: Person) -> None:
        seen_in = [seen.track for seen in person.appearances if seen.track]
        theirs = [self._tracks[key] for key in seen_in if key in self._tracks]
        # A track that the evidence lacks was removed by an erasure that was then cut short.
        votes = [key in self._anchored or key not in self._tracks for key in seen_in]
        votes = votes or [bool(self._heard_at.during(span)) for span in person.speech]
        erasure = self.names.whose(person.name)
        if 2 * sum(votes) > len(votes):
            (self.misnamed if self._someone_elses & {*seen_in} else self.gone).append(person)
        elif erasure and _is_namesake(self._session, self._video, person, theirs, erasure):
            self._namesakes.append(person)
        elif erasure and erasure.person_id not in self._cleaned_of:
            self.gone.append(person)
            self._session.add_all(_anchors_of(person, erasure.person_id, self._video.id))
        elif erasure or (person.evidence and all(map(self._was_erased, person.evidence))):
            # Their own face is gone already, so their caption has fallen to a bystander.
            self.misnamed.append(person)

    def faces(self, people: list[Person]) -> list[FaceTrack]:
        theirs = {seen.track for person in self.gone for seen in person.appearances}
        faces = self._anchored | {key for key in self._tracks if key in theirs}
        faces |= _same_faces(self._tracks, faces, people, self.gone) - self._someone_elses
        return [self._tracks[key] for key in faces]

    def turns(self) -> list[SpeechTurn]:
        voices = {voice for person in self.gone for voice in person.voices}
        speech = Timeline(self._evidence.speech_turns or [])
        return [
            turn
            for turn in self._evidence.speech_turns or []
            # Where two speak at once, the time alone does not say whose turn it is.
            if turn.speaker in voices
            or any(len(speech.during(at)) == 1 for at in self._heard_at.during(turn))
        ]

    def captions(self) -> list[Caption]:
        taken = Timeline(it for person in self.gone + self.misnamed for it in person.evidence)
        return [
            caption
            for caption in self._evidence.captions or []
            if (self.names.whose(caption.name) and not self._is_a_namesakes(caption))
            or any(it.text == (caption.text or caption.name) for it in taken.during(caption))
            or self._was_erased(caption)
        ]

    def texts(self, captions: list[Caption]) -> list[ScreenText]:
        beside = Timeline(captions)
        return [
            text
            for text in self._evidence.texts or []
            if (self.names.within(text.text) and not self._is_a_namesakes(text))
            or any(_belongs_to(text, caption) for caption in beside.during(text))
            or self._was_erased(text)
        ]

    def remember(self, lines: list[Caption | ScreenText]) -> list[Region]:
        """Returns every place in the video from which text was ever erased."""
        for line in lines:
            span, box = {"start_ms": line.start_ms, "end_ms": line.end_ms}, line.box or WHOLE
            if (region := Region(**span, box=box)) not in self._regions:
                self._regions.append(region)
                self._session.add(ErasedText(video_id=self._video.id, **span, box_json=box))
        return self._regions

    def _is_a_namesakes(self, line: Span) -> bool:
        return any(it.overlap_ms(line) for person in self._namesakes for it in person.evidence)

    def _was_erased(self, line: Caption | ScreenText | NameEvidence) -> bool:
        """However it is read this time."""
        return any(
            2 * region.overlap_ms(line) > line.duration_ms
            and region.box.iou(line.box or WHOLE) > 0.5
            for region in self._regions
        )


def _anchors_of(person: Person, person_id: str, video_id: str) -> list[ErasedFace]:
    places = [(seen.middle_ms, seen.box) for seen in person.appearances if seen.box]
    return [
        ErasedFace(person_id=person_id, video_id=video_id, time_ms=time_ms, box_json=box)
        for time_ms, box in [*places, *((span.middle_ms, None) for span in person.speech)]
    ]


def _anchored_tracks(tracks: list[FaceTrack], anchors: Sequence[ErasedFace | Mark]) -> set[str]:
    timeline = Timeline(tracks)
    return {
        track.id
        for anchor in anchors
        for track in timeline.during(instant(anchor.time_ms))
        if anchor.box and likeness_of_boxes(position_at(track, anchor.time_ms), anchor.box)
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
    if caption.box and text.box.shared_area(grown(caption.box, 0, 1.5)):
        return 2 * text.overlap_ms(caption) > text.duration_ms
    return text.text in (caption.text, caption.name, caption.role)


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
