"""Joining the boxes of text."""

from collections.abc import Callable, Iterable

from whowhere_core.values import Box


def around(one: Box, other: Box) -> Box:
    return Box(*map(min, one[:2], other[:2]), *map(max, one[2:], other[2:]))


def joined(boxes: Iterable[Box], belong: Callable[[Box, Box], object]) -> list[Box]:
    """Boxes that belong together become the box around them, until no two do."""
    waiting, done = list(boxes), list[Box]()
    while waiting:
        box = waiting.pop()
        if met := next((other for other in done if belong(box, other)), None):
            done.remove(met)
            waiting.append(around(box, met))
        else:
            done.append(box)
    return done


def in_one_row(one: Box, other: Box) -> bool:
    """Whether they are level and of a size, as two parts of a line are."""
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return shared > 0.65 * max(one.height, other.height)


def gap_between(one: Box, other: Box) -> float:
    """From side to side. It is negative where they overlap."""
    return max(one.left, other.left) - min(one.right, other.right)


def continues(one: Box, other: Box, aspect: float) -> bool:
    """Whether no more than a space parts them, in a picture `aspect` times as wide as high."""
    return in_one_row(one, other) and gap_between(one, other) * aspect < 0.25 * one.height
