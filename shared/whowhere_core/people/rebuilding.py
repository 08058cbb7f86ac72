"""Writing a video's rows in the index, from its resolution and the decisions about it."""

from collections import Counter, defaultdict
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from whowhere_core.people.dividing import Division, Draft, FaceFinder
from whowhere_core.people.likeness import pack
from whowhere_core.people.linking import Linker
from whowhere_core.people.resolution import Resolution, Resolved, instant
from whowhere_core.people.roster import picture_url
from whowhere_core.people.sql import fetch, insert_rows
from whowhere_core.people.tables import (
    AppearanceRow,
    IndexedVideo,
    Mark,
    Part,
    Protection,
    in_video,
    row_id,
)
from whowhere_core.search.tables import ShotRow, ShotWord
from whowhere_core.search.words import words_of
from whowhere_core.time import Span, Timeline
from whowhere_core.values import Box


def protected_spans(session: Session, video_id: str) -> list[Span]:
    spans = select(Protection.start_ms, Protection.end_ms).where(Protection.video_id == video_id)
    return [Span(start_ms=start, end_ms=end) for start, end in session.execute(spans)]


def indexed_video(session: Session, video_id: str) -> IndexedVideo | None:
    alive = select(IndexedVideo).where(IndexedVideo.video_id == video_id, ~IndexedVideo.deleted)
    return session.scalar(alive)


def divide(linker: Linker, video: IndexedVideo, resolution: Resolution) -> Division:
    """Its drafts are in the order of the video's parts."""
    division = Division(resolution, protected_spans(linker.session, video.video_id))
    marks = select(Mark).where(Mark.video_id == video.video_id).order_by(Mark.id)
    division.apply(linker.session.scalars(marks).all(), linker.merges.root)
    return division


def clear_rows(linker: Linker, video: IndexedVideo) -> dict[int, Part]:
    """Returns the parts that the video had."""
    session = linker.session
    parts = session.scalars(select(Part).where(in_video(Part.id, video.key))).all()
    for part in parts:
        linker.people |= {key for key in (part.person_key, part.home_key) if key}
        linker.parts.pop(part.id, None)
        session.expunge(part)
    for column in (Part.id, AppearanceRow.id, ShotRow.id, ShotWord.shot_id):
        session.connection().execute(delete(column.table).where(in_video(column, video.key)))
    video.step, video.shot_count, video.protected_shots = linker.step, 0, []
    linker.changed_videos.add(video.key)
    return {part.id: part for part in parts}


def rebuild(linker: Linker, video: IndexedVideo, afresh: Resolution | None = None) -> None:
    """Its new parts wait in the linker. Only afresh are captions' people looked up again."""
    session = linker.session
    resolution = afresh or Resolution.load(session, video.key)
    division = divide(linker, video, resolution)
    ancestors = _ancestors(session, video, division.drafts)
    former_parts = clear_rows(linker, video)
    _write_shots(session, video, resolution.found)
    appearances = []
    for number, (draft, rivals) in enumerate(zip(division.drafts, division.rivals(), strict=True)):
        part = _part(draft, video.video_id, resolution.found)
        part.id, part.step, part.rivals = row_id(video.key, number), linker.step, rivals
        former = former_parts.get(ancestors.get(draft, 0))
        if former and (key := former.home_key or former.person_key):
            linker.former_people[part.id] = key
            stands = part.caption == former.caption and (part.pinned_key or not afresh)
            part.home_key = former.home_key if stands or not part.caption else None
        session.add(part)
        linker.parts[part.id] = part
        appearances += _appearances(draft, part.id, video)
    insert_rows(session, AppearanceRow, appearances)


