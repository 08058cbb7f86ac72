"""What users say of people: names, merges, splits, and which faces are whose. All undoable."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.errors import InvalidInputError, NotFoundError
from whowhere_core.names import fold
from whowhere_core.people import roster
from whowhere_core.people.decisions import DecisionView, record
from whowhere_core.people.dividing import FaceFinder
from whowhere_core.people.document import get_indexed
from whowhere_core.people.linking import Linker
from whowhere_core.people.rebuilding import divide, indexed_video, rebuild
from whowhere_core.people.resolution import Resolution
from whowhere_core.people.tables import (
    Decision,
    GivenName,
    IndexedVideo,
    Mark,
    Part,
    PersonRow,
    row_id,
    video_key_of,
)
from whowhere_core.places.corrections import undo as undo_place
from whowhere_core.time import clock_time
from whowhere_core.values import Box, Record
from whowhere_core.webhooks.outbox import announce

LATEST_MS = 2**31 - 1
_MOST_PINS = 8
"""A decision about a whole person is tied to this many of their parts. The rest follow by face."""


class Moment(Record):
    """A face in an indexed video."""

    video_id: str
    time_ms: int = Field(ge=0, le=LATEST_MS)
    box: Box | None = None
    """Needed when several faces are on screen. With none there, it means who is heard."""
    whole: bool = False
    """Also that face's other appearances in the video."""


class NoFaceThereError(InvalidInputError):
    code = "no_face_there"


class NameTakenError(roster.AmbiguousPersonError):
    code = "name_taken"


class Correction:
    """One decision about people, and all that follows from it."""

    def __init__(self, context: ArchiveContext, session: Session) -> None:
        self.session = session
        self.linker = Linker(context, session)
        self._videos: set[str] = set()
        self._people: dict[int, str] = {}
        self._reconsidered: set[int] = set()

    def concerns(self, *people: PersonRow, wholly: bool = False) -> None:
        """Wholly: all their parts are linked again, as their name or their family has changed."""
        self._people |= {person.key: person.id for person in people}
        self._reconsidered |= {person.key for person in people if wholly}

    def revise(self, video_ids: Iterable[str]) -> None:
        self._videos |= set(video_ids)

    def mark(
        self, decision: Decision, person: PersonRow, moments: Sequence[Moment], *, is_them: bool
    ) -> None:
        by_video = defaultdict(list)
        for moment in moments:
            by_video[moment.video_id].append(moment)
        for video_id, wanted in by_video.items():
            _, video = get_indexed(self.session, video_id)
            drafts = divide(self.linker, video, Resolution.load(self.session, video.key)).drafts
            finder = FaceFinder(drafts)
            for moment in wanted:
                there = finder.during(moment.time_ms)
                only = there[0] if len(there) == 1 and not moment.box else None
                draft, seen = only or finder.at(moment.time_ms, moment.box)
                if draft is None or (len(there) > 1 and not seen and draft.seen):
                    raise _no_face(moment, len(there))
                part = self.session.get_one(Part, row_id(video.key, drafts.index(draft)))
                mark = Mark(decision_id=decision.id, video_id=video_id, person_key=person.key)
                mark.time_ms = seen.appearance.middle_ms if seen else moment.time_ms
                mark.box_json = list(seen.appearance.box or ()) or None if seen else None
                mark.is_them, mark.whole = is_them, moment.whole
                mark.against_caption = (
                    bool(part.caption) and (part.person_key == person.key) != is_them
                )
                self.session.add(mark)
        self.concerns(person)
        self.revise(by_video)

    def pin(self, decision: Decision, person: PersonRow) -> None:
        """Tie the person to their surest faces, so that the decision outlives a new analysis."""
        surest = (
            select(Part, IndexedVideo.video_id)
            .join(IndexedVideo, IndexedVideo.key == video_key_of(Part.id))
            .where(Part.person_key == person.key)
            .where(Part.linked_by.is_(None) | (Part.linked_by == "caption"))
            .order_by(Part.weak, Part.screen_ms.desc(), Part.id)
        )
        if person.collection:
            surest = surest.where(IndexedVideo.collection == person.collection)
        for part, video_id in self.session.execute(surest.limit(_MOST_PINS)).all():
            mark = Mark(decision_id=decision.id, video_id=video_id, person_key=person.key)
            mark.time_ms, mark.box_json = part.time_ms, part.box_json
            mark.is_them = mark.whole = True
            self.session.add(mark)
            self.revise([video_id])

    def apply(self) -> None:
        self.session.flush()
        linker = self.linker
        linker.merges = roster.Merges(self.session)
        linker.people |= set(self._people)
        if self._reconsidered:
            linker.reconsider(*self._reconsidered)
        for video_id in self._videos:
            if video := indexed_video(self.session, video_id):
                rebuild(linker, video)
        linker.finish()
        for person_id in self._people.values():
            announce(self.session, "person.changed", person_id=person_id)


