from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whowhere_core.timecode import InvalidTimecodeError, Timecodes, frame_at
from whowhere_core.video import VideoInfo

FILM, NTSC, NTSC_60 = (Fraction(n * 1000, 1001) for n in (24, 30, 60))
rates = st.sampled_from([FILM, NTSC, NTSC_60, *map(Fraction, (1, 24, 25, 30, 50, 120, "25/2"))])
frames_in_a_day = st.integers(0, 24 * 3600 * 30)


@pytest.mark.parametrize(
    ("rate", "start", "time_ms", "label"),
    [
        (Fraction(25), None, 0, "00:00:00:00"),
        (Fraction(25), "10:00:00:00", 72_400, "10:01:12:10"),
        (Fraction(25), "23:59:59:24", 40, "00:00:00:00"),
        (Fraction(25), "10:00:00;00", 40, "10:00:00:01"),
        (Fraction(50), "10:00:00:00", 980, "10:00:00:49"),
        (FILM, None, 5_405_400, "01:30:00:00"),
        (NTSC, None, 5_405_400, "01:30:00:00"),
        (NTSC, "00:00:00;00", 5_400_000, "01:30:00;00"),
        (NTSC, "23:59:59;29", 33, "00:00:00;00"),
        (NTSC, "00:00:59.29", 33, "00:01:00;02"),
        (Fraction(2997, 100), "00:00:59;29", 33, "00:01:00;02"),
        (NTSC_60, "00:00:59;59", 17, "00:01:00;04"),
    ],
)
def test_known_timecodes(rate, start, time_ms, label):
    assert Timecodes(rate, start).at(time_ms) == label


@pytest.mark.parametrize(("rate", "dropped"), [(NTSC, 2), (NTSC_60, 4)])
def test_drop_frame_agrees_with_counting_by_hand(rate, dropped):
    labels = [
        f"01:{minute:02}:{second:02};{frame:02}"
        for minute in range(11)
        for second in range(60)
        for frame in range(dropped if minute % 10 and not second else 0, round(rate))
    ]
    timecodes = Timecodes(rate, labels[0])

    assert [timecodes.label(timecodes.first_frame + n) for n in range(len(labels))] == labels


@given(rates, frames_in_a_day)
def test_a_frame_survives_rounding_to_milliseconds(rate, frame):
    assert frame_at(round(frame * 1000 / rate), rate) == frame


@given(rates, st.sampled_from(":;"), frames_in_a_day)
def test_every_label_is_a_valid_start_for_the_same_count(rate, mark, frame):
    timecodes = Timecodes(rate, f"00:00:00{mark}00")

    assert Timecodes(rate, timecodes.label(frame)).at(1000) == timecodes.label(
        frame + frame_at(1000, rate)
    )


@pytest.mark.parametrize(
    "start",
    ["10:00:00", "10:60:00:00", "24:00:00:00", "10:00:00:30", "10:01:00;01", "10:00:00:00\n"],
)
def test_a_timecode_that_does_not_exist_is_refused(start):
    with pytest.raises(InvalidTimecodeError):
        Timecodes(NTSC, start)


def test_there_are_no_timecodes_without_a_frame_rate():
    assert Timecodes.of(VideoInfo()) is None
