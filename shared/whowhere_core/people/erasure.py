"""Erasing a person for good. It is recorded first, so that a crash only delays it."""

import secrets
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session, undefer

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import Video
from whowhere_core.people import roster
from whowhere_core.people.decisions import forget_decisions
from whowhere_core.people.erased_names import ErasedNames, digest
from whowhere_core.people.indexing import index_video
from whowhere_core.people.linking import Linker
from whowhere_core.people.rebuilding import indexed_video
from whowhere_core.people.resolution import load_resolved
from whowhere_core.people.scrubbing import scrub
from whowhere_core.people.sql import batches, fetch
from whowhere_core.people.tables import (
    ROW_BITS,
    AppearanceRow,
    ErasedFace,
    Erasure,
    GivenName,
    IndexedVideo,
    Mark,
    Part,
    PersonRow,
    Protection,
    Template,
)
from whowhere_core.search.tables import ShotRow
from whowhere_core.search.words import tokens_of
from whowhere_core.values import Box, Record
from whowhere_core.webhooks.outbox import announce


class Erased(Record):
    person_id: str
    videos: list[str]
    """Those that held something of them. Their source files still do."""


class ErasureRecord(Record):
    """What it takes to repeat an erasure on an older copy of the archive."""

    person_id: str
    merged_ids: list[str]
    erased_at: datetime
    secret: str
    digests: list[str]
    namesakes: list[str]
    faces: list[tuple[str, int, Box | None]]


def erase(context: ArchiveContext, person: str) -> Erased:
    with context.database.write() as session:
        erasure = session.get(Erasure, person)
        if erasure is None or not erasure.pending:
            row = roster.find_person(session, person)
            erasure = _new_erasure(session, row)
            _begin(context, session, erasure, [row])
    videos = [video_id for video_id in finish_erasures(context) if video_id in erasure.pending]
    return Erased(person_id=erasure.person_id, videos=videos)


def finish_erasures(context: ArchiveContext) -> list[str]:
    """Clean each video in its own transaction, and then the database. Returns those cleaned."""
    with context.database.read() as session:
        pending = {e.person_id: e.pending for e in session.scalars(select(Erasure)) if e.pending}
    if not pending:
        return []
    video_ids = sorted({video_id for ids in pending.values() for video_id in ids})
    cleaned = [video_id for video_id in video_ids if _clean(context, video_id)]
    with context.database.write() as session:
        roster.forget_unlisted(session)
    context.database.purge()
    with context.database.write() as session:
        for person_id in pending:
            session.get_one(Erasure, person_id).pending = []
            announce(session, "person.erased", person_id=person_id)
    return cleaned


def list_erasures(session: Session) -> list[ErasureRecord]:
    return [
        ErasureRecord(
            **{
                name: getattr(erasure, name)
                for name in ErasureRecord.model_fields.keys() - {"faces"}
            },
            faces=[
                (face.video_id, face.time_ms, face.box)
                for face in session.scalars(
                    select(ErasedFace).filter_by(person_id=erasure.person_id)
                )
            ],
        )
        for erasure in session.scalars(select(Erasure).order_by(Erasure.erased_at)).all()
    ]


def replay_erasures(context: ArchiveContext, records: Iterable[ErasureRecord]) -> list[str]:
    """Erase again, by id, by name and by place on screen, those whom this archive still holds."""
    for record in records:
        with context.database.write() as session:
            if session.get(Erasure, record.person_id):
                continue
            erasure = Erasure(**record.model_dump(exclude={"faces"}), pending=[])
            session.add(erasure)
            session.flush()
            session.add_all(
                ErasedFace(person_id=record.person_id, video_id=video, time_ms=ms, box_json=box)
                for video, ms, box in record.faces
            )
            names = ErasedNames([erasure])
            named = select(PersonRow.id, PersonRow.name).where(PersonRow.name.is_not(None))
            ids = {key for key, name in fetch(session, named) if names.whose(name)}
            ids = ids - set(record.namesakes) | {record.person_id, *record.merged_ids}
            people = {person for key in ids if (person := roster.by_id(session, key))}
            _begin(context, session, erasure, list(people))
    return finish_erasures(context)


