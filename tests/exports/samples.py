from dataclasses import replace
from datetime import date

from whowhere_core.identification import Identification
from whowhere_core.time import Span
from whowhere_core.video import VideoInfo
from whowhere_gateway.exports.formats import export_selection, export_video
from whowhere_gateway.exports.material import Footage, Hit, IdentifiedVideo, Selection

HOSTILE_NAMES = [
    "=1+1",
    "<b>Bold</b> & --> co",
    "Tab\there",
    'Jim "the" Quote',
    "Two\r\n\r\n002  BL V C 00:00:00:00 00:00:01:00 01:00:00:00 01:00:01:00",
    "Null\x00and\x1bescape\u2028too",
]

PAL = Footage(
    "v1",
    VideoInfo(
        filename="Six o'clock news.mxf",
        duration_ms=1_800_000,
        frame_rate="25/1",
        start_timecode="10:00:00:00",
        width=1024,
        height=576,
        audio_codec="pcm_s24le",
        reel_name="TAPE0042",
        umid="0x060A2B34",
    ),
    "/archive/news/Six o'clock news.mxf",
    ("MAM-7", "old 7"),
    "Six O'Clock News",
    date(2024, 3, 1),
)


def footage(video_id, **info):
    """A silent upload with no reel name."""
    fields = {"filename": f"{video_id}.mov", "duration_ms": 5_400_000, "frame_rate": "25/1"}
    return Footage(video_id, VideoInfo(**fields | info))


def seen(start_ms, end_ms):
    return {
        "start_ms": start_ms,
        "end_ms": end_ms,
        "box": [0.25, 0.25, 0.5, 0.75],
        "speaking": 0.9,
        "confidence": 0.98,
        "linked_by": "caption",
    }


def news(name="Hélène Marchetti", source=PAL, **info):
    """She and Owen share a shot in the Pub, and someone unnamed follows."""
    pub = [{"id": "l1", "name": "Pub", "confidence": 0.9}]
    source = replace(source, info=source.info.model_copy(update=info))
    identification = Identification(
        video=source.info,
        profile="standard",
        people=[
            {
                "id": "p1",
                "name": name,
                "role": "Economist",
                "authority_id": "Q42",
                "appearances": [seen(60_000, 72_400)],
                "speech": [{"start_ms": 60_300, "end_ms": 80_100}],
            },
            {"id": "p2", "name": "Owen", "appearances": [seen(2_000, 4_000), seen(60_000, 70_000)]},
            {
                "id": "p3",
                "name": None,
                "appearances": [seen(90_000, 95_000)],
                "speech": [{"start_ms": 90_000, "end_ms": 91_000}],
            },
        ],
        shots=[
            {"start_ms": 0, "end_ms": 60_000},
            {"start_ms": 60_000, "end_ms": 72_400, "locations": pub},
            {"start_ms": 72_400, "end_ms": 90_000, "locations": pub},
        ],
    )
    return IdentifiedVideo(source, identification)


def hit(source, start_ms, end_ms, score=0.9, shot=0):
    return Hit(source, Span(start_ms=start_ms, end_ms=end_ms), score, shot)


def video_text(video, format):
    return export_video(video, format).content.decode("utf-8-sig")


def selection_text(hits, format, name="Jim in Pub", handles_ms=0):
    return export_selection(Selection(name, hits, handles_ms), format).content.decode("utf-8-sig")
