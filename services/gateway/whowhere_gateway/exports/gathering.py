"""Collecting what an export is made from, out of the archive."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field
from sqlalchemy import select

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import Video
from whowhere_core.archive.videos import Label, VideoFilter, VideoView, get_video, list_videos
from whowhere_core.errors import ConflictError, InvalidInputError
from whowhere_core.paging import Paging
from whowhere_core.people.document import identification
from whowhere_core.people.sql import batches
from whowhere_core.places.finding import find_place
from whowhere_core.search.query import Query
from whowhere_core.search.shots import search
from whowhere_core.time import Span
from whowhere_core.values import Record
from whowhere_gateway.exports.formats import SearchFormat, ShotsFormat
from whowhere_gateway.exports.material import Footage, Hit, IdentifiedVideo, Selection

MAX_SHOTS = 10_000


class SequenceOptions(Record):
    name: Label | None = None
    """The sequence's, and a TREC run's topic."""
    handles_ms: int = Field(1000, ge=0, le=600_000)
    """Added before and after each clip. Shots that then touch are joined."""


class SearchExport(Query, SequenceOptions):
    format: SearchFormat
    limit: int = Field(MAX_SHOTS, ge=1, le=MAX_SHOTS)


class ChosenShot(Span):
    video_id: Label


class ShotsExport(SequenceOptions):
    format: ShotsFormat
    shots: Annotated[list[ChosenShot], Field(min_length=1, max_length=MAX_SHOTS)]


def video_known_as(context: ArchiveContext, name: str) -> str:
    """The id of the video that has this external id. Anything else is taken for an id."""
    videos = list_videos(context, VideoFilter.model_construct(external_id=name), Paging()).results
    if len(videos) > 1:
        raise ConflictError(f"{name} fits the videos {', '.join(video.id for video in videos)}.")
    return videos[0].id if videos else name


def identified_video(context: ArchiveContext, video_id: str) -> IdentifiedVideo:
    return IdentifiedVideo(
        _footage(context, [video_id])[video_id], identification(context, video_id)
    )


def found_shots(
    context: ArchiveContext, query: Query, name: str | None, handles_ms: int
) -> tuple[Selection, int]:
    """Also gives how many matched, which may be more than the limit."""
    found = search(context, query)
    footage = _footage(context, (hit.video_id for hit in found.results))
    hits = [
        Hit(footage[h.video_id], Span(start_ms=h.start_ms, end_ms=h.end_ms), h.score, h.shot)
        for h in found.results
    ]
    # The page asks by id, which would tell an editor nothing.
    people = found.results[0].parts.people if found.results else []
    who = " and ".join([person.name or "Unnamed" for person in people] or query.person)
    asked = " in ".join(filter(None, [who or query.text, _place_name(context, query)]))
    return Selection(name or asked, hits, handles_ms), found.total


def chosen_shots(context: ArchiveContext, request: ShotsExport) -> Selection:
    footage = _footage(context, (shot.video_id for shot in request.shots))
    for shot in request.shots:
        if shot.end_ms > (footage[shot.video_id].info.duration_ms or 0):
            raise InvalidInputError(f"Video {shot.video_id} ends before {shot.end_ms} ms.")
    hits = [Hit(footage[shot.video_id], shot) for shot in request.shots]
    return Selection(request.name or "Chosen shots", hits, request.handles_ms)


def _place_name(context: ArchiveContext, query: Query) -> str | None:
    if not query.location:
        return None
    with context.database.read() as session:
        return find_place(session, query.location, query.collection).name or "Unnamed place"


def _footage(context: ArchiveContext, video_ids: Iterable[str]) -> dict[str, Footage]:
    wanted = set(video_ids)
    with context.database.read() as session:
        videos = {
            video.id: VideoView.of(video)
            for batch in batches(wanted)
            for video in session.scalars(select(Video).where(Video.id.in_(batch)))
        }
        for unknown in wanted - videos.keys():
            get_video(session, unknown)
    return {
        v.id: Footage(v.id, v.info, v.source, tuple(v.external_ids), v.title, v.aired_on)
        for v in videos.values()
    }
