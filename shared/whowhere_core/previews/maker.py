"""The process that makes previews. It gives way to indexing."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import cv2

from whowhere_core.jobs.child import Parent
from whowhere_core.jobs.decoders import answer_forever
from whowhere_core.previews.encoding import encode_piece
from whowhere_core.previews.seeking import Seeker
from whowhere_core.time import Span
from whowhere_core.video import Source

_NICENESS, _SESSION_NICENESS = 15, 10
"""Ten steps below a worker, which leaves it a tenth of a busy core. With less it would not play."""


@lru_cache(maxsize=16)
def _seeker(source_json: str, video_id: str, duration_ms: int) -> Seeker:
    """The id is in the key because another video may come to have the same path."""
    return Seeker(Source.model_validate_json(source_json), duration_ms)


def _make(source: Source, video_id: str, duration_ms: int, span: Span) -> bytes:
    return encode_piece(_seeker(source.model_dump_json(), video_id, duration_ms), span)


def _give_way() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    # Linux may share the cores by session first, and this process has a session to itself.
    with suppress(OSError), Path("/proc/self/autogroup").open("r+") as autogroup:
        autogroup.write(str(_SESSION_NICENESS))


if __name__ == "__main__":
    parent = Parent()
    cv2.setNumThreads(1)
    _give_way()
    answer_forever(parent, _make)
