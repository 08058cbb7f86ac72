"""What a search scans: every shot of the archive in one row, with who may be in each."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.people.likeness import DOUBT, Doubles, calibration
from whowhere_core.people.mirror import Columns, Integers, Mirror
from whowhere_core.people.sql import fetch
from whowhere_core.people.tables import ROW_BITS, ROW_MASK, AppearanceRow, IndexedVideo
from whowhere_core.values import Floats

Flags = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Sightings:
    """The appearances that may be one person's."""

    ids: Integers
    parts: Integers
    shots: Integers
    """Positions in the row of all shots."""
    scores: Doubles
    named: Flags


class SearchIndex(Mirror):
    def __init__(self, context: ArchiveContext) -> None:
        super().__init__(context)
        self._database = context.database
        self._lock = Lock()

    @contextmanager
    def current(self) -> Iterator[Session]:
        """A view of the database that this agrees with, for one thread at a time."""
        with self._lock, self._database.read() as session:
            self.catch_up(session)
            yield session

    def _clear(self) -> None:
        super()._clear()
        self.appearances = Columns(
            id=np.int64, part=np.intp, shot=np.int32, fit=np.float32, speaking=np.float32
        )
        self.keys: dict[str, int] = {}
        """By video id."""
        self.video_ids: dict[int, str] = {}
        self._shot_counts: dict[int, int] = {}
        self._protected: dict[int, list[int]] = {}
        self._first_shots = np.zeros(1, np.int64)
        self.searchable = np.zeros(0, bool)

    def _load(self, session: Session, since: int) -> None:
        super()._load(session, since)
        video, seen = IndexedVideo, AppearanceRow
        replaced = select(video.key, video.video_id, video.shot_count, video.protected_shots)
        videos = fetch(session, replaced.where(video.step > since).order_by(video.key))
        for key, video_id, shot_count, protected in videos:
            self.keys[video_id], self.video_ids[key] = key, video_id
            self._shot_counts[key] = shot_count
            self._protected.pop(key, None)
            self._protected |= {key: protected} if protected else {}
            self.appearances.drop(key)
        for first, last in _runs([row.key for row in videos]):
            query = select(
                seen.id, seen.part_id, seen.shot, seen.fit, func.coalesce(seen.speaking, 0)
            )
            query = query.where(seen.id.between(first << ROW_BITS, last << ROW_BITS | ROW_MASK))
            if rows := fetch(session, query.order_by(seen.id)):
                ids, parts, shots, fits, speaking = map(np.array, zip(*rows, strict=True))
                values = {"id": ids, "part": self.rows_of(parts), "shot": shots, "fit": fits}
                self.appearances.append(ids >> ROW_BITS, values | {"speaking": speaking})
        if videos:
            counts = np.zeros(max(self._shot_counts) + 2, np.int64)
            counts[1:][list(self._shot_counts)] = list(self._shot_counts.values())
            self._first_shots = np.cumsum(counts)
            self.searchable = np.ones(self._first_shots[-1], bool)
            for key, protected in self._protected.items():
                self.searchable[self._first_shots[key] + protected] = False

    def positions(self, shot_ids: Integers) -> Integers:
        firsts: Integers = self._first_shots[shot_ids >> ROW_BITS]
        return firsts + (shot_ids & ROW_MASK)

    def shot_ids(self, positions: Integers) -> Integers:
        keys = np.searchsorted(self._first_shots, positions, side="right") - 1
        return keys << ROW_BITS | (positions - self._first_shots[keys])

    def shots_of(self, video_ids: Iterable[str]) -> Flags:
        wanted = np.zeros(len(self._first_shots) - 1, bool)
        wanted[[self.keys[video_id] for video_id in video_ids if video_id in self.keys]] = True
        return np.repeat(wanted, np.diff(self._first_shots))

    def spread(self, by_video: Mapping[str, Floats], elsewhere: float) -> Floats:
        """One number for every shot of the archive."""
        values, firsts = (
            np.full(len(self.searchable), elsewhere, np.float32),
            self._first_shots.tolist(),
        )
        for video_id, numbers in by_video.items():
            # The two indexes may be a commit apart.
            if (key := self.keys.get(video_id)) and len(numbers) == self._shot_counts[key]:
                values[firsts[key] : firsts[key + 1]] = numbers
        return values

    def linked(self, people: list[int]) -> tuple[Doubles, Flags]:
        """For each part, the probability that it is one of these people, and if it is so named."""
        parts = self.parts
        theirs, suggested = np.isin(parts["person"], people), np.isin(parts["suggested"], people)
        scores = np.zeros(parts.size)
        scores[suggested] = parts["suggested_confidence"][suggested]
        scores[theirs] = parts["confidence"][theirs]
        return scores, theirs

    def resembling(self, model: str, vector: Floats, collection: str | None = None) -> Doubles:
        """For each part, the probability that it is the person whose vector this is."""
        scores = np.zeros(self.parts.size)
        if table := self.vectors.get(model):
            cosines = table["vector"] @ vector
            live = np.flatnonzero(cosines)  # A dropped row is all zeros.
            scores[table["row"][live]] = calibration(model).probability(
                cosines[live], self.strangers
            )
        scores[self.parts["weak"]] *= DOUBT
        if collection:
            inside = [key for key, name in self.collections.items() if name == collection]
            scores[~np.isin(self.parts["id"] >> ROW_BITS, inside)] = 0
        return scores

    def sightings(self, scores: Doubles, named: Flags, *, speaking: bool = False) -> Sightings:
        """From the parts' scores to their appearances'."""
        seen = self.appearances
        rows = np.flatnonzero((scores > 0)[seen["part"]])
        rows = rows[seen["id"][rows] > 0]
        ids, parts = seen["id"][rows], seen["part"][rows]
        chances = scores[parts] * seen["fit"][rows] * (seen["speaking"][rows] if speaking else 1)
        shots = self._first_shots[ids >> ROW_BITS] + seen["shot"][rows]
        return Sightings(ids, parts, shots, chances, named[parts])

    def by_shot(self, sightings: Sightings) -> Doubles:
        scores = np.zeros(len(self.searchable))
        np.maximum.at(scores, sightings.shots, sightings.scores)
        return scores


def _runs(keys: list[int], longest: int = 200) -> Iterator[tuple[int, int]]:
    """Consecutive keys, a few hundred at a time, which bounds the memory that loading takes."""
    first = 0
    for at in range(1, len(keys) + 1):
        if at == len(keys) or keys[at] != keys[at - 1] + 1 or at - first == longest:
            yield keys[first], keys[at - 1]
            first = at
