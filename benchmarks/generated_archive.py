"""Evidence for an archive of any size, made from random vectors and not from video.

Each video is half an hour of a series: regulars, who recur, and a hundred strangers, who do not.
Faces are spread as SFace's are. One regular and one room are the demo's, so that real pictures
can teach them.
"""

from collections import defaultdict

import numpy as np
from sqlalchemy import func, select

from whowhere.demo.cast import HOPPER
from whowhere.demo.examples import person_examples, room_examples
from whowhere.demo.rooms import CAFE
from whowhere_core.archive import indexing as whole
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import Video
from whowhere_core.evidence.document import Evidence, Stage
from whowhere_core.evidence.faces import FaceTrack, Keyframe, Shot
from whowhere_core.evidence.places import Method, View
from whowhere_core.evidence.text import ScreenText
from whowhere_core.identification import (
    Appearance,
    Identification,
    IdentifiedShot,
    NameEvidence,
    Person,
)
from whowhere_core.people import indexing as people
from whowhere_core.places import indexing as places
from whowhere_core.places.descriptors import REGION_SIZE, pack_regions, unpack_regions
from whowhere_core.values import Box, unit
from whowhere_core.video import Source, VideoInfo

SHOTS, SHOT_MS, SCENE_SHOTS = 471, 3600, 10
REGULARS, REGULARS_A_VIDEO, STRANGERS_A_VIDEO, ROOMS = 200, 12, 100, 30
UNCAPTIONED = 1
"""The regular who has the demo's face. Room 0 is the demo's."""
_REGIONS_A_VIEW = 15
"""As the location service keeps of a view in a video. An example picture has more."""
_BOXES = (Box(0.1, 0.2, 0.3, 0.5), Box(0.6, 0.2, 0.8, 0.5))


def name_of(regular):
    return f"Regular {regular}"


