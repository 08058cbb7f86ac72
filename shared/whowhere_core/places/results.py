"""From what is stored for a video to the probability of each place in each shot."""

from collections.abc import Iterable, Mapping

import numpy as np
from sqlalchemy.orm import Session

from whowhere_core.archive.database import new_id
from whowhere_core.archive.tables import Property
from whowhere_core.people.changes import videos_changed
from whowhere_core.places.credits import shot_weights
from whowhere_core.places.tables import PlaceResult
from whowhere_core.values import Floats

TOKEN = "places.token"
LIKELY = 0.5
SHOWN = 0.2
"""A less likely place is left out of a video's identification."""
_GROUP_CONFIDENCE = 0.8
_LOOK_ALIKE_ODDS = 10


def announce_change(session: Session, video_ids: Iterable[str] = ()) -> None:
    """Tells every process's `PlaceIndex`, and the changes feed of these videos."""
    session.merge(Property(name=TOKEN, value=new_id()))
    videos_changed(session, video_ids)


def strengths_of(result: PlaceResult) -> Floats:
    stored = np.frombuffer(result.strengths, "<f2")
    return stored.reshape(len(result.named), result.shot_count).astype(np.float32)


def set_strengths(result: PlaceResult, changes: Mapping[str, Floats | None]) -> bool:
    """None takes a place away. It says whether the video's identification may have changed."""
    before = dict(zip(result.named, strengths_of(result), strict=True))
    after = {place: row for place, row in (before | dict(changes)).items() if row is not None}
    stored = np.array(list(after.values()), "<f2").tobytes()
    if stored == result.strengths and list(after) == result.named:
        return False
    result.named, result.strengths = list(after), stored
    rows = [side[place] for side in (before, after) for place in changes if place in side]
    # Below this, a place takes less than a hundredth from any other.
    return any(row.max(initial=-np.inf) > -7 for row in rows)


def compete(strengths: Floats) -> Floats:
    """A shot is in one of these places or in none of them, which has a strength of 0."""
    odds = np.exp(strengths.clip(-60, 60))
    rivals = np.zeros_like(odds)
    if len(odds) > 1:
        ordered = np.sort(odds, axis=0)
        rivals += np.where(odds == ordered[-1], ordered[-2], ordered[-1])
    # A shot that is fairly like two places is more often in a third, of the same kind.
    nowhere = 1 + _LOOK_ALIKE_ODDS * rivals / (1 + rivals)
    shares: Floats = odds / (nowhere + odds.sum(axis=0))
    return shares


def probabilities_of(result: PlaceResult) -> dict[str, Floats]:
    named = compete(strengths_of(result))
    weights = shot_weights(result.credits, result.shot_count)
    found = dict(zip(result.named, named * weights, strict=True))
    # An unnamed place keeps only the shots that no named one explains.
    left = _GROUP_CONFIDENCE * weights * (1 - named.sum(axis=0)).clip(0, 1)
    for place_id, shots in result.groups.items():
        if place_id not in found:
            found[place_id] = np.zeros(result.shot_count, np.float32)
            found[place_id][shots] = left[shots]
    return found


def shows_any(result: PlaceResult, place_ids: set[str]) -> bool:
    """Whether the video's identification lists one of these places."""
    if place_ids.isdisjoint([*result.named, *result.groups]):
        return False
    found = probabilities_of(result)
    return any((found[place_id] > SHOWN).any() for place_id in place_ids & found.keys())
