"""Logs each search, export and change once it has been answered, so that none waits for the log."""

import json
import re
from typing import Any

from anyio import CapacityLimiter, to_thread
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whowhere_core.access.audit import Actor, audit
from whowhere_core.archive.context import ArchiveContext
from whowhere_gateway.access.guard import Caller

_ACTIONS = [
    (r".*/export", "export"),
    (r"\w+ /search.*", "search"),
    (r"GET /(people|locations)/\{\w+\}", "view"),
    (r"(GET|HEAD) .*", None),
    (r"POST .*/examples.*", "teach"),
    (r"DELETE /people/\{[^/]+", "erase"),
    (r"POST /identify", "ingest"),
    (r"POST /session", "sign-in"),
    (r"DELETE /session", "sign-out"),
    (r"\w+ /(keys|webhooks).*", "configure"),
    (r"DELETE .*", "delete"),
]
_SUBJECT_PARAMETERS = ("person", "location", "video")
_SUBJECT_MEMBERS = ("id", "person_id", "video_id", "subject_id", "other_id")
_ANSWER_BYTES = 2**20


class Auditor:
    def __init__(self, app: ASGIApp, context: ArchiveContext) -> None:
        self._app = app
        self._context = context
        self._writer = CapacityLimiter(1)
        """Entries that wait for the database must not use up the routes' threads."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        status, answer = 500, b""

        async def watch(message: Message) -> None:
            nonlocal status, answer
            status = message.get("status", status)
            if scope["method"] != "GET" and len(body := message.get("body", b"")) < _ANSWER_BYTES:
                answer = answer or body
            await send(message)

        try:
            await self._app(scope, receive, watch)
        finally:
            route = f"{scope['method']} {getattr(scope.get('route'), 'path', '')}"
            if "route" in scope and (action := _action(route)) and status != 405:
                entry = (Request(scope), route, action, status, answer)
                await to_thread.run_sync(self._record, *entry, limiter=self._writer)

    def _record(self, request: Request, route: str, action: str, status: int, body: bytes) -> None:
        caller: Caller | None = getattr(request.state, "caller", None)
        if not caller or not caller.role:
            return  # A stranger must not be able to fill the log.
        key, address = caller.key, request.client.host if request.client else None
        actor = Actor(key.name, key.id, address) if key else Actor("local", None, address)
        answer = _members(body) if action not in ("search", "export") else {}
        if action == "change" and "subject_id" in answer:
            action = answer["kind"].rpartition(".")[2]  # A decision, such as `person.confirm`.
        subjects = [
            *request.path_params.values(),
            *(
                value
                for name in _SUBJECT_PARAMETERS
                for value in request.query_params.getlist(name)
            ),
            *map(answer.get, _SUBJECT_MEMBERS),
            *getattr(request.state, "subjects", ()),
        ]
        texts = [subject for subject in subjects if isinstance(subject, str)]
        audit(self._context, actor, action, route, texts, "ok" if status < 400 else str(status))


def _action(route: str) -> str | None:
    return next((name for pattern, name in _ACTIONS if re.fullmatch(pattern, route)), "change")


def _members(body: bytes) -> dict[str, Any]:
    try:
        document = json.loads(body)
    except ValueError:
        return {}
    return document if isinstance(document, dict) else {}
