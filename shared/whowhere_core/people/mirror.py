"""The index's parts and templates as arrays, for scans. It catches up from SQL before each use."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.people.likeness import unpack
from whowhere_core.people.sql import fetch
from whowhere_core.people.tables import ROW_BITS, ROW_MASK, IndexedVideo, IndexStep, Part, Template

Integers = NDArray[np.int64]

_LATEST_STEP = select(IndexStep.id, IndexStep.token).order_by(IndexStep.id.desc()).limit(1)


class Columns:
    """A table that grows at its end. Each owner has one run of rows, zeroed when dropped."""

    def __init__(self, **types: DTypeLike) -> None:
        self._columns = {name: np.zeros(0, kind) for name, kind in types.items()}
        self.runs: dict[int, slice] = {}
        self.size = self.dropped = 0

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name][: self.size]

    def drop(self, owner: int) -> None:
        if run := self.runs.pop(owner, None):
            self.dropped += run.stop - run.start
            for column in self._columns.values():
                column[run] = 0

    def append(self, owners: ArrayLike, values: Mapping[str, ArrayLike]) -> None:
        """The rows come sorted by owner."""
        keys, firsts, counts = np.unique(owners, return_index=True, return_counts=True)
        end = self.size + int(counts.sum())
        for name, column in self._columns.items():
            if end > len(column):
                self._columns[name] = np.zeros((end + end // 4, *column.shape[1:]), column.dtype)
                self._columns[name][: self.size] = column[: self.size]
            self._columns[name][self.size : end] = values[name]
        for key, first, count in np.column_stack([keys, firsts + self.size, counts]).tolist():
            self.runs[key] = slice(first, first + count)
        self.size = end


class Mirror:
    """Not for two threads at once. A person's key is never 0, which here means nobody."""

    def __init__(self, context: ArchiveContext) -> None:
        self._clear()

    def _clear(self) -> None:
        self._step: tuple[int, str] = (0, "")
        self.collections: dict[int, str | None] = {}
        self.parts = Columns(
            id=np.int64,
            person=np.int32,
            named=bool,
            vouched=bool,
            disputed=bool,
            weak=bool,
            confidence=np.float64,
            suggested=np.int32,
            suggested_confidence=np.float64,
        )
        self._first_parts = np.zeros(1, np.int64)
        self.vectors: dict[str, Columns] = {}
        """By model: each part's row and its vector."""
        self.templates: dict[str, Columns] = {}

    @property
    def strangers(self) -> int:
        return self.parts.size - self.parts.dropped

    def rows_of(self, part_ids: ArrayLike) -> Integers:
        ids = np.asarray(part_ids, np.int64)
        firsts: Integers = self._first_parts[ids >> ROW_BITS]
        return firsts + (ids & ROW_MASK)

    def catch_up(self, session: Session) -> None:
        step, token = session.connection().execute(_LATEST_STEP).first() or (0, "")
        if (step, token) == self._step:
            return
        # The last step is gone after a rollback or a restore.
        still_there = session.scalar(select(IndexStep.token).where(IndexStep.id == self._step[0]))
        if still_there != self._step[1] or self.parts.dropped > max(self.strangers, 10_000):
            self._clear()
        since, self._step = self._step[0], (0, "")  # If loading fails, the next call starts afresh.
        self._load(session, since)
        self._step = (step, token)

    def _load(self, session: Session, since: int) -> None:
        replaced = select(IndexedVideo.key, IndexedVideo.collection)
        for key, collection in session.execute(replaced.where(IndexedVideo.step > since)):
            self.collections[key] = collection
            for table in (self.parts, *self.vectors.values()):
                table.drop(key)
        self._load_parts(session, since)
        self._load_templates(session, since)

    def _load_parts(self, session: Session, since: int) -> None:
        links = {
            "id": Part.id,
            "person": func.coalesce(Part.person_key, 0),
            "named": Part.linked_by.is_not(None),
            "vouched": Part.pinned_key.is_not(None) | Part.caption.is_not(None),
            "disputed": Part.rejected_keys.is_not(None),
            "weak": Part.weak,
            "confidence": Part.confidence,
            "suggested": func.coalesce(Part.suggested_key, 0),
            "suggested_confidence": Part.suggested_confidence,
        }
        query = select(Part.model, Part.vector, *links.values()).where(Part.step > since)
        rows = sorted(fetch(session, query), key=lambda row: row[2])
        known = [row for row in rows if row[2] >> ROW_BITS in self.parts.runs]
        new = [row for row in rows if row[2] >> ROW_BITS not in self.parts.runs]
        if known:
            _, _, *columns = zip(*known, strict=True)
            for name, values in zip(links, columns, strict=True):
                self.parts[name][self.rows_of(columns[0])] = values
        if new:
            models, vectors, *columns = zip(*new, strict=True)
            owners, first_row = np.array(columns[0]) >> ROW_BITS, self.parts.size
            self.parts.append(owners, dict(zip(links, columns, strict=True)))
            self._first_parts = np.zeros(max(self.parts.runs) + 1, np.int64)
            self._first_parts[list(self.parts.runs)] = [r.start for r in self.parts.runs.values()]
            for model, picked, matrix in _by_model(models, vectors):
                table = self.vectors.setdefault(model, _with_vectors(matrix, row=np.int64))
                table.append(owners[picked], {"row": picked + first_row, "vector": matrix})

    def _load_templates(self, session: Session, since: int) -> None:
        types = {"person": np.int32, "collection": object, "weight": np.float64, "taught": bool}
        columns = (Template.person_key, Template.collection, Template.weight, Template.taught)
        query = select(Template.model, Template.vector, *columns).where(Template.step > since)
        if not (rows := sorted(fetch(session, query), key=lambda row: row[2])):
            return
        models, vectors, *values = zip(*rows, strict=True)
        for table in self.templates.values():
            for person in set(values[0]):
                table.drop(person)
        for model, picked, matrix in _by_model(models, vectors):
            table = self.templates.setdefault(model, _with_vectors(matrix, **types))
            taken = {
                name: np.array(v, object)[picked] for name, v in zip(types, values, strict=True)
            }
            table.append(taken["person"].astype(int), taken | {"vector": matrix})


def _with_vectors(matrix: NDArray[np.float32], **types: DTypeLike) -> Columns:
    return Columns(vector=np.dtype((np.float32, matrix.shape[1:])), **types)


def _by_model(
    models: Sequence[str | None], vectors: Sequence[bytes]
) -> Iterator[tuple[str, Integers, NDArray[np.float32]]]:
    numbers = defaultdict(list)
    for number, model in enumerate(models):
        if model:
            numbers[model].append(number)
    for model, picked in numbers.items():
        matrix = unpack(b"".join(vectors[number] for number in picked)).reshape(len(picked), -1)
        yield model, np.array(picked), matrix
