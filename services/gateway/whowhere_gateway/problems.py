"""Every error is an RFC 9457 problem document with a stable `code`."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.encoders import jsonable_encoder
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict
from sqlalchemy.exc import DataError, OperationalError
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY, RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whowhere_core import errors
from whowhere_core.jobs.intake import DiskFullError, QueueFullError

MEDIA_TYPE = "application/problem+json"

_STATUSES: dict[type, int] = {
    QueueFullError: 429,
    DiskFullError: 507,
    errors.InvalidInputError: 422,
    errors.LimitError: 413,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.UnavailableError: 503,
}


class Problem(BaseModel):
    """Some codes add members of their own, such as `suggestions`."""

    model_config = ConfigDict(extra="allow")

    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str


RESPONSES: dict[int | str, dict[str, Any]] = {
    statuses: {
        "description": meaning,
        "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
    }
    for statuses, meaning in (("4XX", "The request is at fault."), ("5XX", "Try again later."))
}


def problem(
    status: int, code: str, detail: str, headers: Mapping[str, str] | None = None, **members: Any
) -> JSONResponse:
    detail = detail.encode(errors="replace").decode()  # It may quote a lone surrogate.
    body = Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
    document = body.model_dump() | jsonable_encoder(members)
    return JSONResponse(document, status, headers, MEDIA_TYPE)


def problem_for(error: errors.WhowhereError) -> JSONResponse:
    """The error's own attributes become members of the document."""
    status = next((_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES), 400)
    members = {name: value for name, value in vars(error).items() if not name.startswith("_")}
    headers = {"Retry-After": "60"} if status == 429 else None
    return problem(status, error.code, str(error), headers, **members)


class BodyLimit:
    """Starlette's limit, with a problem in place of its plain-text refusal."""

    def __init__(self, app: ASGIApp, max_bytes: int) -> None:
        self._app = RequestBodyLimitMiddleware(app, max_bytes)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = False

        async def reword(message: Message) -> None:
            nonlocal refused
            kind = Headers(raw=message.get("headers", [])).get("content-type")
            if message.get("status") == 413 and kind != MEDIA_TYPE:
                refused, limit_mb = True, scope[MAX_BODY_SIZE_SCOPE_KEY] // 10**6
                detail = f"The request is over the limit of {limit_mb:,} MB."
                await problem(413, errors.LimitError.code, detail)(scope, receive, send)
            elif not refused:
                await send(message)

        await self._app(scope, receive, reword)


def answer_errors_with_problems(app: FastAPI) -> None:
    @app.exception_handler(errors.WhowhereError)
    async def known(_: Request, error: errors.WhowhereError) -> JSONResponse:
        return problem_for(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        return problem(422, "invalid_input", "; ".join(faults))

    @app.exception_handler(HTTPException)
    async def http(_: Request, error: HTTPException) -> JSONResponse:
        status = HTTPStatus(error.status_code)
        code = errors.LimitError.code if status == 413 else status.name.lower()
        return problem(status, code, error.detail, error.headers)

    @app.exception_handler(DataError)
    @app.exception_handler(UnicodeEncodeError)
    async def unstorable(_: Request, error: Exception) -> JSONResponse:
        return problem(422, "invalid_input", "The request holds text that cannot be stored.")

    @app.exception_handler(OperationalError)
    async def database_down(_: Request, error: OperationalError) -> JSONResponse:
        detail = "The database cannot be used now. Try again shortly."
        return problem(503, "database_unavailable", detail, {"Retry-After": "5"})

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> JSONResponse:
        return problem(500, "internal_error", "Something went wrong. The server's log says what.")
