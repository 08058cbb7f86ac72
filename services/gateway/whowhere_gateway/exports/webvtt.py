"""WebVTT: each name as a subtitle under its face."""

from html import escape

from whowhere_gateway.exports.material import IdentifiedVideo, one_line


def write(video: IdentifiedVideo) -> str:
    cues = [
        (seen, name)
        for person in video.identification.people
        if (name := one_line(person.name or ""))
        for seen in person.appearances
    ]
    blocks = ["WEBVTT"]
    for seen, name in sorted(cues, key=lambda cue: cue[0].start_ms):
        timing = f"{_timestamp(seen.start_ms)} --> {_timestamp(seen.end_ms)}"
        if seen.box:
            box = seen.box.clipped()
            timing += f" position:{box.centre[0]:.0%} line:{min(box.bottom, 0.9):.0%}"
        blocks.append(f"{timing}\n{escape(name, quote=False)}")
    return "\n\n".join(blocks) + "\n"


def _timestamp(time_ms: int) -> str:
    minutes, milliseconds = divmod(time_ms, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
