"""A named person's templates: what other faces and voices are compared with."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.people.likeness import (
    average,
    calibration,
    group_alike,
    kind_of,
    pack,
    unpack,
)
from whowhere_core.people.mirror import Mirror
from whowhere_core.people.sql import fetch
from whowhere_core.people.tables import FaceExample, Part, PersonRow, Template
from whowhere_core.values import Floats, unit

_MOST_REFERENCES = 64
_MOST_LOOKS = 8
_ONE_LOOK = 0.45
_LEAST_CAPTION_CONFIDENCE = 0.7
_USER_WEIGHT = 10_000
"""A user's word against one caption's, when a face has been given two names."""
_WIDENING = 0.99
_MOST_WIDENING = 16


@dataclass(frozen=True, slots=True)
class _Reference:
    vector: Floats
    weight: float
    taught: bool = False


def make_templates(
    session: Session, mirror: Mirror, person: PersonRow, family: list[int]
) -> list[Template]:
    """From captioned faces, confirmed faces and examples. A match is never itself a reference."""
    references = defaultdict(list)
    examples = select(FaceExample.model, FaceExample.collection, FaceExample.vector)
    examples = examples.where(FaceExample.person_key.in_(family)).order_by(FaceExample.added_at)
    for model, collection, vector in fetch(session, examples):
        references[model, collection].append(_Reference(unpack(vector), _USER_WEIGHT, taught=True))
    is_pinned = Part.pinned_key.is_not(None)
    vouched = (
        select(Part.model, Part.vector, Part.weak, Part.voice_model, Part.voice, is_pinned)
        .where(Part.person_key == person.key)
        .where(is_pinned | (Part.caption_confidence >= _LEAST_CAPTION_CONFIDENCE))
        .order_by(is_pinned.desc(), Part.weak, Part.screen_ms.desc(), Part.id)
        .limit(_MOST_REFERENCES)
    )
    for model, vector, weak, voice_model, voice, pinned in fetch(session, vouched):
        weight = _USER_WEIGHT if pinned else 1
        if not weak:
            references[model, person.collection].append(_Reference(unpack(vector), weight))
        if voice:
            references[voice_model, person.collection].append(_Reference(unpack(voice), weight))

    templates = []
    for (model, collection), alike in references.items():
        groups = group_alike([reference.vector for reference in alike], least_cosine=_ONE_LOOK)
        for group in groups[:_MOST_LOOKS]:
            members = [alike[number] for number in group]
            vector = average([member.vector for member in members])
            total = sum(member.weight for member in members)
            if total >= _USER_WEIGHT and kind_of(model) == "face":
                vector = _widened(mirror, person.key, model, vector, len(members))
            templates.append(
                Template(
                    person_key=person.key,
                    collection=collection,
                    model=model,
                    vector=pack(vector),
                    weight=total,
                    taught=any(member.taught for member in members),
                )
            )
    return templates


def barely_differ(first: list[Template], second: list[Template]) -> bool:
    """Then no link would change, which spares a presenter's thousandth caption any work."""
    return len(first) == len(second) and all(
        (a.model, a.collection, a.taught) == (b.model, b.collection, b.taught)
        and 2 / 3 < a.weight / b.weight < 3 / 2
        and unpack(a.vector or b"") @ unpack(b.vector or b"") > 0.99
        for a, b in zip(first, second, strict=True)
    )


def _widened(mirror: Mirror, person_key: int, model: str, seed: Floats, count: int) -> Floats:
    """Joined with the faces that the seed itself surely matches: one step, so it cannot drift."""
    if not (table := mirror.vectors.get(model)):
        return seed
    parts = mirror.parts
    is_theirs = (parts["person"] == person_key) & ~parts["vouched"] & ~parts["weak"]
    vectors = table["vector"][is_theirs[table["row"]]]
    cosines = vectors @ seed
    best = np.argsort(-cosines)[:_MOST_WIDENING]
    sure = best[cosines[best] >= calibration(model).least_cosine(_WIDENING, mirror.strangers)]
    return unit(seed + min(1, len(sure) / count) * average(vectors[sure]))
