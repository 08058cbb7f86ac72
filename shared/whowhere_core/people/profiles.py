"""What the archive knows of each person: how much, with whom, where, and why that name."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

import numpy as np
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import Video
from whowhere_core.archive.videos import Label
from whowhere_core.identification import Appearance, NameEvidence
from whowhere_core.names import fold
from whowhere_core.paging import Page, Paging
from whowhere_core.people import roster
from whowhere_core.people.corrections import Moment
from whowhere_core.people.document import appearance
from whowhere_core.people.rebuilding import protected_spans
from whowhere_core.people.resolution import instant, load_resolved
from whowhere_core.people.roster import PersonSummary
from whowhere_core.people.tables import (
    ROW_BITS,
    AppearanceRow,
    GivenName,
    IndexedVideo,
    Part,
    PersonRow,
    row_id,
    video_key_of,
)
from whowhere_core.places.index import PlaceIndex
from whowhere_core.places.tables import Place
from whowhere_core.search.index import Flags, SearchIndex
from whowhere_core.search.query import LIKELY
from whowhere_core.search.tables import ShotRow
from whowhere_core.time import Timeline
from whowhere_core.timecode import Timecodes
from whowhere_core.values import Record

_MOST_COMPANY = 20


class PeopleFilter(Record):
    q: Label | None = None
    """The starts of words of a name, for completion."""
    named: bool | None = None
    collection: Label | None = None
    """Seen or taught there."""
    order: Literal["screen_time", "name"] = "screen_time"


class Companion(PersonSummary):
    shots: int
    """That the two share."""


class Haunt(Record):
    id: str
    name: str | None
    shots: int


class Profile(PersonSummary):
    aliases: list[str]
    shots: int
    seen_with: list[Companion]
    places: list[Haunt]


class InVideo(Record):
    video_id: str
    title: str | None
    filename: str | None
    aired_on: date | None


class PersonAppearance(Appearance, InVideo):
    portrait_url: str | None
    thumbnail_url: str | None


class Link(InVideo):
    """How one face or voice in one video is tied to a person."""

    moment: Moment
    """Give it back to confirm, reject or split it."""
    portrait_url: str | None
    screen_ms: int
    speaking_ms: int
    linked_by: Literal["caption", "example", "archive", "user"] | None
    confidence: float


class CaptionFrame(NameEvidence):
    frame_url: str | None
    """The nearest stored frame."""
    frame_ms: int | None


class Reason(Link):
    captions: list[CaptionFrame]


def list_people(
    context: ArchiveContext, wanted: PeopleFilter, paging: Paging
) -> Page[PersonSummary]:
    query = select(PersonRow).where(PersonRow.listed)
    for word in fold(wanted.q or "").split():
        query = query.where(
            PersonRow.folded > "",
            PersonRow.folded.startswith(word) | PersonRow.folded.contains(f" {word}"),
        )
    if wanted.named is not None:
        query = query.where(PersonRow.folded > "" if wanted.named else PersonRow.name.is_(None))
    if wanted.collection:
        seen = select(Part.person_key).join(IndexedVideo, IndexedVideo.key == video_key_of(Part.id))
        seen = seen.where(IndexedVideo.collection == wanted.collection)
        query = query.where(PersonRow.key.in_(seen) | (PersonRow.collection == wanted.collection))
    by_name = [PersonRow.folded.nulls_last()] if wanted.order == "name" else []
    # Few have names. The sum keeps SQLite from walking everyone in order to find those.
    screen_ms = PersonRow.screen_ms + 0 if wanted.q or wanted.named else PersonRow.screen_ms
    query = query.order_by(*by_name, screen_ms.desc(), PersonRow.key.desc())
    with context.database.read() as session:
        people, total = paging.fetch(session, query)
        return Page(results=[PersonSummary.of(person) for person in people], total=total)


def profile(context: ArchiveContext, person: str, collection: str | None = None) -> Profile:
    index = context.shared(SearchIndex)
    with index.current() as session:
        row = roster.find_person(session, person, collection)
        family = roster.Merges(session).family(row.key)
        names = select(GivenName.name).where(GivenName.person_key.in_(family))
        merged = select(PersonRow.name).where(PersonRow.key.in_(family))
        captions = select(Part.caption).where(Part.person_key == row.key)
        aliases = {name for name in session.scalars(names.union(merged, captions)) if name}
        _, theirs = index.linked([row.key])
        shots = (
            index.by_shot(index.sightings(theirs.astype(float), theirs)) > 0
        ) & index.searchable
        return Profile(
            **dict(PersonSummary.of(row)),
            aliases=sorted(aliases - {row.name}),
            shots=np.count_nonzero(shots),
            seen_with=_seen_with(index, session, row.key, shots),
            places=_places(context, index, session, shots),
        )


def list_appearances(
    context: ArchiveContext, person: str, paging: Paging
) -> Page[PersonAppearance]:
    """The video that was indexed last comes first."""
    index = context.shared(SearchIndex)
    with index.current() as session:
        _, theirs = index.linked([roster.find_person(session, person).key])
        ids = index.sightings(theirs.astype(float), theirs).ids
        page = ids[np.lexsort((ids, -(ids >> ROW_BITS)))][paging.offset :][: paging.limit].tolist()
        shot_id = AppearanceRow.id - AppearanceRow.id % row_id(1, 0) + AppearanceRow.shot
        rows = session.execute(
            select(AppearanceRow, Part, ShotRow.picture)
            .join(Part, Part.id == AppearanceRow.part_id)
            .outerjoin(ShotRow, ShotRow.id == shot_id)
            .where(AppearanceRow.id.in_(page))
        ).all()
        videos = videos_of(session, page)
        timecodes = {key: Timecodes.of(video.info) for key, video in videos.items()}
        results = [
            PersonAppearance(
                **dict(appearance(row, part, timecodes[row.id >> ROW_BITS])),
                **dict(_in_video(video := videos[row.id >> ROW_BITS])),
                portrait_url=row.portrait_url,
                thumbnail_url=roster.picture_url(video.id, picture),
            )
            for row, part, picture in sorted(rows, key=lambda row: page.index(row[0].id))
        ]
    return Page(results=results, total=len(ids))


def list_reasons(context: ArchiveContext, person: str, paging: Paging) -> Page[Reason]:
    """Why they have their name, video by video: captions first, then users' words, then matches."""
    with context.database.read() as session:
        query = select(Part).where(Part.person_key == roster.find_person(session, person).key)
        order = (Part.caption.is_(None), Part.pinned_key.is_(None), Part.confidence.desc(), Part.id)
        parts, links, total = fetch_links(session, query.order_by(*order), paging)
        reasons = [
            Reason(**dict(link), captions=_captions(session, part, link.video_id))
            for part, link in zip(parts, links, strict=True)
        ]
    return Page(results=reasons, total=total)