@contextmanager
def correcting(context: ArchiveContext) -> Iterator[Correction]:
    with context.database.write() as session:
        yield (correction := Correction(context, session))
        correction.apply()


def rename(
    context: ArchiveContext,
    person: str,
    name: str,
    *,
    collection: str | None = None,
    namesake: bool = False,
) -> DecisionView:
    """Name or rename. A name that someone else has is refused, unless this is their namesake."""
    with correcting(context) as correction:
        row = roster.find_person(correction.session, person)
        name = _free_name(correction.session, name, collection or row.collection, row, namesake)
        details = {"name": name, "previous": row.name}
        decision = record(correction.session, "person.rename", row.id, details)
        _vouch(correction, decision, row, name, collection or row.collection)
    return DecisionView.of(decision)


def confirm(context: ArchiveContext, person: str, moments: Sequence[Moment] = ()) -> DecisionView:
    """Say that these faces are the person's or, with none, that the person's name is right."""
    with correcting(context) as correction:
        row = roster.find_person(correction.session, person)
        decision = record(correction.session, "person.confirm", row.id, _count(moments))
        if moments:
            correction.mark(decision, row, moments, is_them=True)
        elif row.name:
            _vouch(correction, decision, row, row.name, row.collection)
        else:
            raise InvalidInputError(f"Person {row.id} has no name to confirm. Give them one.")
    return DecisionView.of(decision)


def reject(context: ArchiveContext, person: str, moments: Sequence[Moment]) -> DecisionView:
    """Say that these faces are not the person's. It also dismisses a suggestion."""
    with correcting(context) as correction:
        row = roster.find_person(correction.session, person)
        decision = record(correction.session, "person.reject", row.id, _count(moments))
        correction.mark(decision, row, moments, is_them=False)
    return DecisionView.of(decision)


def split(
    context: ArchiveContext, person: str, moments: Sequence[Moment], name: str | None = None
) -> DecisionView:
    """Give these faces to a new person, whose id is the decision's `other_id`."""
    with correcting(context) as correction:
        session = correction.session
        row, new = roster.find_person(session, person), roster.add_person(session)
        decision = record(session, "person.split", row.id, _count(moments), other_id=new.id)
        if name is not None:
            name = _free_name(session, name, row.collection, row, namesake=False)
            roster.give_name(session, new, name, decision, row.collection)
        correction.mark(decision, new, moments, is_them=True)
        correction.concerns(row)
    return DecisionView.of(decision)


def merge(context: ArchiveContext, person: str, into: str) -> DecisionView:
    """Make two people one, whose id is the decision's `other_id`. A name is never lost to none."""
    with correcting(context) as correction:
        session = correction.session
        gone, kept = _two_people(session, person, into)
        if gone.name and not kept.name:
            gone, kept = kept, gone
        details = {"name": kept.name, "previous": gone.name}
        decision = record(session, "person.merge", gone.id, details, other_id=kept.id)
        correction.pin(decision, gone)
        correction.pin(decision, kept)
        if kept.name:
            roster.give_name(session, kept, kept.name, decision, kept.collection)
        gone.merged_into = kept.key
        correction.concerns(gone, kept, wholly=True)
    return DecisionView.of(decision)


