from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whowhere_core.time import Span, Timeline, bridge_gaps, clock_time

spans = st.builds(
    lambda at, length: Span(start_ms=at, end_ms=at + length), st.integers(0, 99), st.integers(1, 30)
)


def moments(*some):
    return {ms for span in some for ms in range(span.start_ms, span.end_ms)}


@pytest.mark.parametrize(("start_ms", "end_ms"), [(5, 5), (5, 4), (-1, 4)])
def test_a_span_is_never_empty_or_negative(start_ms, end_ms):
    with pytest.raises(ValueError, match="start_ms"):
        Span(start_ms=start_ms, end_ms=end_ms)


@given(spans, spans)
def test_overlap_counts_shared_milliseconds(one, other):
    assert one.overlap_ms(other) == len(moments(one) & moments(other))
    assert one.middle_ms in moments(one)


@given(st.lists(spans), st.integers(0, 20))
def test_bridging_fills_the_short_gaps_and_no_others(some, max_gap_ms):
    covered = moments(*some)
    gaps = [range(a + 1, b) for a, b in pairwise(sorted(covered))]

    joined = bridge_gaps(some, max_gap_ms=max_gap_ms)

    assert moments(*joined) == covered.union(*(gap for gap in gaps if len(gap) <= max_gap_ms))
    assert all(b.start_ms - a.end_ms > max_gap_ms for a, b in pairwise(joined))


@given(st.lists(spans), spans)
def test_a_timeline_finds_what_a_scan_finds(some, wanted):
    scanned = [span for span in some if span.overlap_ms(wanted)]

    assert Timeline(some).during(wanted) == sorted(scanned, key=lambda span: span.start_ms)


@pytest.mark.parametrize(
    ("time_ms", "text"), [(0, "0:00"), (59_999, "0:59"), (125_000, "2:05"), (3_725_000, "1:02:05")]
)
def test_clock_time(time_ms, text):
    assert clock_time(time_ms) == text