class Series:
    def __init__(self, context: ArchiveContext) -> None:
        self.context, self.random = context, np.random.default_rng(0)
        self.portraits, self.photographs = person_examples(HOPPER), room_examples(CAFE)
        real = context.quick.find_faces(self.portraits[0])[0]
        self.tag, self.clothing_size = real.model, len(real.clothing)
        self.mean_face = self._vectors(128)
        self.faces = self._faces(REGULARS)
        self.faces[UNCAPTIONED] = real.embedding
        self.view = context.quick.describe_place(self.photographs[0])
        regions, _, _ = unpack_regions([self.view.descriptors[Method.REGIONS]])
        rooms = [regions, *self._vectors(ROOMS - 1, len(regions), REGION_SIZE)]
        self.rooms = [[self._angle(room, _REGIONS_A_VIEW) for _ in range(300)] for room in rooms]
        with context.database.read() as session:
            self.videos = session.scalar(select(func.count(Video.id)))
        self.scenes = defaultdict(list)
        """For each room, the moments made so far that show it."""

    def _vectors(self, *shape):
        return unit(self.random.standard_normal(shape, np.float32))

    def _faces(self, count):
        return unit(self._vectors(count, 128) + 0.33 * self.mean_face)

    def _angle(self, room, count):
        regions = self.random.permutation(room)[:count]
        noisy = unit(regions + 0.6 * self._vectors(count, REGION_SIZE))
        return pack_regions(noisy, np.full(count, 12))

    def _popular(self, count, **how):
        """The first is the commonest, as a series has its lead and its pub."""
        chances = 1 / np.arange(2, count + 2)
        return self.random.choice(count, p=chances / chances.sum(), **how)

    def episode(self, number=None):
        """Evidence, and what the resolver would make of it."""
        number = self.videos if number is None else number
        self.random = np.random.default_rng(number + 1)
        regulars = self._popular(REGULARS, size=REGULARS_A_VIDEO, replace=False)
        looks = np.vstack([self.faces[regulars], self._faces(STRANGERS_A_VIDEO)])
        looks = unit(looks + 0.5 * self._vectors(*looks.shape))
        clothes = self._vectors(len(looks), self.clothing_size)
        spans = [{"start_ms": n * SHOT_MS, "end_ms": (n + 1) * SHOT_MS} for n in range(SHOTS)]
        cast = [[who] for who in self._popular(REGULARS_A_VIDEO, size=SHOTS)]
        for who, shot in enumerate(self.random.permutation(SHOTS)[:STRANGERS_A_VIDEO]):
            cast[shot].append(REGULARS_A_VIDEO + who)
        for shot in range(0, SHOTS, 7):
            cast[shot] += [(cast[shot][0] + 1) % REGULARS_A_VIDEO] * (len(cast[shot]) == 1)

        tracks, seen = [], [[] for _ in looks]
        noise = iter(0.4 * self._vectors(2 * SHOTS, 128))
        for span, together in zip(spans, cast, strict=True):
            for who, box in zip(together, _BOXES, strict=False):
                face = {"embedding": unit(looks[who] + next(noise)), "clothing": clothes[who]}
                key = str(len(tracks))
                tracks.append(FaceTrack(id=key, **span, box=box, portrait=f"{key}.jpg", **face))
                judged = {"speaking": self.random.random(), "confidence": 1, "linked_by": None}
                seen[who].append(Appearance(**span, box=box, track=key, **judged))
        persons = [Person(id=f"p{n}", name=None, appearances=it) for n, it in enumerate(seen)]
        texts = []
        for who, regular in enumerate(regulars):
            if seen[who] and regular != UNCAPTIONED and self.random.random() < 0.3:
                span = seen[who][0].model_dump(include={"start_ms", "end_ms"})
                caption = NameEvidence(**span, kind="caption", text=name_of(regular))
                named = {"name": caption.text, "confidence": 0.98, "evidence": [caption]}
                persons[who] = persons[who].model_copy(update=named)
                texts.append(ScreenText(**span, text=caption.text, box=_BOXES[0]))
        for span in spans[::10]:
            words = " ".join(f"word{n}" for n in self._popular(5000, size=6))
            texts.append(ScreenText(**span, text=words, box=_BOXES[1]))

        video = VideoInfo(filename=f"{number}.mxf", duration_ms=SHOTS * SHOT_MS, frame_rate="25/1")
        times = [span["start_ms"] + SHOT_MS // 2 for span in spans]
        evidence = Evidence(
            video=video,
            profile="standard",
            models={Stage.FACE: self.tag},
            shots=[Shot(**span) for span in spans],
            keyframes=[Keyframe(time_ms=ms, picture=f"k{ms}.jpg", faces=[]) for ms in times],
            face_tracks=tracks,
            texts=texts,
            views=self._views(number, times),
        )
        shots = [IdentifiedShot(**span) for span in spans]
        return evidence, Identification(
            video=video, profile="standard", people=persons, shots=shots
        )

    def _views(self, number, times):
        """Each scene cuts twice to each of its cameras."""
        views, cameras = [], SCENE_SHOTS // 2
        for first in range(0, SHOTS, SCENE_SHOTS):
            room = int(self._popular(ROOMS))
            self.scenes[room].append({"video_id": f"{number:016x}", "time_ms": times[first]})
            scene = times[first : first + SCENE_SHOTS]
            for camera in range(min(cameras, len(scene))):
                glimpses = [
                    self.view.glimpses[0].model_copy(
                        update={"time_ms": ms, "colours": self.random.bytes(8 * 12 * 3)}
                    )
                    for ms in scene[camera::cameras]
                ]
                descriptors = {Method.REGIONS: self.rooms[room][self.random.integers(300)]}
                clarity = 0.3 if camera else 0.9
                views.append(
                    View(
                        glimpses=glimpses,
                        thread=len(views),
                        clarity=clarity,
                        descriptors=descriptors,
                    )
                )
        return views

    def add(self, evidence, identification, *, filler=False):
        """As the last stage of a job does. A filler's evidence is not saved: no search reads it."""
        with self.context.database.write() as session:
            source = Source.of(evidence.video.filename).model_dump()
            video = Video(
                id=f"{self.videos:016x}", source_json=source, info_json=evidence.video.model_dump()
            )
            session.add(video)
            session.flush()
            for part in (places, people) if filler else (whole,):
                part.index_video(self.context, session, video, evidence, identification)
        self.videos += 1
