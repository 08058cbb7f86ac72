"""Precision, recall, F and EGER of the names on screen at keyframes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.optimize import linear_sum_assignment

from whowhere.evaluation.inputs import EvaluationError, pair_videos
from whowhere_core.identification import Identification
from whowhere_core.names import fold
from whowhere_core.spreadsheet import Row, read_table
from whowhere_core.time import Span, Timeline, clock_time
from whowhere_core.values import Box

_COLUMNS = {
    "video": ("file", "filename"),
    "time": ("seconds", "time_s"),
    "time_ms": ("ms", "milliseconds"),
    "name": ("person",),
    **dict.fromkeys(Box._fields, ()),
}
_TIME = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?(\d{1,9}(?:[.,]\d+)?)")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True, slots=True)
class Sighting:
    """Someone on screen at a keyframe. Without a name, it only says that the frame is scored."""

    video: str
    time_ms: int
    name: str | None = None
    box: Box | None = None
    """Where given, the name counts only on a face whose centre is inside it."""


@dataclass(frozen=True, slots=True)
class FaceScore:
    """At each keyframe, a missed name and an inserted one together are one confusion."""

    correct: int = 0
    confused: int = 0
    missed: int = 0
    inserted: int = 0

    def __add__(self, other: Self) -> "FaceScore":
        return FaceScore(*map(int.__add__, astuple(self), astuple(other)))

    @property
    def precision(self) -> float | None:
        return _ratio(self.correct, self.correct + self.confused + self.inserted)

    @property
    def recall(self) -> float | None:
        return _ratio(self.correct, self.correct + self.confused + self.missed)

    @property
    def f(self) -> float | None:
        paired = 2 * (self.correct + self.confused)
        return _ratio(2 * self.correct, paired + self.missed + self.inserted)

    @property
    def eger(self) -> float | None:
        """The estimated global error rate: errors for each named person in the reference."""
        wrong = self.confused + self.missed
        return _ratio(wrong + self.inserted, self.correct + wrong)


class _Named(Span):
    name: str
    box: Box | None


def score_faces(
    reference: Iterable[Sighting], results: Mapping[str, Identification]
) -> dict[str, FaceScore]:
    """Each video's score. They add up to the whole: `sum(scores.values(), FaceScore())`."""
    reference = list(reference)
    keys = pair_videos(dict.fromkeys(seen.video for seen in reference), results)
    videos: dict[str, dict[int, list[Sighting]]] = defaultdict(lambda: defaultdict(list))
    for seen in reference:
        videos[keys[seen.video]][seen.time_ms].append(seen)
    return {key: _score_video(key, keyframes, results[key]) for key, keyframes in videos.items()}


def read_sightings(path: Path) -> list[Sighting]:
    rows = read_table(path, _COLUMNS)
    sightings = [_sighting(row, f"{path.name}, line {row.line}") for row in rows]
    if not any(seen.name for seen in sightings):
        raise EvaluationError(f"{path.name} names nobody. It needs the columns video,time,name.")
    return sightings


def _score_video(
    video: str, keyframes: Mapping[int, Sequence[Sighting]], result: Identification
) -> FaceScore:
    if (duration_ms := result.video.duration_ms) is not None and max(keyframes) > duration_ms:
        raise EvaluationError(
            f"The reference has a keyframe at {clock_time(max(keyframes))}, but {video!r} ends at "
            f"{clock_time(duration_ms)}. A `time` is in seconds from the first frame."
        )
    timeline = Timeline(
        _Named(start_ms=seen.start_ms, end_ms=seen.end_ms, name=fold(person.name), box=seen.box)
        for person in result.people
        if person.name
        for seen in person.appearances
    )
    total = FaceScore()
    for time_ms, sightings in keyframes.items():
        found = timeline.during(Span(start_ms=time_ms, end_ms=time_ms + 1))
        true = {(fold(seen.name), seen.box) for seen in sightings if seen.name}
        # Without boxes, a reference cannot say that someone is also on a studio screen.
        placed = {name for name, box in true if box}
        said = {(seen.name, seen.box if seen.name in placed else None) for seen in found}
        total += _score_keyframe(list(said), list(true))
    return total


def _score_keyframe(
    said: Sequence[tuple[str, Box | None]], true: Sequence[tuple[str, Box | None]]
) -> FaceScore:
    agree = np.array(
        [name == real and _is_in(box, place) for name, box in said for real, place in true], bool
    ).reshape(len(said), len(true))
    correct = int(agree[linear_sum_assignment(agree, maximize=True)].sum())
    paired = min(agree.shape)
    return FaceScore(correct, paired - correct, len(true) - paired, len(said) - paired)


def _is_in(face: Box | None, place: Box | None) -> bool:
    if face is None or place is None:
        return place is None
    x, y = face.centre
    return place.left <= x <= place.right and place.top <= y <= place.bottom


def _sighting(row: Row, place: str) -> Sighting:
    if not (video := row.get("video")):
        raise EvaluationError(f"{place}, has no video.")
    return Sighting(video, _time_ms(row, place), row.get("name"), _box(row, place))


def _time_ms(row: Row, place: str) -> int:
    if (text := row.get("time_ms")) is not None:
        if not re.fullmatch(r"\d{1,12}", text):
            raise EvaluationError(f"{place}: time_ms must be digits alone, not {text!r}.")
        return int(text)
    text = row.get("time") or ""
    if not (parts := _TIME.fullmatch(text)) or _MAYBE_THOUSANDS.fullmatch(text):
        raise EvaluationError(f"{place}: {text!r} is not a time such as 62.5 or 0:01:02.5.")
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in parts.groups("0"))
    return round((hours * 3600 + minutes * 60 + seconds) * 1000)


def _box(row: Row, place: str) -> Box | None:
    edges = [row.get(edge) or "" for edge in Box._fields]
    if not any(edges):
        return None
    try:
        box = Box(*(float(edge.replace(",", ".")) for edge in edges))
        if 0 <= box.left < box.right <= 1 and 0 <= box.top < box.bottom <= 1:
            return box
    except ValueError:
        pass
    raise EvaluationError(f"{place}: a box is left, top, right and bottom, each from 0 to 1.")


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
