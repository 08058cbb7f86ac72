"""What users say about places: names, merges, splits, and which shots are where. All can be undone.

A verdict on a shot is an example, of the place or of what it is not, so it moves like shots too.
"""

from collections.abc import Iterable, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.errors import ConflictError, InvalidInputError, NotFoundError
from whowhere_core.people.decisions import DecisionView, record
from whowhere_core.people.tables import Decision
from whowhere_core.places.finding import family_of, find_place, places_called, set_name, surviving
from whowhere_core.places.moments import PlaceMoment, locate_moment
from whowhere_core.places.recurring import list_groups, typical_moments
from whowhere_core.places.results import announce_change, shows_any
from whowhere_core.places.scoring import rescore
from whowhere_core.places.tables import Place, PlaceExample, PlaceResult, PlaceScene, PlaceVideo
from whowhere_core.places.views import read_videos


class LocationNameTakenError(ConflictError):
    code = "name_taken"
    location_id: str


def rename(context: ArchiveContext, place: str, name: str) -> DecisionView:
    """Naming an unnamed place teaches it from its own shots, or adds them to a place so called."""
    with context.database.write() as session:
        row = find_place(session, place)
        if row.name is None and (namesake := _namesake(session, row, name)):
            return DecisionView.of(_merge(session, row, namesake))
        previous, folded = row.name, row.folded
        _give_free_name(session, row, name)
        decision = record(session, "place.rename", row.id, {"name": row.name, "previous": previous})
        if previous is None:
            _learn_from_group(session, row, decision)
        _settle(session, [row], folded)
    return DecisionView.of(decision)


def merge(context: ArchiveContext, place: str, into: str) -> DecisionView:
    """Make two places one, whose id is the decision's `other_id`. A name is never lost to none."""
    with context.database.write() as session:
        gone, kept = find_place(session, place), find_place(session, into)
        if kept.name is None:
            gone, kept = kept, gone
        if gone is kept:
            raise InvalidInputError("Those two are the same place already.")
        if kept.name is None:
            raise InvalidInputError("Neither place has a name. Name one, then merge the other.")
        if gone.name and kept.collection not in (None, gone.collection):
            raise InvalidInputError(
                f"{kept.name} applies only in {kept.collection}, unlike {gone.name}."
            )
        return DecisionView.of(_merge(session, gone, kept))


def split(
    context: ArchiveContext,
    place: str,
    name: str,
    moments: Sequence[PlaceMoment] = (),
    example_ids: Sequence[str] = (),
) -> DecisionView:
    """Give these shots and examples to a new place, whose id is the decision's `other_id`."""
    if not moments and not example_ids:
        raise InvalidInputError("Give at least one moment or example for the new place.")
    with context.database.write() as session:
        row = find_place(session, place)
        new = Place(collection=row.collection)
        _give_free_name(session, new, name)
        new.taught_as = new.name
        session.add(new)
        session.flush()
        theirs = select(PlaceExample).where(PlaceExample.place_id.in_(family_of(session, row)))
        moved = session.scalars(theirs.where(PlaceExample.id.in_(example_ids))).all()
        if missing := set(example_ids) - {example.id for example in moved}:
            raise NotFoundError(f"{row.name or row.id} has no example {min(missing)}.")
        owners = {example.id: example.place_id for example in moved}
        details = {"name": new.name, "moments": len(moments), "examples": owners}
        decision = record(session, "place.split", row.id, details, other_id=new.id)
        for example in moved:
            example.place_id = new.id
        touched = {row, new}
        if moments:
            touched |= give_verdicts(session, row, moments, decision, rejected=True)
            touched |= give_verdicts(session, new, moments, decision, rejected=False)
        _settle(session, touched)
    return DecisionView.of(decision)


def confirm(context: ArchiveContext, place: str, moments: Sequence[PlaceMoment]) -> DecisionView:
    """Say that these shots are in the place."""
    return _judge(context, place, moments, rejected=False)


def reject(context: ArchiveContext, place: str, moments: Sequence[PlaceMoment]) -> DecisionView:
    """Say that these shots are not in the place."""
    return _judge(context, place, moments, rejected=True)


