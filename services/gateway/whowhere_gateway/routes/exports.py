"""Results as files."""

from typing import Annotated, Any
from urllib.parse import quote

from anyascii import anyascii
from fastapi import APIRouter, Query, Request, Response

from whowhere_gateway.dependencies import ContextDep
from whowhere_gateway.exports import formats, gathering
from whowhere_gateway.exports.formats import ExportedFile, VideoFormat
from whowhere_gateway.exports.gathering import SearchExport, ShotsExport

_A_FILE: dict[int | str, dict[str, Any]] = {
    200: {"description": "The file.", "content": {kind: {} for kind in formats.MEDIA_TYPES}}
}

router = APIRouter(tags=["exports"], default_response_class=Response, responses=_A_FILE)


@router.get("/videos/{video_id}/export")
def export_video(video_id: str, format: VideoFormat, context: ContextDep) -> Response:
    """Who is seen and heard in a video, and where."""
    return _download(formats.export_video(gathering.identified_video(context, video_id), format))


@router.get("/search/export")
def export_search(query: Annotated[SearchExport, Query()], context: ContextDep) -> Response:
    """A search's shots, best first. An EDL or marker list that has to be split comes as a ZIP."""
    selection, total = gathering.found_shots(context, query, query.name, query.handles_ms)
    response = _download(formats.export_selection(selection, query.format))
    response.headers["X-Total-Count"] = str(total)
    return response


@router.post("/shots/export")
def export_shots(body: ShotsExport, request: Request, context: ContextDep) -> Response:
    """Chosen shots, as a sequence in the order given."""
    request.state.subjects = {shot.video_id for shot in body.shots}
    return _download(formats.export_selection(gathering.chosen_shots(context, body), body.format))


def _download(file: ExportedFile) -> Response:
    plain, exact = (quote(name, safe="") for name in (anyascii(file.filename), file.filename))
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{exact}"
    return Response(file.content, 200, {"Content-Disposition": disposition}, file.media_type)
