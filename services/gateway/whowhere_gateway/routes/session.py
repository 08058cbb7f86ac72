"""Signing a browser in. Pictures and video cannot send a header, so it holds a cookie."""

from typing import Annotated

from fastapi import APIRouter, Cookie, Request, Response

from whowhere_core.access import keys
from whowhere_core.access.keys import Role
from whowhere_core.values import Record
from whowhere_gateway.access.guard import COOKIE, Caller, CallerDep, unauthorized
from whowhere_gateway.dependencies import ContextDep

router = APIRouter(tags=["access"])


class SessionView(Record):
    keys_required: bool
    role: Role | None
    """Null until signed in."""
    name: str | None
    """The key's."""


@router.get("/session")
async def get_session(caller: CallerDep) -> SessionView:
    """What the caller may do."""
    return _view(caller)


@router.post("/session", response_model=SessionView)
def sign_in(
    caller: CallerDep, request: Request, response: Response, context: ContextDep
) -> SessionView | Response:
    """Exchange the key in `Authorization` for a cookie that lasts 12 hours."""
    if not caller.key or "authorization" not in request.headers:
        return unauthorized()
    with context.database.write() as session:
        token = keys.sign_in(session, caller.key.id)
    response.set_cookie(
        COOKIE,
        token,
        max_age=int(keys.SIGN_IN_LIFETIME.total_seconds()),
        secure=request.headers.get("origin", request.url.scheme).startswith("https"),
        httponly=True,
        samesite="strict",
    )
    return _view(caller)


@router.delete("/session", status_code=204)
def sign_out(
    caller: CallerDep,
    response: Response,
    context: ContextDep,
    token: Annotated[str, Cookie(alias=COOKIE, include_in_schema=False)] = "",
) -> None:
    if caller.key:
        with context.database.write() as session:
            keys.sign_out(session, token)
    response.delete_cookie(COOKIE)


def _view(caller: Caller) -> SessionView:
    name = caller.key.name if caller.key else None
    return SessionView(keys_required=caller.locked, role=caller.role, name=name)
