"""Decides who is asking, and whether they may, before any of the body is read."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request, Response
from sqlalchemy.exc import OperationalError
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from whowhere_core.access import keys
from whowhere_core.access.keys import KeyView, Role
from whowhere_core.archive.context import ArchiveContext
from whowhere_gateway.access.policy import role_needed
from whowhere_gateway.problems import problem

COOKIE = "whowhere_session"


@dataclass(frozen=True, slots=True)
class Caller:
    locked: bool
    """Whether the archive has keys."""
    key: KeyView | None = None

    @property
    def role(self) -> Role | None:
        return self.key.role if self.key else None if self.locked else Role.ADMIN


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


CallerDep = Annotated[Caller, Depends(_caller)]


class Guard:
    def __init__(self, app: ASGIApp, context: ArchiveContext) -> None:
        self._app = app
        self._database = context.database
        self._locked = False
        """Once it is true it stays true."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else await self._check(HTTPConnection(scope))
        await (refusal or self._app)(scope, receive, send)

    async def _check(self, request: HTTPConnection) -> Response | None:
        path = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
        needed = role_needed(request.scope.get("method", "POST"), path)
        is_local = _is_local(request)
        signing_in = path == "/session"
        if needed is None and not signing_in and (self._locked or is_local):
            return None  # Without the database, so that /health can say that it is down.
        try:
            caller = request.state.caller = await run_in_threadpool(self._identify, request)
        except OperationalError:
            return problem(503, "database_unavailable", "The database cannot be used now.")

        if not caller.locked and not is_local:
            detail = (
                "This archive has no API key, so it answers only its own machine, as localhost. "
                "Make a key with `whowhere keys create`."
            )
            return problem(403, "local_only", detail)
        # A browser adds its cookie, and its place on this machine, to what any site asks for.
        has_own_proof = caller.key and "authorization" in request.headers
        if (needed or signing_in) and not has_own_proof and _is_cross_origin(request):
            return problem(403, "cross_origin", "Another site may not make this request.")
        if needed and not caller.role:
            return unauthorized()
        if needed and caller.role and not caller.role.includes(needed):
            detail = f"This needs the role {needed}, and the key has {caller.role}."
            return problem(403, "role_too_low", detail)
        return None

    def _identify(self, request: HTTPConnection) -> Caller:
        with self._database.read() as session:
            if not (self._locked or keys.is_locked(session)):
                return Caller(locked=False)
            self._locked = True
            scheme, _, key = request.headers.get("authorization", "").partition(" ")
            if scheme:
                is_bearer = scheme.lower() == "bearer"
                return Caller(True, keys.find_key(session, key.strip()) if is_bearer else None)
            return Caller(True, keys.find_signed_in_key(session, request.cookies.get(COOKIE, "")))


def unauthorized() -> Response:
    detail = "This needs a valid API key, sent as `Authorization: Bearer KEY`."
    return problem(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})


def _is_local(request: HTTPConnection) -> bool:
    """The Host matters because another site can point its own name at this machine."""
    host = request.headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return False
    peer = request.client.host if request.client else ""
    return keys.is_loopback(peer) and keys.is_loopback(name) and _origin_fits_host(request)


def _is_cross_origin(request: HTTPConnection) -> bool:
    """The browser's own word comes first, since a proxy may have changed the Host."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    return not _origin_fits_host(request)


def _origin_fits_host(request: HTTPConnection) -> bool:
    host = request.headers.get("host")
    return request.headers.get("origin") in (None, f"http://{host}", f"https://{host}")