def keep_apart(context: ArchiveContext, person: str, other: str) -> DecisionView:
    """Take two people off the list of likely duplicates."""
    with context.database.write() as session:
        first, second = _two_people(session, person, other)
        return DecisionView.of(record(session, "person.distinct", first.id, other_id=second.id))


def undo(context: ArchiveContext, decision_id: int) -> DecisionView:
    """As if it had never been made. Later decisions stand."""
    with correcting(context) as correction:
        session = correction.session
        if not (decision := session.get(Decision, decision_id)):
            raise NotFoundError(f"There is no decision {decision_id}. It may be undone already.")
        correction.revise(session.scalars(select(Mark.video_id).filter_by(decision_id=decision.id)))
        named = set(
            session.scalars(select(GivenName.person_key).filter_by(decision_id=decision.id))
        )
        session.delete(decision)
        session.flush()
        if decision.kind.startswith("place."):
            undo_place(context, session, decision)
        elif decision.kind == "video.protect":
            correction.revise([decision.subject_id])
        else:
            _undo_for_people(correction, decision, named)
    return DecisionView.of(decision)


def _undo_for_people(correction: Correction, decision: Decision, named: set[int]) -> None:
    session, ids = correction.session, (decision.subject_id, decision.other_id)
    people = session.scalars(select(PersonRow).where(PersonRow.id.in_(ids))).all()
    roots = [correction.linker.merges.root(person.key) for person in people]
    if decision.kind == "person.merge":
        gone = next(person for person in people if person.id == decision.subject_id)
        gone.merged_into = None
        # Captions that aired during the merge were filed under the other name.
        if gone.folded != fold(decision.details["name"] or ""):
            for part in session.scalars(select(Part).where(Part.home_key.in_(roots))):
                if part.caption and fold(part.caption) == gone.folded:
                    part.home_key = None
    for person in people:
        if person.key in named:
            roster.restore_name(session, person)
    correction.concerns(*people, *roster.people_by_key(session, roots).values(), wholly=True)


def _vouch(
    correction: Correction, decision: Decision, person: PersonRow, name: str, collection: str | None
) -> None:
    captions = select(Part.caption).where(Part.person_key == person.key).distinct()
    for former in set(correction.session.scalars(captions)) - {name}:
        if former:
            roster.give_name(correction.session, person, former, decision, collection)
    roster.give_name(correction.session, person, name, decision, collection)
    correction.pin(decision, person)
    correction.concerns(person, wholly=True)


def _free_name(
    session: Session, name: str, collection: str | None, person: PersonRow, namesake: bool
) -> str:
    name = roster.clean_name(name)
    holders = [
        other
        for other in roster.people_called(session, name, collection)
        if other is not person and (other.folded, other.collection) == (fold(name), collection)
    ]
    if holders and not namesake and fold(name) != person.folded:
        raise NameTakenError.between(holders, "Merge the two, or say that this is a namesake.")
    return name


def _two_people(session: Session, first: str, second: str) -> tuple[PersonRow, PersonRow]:
    one, other = roster.find_person(session, first), roster.find_person(session, second)
    if one is other:
        raise InvalidInputError(f"{first!r} and {second!r} are one person already.")
    return one, other


def _count(moments: Sequence[Moment]) -> dict[str, int]:
    return {"appearances": len(moments)}


def _no_face(moment: Moment, faces: int) -> NoFaceThereError:
    where = f"at {clock_time(moment.time_ms)} in video {moment.video_id}"
    if faces and not moment.box:
        return NoFaceThereError(f"There are {faces} faces {where}. Say which with a box.")
    return NoFaceThereError(f"No face was found {'in that box ' if moment.box else ''}{where}.")
