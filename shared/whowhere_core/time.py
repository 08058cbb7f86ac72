"""Time is whole milliseconds from a video's first frame, in half-open intervals."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Generic, Self, TypeVar

from pydantic import Field, model_validator

from whowhere_core.values import Record


class Span(Record):
    start_ms: int = Field(ge=0)
    end_ms: int

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if self.end_ms <= self.start_ms:
            raise ValueError(f"need start_ms < end_ms, got {self.start_ms} and {self.end_ms}")
        return self

    @property
    def duration_ms(self) -> int:
        return self.end_ms - self.start_ms

    @property
    def middle_ms(self) -> int:
        return (self.start_ms + self.end_ms) // 2

    def overlap_ms(self, other: "Span") -> int:
        return max(0, min(self.end_ms, other.end_ms) - max(self.start_ms, other.start_ms))

    def gap_ms(self, other: "Span") -> int:
        return max(0, self.start_ms - other.end_ms, other.start_ms - self.end_ms)

    def widened(self, margin_ms: int) -> "Span":
        return Span(start_ms=max(0, self.start_ms - margin_ms), end_ms=self.end_ms + margin_ms)

    def shared_with(self, other: "Span") -> "Span":
        """The two must overlap."""
        start_ms, end_ms = max(self.start_ms, other.start_ms), min(self.end_ms, other.end_ms)
        return Span(start_ms=start_ms, end_ms=end_ms)


def bridge_gaps(spans: Iterable[Span], *, max_gap_ms: int) -> list[Span]:
    """Join spans at most `max_gap_ms` apart. The result is sorted and disjoint."""
    joined: list[list[int]] = []
    for start_ms, end_ms in sorted((span.start_ms, span.end_ms) for span in spans):
        if joined and start_ms - joined[-1][1] <= max_gap_ms:
            joined[-1][1] = max(joined[-1][1], end_ms)
        else:
            joined.append([start_ms, end_ms])
    return [Span(start_ms=start_ms, end_ms=end_ms) for start_ms, end_ms in joined]


SpanT = TypeVar("SpanT", bound=Span)


class Timeline(Generic[SpanT]):
    """Finds what overlaps a span without a scan of the whole video."""

    def __init__(self, spans: Iterable[SpanT]) -> None:
        self._spans = sorted(spans, key=lambda span: span.start_ms)
        self._starts = [span.start_ms for span in self._spans]
        self._latest_ends = list(accumulate((span.end_ms for span in self._spans), max))

    def __iter__(self) -> Iterator[SpanT]:
        return iter(self._spans)

    def during(self, span: Span) -> list[SpanT]:
        first = bisect_right(self._latest_ends, span.start_ms)
        last = bisect_left(self._starts, span.end_ms)
        return [other for other in self._spans[first:last] if other.end_ms > span.start_ms]


def clock_time(time_ms: int) -> str:
    """For people to read: `2:05`, or `1:02:05`."""
    minutes, seconds = divmod(time_ms // 1000, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
