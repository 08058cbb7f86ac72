"""The process that makes previews. It takes only the time that indexing leaves."""

import os
from functools import lru_cache

import cv2

from whowhere_core.jobs.child import Parent
from whowhere_core.jobs.decoders import answer_forever
from whowhere_core.previews.encoding import encode_piece
from whowhere_core.previews.seeking import Seeker
from whowhere_core.time import Span
from whowhere_core.video import Source

_LOWEST_PRIORITY = 19


@lru_cache(maxsize=16)
def _seeker(source_json: str, video_id: str, duration_ms: int) -> Seeker:
    """The id is in the key because another video may come to have the same path."""
    return Seeker(Source.model_validate_json(source_json), duration_ms)


def _make(source: Source, video_id: str, duration_ms: int, span: Span) -> bytes:
    return encode_piece(_seeker(source.model_dump_json(), video_id, duration_ms), span)


if __name__ == "__main__":
    parent = Parent()
    cv2.setNumThreads(1)
    if hasattr(os, "nice"):
        os.nice(_LOWEST_PRIORITY)
    answer_forever(parent, _make)
