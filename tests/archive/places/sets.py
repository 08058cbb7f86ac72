"""Made-up rooms, as the evidence that a location stage would give for them."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from whowhere_core.evidence.document import Evidence
from whowhere_core.evidence.faces import FaceTrack, Keyframe, Shot
from whowhere_core.evidence.places import Glimpse, Method, View
from whowhere_core.pictures import read_picture, to_jpeg
from whowhere_core.places.descriptors import REGION_SIZE, pack_regions
from whowhere_core.values import Box, unit

SHOT_MS = 2000
PUB, KITCHEN, MARKET, LAUNDRETTE, TITLES, THE_END = range(1, 7)
_takes = count(1000)


@dataclass(frozen=True)
class Take:
    room: int
    camera: int | None = None
    """Takes with one number come from one camera position. By default it is a new one."""
    blur: float = 0
    """From 0 to 1, how much of the room is lost."""
    outfit: int | None = None
    length_ms: int = SHOT_MS


def vectors(seed, rows, size=REGION_SIZE):
    return unit(np.random.default_rng(seed).normal(size=(rows, size)).astype(np.float32))


def regions(room, seed, blur=0.0):
    """Any two rooms are a little alike, and two views of one room much more."""
    own = 0.8 * vectors((1, room), 15) * (1 - blur) + 0.5 * vectors((2, room), 1) * (1 - blur)
    mixed = unit(0.6 * vectors(0, 1) + own + (0.3 + 0.7 * blur) * vectors((3, seed), 15))
    return pack_regions(mixed, np.full(15, 10))


def glimpse(seed, time_ms=0):
    random = np.random.default_rng((4, seed))
    return Glimpse(time_ms=time_ms, colours=random.bytes(288), luminance=random.bytes(32))


def footage(*takes):
    shots, keyframes, tracks, cameras, start_ms = [], [], [], {}, 0
    for take in (Take(it) if isinstance(it, int) else it for it in takes):
        span = {"start_ms": start_ms, "end_ms": start_ms + take.length_ms}
        middle_ms, start_ms = start_ms + take.length_ms // 2, span["end_ms"]
        faces = [] if take.outfit is None else [Box(0.4, 0.2, 0.6, 0.6)]
        shots.append(Shot(**span))
        keyframes.append(Keyframe(time_ms=middle_ms, picture=f"{middle_ms}.jpg", faces=faces))
        for box in faces:
            face, clothing = vectors((5, take.outfit), 2, 128)
            number = str(len(tracks))
            tracks.append(FaceTrack(id=number, box=box, embedding=face, clothing=clothing, **span))
        camera = next(_takes) if take.camera is None else take.camera
        cameras.setdefault(camera, (take, []))[1].append(glimpse(camera, middle_ms))
    views = [
        View(
            glimpses=glimpses,
            thread=number,
            clarity=max(0.1, 1 - 1.5 * take.blur),
            descriptors={Method.REGIONS: regions(take.room, camera, take.blur)},
        )
        for number, (camera, (take, glimpses)) in enumerate(cameras.items())
    ]
    return Evidence(shots=shots, keyframes=keyframes, face_tracks=tracks, views=views)


def photograph(room, number=0):
    """The room is written in its grey level, and which photograph it is in its width."""
    return to_jpeg(np.full((8, 8 + number, 3), room * 20, np.uint8))


class Surveyor:
    """Stands in for the models. A room's first photograph is from the camera of its number."""

    method = Method.REGIONS

    def describe_place(self, picture):
        pixels = read_picture(picture)
        room, number = round(pixels.mean() / 20), pixels.shape[1] - 8
        descriptors = {self.method: regions(room, 500 + number)}
        return View(
            glimpses=[glimpse(room + number)], clarity=min(room, 1), descriptors=descriptors
        )

    def find_faces(self, picture):
        return []

    def resolve(self, evidence):
        from whowhere_clustering.resolve import resolve

        return resolve(evidence)
