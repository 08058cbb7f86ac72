"""Searching: the terms' probabilities are multiplied, and the best shots described."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import Video
from whowhere_core.errors import InvalidInputError
from whowhere_core.people.likeness import DOUBT, SUGGESTING, Doubles
from whowhere_core.people.mirror import Integers
from whowhere_core.people.photographs import (
    WEAK_MATCHING,
    Candidate,
    NoFaceError,
    PoorFaceError,
    common_face,
)
from whowhere_core.people.roster import picture_url
from whowhere_core.people.settings import require_linking
from whowhere_core.people.sql import fetch
from whowhere_core.people.tables import ROW_BITS, ROW_MASK, AppearanceRow
from whowhere_core.places.finding import find_place
from whowhere_core.places.fusion import fuse_ranks
from whowhere_core.places.index import PlaceIndex
from whowhere_core.search.index import SearchIndex
from whowhere_core.search.query import LIKELY, Hit, Parts, PersonScore, Query, Results
from whowhere_core.search.tables import ShotRow
from whowhere_core.search.terms import PersonTerm, person_term, shots_in_scope
from whowhere_core.search.words import words_of
from whowhere_core.timecode import Timecodes
from whowhere_core.values import Floats

Subject = Literal["face", "place"]


@dataclass(frozen=True, slots=True)
class Picture:
    filename: str
    data: bytes
    of: Subject | None = None
    """What to look for. By default its face, or its place where it has none."""


def search(context: ArchiveContext, query: Query, picture: Picture | None = None) -> Results:
    """One row a shot, best first."""
    if not (query.person or query.location or query.text or picture):
        raise InvalidInputError("Search for a person, a location, a text or a picture.")
    face = _face_in(context, picture) if picture else None
    if query.speaking and not (query.person or face):
        raise InvalidInputError("Say who should be speaking.")
    places = context.shared(PlaceIndex)
    view = context.quick.describe_place(picture.data) if picture and not face else None
    like_view = places.by_picture(view) if view else None

    index = context.shared(SearchIndex)
    with index.current() as session:
        people = [person_term(index, session, name, query) for name in dict.fromkeys(query.person)]
        of_people = [index.by_shot(term.sightings) for term in people]
        parts: dict[str, Doubles | Floats] = {}
        if face:
            like_face = index.resembling(face.model, face.vector)
            sightings = index.sightings(like_face, like_face < 0, speaking=query.speaking)
            parts["picture"] = index.by_shot(sightings)
        if like_view is not None:
            parts["picture"] = index.spread(like_view, 0)
        if query.location:
            place = find_place(session, query.location, query.collection)
            parts["location"] = index.spread(places.probabilities(place.id), 0)
        elif people or face:
            parts["credits"] = index.spread(places.all_weights(), 1)

        by_clothing = any(term.by_clothing for term in people)
        by_clothing |= face is not None and face.face.embedding is None
        least = query.min_score
        if least is None:
            least = SUGGESTING * DOUBT if by_clothing else LIKELY
        scores = _product([*of_people, *parts.values()], len(index.searchable))
        found = np.flatnonzero(shots_in_scope(index, session, query) & (scores >= least))
        if query.fusion == "rank" and people and query.location:
            who = _product(of_people, len(scores))[found].astype(np.float32)
            scores[found] = fuse_ranks(
                who, parts["location"][found].astype(np.float32), query.alpha
            )
        best = found[_best(scores[found], query.offset + query.limit)[query.offset :]]
        who_scores = [_person_scores(session, term, best) for term in people]
        shown = [
            Parts(
                people=[person[at] for person in who_scores],
                **{name: _rounded(values[position]) for name, values in parts.items()},
            )
            for at, position in enumerate(best)
        ]
        hits = _hits(index, session, best, scores[best], shown, query)
    return Results(results=hits, total=len(found), warnings=[WEAK_MATCHING] * by_clothing)


def _face_in(context: ArchiveContext, picture: Picture) -> Candidate | None:
    if picture.of == "place":
        return None
    try:
        (face,), _ = common_face(context.quick, [(picture.filename, picture.data)])
    except NoFaceError as error:
        if picture.of == "face" or isinstance(error, PoorFaceError):
            raise
        return None
    require_linking()
    return face


def _product(factors: Sequence[Doubles | Floats], length: int) -> Doubles:
    product = np.ones(length)
    for factor in factors:
        product *= factor
    return product


def _best(scores: Doubles, count: int) -> Integers:
    """Equal scores keep the archive's order, so that pages neither overlap nor leave gaps."""
    contenders = np.arange(len(scores))
    if count < len(scores):
        least = np.partition(scores, -count)[-count]
        better = np.flatnonzero(scores > least)
        contenders = np.append(better, np.flatnonzero(scores == least)[: count - len(better)])
    return contenders[np.argsort(-scores[contenders], kind="stable")]


def _rounded(probability: float) -> float:
    return float(f"{min(1, probability):.5g}")


def _person_scores(session: Session, term: PersonTerm, positions: Integers) -> list[PersonScore]:
    seen = term.sightings
    rows = np.flatnonzero(np.isin(seen.shots, positions))
    rows = rows[np.argsort(seen.scores[rows], kind="stable")]
    best = dict(zip(seen.shots[rows].tolist(), rows.tolist(), strict=True))
    middle_ms = (AppearanceRow.start_ms + AppearanceRow.end_ms) // 2
    query = select(AppearanceRow.id, middle_ms, AppearanceRow.box_json)
    query = query.where(AppearanceRow.id.in_(seen.ids[list(best.values())].tolist()))
    faces = {key: {"time_ms": time_ms, "box": box} for key, time_ms, box in fetch(session, query)}
    who = {"id": term.person.id, "name": term.person.name}
    return [
        PersonScore(**who, score=0, named=False)
        if (row := best.get(position)) is None
        else PersonScore(
            **who, score=_rounded(seen.scores[row]), named=seen.named[row], **faces[seen.ids[row]]
        )
        for position in positions.tolist()
    ]


def _hits(
    index: SearchIndex,
    session: Session,
    positions: Integers,
    scores: Doubles,
    parts: list[Parts],
    query: Query,
) -> list[Hit]:
    shot_ids, words = index.shot_ids(positions).tolist(), words_of(query.text or "")
    shots = {row.id: row for row in fetch(session, select(ShotRow).where(ShotRow.id.in_(shot_ids)))}
    video_ids = [index.video_ids[shot_id >> ROW_BITS] for shot_id in shot_ids]
    videos = {v.id: v for v in session.scalars(select(Video).where(Video.id.in_(set(video_ids))))}
    timecodes_of = cache(lambda video_id: Timecodes.of(videos[video_id].info))
    hits = []
    for shot_id, video_id, score, shown in zip(shot_ids, video_ids, scores, parts, strict=True):
        shot, video, timecodes = shots[shot_id], videos[video_id], timecodes_of(video_id)
        hits.append(
            Hit(
                video_id=video_id,
                external_id=video.external_id,
                title=video.title,
                filename=video.source_json.get("filename"),
                aired_on=video.aired_on,
                collection=video.collection,
                shot=shot_id & ROW_MASK,
                start_ms=shot.start_ms,
                end_ms=shot.end_ms,
                timecode_in=timecodes.at(shot.start_ms) if timecodes else None,
                timecode_out=timecodes.at(shot.end_ms) if timecodes else None,
                score=_rounded(score),
                parts=shown,
                text=[line for line in shot.text.splitlines() if words and words & words_of(line)],
                thumbnail_url=picture_url(video_id, shot.picture),
            )
        )
    return hits
