"""A marker list for Media Composer: author, timecode, track, colour, comment and length."""

from collections import defaultdict

from whowhere_gateway.exports.material import one_line
from whowhere_gateway.exports.sequence import Marker, Sequence


def write(sequence: Sequence) -> str:
    """`sequence` is one of `Sequence.parts`, so the list fits the EDL of the same part."""
    timecodes = sequence.timecodes
    at_frame: dict[int, list[Marker]] = defaultdict(list)
    for record, clip in sequence.recorded():
        for marker in clip.markers:
            at_frame[record + marker.frames.start - clip.frames.start].append(marker)
    lines = []
    # A track holds one marker a frame, and appearances overlap, so each marks only its start.
    for frame, markers in sorted(at_frame.items()):
        comment = one_line("; ".join(marker.text for marker in markers))
        lines.append(f"whowhere\t{timecodes.label(frame)}\tV1\t{markers[0].colour}\t{comment}\t1\n")
    return "".join(lines)
