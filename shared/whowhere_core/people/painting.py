"""Taking faces and text out of a video's stored pictures."""

from collections import defaultdict

import numpy as np

from whowhere_core.engine import Pictures
from whowhere_core.evidence.document import Evidence
from whowhere_core.evidence.faces import FaceTrack
from whowhere_core.people.resolution import instant, likeness_of_boxes, position_at
from whowhere_core.pictures import read_picture, to_jpeg
from whowhere_core.time import Span, Timeline
from whowhere_core.values import WHOLE, Box

_FADE_MS = 1500
"""A caption may be legible this long before and after the time in which it was read."""


class Region(Span):
    box: Box


def grown(box: Box, widths: float, heights: float) -> Box:
    wide, high = widths * box.width, heights * box.height
    return Box(box.left - wide, box.top - high, box.right + wide, box.bottom + high).clipped()


def paint_out(
    pictures: Pictures,
    evidence: Evidence,
    faces: list[FaceTrack],
    lines: list[Region],
) -> None:
    """Keyframes are kept, since they also show the place and other people."""
    covers: dict[str, list[Box]] = defaultdict(list)
    tracks, timeline = Timeline(faces), Timeline(lines)
    for keyframe in evidence.keyframes or []:
        for track in tracks.during(instant(keyframe.time_ms, _FADE_MS // 3)):
            position = position_at(track, keyframe.time_ms) or WHOLE
            seen = [box for box in keyframe.faces if likeness_of_boxes(box, position)]
            if seen or track.overlap_ms(instant(keyframe.time_ms)):
                covers[keyframe.picture] += [grown(box, 0.5, 0.5) for box in (position, *seen)]
        for line in timeline.during(instant(keyframe.time_ms, _FADE_MS)):
            covers[keyframe.picture].append(grown(line.box, 0.05, 0.4))
    for key, boxes in covers.items():
        if data := pictures.get(key):
            pixels = read_picture(data)
            size = np.tile(pixels.shape[1::-1], 2)
            for left, top, right, bottom in (np.array(boxes) * size).astype(int):
                pixels[top : bottom + 1, left : right + 1] = 128
            pictures[key] = to_jpeg(pixels)
    for track in faces:
        if track.portrait and track.portrait in pictures:
            del pictures[track.portrait]
