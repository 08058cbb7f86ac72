"""What a method must do to compare a place's examples with many views."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from whowhere_core.places.descriptors import Integers
from whowhere_core.places.settings import ExampleFusion
from whowhere_core.values import Floats


@dataclass(frozen=True)
class Shelf:
    """The views of some videos under one method, numbered straight through."""

    segments: Sequence[bytes]
    view_count: int
    descriptors: Callable[[Integers], list[bytes]]

    @cached_property
    def joined(self) -> bytes:
        return b"".join(self.segments)


@dataclass(frozen=True)
class Question:
    examples: Sequence[bytes]
    other_places: Sequence[Sequence[bytes]] = ()
    """The examples of each, for a method that scales its distances by them."""
    fusion: ExampleFusion = "joint"
    widening: Sequence[bytes] = ()
    """Views from the archive that match the examples, and show more of the place."""


class Matcher(Protocol):
    even_odds: float
    """The similarity at which a view is as likely to show the place as not."""
    spread: float
    """What multiplies those odds by e."""
    same_place: float
    """The cosine of two scenes' summaries above which they are grouped."""
    stands_alone: bool
    """Whether a view's similarity is the same whatever other videos and places there are."""

    def segment(self, descriptors: Sequence[bytes]) -> bytes:
        """What to keep of one video's views, to be scanned."""

    def similarities(self, question: Question, shelf: Shelf) -> Floats: ...

    def widen(self, question: Question, shelf: Shelf) -> list[int]:
        """The views to use as the question's `widening`."""

    def summaries(self, descriptors: Sequence[bytes]) -> Floats:
        """A unit vector for each, good enough to group scenes by."""


def fuse_examples(similarities: Floats, fusion: ExampleFusion) -> Floats:
    """From one column for each example."""
    fused: Floats = similarities.mean(axis=1) if fusion == "mean" else similarities.max(axis=1)
    return fused
