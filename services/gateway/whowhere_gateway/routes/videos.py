"""The archive's videos."""

from typing import Annotated

from fastapi import APIRouter, Query

from whowhere_core.archive import indexing, videos
from whowhere_core.archive.videos import VideoFilter, VideoView
from whowhere_core.ingest.roots import Roots
from whowhere_core.jobs import intake
from whowhere_core.jobs.intake import VideoChanges
from whowhere_core.paging import Page, Paging
from whowhere_gateway.dependencies import ContextDep

router = APIRouter(prefix="/videos", tags=["videos"])


class VideoQuery(Paging, VideoFilter):
    pass


@router.get("")
def list_videos(context: ContextDep, query: Annotated[VideoQuery, Query()]) -> Page[VideoView]:
    """Newest first."""
    return videos.list_videos(context, query, query)


@router.get("/{video_id}")
def get_video(context: ContextDep, video_id: str) -> VideoView:
    return videos.describe_video(context, video_id)


@router.patch("/{video_id}")
def update_video(context: ContextDep, video_id: str, changes: VideoChanges) -> VideoView:
    """Change its metadata, or say where its file has moved."""
    if changes.source is not None:
        changes = changes.model_copy(update={"source": Roots.configured().admit(changes.source)})
    return intake.update_video(context, video_id, changes)


@router.delete("/{video_id}", status_code=204)
def delete_video(context: ContextDep, video_id: str) -> None:
    """Remove it and all that came from it. A source by reference is not touched."""
    indexing.delete_video(context, video_id)
