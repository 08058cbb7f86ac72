"""The process that makes previews. It gives way to indexing."""

from functools import lru_cache

import cv2

from whowhere_core.jobs.child import Parent, give_way
from whowhere_core.jobs.decoders import answer_forever
from whowhere_core.previews.encoding import encode_piece
from whowhere_core.previews.seeking import Seeker
from whowhere_core.time import Span
from whowhere_core.video import Source

_NICENESS = 15
"""Ten steps below a worker, which leaves it a tenth of a busy core. With less it would not play."""


@lru_cache(maxsize=16)
def _seeker(source_json: str, video_id: str, duration_ms: int) -> Seeker:
    """The id is in the key because another video may come to have the same path."""
    return Seeker(Source.model_validate_json(source_json), duration_ms)


def _make(source: Source, video_id: str, duration_ms: int, span: Span) -> bytes:
    return encode_piece(_seeker(source.model_dump_json(), video_id, duration_ms), span)


if __name__ == "__main__":
    parent = Parent()
    cv2.setNumThreads(1)
    give_way(_NICENESS)
    answer_forever(parent, _make)
