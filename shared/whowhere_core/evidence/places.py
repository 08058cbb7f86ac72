"""What the location stage finds."""

from base64 import b64decode, b64encode
from enum import StrEnum
from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer

from whowhere_core.values import Probability, Record

Packed = Annotated[
    bytes,
    BeforeValidator(lambda data: b64decode(data) if isinstance(data, str) else data),
    PlainSerializer(lambda data: b64encode(data).decode(), str, when_used="json"),
]
"""Base64 in JSON."""


class Method(StrEnum):
    """A way to describe a place. Descriptors of different methods are never compared."""

    REGIONS = "regions"
    TEXTURES = "textures"
    WORDS = "words"
    GLOBAL = "global"


class Glimpse(Record):
    """Enough of one keyframe to know it again, as credits need."""

    time_ms: int
    colours: Packed
    """The picture as 8 rows of 12 BGR pixels."""
    luminance: Packed
    """A histogram of 32 bins, scaled so that the fullest is 255."""


class View(Record):
    """What one camera position shows of a place, without its people."""

    glimpses: list[Glimpse]
    """One for each keyframe taken from here, in however many shots."""
    thread: int = 0
    """Equal for views of one video that show the same thing."""
    clarity: Probability
    """How much of the place shows: little in a close-up, none in a blank picture."""
    descriptors: dict[Method, Packed]
    """In the formats of `whowhere_core.places.descriptors`."""
