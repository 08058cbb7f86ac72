"""Quick work on a queue of its own, so that a request never waits behind a video."""

import json
import time
from base64 import b64decode, b64encode
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter
from pydantic_core import to_json

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import new_id
from whowhere_core.engine import QuickWork
from whowhere_core.errors import UnavailableError, WhowhereError
from whowhere_core.evidence.document import Evidence, Stage
from whowhere_core.evidence.faces import PicturedFace
from whowhere_core.evidence.places import View
from whowhere_core.identification import Identification
from whowhere_core.jobs.broker import RedisTransport, reaching_redis
from whowhere_core.settings import Profile

T = TypeVar("T")

QUICK = "quick"
QUICK_TASK = "whowhere.quick_work"
_TIME_LIMIT_S = 90
_CORE = "whowhere_core."

_CALLS: dict[str, Callable[[QuickWork, str], object]] = {
    "model_tags": lambda work, _: work.model_tags(),
    "find_faces": lambda work, picture: work.find_faces(b64decode(picture)),
    "describe_place": lambda work, picture: work.describe_place(b64decode(picture)),
    "resolve": lambda work, evidence: work.resolve(Evidence.model_validate_json(evidence)),
}


class NoQuickWorkerError(UnavailableError):
    code = "worker_unavailable"


class RemoteQuickWork:
    def __init__(self, context: ArchiveContext, profile: Profile) -> None:
        self._transport = context.shared(RedisTransport)
        self._profile = profile

    def model_tags(self) -> dict[Stage, str]:
        return self._call("model_tags", "", dict[Stage, str])

    def find_faces(self, picture: bytes) -> list[PicturedFace]:
        return self._call("find_faces", b64encode(picture).decode(), list[PicturedFace])

    def describe_place(self, picture: bytes) -> View:
        return self._call("describe_place", b64encode(picture).decode(), View)

    def resolve(self, evidence: Evidence) -> Identification:
        return self._call("resolve", evidence.model_dump_json(), Identification)

    def _call(self, name: str, argument: str, kind: type[T]) -> T:
        reply_to = f"whowhere:reply:{new_id()}"
        deadline = time.monotonic() + _TIME_LIMIT_S
        with reaching_redis():
            self._transport.celery.send_task(
                QUICK_TASK,
                (reply_to, self._profile.value, name, argument),
                queue=QUICK,
                expires=_TIME_LIMIT_S,
                argsrepr=name,
            )
            while not (popped := cast(Any, self._transport.redis.blpop([reply_to], 5))):
                if time.monotonic() > deadline:
                    raise NoQuickWorkerError("No answer came. Is `whowhere worker quick` running?")
        reply = json.loads(popped[1])
        if "error" in reply:
            module, error_class, message = reply["error"]
            raise getattr(import_module(_CORE + module), error_class)(message)
        return TypeAdapter(kind).validate_python(reply["result"])


def answer(
    context: ArchiveContext, work: QuickWork, reply_to: str, name: str, argument: str
) -> None:
    """The worker's side. The caller hears of an unexpected error too, at once."""
    reply: object = {
        "error": ["errors", "UnavailableError", "The quick worker failed: see its log."]
    }
    try:
        reply = {"result": _CALLS[name](work, argument)}
    except WhowhereError as error:
        known = next(kind for kind in type(error).__mro__ if kind.__module__.startswith(_CORE))
        reply = {"error": [known.__module__.removeprefix(_CORE), known.__name__, str(error)]}
    finally:
        with context.shared(RedisTransport).redis.pipeline() as together:
            together.rpush(reply_to, to_json(reply))
            together.expire(reply_to, _TIME_LIMIT_S)
            together.execute()
