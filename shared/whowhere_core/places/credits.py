"""Finding opening and closing credits, by example frames or because other videos repeat them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whowhere_core.evidence.document import Evidence
from whowhere_core.evidence.places import Glimpse
from whowhere_core.places.scenes import Layout, shot_at
from whowhere_core.places.settings import CreditsMethod
from whowhere_core.places.tables import CreditsKind
from whowhere_core.values import Floats, unit

WEIGHTS: Mapping[CreditsKind, float] = {"opening": 0.1, "closing": 0.2}
STILL = np.dtype(
    [
        *((name, "<i4") for name in ("shot", "duration_ms", "depth_ms")),
        *((name, "?") for name in ("closing", "peopled")),
        ("colours", "u1", 12 * 8 * 3),
        ("luminance", "u1", 32),
    ]
)
"""`depth_ms` is the time between the shot and its end of the video."""
Stills = NDArray[Any]
"""The keyframes near a video's two ends, in order."""

_DEEPEST_MS, _DEEPEST_SHARE = 300_000, 0.4
_MOST_STILLS = 150
_HISTOGRAM_DISTANCE = 0.05
_LONGEST_CREDITS_MS = 120_000
_LEAD_IN_MS = 30_000
"""More than this outside repeated credits is a scene before the titles, and no clock or ident."""
_SAME_LENGTH_MS = 85


def shot_weights(credits: Mapping[str, Sequence[int]], shot_count: int) -> Floats:
    weights = np.ones(shot_count, np.float32)
    for kind, weight in WEIGHTS.items():
        weights[slice(*credits.get(kind, (0, 0)))] = weight
    return weights


def stills_near_ends(evidence: Evidence, layout: Layout) -> Stills:
    length_ms = int(layout["end_ms"].max(initial=0))
    peopled = {keyframe.time_ms for keyframe in evidence.keyframes or [] if keyframe.faces}
    glimpses = [glimpse for view in evidence.views or [] for glimpse in view.glimpses]
    rows = []
    for glimpse in sorted(glimpses, key=lambda glimpse: glimpse.time_ms):
        if (shot := shot_at(layout, glimpse.time_ms)) is None:
            continue
        start_ms, end_ms = layout[["start_ms", "end_ms"]][shot]
        closing = glimpse.time_ms > length_ms / 2
        reach_ms = length_ms - start_ms if closing else end_ms
        if reach_ms <= min(_DEEPEST_MS, _DEEPEST_SHARE * length_ms):
            times = end_ms - start_ms, reach_ms - (end_ms - start_ms)
            flags = closing, glimpse.time_ms in peopled
            rows.append((shot, *times, *flags, *_arrays(glimpse)))
    stills = np.array(rows, STILL)
    return np.concatenate([_inwards(stills, kind)[:_MOST_STILLS][::way] for kind, way in _WAYS])


def find_by_examples(
    stills: Stills,
    shot_count: int,
    kind: CreditsKind,
    examples: Sequence[Glimpse],
    method: CreditsMethod,
) -> list[int] | None:
    """The range of shots from the video's edge to the example, both included."""
    near = _inwards(stills, kind)
    if not examples or not len(near) or method == "none":
        return None
    colours, luminance = map(np.array, zip(*map(_arrays, examples), strict=True))
    if method == "histogram":
        distances = 1 - (_centred(near["luminance"]) @ _centred(luminance).T).max(axis=1)
        matches = (distances == distances.min()) & (distances < _HISTOGRAM_DISTANCE)
    else:
        matches = _same_pictures(near["colours"], colours).any(axis=1)
    if not matches.any():
        return None
    # The same card may come again around a break, so it is the outermost run that counts.
    first = int(matches.argmax())
    shot = int(near["shot"][first + np.append(matches[first:], False).argmin() - 1])
    return [0, shot + 1] if kind == "opening" else [shot, shot_count]


def find_repeat(
    videos: tuple[Stills, Stills], shot_counts: tuple[int, int], kind: CreditsKind
) -> list[list[int]] | None:
    """In each of two videos, the range of the longest run of shots that they share at that end."""
    one, other = (_first_of_each_shot(_inwards(stills, kind)) for stills in videos)
    same = np.abs(one["duration_ms"][:, None] - other["duration_ms"]) <= _SAME_LENGTH_MS
    same &= _same_pictures(one["colours"], other["colours"])
    runs: dict[tuple[int, int], int] = {}
    for row, column in np.argwhere(same).tolist():
        runs[row, column] = runs.pop((row - 1, column - 1), 0) + 1
    if not runs:
        return None
    last, length = max(runs.items(), key=lambda item: item[1])
    shared = [side[at + 1 - length : at + 1] for side, at in zip((one, other), last, strict=True)]
    length_ms = shared[0]["duration_ms"].sum()
    if length < 3 and (length_ms < 5000 or shared[0]["peopled"].any()):
        return None
    # Two copies of one programme never part, or share much more than a title sequence.
    parted = last[0] + 1 < len(one) and last[1] + 1 < len(other)
    if (
        not parted
        or length_ms > _LONGEST_CREDITS_MS
        or same[last[0] + 1 :].any(axis=1).mean() > 0.3
    ):
        return None
    ranges = []
    for run, shot_count in zip(shared, shot_counts, strict=True):
        first, end = int(run["shot"].min()), int(run["shot"].max()) + 1
        if kind == "closing":
            end = shot_count
        elif run["depth_ms"][0] <= _LEAD_IN_MS:
            first = 0
        ranges.append([first, end])
    return ranges


_WAYS: tuple[tuple[CreditsKind, int], ...] = (("opening", 1), ("closing", -1))


def _inwards(stills: Stills, kind: CreditsKind) -> Stills:
    return stills.compress(stills["closing"] == (kind == "closing"))[:: dict(_WAYS)[kind]]


def _first_of_each_shot(stills: Stills) -> Stills:
    return stills.compress(np.diff(stills["shot"], prepend=-1))


def _arrays(glimpse: Glimpse) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    return np.frombuffer(glimpse.colours, np.uint8), np.frombuffer(glimpse.luminance, np.uint8)


def _centred(rows: NDArray[np.uint8]) -> Floats:
    return unit((rows - rows.mean(axis=1, keepdims=True)).astype(np.float32))


def _same_pictures(ones: NDArray[np.uint8], others: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """For each pair, whether they differ by much less than the second varies. Blanks never do."""
    a, b = ones.astype(np.float32), others.astype(np.float32)
    errors = ((a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T) / a.shape[1]
    contrast = np.sqrt(b.reshape(len(b), 12 * 8, 3).var(axis=1).mean(axis=1))
    same: NDArray[np.bool_] = (errors <= (0.4 * contrast + 1.5) ** 2) & (contrast > 2)
    return same
