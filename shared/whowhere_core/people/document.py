"""A video's identification, with links and corrections applied, and the paths of its faces."""

from collections import defaultdict
from typing import cast

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import Video
from whowhere_core.archive.videos import get_video
from whowhere_core.errors import ConflictError, NotFoundError
from whowhere_core.evidence.faces import Sighting
from whowhere_core.identification import (
    Appearance,
    Identification,
    IdentifiedShot,
    LinkedBy,
    Person,
    ShotLocation,
    ShotSpeaker,
)
from whowhere_core.people.rebuilding import indexed_video, protected_spans
from whowhere_core.people.resolution import load_resolved
from whowhere_core.people.roster import people_by_key
from whowhere_core.people.tables import AppearanceRow, IndexedVideo, Part, PersonRow, in_video
from whowhere_core.places.index import locations_of
from whowhere_core.time import Span, Timeline, bridge_gaps
from whowhere_core.timecode import Timecodes
from whowhere_core.values import Record


class NotIndexedError(ConflictError):
    code = "not_indexed"


class Track(Record):
    id: str
    path: list[Sighting]


def get_indexed(session: Session, video_id: str) -> tuple[Video, IndexedVideo]:
    video = get_video(session, video_id)
    if indexed := indexed_video(session, video_id):
        return video, indexed
    raise NotIndexedError(f"Video {video_id} has no result yet. Its job says why.")


def identification(context: ArchiveContext, video_id: str) -> Identification:
    with context.database.read() as session:
        video, indexed = get_indexed(session, video_id)
        resolved = load_resolved(session, indexed.key).identification
        protected = Timeline(protected_spans(session, video_id))
        query = select(Part).where(in_video(Part.id, indexed.key)).options(undefer(Part.speech))
        parts = {part.id: part for part in session.scalars(query.order_by(Part.id))}
        people = people_by_key(session, (part.person_key for part in parts.values()))
        rows = session.scalars(select(AppearanceRow).where(in_video(AppearanceRow.id, indexed.key)))
        locations = locations_of(session, video_id)
        timecodes, seen = Timecodes.of(video.info), defaultdict(list)
        for row in rows:
            seen[row.part_id].append(appearance(row, parts[row.part_id], timecodes))

    local = {person.id: person for person in resolved.people}
    taken = set(local)
    shown: list[Person] = []
    heirs = defaultdict(list)
    for group in _by_person([p for p in parts.values() if seen[p.id] or p.speech or p.caption]):
        label = group[0].local_id
        if label in heirs:
            label = next(
                n for at in range(2, len(parts) + 2) if (n := f"{label}-{at}") not in taken
            )
            taken.add(label)
        appearances = [appearance for part in group for appearance in seen[part.id]]
        row_of = people.get(group[0].person_key or 0)
        shown.append(_person(label, group, row_of, appearances, local, protected))
        for local_id in dict.fromkeys(part.local_id for part in group):
            heirs[local_id].append((label, Timeline(appearances)))

    shots = [
        IdentifiedShot(start_ms=shot.start_ms, end_ms=shot.end_ms, locations=[])
        if protected.during(shot)
        else _shot(shot, heirs, locations[number] if number < len(locations) else [])
        for number, shot in enumerate(resolved.shots)
    ]
    left_out = ["What an editor has protected is left out."] if indexed.protected_shots else []
    return resolved.model_copy(
        update={
            "video": video.info,
            "people": shown,
            "shots": shots,
            "warnings": resolved.warnings + left_out,
            "revision": video.revision,
        }
    )


def tracks(context: ArchiveContext, video_id: str, track_id: str | None = None) -> list[Track]:
    """Every face's whole path, or one's. `Appearance.track` is the id."""
    with context.database.read() as session:
        _, indexed = get_indexed(session, video_id)
        shown = select(AppearanceRow.track).where(in_video(AppearanceRow.id, indexed.key))
        ids = set(session.scalars(shown))
    if track_id is not None and track_id not in ids:
        raise NotFoundError(f"Video {video_id} has no face track {track_id!r}.")
    return [
        Track(id=track.id, path=track.path)
        for track in context.files.evidence(video_id).face_tracks or []
        if track.id in ids and track_id in (None, track.id)
    ]


def appearance(row: AppearanceRow, part: Part, timecodes: Timecodes | None) -> Appearance:
    linked_by = row.linked_by if part.linked_by == "caption" else part.linked_by
    return Appearance(
        start_ms=row.start_ms,
        end_ms=row.end_ms,
        timecode_in=timecodes.at(row.start_ms) if timecodes else None,
        timecode_out=timecodes.at(row.end_ms) if timecodes else None,
        box=row.box,
        speaking=row.speaking,
        confidence=round(row.fit * (part.confidence if part.linked_by else 1), 3),
        linked_by=cast(LinkedBy | None, linked_by),
        track=row.track,
    )


def _by_person(parts: list[Part]) -> list[list[Part]]:
    """Blurred appearances stay with the clear ones that they resemble, until those have a name."""
    unnamed = {p.local_id: p.person_key for p in parts[::-1] if p.person_key and not p.linked_by}
    groups = defaultdict(list)
    for part in sorted(parts, key=lambda part: part.person_key is None):
        groups[part.person_key or unnamed.get(part.local_id) or part.local_id].append(part)
    return list(groups.values())


def _person(
    label: str,
    parts: list[Part],
    row: PersonRow | None,
    appearances: list[Appearance],
    local: dict[str, Person],
    protected: Timeline[Span],
) -> Person:
    captioned = [local[id] for id in dict.fromkeys(part.local_id for part in parts if part.caption)]
    heard = [local[id] for id in dict.fromkeys(part.local_id for part in parts if part.speech)]
    speech = (Span(start_ms=start, end_ms=end) for part in parts for start, end in part.speech)
    name = row.name if row else None
    return Person(
        id=label,
        name=name,
        role=next((person.role for person in captioned if person.role), None),
        confidence=round(max(part.confidence for part in parts), 3) if name else None,
        evidence=[e for person in captioned for e in person.evidence if not protected.during(e)],
        appearances=sorted(appearances, key=lambda seen: seen.start_ms),
        speech=bridge_gaps(speech, max_gap_ms=0),
        voices=[voice for person in heard for voice in person.voices],
        person_id=row.id if row else None,
        authority_id=row.authority_id if row else None,
        confirmed=bool(row and row.confirmed),
    )


def _shot(
    shot: IdentifiedShot,
    heirs: dict[str, list[tuple[str, Timeline[Appearance]]]],
    locations: list[ShotLocation],
) -> IdentifiedShot:
    speakers: dict[str, float] = {}
    for speaker in shot.speakers:
        if choices := heirs.get(speaker.person):
            label, _ = max(choices, key=lambda heir: bool(heir[1].during(shot)))
            speakers.setdefault(label, speaker.confidence)
    ranked = [ShotSpeaker(person=label, confidence=value) for label, value in speakers.items()]
    return shot.model_copy(update={"speakers": ranked, "locations": locations})
