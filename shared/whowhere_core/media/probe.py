"""A quick look at a file: enough to refuse it, or to describe it."""

from whowhere_core.media.container import Media, open_media
from whowhere_core.media.decode import PictureReader, frame_rate
from whowhere_core.timecode import Timecodes, is_timecode
from whowhere_core.video import Source, VideoInfo


def probe(source: Source) -> VideoInfo:
    """Decodes one frame. The duration is the header's, which a full pass corrects."""
    with open_media(source, allow_gpu=False) as media:
        reader = PictureReader(media)
        size = next(iter(reader)).size
        return describe(media, size, round(reader.lead_s * 1000))


def describe(media: Media, size: tuple[int, int], lead_ms: int = 0) -> VideoInfo:
    """`lead_ms` is how much of the picture stream lies before the first frame."""
    rate = frame_rate(media.picture)
    sound = next((track for track in media.sound_tracks if track.codec_context), None)
    return VideoInfo(
        filename=media.source.filename,
        duration_ms=max(0, (media.container.duration or 0) // 1000 - lead_ms) or None,
        frame_rate=f"{rate.numerator}/{rate.denominator}",
        start_timecode=_start_timecode(media, lead_ms),
        width=size[0],
        height=size[1],
        container=media.container.format.name.split(",")[0],
        video_codec=media.picture.codec_context.codec.canonical_name,
        audio_codec=sound.codec_context.codec.canonical_name if sound else None,
        program=media.source.program,
        reel_name=media.tag("reel_name"),
        umid=media.tag("material_package_umid") or media.tag("file_package_umid"),
    )


def _start_timecode(media: Media, lead_ms: int) -> str | None:
    rate, own = frame_rate(media.picture), media.tag("timecode")
    if supplied := media.source.start_timecode:
        return Timecodes(rate, supplied).at(0)
    return Timecodes(rate, own).at(max(0, lead_ms)) if own and is_timecode(own, rate) else None
