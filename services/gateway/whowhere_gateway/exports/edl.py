"""A CMX 3600 edit decision list, with the 32-character reel names that editors now read."""

import re
from pathlib import PurePath

from anyascii import anyascii

from whowhere_gateway.exports.material import Footage, one_line
from whowhere_gateway.exports.sequence import Sequence

_REEL_LENGTH = 32
_GENERATORS = {"AX", "BL", "BLK", "BLACK", "BARS"}


def write(sequence: Sequence) -> str:
    """`sequence` is one of `Sequence.parts`."""
    timecodes = sequence.timecodes
    reels = _reels([clip.footage for clip in sequence.clips])
    width = max([8, *map(len, reels.values())])
    lines = [
        f"TITLE: {one_line(sequence.name)[:70]}",
        f"FCM: {'' if timecodes.drop_frame else 'NON-'}DROP FRAME",
    ]
    for number, (record, (footage, frames, markers)) in enumerate(sequence.recorded(), 1):
        channels = "AA/V" if footage.info.audio_codec else "V"
        times = map(timecodes.label, (frames.start, frames.stop, record, record + len(frames)))
        reel = reels[footage.video_id]
        lines += ["", f"{number:03}  {reel:{width}} {channels:5} C        {' '.join(times)}"]
        lines.append(f"* FROM CLIP NAME: {one_line(footage.filename)}")
        lines.append(f"* FROM CLIP: {one_line(footage.location or footage.filename)}")
        for marker in markers:
            at = timecodes.label(record + marker.frames.start - frames.start)
            lines.append(f"* LOC: {at} {marker.colour.upper():7} {one_line(marker.text)}")
    return "\r\n".join(lines) + "\r\n"


def _reels(videos: list[Footage]) -> dict[str, str]:
    """A file's own reel name, or else its name. Only files from one real reel share one."""
    reels: dict[str, str] = {}
    owners: dict[str, str] = dict.fromkeys(_GENERATORS, "")
    for footage in sorted(videos, key=lambda footage: not footage.info.reel_name):
        owner = footage.info.reel_name or footage.video_id
        name = anyascii(footage.info.reel_name or PurePath(footage.filename).stem)
        reel = name = re.sub(r"[^\w.-]+", "_", name)[:_REEL_LENGTH] or "_"
        count = 1
        while owners.setdefault(reel.upper(), owner) != owner:
            count += 1
            reel = f"{name[: _REEL_LENGTH - 4]}_{count}"
        reels[footage.video_id] = reel
    return reels
