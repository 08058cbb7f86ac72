"""What the location stage finds."""

from whowhere_core.values import Record, Vector


class View(Record):
    """The place in one picture, without its people."""

    time_ms: int
    descriptor: Vector
