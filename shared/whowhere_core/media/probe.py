"""A quick look at a file: enough to refuse it, or to describe it."""

from whowhere_core.media.container import Media, open_media
from whowhere_core.media.decode import PictureReader, frame_rate
from whowhere_core.video import Source, VideoInfo


def probe(source: Source) -> VideoInfo:
    """Decodes one frame. The duration is the header's, which a full pass corrects."""
    with open_media(source) as media:
        return describe(media, next(iter(PictureReader(media))).size)


def describe(media: Media, size: tuple[int, int]) -> VideoInfo:
    rate = frame_rate(media.picture)
    sound = next((track for track in media.sound_tracks if track.codec_context), None)
    return VideoInfo(
        filename=media.source.filename,
        duration_ms=(media.container.duration or 0) // 1000 or None,
        frame_rate=f"{rate.numerator}/{rate.denominator}",
        start_timecode=media.source.start_timecode or _tag(media, "timecode"),
        width=size[0],
        height=size[1],
        container=media.container.format.name.split(",")[0],
        video_codec=media.picture.codec_context.codec.canonical_name,
        audio_codec=sound.codec_context.codec.canonical_name if sound else None,
        program=media.source.program,
        reel_name=_tag(media, "reel_name"),
        umid=_tag(media, "material_package_umid") or _tag(media, "file_package_umid"),
    )


def _tag(media: Media, name: str) -> str | None:
    """MXF keeps these on the container, QuickTime on a stream, and Matroska in capitals."""
    holders = [media.container.metadata, *(stream.metadata for stream in media.container.streams)]
    values = (value for tags in holders for key, value in tags.items() if key.lower() == name)
    return next(filter(None, values), None)
