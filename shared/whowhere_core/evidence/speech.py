"""What the speech stage finds."""

from whowhere_core.time import Span
from whowhere_core.values import Record, Vector


class SpeechTurn(Span):
    id: str
    speaker: str
    embedding: Vector | None = None
    """Unit length, from this turn's own sound. None when the turn is too short to tell."""


class Envelope(Record):
    """Root mean square of the sound between 600 and 3000 Hz, from time 0. The loudest is 1."""

    step_ms: int
    values: Vector


class Mention(Span):
    """A name that someone says aloud."""

    name: str