def undo(context: ArchiveContext, session: Session, decision: Decision) -> None:
    """The decision's row is gone already, and with it the examples that it made."""
    ids = [decision.subject_id, decision.other_id, *decision.details.get("overruled", [])]
    places = {place.id: place for place in session.scalars(select(Place).where(Place.id.in_(ids)))}
    place, other = places.get(decision.subject_id), places.get(decision.other_id or "")
    if place is None:  # An unnamed place goes with the last of its videos.
        return
    folded = place.folded
    if decision.kind == "place.rename":
        renames = select(Decision).filter_by(kind="place.rename", subject_id=place.id)
        latest = session.scalar(renames.order_by(Decision.id.desc()))
        set_name(place, latest.details["name"] if latest else place.taught_as)
        if latest and decision.details["previous"] is None:
            _learn_from_group(session, place, latest)
    elif decision.kind == "place.merge":
        place.merged_into = None
    elif decision.kind == "place.split" and other:
        for example_id, owner in decision.details["examples"].items():
            if (example := session.get(PlaceExample, example_id)) and example.place_id == other.id:
                example.place_id = owner
        # Its id has been given out, so it stays, and leads back.
        if other.merged_into is None and surviving(session, place) is not other:
            folded, other.merged_into, other.taught_as = other.folded, place.id, None
            set_name(other, None)
    _settle(session, places.values(), folded)


def give_verdicts(
    session: Session,
    place: Place,
    moments: Sequence[PlaceMoment],
    decision: Decision | None,
    *,
    rejected: bool,
) -> set[Place]:
    """The places that this changes: a shot given to one is taken from any that had it before."""
    if not moments:
        raise InvalidInputError("Give at least one moment.")
    overruled = set()
    for moment in moments:
        video, view = locate_moment(session, moment)
        earlier = select(PlaceExample).filter_by(video_id=video.video_id, rejected=False)
        rivals = {
            surviving(session, session.get_one(Place, example.place_id))
            for example in session.scalars(earlier).all()
            if not rejected and video.view_at(example.time_ms or 0) == view
        } - {place}
        overruled |= rivals
        columns = moment.model_dump() | {"decision_id": decision and decision.id}
        session.add(PlaceExample(place_id=place.id, rejected=rejected, **columns))
        session.add_all(PlaceExample(place_id=it.id, rejected=True, **columns) for it in rivals)
    if decision and overruled:
        decision.details = decision.details | {"overruled": sorted(it.id for it in overruled)}
    return {place, *overruled}


def _judge(
    context: ArchiveContext, place: str, moments: Sequence[PlaceMoment], *, rejected: bool
) -> DecisionView:
    with context.database.write() as session:
        row = find_place(session, place)
        if row.name is None and not rejected:
            raise InvalidInputError(f"Place {row.id} has no name to confirm. Give it one.")
        kind = "place.reject" if rejected else "place.confirm"
        decision = record(session, kind, row.id, {"moments": len(moments)})
        _settle(session, give_verdicts(session, row, moments, decision, rejected=rejected))
    return DecisionView.of(decision)


def _merge(session: Session, gone: Place, kept: Place) -> Decision:
    details = {"name": kept.name, "previous": gone.name}
    decision = record(session, "place.merge", gone.id, details, other_id=kept.id)
    if gone.name is None:
        _learn_from_group(session, gone, decision)
    gone.merged_into = kept.id
    _settle(session, [gone, kept])
    return decision


def _learn_from_group(session: Session, place: Place, decision: Decision) -> None:
    session.add_all(
        PlaceExample(place_id=place.id, video_id=video_id, time_ms=time_ms, decision_id=decision.id)
        for video_id, time_ms in typical_moments(session, place)
    )


def _namesake(session: Session, place: Place, name: str) -> Place | None:
    others = (it for it in places_called(session, name) if it is not place and it.name)
    return next((other for other in others if other.collection == place.collection), None)


def _give_free_name(session: Session, place: Place, name: str) -> None:
    if namesake := _namesake(session, place, name):
        error = LocationNameTakenError(
            f"{name!r} already means place {namesake.id}. Merge the two, or choose another name."
        )
        error.location_id = namesake.id
        raise error
    set_name(place, name)


def _settle(session: Session, places: Iterable[Place], old_name: str | None = None) -> None:
    """Bring the index up to date, and tell the changes feed of every video that shows them."""
    touched = {it for place in places for it in (place, surviving(session, place))}
    ids = {place.id for place in touched}
    rescore(session, touched, [old_name])
    grouped = select(PlaceScene.video_key).where(PlaceScene.place_id.in_(ids))
    list_groups(session, read_videos(session, PlaceVideo.key.in_(grouped)).values())
    results = session.scalars(select(PlaceResult))
    announce_change(session, [it.video_id for it in results if shows_any(it, ids)])
