"""Probing in another process, so that a file which crashes the decoder fails alone."""

import os
from collections.abc import Mapping
from queue import LifoQueue
from threading import Timer

from whowhere_core.errors import InvalidInputError, WhowhereError
from whowhere_core.jobs.child import Child, Parent
from whowhere_core.video import Source, VideoInfo

_TIME_LIMIT_S = 120
_idle: LifoQueue[Child | None] = LifoQueue()
"""None stands for a process that is not started until others are busy."""
for _ in range(4):
    _idle.put(None)


class DecoderCrashError(InvalidInputError):
    code = "unreadable_video"


def start_prober() -> None:
    """Ahead of need, so that the first upload does not wait for the imports."""
    _idle.put(_take())


def probe_safely(source: Source) -> VideoInfo:
    child = _take()
    timer = Timer(_TIME_LIMIT_S, child.process.kill)
    timer.daemon = True
    timer.start()
    try:
        child.send(source)
        answer: VideoInfo | WhowhereError = child.receive()
    except BaseException as error:
        child.stop()
        if isinstance(error, EOFError):
            why = f"{source.filename} cannot be read: it crashed or hung the decoder."
            raise DecoderCrashError(why) from None
        raise
    finally:
        timer.cancel()
        _idle.put(child)
    if isinstance(answer, WhowhereError):
        raise answer
    return answer


def _take() -> Child:
    child = _idle.get()
    if child and child.alive and _s3_access(child.environment) == _s3_access(os.environ):
        return child
    if child:
        child.stop()
    return Child(__name__)


def _s3_access(environment: Mapping[str, str]) -> dict[str, str]:
    """A script may set its endpoint or credentials after the first probe."""
    return {name: value for name, value in environment.items() if name.startswith("AWS_")}


def _serve() -> None:
    parent = Parent()
    from whowhere_core.media.probe import probe

    while True:
        try:
            parent.send(probe(parent.messages.get()))
        except WhowhereError as error:
            parent.send(error)


if __name__ == "__main__":
    _serve()
