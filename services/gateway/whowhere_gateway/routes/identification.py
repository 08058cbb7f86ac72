"""A video's result, its faces' paths and its pictures, and the feed of results that changed."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from whowhere_core.errors import NotFoundError
from whowhere_core.identification import Identification
from whowhere_core.paging import MAX_LIMIT
from whowhere_core.people import changes, document
from whowhere_core.people.document import Track
from whowhere_gateway.dependencies import ContextDep

router = APIRouter(tags=["results"])

JPEG: dict[int | str, dict[str, Any]] = {200: {"content": {"image/jpeg": {}}}}


def jpeg(picture: bytes) -> Response:
    # Briefly, and in no shared cache: an erasure changes or removes pictures.
    return Response(
        picture, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=60"}
    )


@router.get("/videos/{video_id}/identification")
def get_identification(context: ContextDep, video_id: str) -> Identification:
    """Who is seen and heard, with links across the archive and users' corrections applied."""
    return document.identification(context, video_id)


@router.get("/videos/{video_id}/tracks")
def list_tracks(context: ContextDep, video_id: str) -> list[Track]:
    """The whole path of every face, for a player to draw. `track` in an appearance is the id."""
    return document.tracks(context, video_id)


@router.get("/videos/{video_id}/tracks/{track_id}")
def get_track(context: ContextDep, video_id: str, track_id: str) -> Track:
    return document.tracks(context, video_id, track_id)[0]


@router.get("/videos/{video_id}/pictures/{key}", response_class=Response, responses=JPEG)
def get_picture(context: ContextDep, video_id: str, key: str) -> Response:
    """A thumbnail or a portrait, at the address that a result gives."""
    try:
        return jpeg(context.files.pictures(video_id)[key])
    except KeyError:
        raise NotFoundError(f"Video {video_id} has no picture {key!r}.") from None


@router.get("/changes")
def list_changes(
    context: ContextDep,
    cursor: Annotated[str, Query(pattern=r"^[0-9]{0,18}$")] = "",
    limit: Annotated[int, Query(ge=1, le=MAX_LIMIT)] = 100,
) -> changes.Changes:
    """In order, each video whose result changed or was deleted since the cursor."""
    return changes.list_changes(context, int(cursor or 0), limit)
