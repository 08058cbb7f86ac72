"""Watching a video, and its stills."""

from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.responses import FileResponse

from whowhere_core.people.corrections import LATEST_MS
from whowhere_core.previews import playback, stills
from whowhere_core.previews.playback import Playback
from whowhere_gateway.dependencies import ContextDep
from whowhere_gateway.routes.identification import JPEG, jpeg

router = APIRouter(prefix="/videos/{video_id}", tags=["media"])

_HEADERS = {"Cache-Control": "private, max-age=60", "X-Content-Type-Options": "nosniff"}
_makers = CapacityLimiter(playback.MAKERS)
"""Those who wait for a preview must not use up the other routes' threads."""


@router.get("/playback")
def get_playback(context: ContextDep, video_id: str) -> Playback:
    """What to give a browser's player. It is a 409 while the source is offline."""
    return playback.playback(context, video_id)


@router.get("/source", response_class=Response, responses={200: {"content": {"*/*": {}}}})
def get_source(context: ContextDep, video_id: str) -> Response:
    """The file itself, whole or by `Range`."""
    path, media_type = playback.source_file(context, video_id)
    return FileResponse(path, headers=_HEADERS, media_type=media_type)


@router.get(
    "/preview/{piece}", response_class=Response, responses={200: {"content": {"video/mp4": {}}}}
)
async def get_preview_piece(
    request: Request, context: ContextDep, video_id: str, piece: Annotated[int, Path(ge=0)]
) -> Response:
    """A few seconds as small H.264 and AAC, made now, with the times that the results have."""
    async with _makers:
        if await request.is_disconnected():  # The viewer has moved on to another moment.
            return Response(status_code=204)
        content = await to_thread.run_sync(playback.preview_piece, context, video_id, piece)
    return Response(content, headers=_HEADERS, media_type="video/mp4")


@router.get(
    "/thumbnail",
    response_class=Response,
    responses=JPEG | {204: {"description": "It has no picture to show."}},
)
def get_thumbnail(
    context: ContextDep,
    video_id: str,
    time_ms: Annotated[int | None, Query(ge=0, le=LATEST_MS)] = None,
) -> Response:
    """A frame of the shot at that time, or else of the longest shot."""
    picture = stills.thumbnail(context, video_id, time_ms)
    return jpeg(picture) if picture else Response(status_code=204)


@router.get("/portraits")
def get_portraits(context: ContextDep, video_id: str) -> dict[str, str]:
    """For each `person_id` in the video, the address of their portrait from it."""
    return stills.portraits(context, video_id)
