"""Each term of a query, as a probability for every shot."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from whowhere_core.archive.tables import ExternalId, Video
from whowhere_core.archive.videos import UnknownVideoError
from whowhere_core.errors import InvalidInputError
from whowhere_core.people import roster
from whowhere_core.people.likeness import SUGGESTING, Doubles, average, kind_of, unpack
from whowhere_core.people.settings import PeopleSettings
from whowhere_core.people.sql import fetch
from whowhere_core.people.tables import FaceExample, PersonRow
from whowhere_core.search.index import Flags, SearchIndex, Sightings
from whowhere_core.search.query import Query
from whowhere_core.search.tables import ShotWord
from whowhere_core.search.words import words_of
from whowhere_core.values import Floats


@dataclass(frozen=True, slots=True)
class PersonTerm:
    person: PersonRow
    sightings: Sightings
    by_clothing: bool


def person_term(index: SearchIndex, session: Session, name: str, query: Query) -> PersonTerm:
    people = roster.find_people(session, name, query.collection)
    if len(people) > 1 and PeopleSettings().link_people:
        roster.only_one(people)
    keys = [person.key for person in people]
    scores, named = index.linked(keys)
    looks = [
        (model, vector, collection)
        for model, table in index.templates.items()
        for run in filter(None, map(table.runs.get, keys))
        for vector, collection in zip(table["vector"][run], table["collection"][run], strict=True)
        if kind_of(model) != "voice"
    ]
    if query.faces == "faceA":
        looks = _examples_alone(session, people[0])
        scores = _resemblance(index, looks)
    elif query.min_score is not None and query.min_score < SUGGESTING:
        # Links are stored only down to a suggestion. Below that, the faces are compared now.
        faint = np.minimum(_resemblance(index, looks), SUGGESTING)
        faint *= np.where(index.parts["named"], 1 - index.parts["confidence"], 1)
        faint[index.parts["disputed"]] = 0
        scores = np.where(scores > 0, scores, faint)
    sightings = index.sightings(scores, named, speaking=query.speaking)
    return PersonTerm(
        people[0], sightings, any(model.startswith("clothing") for model, *_ in looks)
    )


def shots_in_scope(index: SearchIndex, session: Session, query: Query) -> Flags:
    conditions: list[ColumnElement[bool]] = []
    if query.video:
        external = select(ExternalId.value, ExternalId.video_id)
        known = [
            *fetch(session, select(Video.id, Video.id).where(Video.id.in_(query.video))),
            *fetch(session, external.where(ExternalId.value.in_(query.video))),
        ]
        if unknown := set(query.video) - {given for given, _ in known}:
            raise UnknownVideoError(f"There is no video {min(unknown)!r}.")
        conditions.append(Video.id.in_([video_id for _, video_id in known]))
    if query.collection:
        conditions.append(Video.collection == query.collection)
    if query.aired_from:
        conditions.append(Video.aired_on >= query.aired_from)
    if query.aired_to:
        conditions.append(Video.aired_on <= query.aired_to)
    scope = index.searchable
    if conditions:
        scope = scope & index.shots_of(
            row[0] for row in fetch(session, select(Video.id).where(*conditions))
        )
    if query.text and not words_of(query.text):
        raise InvalidInputError(f"There is no word to search for in {query.text!r}.")
    for word in words_of(query.text or ""):
        shot_ids = session.connection().scalars(select(ShotWord.shot_id).filter_by(word=word)).all()
        has_word = np.zeros_like(scope)
        has_word[index.positions(np.array(shot_ids, np.int64))] = True
        scope = scope & has_word
    return scope


def _resemblance(index: SearchIndex, looks: list[tuple[str, Floats, str | None]]) -> Doubles:
    scores = np.zeros(index.parts.size)
    for look in looks:
        np.maximum(scores, index.resembling(*look), out=scores)
    return scores


def _examples_alone(session: Session, person: PersonRow) -> list[tuple[str, Floats, str | None]]:
    family = roster.Merges(session).family(person.key)
    examples = select(FaceExample.model, FaceExample.collection, FaceExample.vector)
    vectors = defaultdict(list)
    for model, collection, vector in fetch(
        session, examples.where(FaceExample.person_key.in_(family))
    ):
        vectors[model, collection].append(unpack(vector))
    if not vectors:
        raise InvalidInputError(f"faceA needs example pictures, and person {person.id} has none.")
    return [(model, average(alike), collection) for (model, collection), alike in vectors.items()]
