"""What a search reads: each place's probability in each shot, held in memory."""

from collections.abc import Mapping
from dataclasses import dataclass
from threading import Lock

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import Property
from whowhere_core.evidence.places import View
from whowhere_core.identification import ShotLocation
from whowhere_core.people.sql import batches
from whowhere_core.places.credits import shot_weights
from whowhere_core.places.results import LIKELY, SHOWN, TOKEN, compete, probabilities_of
from whowhere_core.places.scoring import Lesson, score
from whowhere_core.places.tables import Place, PlaceResult
from whowhere_core.places.views import Holdings
from whowhere_core.values import Floats

ByVideo = Mapping[str, Floats]
"""One number for each shot, in the order of the evidence."""


@dataclass(frozen=True)
class _Held:
    token: str
    probabilities: dict[str, Floats]
    weights: Floats | None


class PlaceIndex:
    """Get it from `context.shared`. What it returns is never changed afterwards."""

    def __init__(self, context: ArchiveContext) -> None:
        self._database = context.database
        self._lock = Lock()
        self._token: str | None = None
        self._videos: dict[str, _Held] = {}
        self._by_place: dict[str, dict[str, Floats]] = {}
        self._weights: dict[str, Floats] = {}
        self._counts: dict[str, dict[str, int]] = {}

    def probabilities(self, place_id: str) -> ByVideo:
        """P(place | shot), with scenes, credits and corrections applied. An absent video has 0."""
        self._catch_up()
        return self.held(place_id)

    def held(self, place_id: str) -> ByVideo:
        """The same, with no look at whether the archive has changed since the last call."""
        return self._by_place.get(place_id, {})

    def all_weights(self) -> ByVideo:
        """What to multiply a score by, which is less than 1 outside the credits. Absent means 1."""
        self._catch_up()
        return self._weights

    def likely_shots(self) -> Mapping[str, Mapping[str, int]]:
        """For each place, how many shots it probably has in each video that has any."""
        self._catch_up()
        with self._lock:
            for place_id in self._by_place.keys() - self._counts.keys():
                self._counts[place_id] = {
                    video_id: count
                    for video_id, shots in self._by_place[place_id].items()
                    if (count := int(np.count_nonzero(shots >= LIKELY)))
                }
            return dict(self._counts)

    def by_picture(self, view: View) -> ByVideo:
        """The probability that each shot shows the place in one picture."""
        lesson, weights = Lesson(), self.all_weights()
        lesson.add(view.descriptors)
        with self._database.read() as session:
            return {
                video_id: compete(strengths[None])[0] * weights.get(video_id, np.float32(1))
                for video_id, strengths in score(Holdings(session), lesson)
            }

    def locations_of(self, video_id: str) -> list[list[ShotLocation]]:
        with self._database.read() as session:
            return locations_of(session, video_id)

    def _catch_up(self) -> None:
        with self._lock, self._database.read() as session:
            token = session.scalar(select(Property.value).where(Property.name == TOKEN))
            if token == self._token:
                return
            tokens = dict(session.execute(select(PlaceResult.video_id, PlaceResult.token)).all())
            stale = [it for it, held in self._videos.items() if tokens.get(it) != held.token]
            fresh = {
                result.video_id: _Held(
                    result.token,
                    probabilities_of(result),
                    shot_weights(result.credits, result.shot_count) if result.credits else None,
                )
                for batch in batches([*stale, *tokens.keys() - self._videos.keys()])
                for result in session.scalars(
                    select(PlaceResult).where(PlaceResult.video_id.in_(batch))
                )
            }
            self._replace({video_id: self._videos.pop(video_id) for video_id in stale}, fresh)
            self._token = token

    def _replace(self, stale: dict[str, _Held], fresh: dict[str, _Held]) -> None:
        touched = {it for held in (*stale.values(), *fresh.values()) for it in held.probabilities}
        copies = {place_id: dict(self._by_place.get(place_id, {})) for place_id in touched}
        for video_id, held in stale.items():
            for place_id in held.probabilities:
                del copies[place_id][video_id]
        for video_id, held in fresh.items():
            for place_id, probabilities in held.probabilities.items():
                copies[place_id][video_id] = probabilities
        self._videos |= fresh
        self._by_place = self._by_place | copies
        self._counts = {it: counts for it, counts in self._counts.items() if it not in touched}
        self._weights = {
            video_id: held.weights
            for video_id, held in self._videos.items()
            if held.weights is not None
        }


def locations_of(session: Session, video_id: str) -> list[list[ShotLocation]]:
    """For each shot, the places that it may be in, likeliest first."""
    result = session.get(PlaceResult, video_id)
    if result is None:
        return []
    found = probabilities_of(result)
    shots: list[list[ShotLocation]] = [[] for _ in range(result.shot_count)]
    listed = select(Place).where(Place.id.in_(found), Place.merged_into.is_(None))
    for place in session.scalars(listed.order_by(Place.id)):
        for shot in np.flatnonzero(found[place.id] > SHOWN):
            confidence = round(float(found[place.id][shot]), 3)
            shots[shot].append(ShotLocation(id=place.id, name=place.name, confidence=confidence))
    return [sorted(places, key=lambda place: -place.confidence) for places in shots]
