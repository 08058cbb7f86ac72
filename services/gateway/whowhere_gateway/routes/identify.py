"""Taking a video in."""

import asyncio
import time
from pathlib import PurePosixPath
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ConfigDict, Field, ValidationError
from starlette.concurrency import run_in_threadpool

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.videos import Label
from whowhere_core.errors import InvalidInputError
from whowhere_core.identification import Identification
from whowhere_core.ingest.roots import Roots
from whowhere_core.jobs import intake
from whowhere_core.jobs.intake import Submission, VideoMetadata
from whowhere_core.jobs.queue import JobView, Priority, describe_job
from whowhere_core.jobs.tables import OPEN, State
from whowhere_core.media.container import MAX_BYTES
from whowhere_core.people.document import identification
from whowhere_core.video import Source
from whowhere_gateway.dependencies import ContextDep
from whowhere_gateway.problems import problem
from whowhere_gateway.uploads import new_form

router = APIRouter(tags=["jobs"])

_MAX_JSON_BYTES = 2**16


class Options(VideoMetadata):
    model_config = ConfigDict(extra="forbid")

    start_timecode: Label | None = None
    """Replaces the file's own: `10:00:00:00`, or `10:00:00;00` for drop-frame."""
    audio_tracks: Annotated[list[int], Field(min_length=1, max_length=64)] | None = None
    """The sound tracks to mix, counted from 1. In a form, `3,4`."""
    program: int | None = None
    """The programme to read from a transport stream that holds several."""
    priority: Priority = 0
    """Higher goes first."""

    def source_at(self, location: str, filename: str) -> Source:
        return Source(
            location=location,
            filename=filename,
            audio_tracks=self.audio_tracks and sorted(set(self.audio_tracks)),
            program=self.program,
            start_timecode=self.start_timecode,
        )


class Reference(Options):
    source: str
    """A path or `s3://` address under one of `WHOWHERE_SOURCE_ROOTS`. It is not copied."""


def _request_body() -> dict[str, Any]:
    """The route reads its own body, so FastAPI cannot work this out."""
    form: dict[str, Any] = Options.model_json_schema() | {"title": "Upload", "required": ["file"]}
    form["properties"] = {"file": {"type": "string", "format": "binary"}} | form["properties"]
    content = {"multipart/form-data": form, "application/json": Reference.model_json_schema()}
    return {"required": True, "content": {kind: {"schema": content[kind]} for kind in content}}


@router.post(
    "/identify",
    status_code=202,
    response_model=Submission,
    responses={200: {"model": Identification, "description": "It was ready within `wait`."}},
    openapi_extra={"requestBody": _request_body()},
    max_body_size=MAX_BYTES + 2**19,
)
async def identify(
    request: Request,
    context: ContextDep,
    wait: Annotated[float, Query(ge=0, le=3600, description="Seconds to wait for the result.")] = 0,
) -> Response:
    """Queue a video for analysis. The same bytes twice share one analysis."""
    await run_in_threadpool(intake.check_queue, context)
    try:
        submission = await _take(request, context)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error
    request.state.logged = {"job_id": submission.job_id, "video_id": submission.video_id}
    headers = {"Location": f"{request.scope.get('root_path', '')}/jobs/{submission.job_id}"}
    if wait:
        job = await _wait(request, context, submission.job_id, wait)
        if job.state == State.DONE:
            result = await run_in_threadpool(identification, context, job.video_id)
            headers["Content-Location"] = f"/videos/{job.video_id}/identification"
            return Response(result.model_dump_json(), 200, headers, "application/json")
        if job.state not in OPEN:
            why = job.error or "The job was cancelled."
            code = job.error_code or "job_cancelled"
            return problem(422, code, why, headers, job_id=job.id, video_id=job.video_id)
        submission = submission.model_copy(update={"state": job.state})
    return Response(submission.model_dump_json(), 202, headers, "application/json")


async def _take(request: Request, context: ArchiveContext) -> Submission:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind == "multipart/form-data":
        return await _take_upload(request, context)
    if kind != "application/json":
        raise HTTPException(415, "Send multipart form data with a `file`, or JSON with a `source`.")
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _MAX_JSON_BYTES:
            raise HTTPException(413, "The JSON is too long.")
    return await run_in_threadpool(_take_reference, context, Reference.model_validate_json(body))


def _take_reference(context: ArchiveContext, reference: Reference) -> Submission:
    location = Roots.configured().admit(reference.source)
    source = reference.source_at(location, PurePosixPath(reference.source).name)
    intake.check_disk(context, 0)
    return intake.submit(context, source, reference, priority=reference.priority)


async def _take_upload(request: Request, context: ArchiveContext) -> Submission:
    await run_in_threadpool(
        intake.check_disk, context, int(request.headers.get("content-length", 0))
    )
    with new_form(context) as form:
        await form.read(request)
        if not form.filename:
            raise InvalidInputError("The form has no field named `file`.")
        fields: dict[str, Any] = {name: values[-1] for name, values in form.fields.items()}
        if tracks := form.fields.get("audio_tracks"):
            fields["audio_tracks"] = ",".join(tracks).strip("[]").split(",")
        options = Options.model_validate(fields)
        source = options.source_at(str(form.upload.path), form.filename)
        return await run_in_threadpool(
            intake.submit, context, source, options, priority=options.priority, upload=form.upload
        )


async def _wait(request: Request, context: ArchiveContext, job_id: str, wait_s: float) -> JobView:
    started = time.monotonic()
    while True:
        job = await run_in_threadpool(describe_job, context, job_id)
        waited_s = time.monotonic() - started
        given_up = request.app.state.stopping.is_set() or await request.is_disconnected()
        if job.state not in OPEN or waited_s >= wait_s or given_up:
            return job
        await asyncio.sleep(min(0.05 + waited_s / 100, 1, wait_s - waited_s))