def fetch_links(
    session: Session, query: Select[Part], paging: Paging
) -> tuple[list[Part], list[Link], int]:
    parts, total = paging.fetch(session, query)
    videos = videos_of(session, [part.id for part in parts])
    links = [
        Link(
            **dict(_in_video(video := videos[part.id >> ROW_BITS])),
            moment=Moment(video_id=video.id, time_ms=part.time_ms, box=part.box, whole=True),
            portrait_url=part.portrait_url,
            screen_ms=part.screen_ms,
            speaking_ms=part.speaking_ms,
            linked_by=part.linked_by,
            confidence=round(part.confidence, 3),
        )
        for part in parts
    ]
    return parts, links, total


def videos_of(session: Session, row_ids: Sequence[int]) -> dict[int, Video]:
    query = select(IndexedVideo.key, Video).join(Video, Video.id == IndexedVideo.video_id)
    keys = {row_id >> ROW_BITS for row_id in row_ids}
    return dict(session.execute(query.where(IndexedVideo.key.in_(keys))).all())


def _in_video(video: Video) -> InVideo:
    filename = video.source_json.get("filename")
    return InVideo(video_id=video.id, title=video.title, filename=filename, aired_on=video.aired_on)


def _captions(session: Session, part: Part, video_id: str) -> list[CaptionFrame]:
    if not part.caption:
        return []
    found = load_resolved(session, part.id >> ROW_BITS)
    protected = Timeline(protected_spans(session, video_id))
    person = next(person for person in found.identification.people if person.id == part.local_id)
    frames = [k for k in found.keyframes if not protected.during(instant(k.time_ms))]
    captions = []
    for caption in (caption for caption in person.evidence if not protected.during(caption)):
        frame = min(frames, key=lambda k: abs(k.time_ms - caption.middle_ms), default=None)
        url = roster.picture_url(video_id, frame.picture) if frame else None
        captions.append(
            CaptionFrame(**dict(caption), frame_url=url, frame_ms=frame and frame.time_ms)
        )
    return captions


def _seen_with(index: SearchIndex, session: Session, key: int, shots: Flags) -> list[Companion]:
    people = index.parts["person"]
    others = index.sightings(((people > 0) & (people != key)).astype(float), people > 0)
    together = shots[others.shots]
    keys = people[others.parts[together]].astype(np.int64)
    keys, counts = np.unique(
        np.unique(keys << 32 | others.shots[together]) >> 32, return_counts=True
    )
    most = np.argsort(-counts, kind="stable")[:_MOST_COMPANY]
    rows = roster.people_by_key(session, keys[most].tolist())
    return [Companion(**dict(PersonSummary.of(rows[keys[n]])), shots=counts[n]) for n in most]


def _places(
    context: ArchiveContext, index: SearchIndex, session: Session, shots: Flags
) -> list[Haunt]:
    places = context.shared(PlaceIndex)
    haunts = []
    for place in session.scalars(select(Place).where(Place.name > "", Place.merged_into.is_(None))):
        there = index.spread(places.probabilities(place.id), 0)[shots] >= LIKELY
        haunts.append(Haunt(id=place.id, name=place.name, shots=np.count_nonzero(there)))
    return sorted((h for h in haunts if h.shots), key=lambda haunt: -haunt.shots)[:_MOST_COMPANY]
