"""The two things that a user can point at: a picture, or a moment in an indexed video."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Self

import cv2
import numpy as np
from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.archive.videos import get_video
from whowhere_core.engine import QuickWork
from whowhere_core.errors import InvalidInputError, LimitError
from whowhere_core.people.tables import Protection
from whowhere_core.pictures import read_picture, to_jpeg
from whowhere_core.places.tables import CreditsExample, PlaceExample, PlaceVideo
from whowhere_core.places.views import LaidOut, read_videos
from whowhere_core.time import clock_time
from whowhere_core.values import Record

Uploads = Sequence[tuple[str, bytes]]
"""Picture files' names and bytes."""

_MOST_PICTURES = 50
_PICTURES_AT_ONCE = 4
_LONGEST_SIDE = 960


class NoPlaceThereError(InvalidInputError):
    code = "no_place"


class PlaceMoment(Record):
    """A shot, and with it the video's other shots from the same camera position."""

    video_id: str
    time_ms: int = Field(ge=0, lt=2**31)


class PlaceExampleView(Record):
    """A picture, or else a moment."""

    id: str
    added_at: datetime
    collection: str | None
    filename: str | None
    picture_url: str | None
    moment: PlaceMoment | None

    @classmethod
    def of(cls, example: PlaceExample | CreditsExample, path: str, collection: str | None) -> Self:
        moment = example.video_id and PlaceMoment.model_validate(example, from_attributes=True)
        return cls(
            id=example.id,
            added_at=example.added_at,
            collection=collection,
            filename=example.filename,
            picture_url=None if moment else f"{path}/examples/{example.id}/picture",
            moment=moment or None,
        )


def describe_uploads(quick: QuickWork, uploads: Uploads) -> list[dict[str, str | bytes]]:
    """The columns of an example for each distinct picture. One bad picture refuses them all."""
    if not uploads:
        raise InvalidInputError("Give at least one picture.")
    if len(uploads) > _MOST_PICTURES:
        raise LimitError(f"Give at most {_MOST_PICTURES} pictures at a time.")
    pictures = {_as_stored(name, data): name.replace("\0", "") for name, data in uploads}
    examples: list[dict[str, str | bytes]] = []
    with ThreadPoolExecutor(_PICTURES_AT_ONCE) as pool:
        views = list(pool.map(quick.describe_place, pictures))
    for (picture, filename), view in zip(pictures.items(), views, strict=True):
        if not view.clarity:
            raise NoPlaceThereError(f"{filename} is blank, so there is nothing to learn from it.")
        examples.append({"filename": filename, "picture": picture, "view": view.model_dump_json()})
    return examples


def _as_stored(filename: str, data: bytes) -> bytes:
    picture = read_picture(data, filename)
    scale = min(1, _LONGEST_SIDE / max(picture.shape[:2]))
    size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
    return to_jpeg(np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA)))


def is_protected(session: Session, video_id: str, start_ms: int, end_ms: int) -> bool:
    overlapping = select(Protection.video_id).where(
        Protection.video_id == video_id, Protection.start_ms < end_ms, Protection.end_ms > start_ms
    )
    return session.scalar(overlapping.limit(1)) is not None


def locate_moment(session: Session, moment: PlaceMoment) -> tuple[LaidOut, int]:
    """The video, and the number of the view at that time."""
    video_id = get_video(session, moment.video_id).id
    video = read_videos(session, PlaceVideo.video_id == video_id).get(video_id)
    view = video.view_at(moment.time_ms) if video else None
    at = f"{clock_time(moment.time_ms)} in video {video_id}"
    if video is None or view is None:
        raise NoPlaceThereError(f"No picture has been indexed at {at}.")
    if is_protected(session, video_id, moment.time_ms, moment.time_ms + 1):
        raise NoPlaceThereError(f"{at} is protected.")
    return video, view