def _ancestors(session: Session, video: IndexedVideo, drafts: list[Draft]) -> dict[Draft, int]:
    """The stored part that held most of each draft's faces, whose person's id it carries on."""
    middle_ms = (AppearanceRow.start_ms + AppearanceRow.end_ms) // 2
    faces = select(AppearanceRow.part_id, middle_ms, AppearanceRow.box_json)
    faces = faces.where(in_video(AppearanceRow.id, video.key))
    voices = select(Part.id, Part.time_ms, Part.box_json)
    voices = voices.where(in_video(Part.id, video.key), Part.screen_ms == 0)
    finder = FaceFinder(drafts)
    votes: dict[Draft, Counter[int]] = defaultdict(Counter)
    for part_id, time_ms, box in [*fetch(session, faces), *fetch(session, voices)]:
        draft, _ = finder.at(time_ms, box and Box(*box))
        if draft:
            votes[draft][part_id] += 1
    return {draft: counts.most_common(1)[0][0] for draft, counts in votes.items()}


def _part(draft: Draft, video_id: str, found: Resolved) -> Part:
    person, best, (time_ms, box) = draft.person, draft.best, draft.anchor
    model, vector = found.look_model, draft.vector
    if not draft.seen:
        model, vector = found.voice_model, draft.voice
    part = Part(
        local_id=person.id,
        time_ms=time_ms,
        box_json=box,
        portrait_url=picture_url(video_id, best.face.portrait) if best else None,
        screen_ms=draft.screen_ms,
        speaking_ms=sum(span.duration_ms for span in draft.speech),
        speech=[[span.start_ms, span.end_ms] for span in draft.speech],
        model=None if vector is None else model,
        vector=None if vector is None else pack(vector),
        weak=draft.weak,
        shadow=draft.shadow_of is not None,
        voice_model=found.voice_model,
        pinned_key=draft.ruling.pinned,
        rejected_keys=sorted(draft.ruling.rejected) or None,
        confidence=0,
        suggested_confidence=0,
    )
    part.voice = None if draft.voice is None or not draft.speech else pack(draft.voice)
    if draft.captioned:
        part.caption, part.role, part.authority_id = person.name, person.role, person.authority_id
        part.caption_confidence = 1 if person.confidence is None else person.confidence
    return part


def _appearances(draft: Draft, part_id: int, video: IndexedVideo) -> list[dict[str, Any]]:
    return [
        {
            "id": row_id(video.key, seen.number),
            "part_id": part_id,
            "shot": seen.shot,
            "start_ms": seen.appearance.start_ms,
            "end_ms": seen.appearance.end_ms,
            "box_json": seen.appearance.box,
            "speaking": seen.appearance.speaking,
            "fit": seen.fit,
            "linked_by": seen.appearance.linked_by,
            "track": seen.appearance.track,
            "portrait_url": picture_url(video.video_id, seen.face.portrait),
        }
        for seen in draft.seen
    ]


def _write_shots(session: Session, video: IndexedVideo, found: Resolved) -> None:
    protected = Timeline(protected_spans(session, video.video_id))
    shots = found.identification.shots
    texts = Timeline(text for text in found.texts if not protected.during(text))
    pictures = defaultdict(list)
    timeline = Timeline(shots)
    for keyframe in found.keyframes:
        for shot in timeline.during(instant(keyframe.time_ms)):
            pictures[shot.start_ms].append(keyframe.picture)
    video.shot_count = len(shots)
    video.protected_shots = [n for n, shot in enumerate(shots) if protected.during(shot)]
    rows, words = [], []
    for number, shot in enumerate(shots):
        shot_id, choices = row_id(video.key, number), pictures[shot.start_ms]
        text = "\n".join(dict.fromkeys(line.text for line in texts.during(shot))).replace("\0", "")
        picture = choices[len(choices) // 2] if choices else None
        span = {"start_ms": shot.start_ms, "end_ms": shot.end_ms}
        rows.append({"id": shot_id, **span, "picture": picture, "text": text})
        words += [{"word": word, "shot_id": shot_id} for word in words_of(text)] if text else []
    insert_rows(session, ShotRow, rows)
    insert_rows(session, ShotWord, words)
