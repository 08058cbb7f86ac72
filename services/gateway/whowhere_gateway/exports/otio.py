"""OpenTimelineIO: a timeline whose clips each keep their own frame rate."""

import json
from fractions import Fraction
from typing import Any

from whowhere_core.time import Span
from whowhere_gateway.exports.material import one_line
from whowhere_gateway.exports.sequence import Clip, Sequence

Json = dict[str, Any]


def write(sequence: Sequence) -> str:
    picture = [_clip(clip) for clip in sequence.clips]
    tracks = [_object("Track.1", name="V1", kind="Video", children=picture)]
    if any(clip.footage.info.audio_codec for clip in sequence.clips):
        sound = list(map(_sound, sequence.clips))
        tracks.append(_object("Track.1", name="A1", kind="Audio", children=sound))
    timeline = _object(
        "Timeline.1",
        name=sequence.name,
        global_start_time=_time(sequence.timecodes.first_frame, sequence.timecodes.rate),
        tracks=_object("Stack.1", name="tracks", children=tracks),
    )
    return json.dumps(timeline, ensure_ascii=False)


def _clip(clip: Clip) -> Json:
    footage, info = clip.footage, clip.footage.info
    rate = footage.timecodes.rate
    whole = info.duration_ms and footage.frames(Span(start_ms=0, end_ms=info.duration_ms))
    reference = _object(
        "ExternalReference.1",
        name=footage.filename,
        target_url=footage.url,
        available_range=_range(whole, rate) if whole else None,
    )
    ids = {"video_id": footage.video_id, "external_id": footage.external_id, "umid": info.umid}
    return _object(
        "Clip.2",
        name=footage.filename,
        source_range=_range(clip.frames, rate),
        media_references={"DEFAULT_MEDIA": reference},
        active_media_reference_key="DEFAULT_MEDIA",
        markers=[
            _object(
                "Marker.2",
                name=one_line(marker.name),
                comment=one_line(marker.note),
                color=marker.colour.upper(),
                marked_range=_range(marker.frames, rate),
            )
            for marker in clip.markers
        ],
        metadata={"whowhere": ids}
        | ({"cmx_3600": {"reel": info.reel_name}} if info.reel_name else {}),
    )


def _sound(clip: Clip) -> Json:
    if clip.footage.info.audio_codec:
        return _clip(clip._replace(markers=[]))
    length = range(len(clip.frames))
    return _object("Gap.1", source_range=_range(length, clip.footage.timecodes.rate))


def _range(frames: range, rate: Fraction) -> Json:
    return _object(
        "TimeRange.1", start_time=_time(frames.start, rate), duration=_time(len(frames), rate)
    )


def _time(frames: int, rate: Fraction) -> Json:
    return _object("RationalTime.1", rate=float(rate), value=float(frames))


def _object(schema: str, **fields: Any) -> Json:
    return {"OTIO_SCHEMA": schema, **fields}
