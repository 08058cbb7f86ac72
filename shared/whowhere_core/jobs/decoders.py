"""Reading media in other processes, so that a file which crashes the decoder fails alone."""

import os
from collections.abc import Callable, Mapping
from queue import LifoQueue
from threading import Timer
from typing import Any

from whowhere_core.errors import InvalidInputError, WhowhereError
from whowhere_core.jobs.child import Child, Parent
from whowhere_core.video import Source

_TIME_LIMIT_S = 120


class DecoderCrashError(InvalidInputError):
    code = "unreadable_video"


class Decoders:
    """Up to `count` processes, each running `module`, which calls `answer_forever`."""

    def __init__(self, module: str, count: int) -> None:
        self._module = module
        self._idle: LifoQueue[Child | None] = LifoQueue()
        """None stands for a process that is not started until others are busy."""
        for _ in range(count):
            self._idle.put(None)

    def start(self) -> None:
        """Ahead of need, so that the first question does not wait for the imports."""
        self._idle.put(self._take())

    def ask(self, source: Source, *arguments: object) -> Any:
        child = self._take()
        timer = Timer(_TIME_LIMIT_S, child.process.kill)
        timer.daemon = True
        timer.start()
        try:
            child.send((source, *arguments))
            answer = child.receive()
        except BaseException as error:
            child.stop()
            if isinstance(error, EOFError):
                why = f"{source.filename} cannot be read: it crashed or hung the decoder."
                raise DecoderCrashError(why) from None
            raise
        finally:
            timer.cancel()
            self._idle.put(child)
        if isinstance(answer, WhowhereError):
            raise answer
        return answer

    def _take(self) -> Child:
        child = self._idle.get()
        if child and child.alive and _s3_access(child.environment) == _s3_access(os.environ):
            return child
        if child:
            child.stop()
        return Child(self._module)


def answer_forever(parent: Parent, work: Callable[..., object]) -> None:
    while True:
        try:
            parent.send(work(*parent.messages.get()))
        except WhowhereError as error:
            parent.send(error)


def _s3_access(environment: Mapping[str, str]) -> dict[str, str]:
    """A script may set its endpoint or credentials after the first question."""
    return {name: value for name, value in environment.items() if name.startswith("AWS_")}