def _new_erasure(session: Session, person: PersonRow) -> Erasure:
    merges = roster.Merges(session)
    family = roster.people_by_key(session, merges.family(person.key))
    spellings = {
        *(member.name for member in family.values()),
        *session.scalars(select(GivenName.name).where(GivenName.person_key.in_(family))),
        *session.scalars(select(Part.caption).where(Part.person_key == person.key)),
    }
    names = [name for name in spellings if name]
    # One secret for all keeps the cost of a check the same however many are erased.
    secret = session.scalar(select(Erasure.secret).limit(1)) or secrets.token_hex(32)
    others = {other for name in names for other in roster.known_as(session, name, merges)}
    erasure = Erasure(
        person_id=person.id,
        merged_ids=[member.id for member in family.values() if member is not person],
        secret=secret,
        digests=sorted({digest(secret, tokens_of(name)) for name in names}),
        namesakes=[other.id for other in others if other is not person and other.listed],
        pending=[],
    )
    session.add(erasure)
    session.flush()
    return erasure


def _begin(
    context: ArchiveContext, session: Session, erasure: Erasure, people: Sequence[PersonRow]
) -> None:
    """Take them out of every search and list, and note where their traces are."""
    linker = Linker(context, session)
    keys = linker.merges.family(*(person.key for person in people))
    ids = [person.id for person in roster.people_by_key(session, keys).values()]
    video_ids = dict(fetch(session, select(IndexedVideo.key, IndexedVideo.video_id)))
    theirs = Part.person_key.in_(keys) | (Part.shadow & Part.suggested_key.in_(keys))
    parts = session.scalars(select(Part).where(theirs).options(undefer(Part.speech))).all()
    places: list[tuple[int, int, Box | None]] = []
    for batch in batches(part.id for part in parts):
        is_theirs = AppearanceRow.part_id.in_(batch)
        for seen in session.scalars(select(AppearanceRow).where(is_theirs)):
            if seen.box:
                places.append((seen.id, (seen.start_ms + seen.end_ms) // 2, seen.box))
        session.execute(delete(AppearanceRow).where(is_theirs))
    pending = {video_ids[part.id >> ROW_BITS] for part in parts}
    for part in parts:
        places += [(part.id, (start + end) // 2, None) for start, end in part.speech]
        part.caption = part.pinned_key = part.person_key = part.home_key = part.linked_by = None
        part.shadow = part.weak = True
        part.speech, part.step = [], linker.step
    session.add_all(
        ErasedFace(
            person_id=erasure.person_id,
            video_id=video_ids[at >> ROW_BITS],
            time_ms=ms,
            box_json=box,
        )
        for at, ms, box in places
    )

    # Their name may also be on a ticker, in a protected span, or in a caption that was overruled.
    has_name = cache(ErasedNames([erasure]).within)
    for shot_id, text in fetch(session, select(ShotRow.id, ShotRow.text).where(ShotRow.text > "")):
        video_id = video_ids[shot_id >> ROW_BITS]
        if video_id not in pending and any(map(has_name, text.splitlines())):
            pending.add(video_id)
    pending |= set(session.scalars(select(Protection.video_id)))
    pending |= set(
        session.scalars(
            select(Mark.video_id).where(Mark.person_key.in_(keys) | Mark.against_caption)
        )
    )
    pending |= set(
        session.scalars(select(ErasedFace.video_id).filter_by(person_id=erasure.person_id))
    )
    erasure.pending = sorted(pending) or [""]  # The database has still to be purged.

    session.execute(delete(Template).where(Template.person_key.in_(keys)))
    session.add_all(
        Template(person_key=key, step=linker.step, weight=0, taught=False) for key in keys
    )
    suggested = update(Part).where(Part.suggested_key.in_(keys))
    session.execute(suggested.values(suggested_key=None, suggested_confidence=0, step=linker.step))
    forget_decisions(session, ids)
    session.execute(delete(PersonRow).where(PersonRow.key.in_(keys)))


def _clean(context: ArchiveContext, video_id: str) -> bool:
    with context.database.write() as session:
        if not (indexed := indexed_video(session, video_id)):
            return False
        video, stored = session.get_one(Video, video_id), context.files.evidence(video_id)
        resolved = load_resolved(session, indexed.key).identification
        evidence, identification = scrub(context, session, video, stored, resolved)
        if evidence is stored:
            return False
        index_video(context, session, video, evidence, identification)
        context.files.save_evidence(video_id, evidence)
        return True
