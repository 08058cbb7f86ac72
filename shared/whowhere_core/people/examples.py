"""Teaching a face, from pictures or from a moment in an indexed video."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.errors import InvalidInputError, NotFoundError
from whowhere_core.evidence.document import Stage
from whowhere_core.paging import Page, Paging
from whowhere_core.people import roster
from whowhere_core.people.corrections import Moment, correcting, undo
from whowhere_core.people.decisions import record
from whowhere_core.people.likeness import SAME_FACE, average, pack, unpack
from whowhere_core.people.photographs import Candidate, NoFaceError, common_face, faces_in
from whowhere_core.people.resolution import likeness_of_boxes
from whowhere_core.people.settings import require_linking
from whowhere_core.people.tables import Decision, FaceExample, GivenName, Mark, PersonRow, Template
from whowhere_core.values import Record

_MOMENT = "person.example"


class ExampleView(Record):
    """A picture, or else a moment."""

    id: str
    added_at: datetime
    collection: str | None = None
    filename: str | None = None
    picture_url: str | None = None
    moment: Moment | None = None


class Taught(Record):
    person: roster.PersonSummary
    examples: list[ExampleView]
    """All that they now have."""
    warnings: list[str]


def teach(
    context: ArchiveContext,
    name: str,
    pictures: Sequence[tuple[str, bytes]],
    collection: str | None = None,
) -> Taught:
    """Pictures are files' names and bytes. On return it applies to all that is indexed."""
    require_linking()
    faces, warnings = common_face(context.quick, pictures)
    crops = [face.crop() for face in faces]
    with correcting(context) as correction:
        session = correction.session
        person = _pupil(session, name, collection, faces)
        if _is_unlike(session, person, faces):
            warnings.append(f"This face is unlike the one that {person.name} is known by.")
        if not person.confirmed:
            roster.give_name(session, person, person.name or "", None, person.collection)
        collection = collection or person.collection
        theirs = select(FaceExample.vector).filter_by(person_key=person.key, collection=collection)
        known = set(session.scalars(theirs))
        for face, (picture, box) in zip(faces, crops, strict=True):
            if (vector := pack(face.vector)) not in known:
                known.add(vector)
                example = FaceExample(person_key=person.key, collection=collection, picture=picture)
                example.filename, example.box_json = face.filename.replace("\0", ""), list(box)
                example.model, example.vector = face.model, vector
                session.add(example)
        correction.concerns(person, wholly=not person.confirmed)
    return _taught(context, person, warnings)


def teach_moment(
    context: ArchiveContext, name: str, moment: Moment, collection: str | None = None
) -> Taught:
    with correcting(context) as correction:
        session = correction.session
        person = _pupil(session, name, collection, [])
        decision = record(session, _MOMENT, person.id)
        roster.give_name(session, person, person.name or "", decision, person.collection)
        correction.mark(decision, person, [moment.model_copy(update={"whole": True})], is_them=True)
        correction.concerns(person, wholly=not person.confirmed)
    return _taught(context, person, [])


def list_examples(context: ArchiveContext, person: str, paging: Paging) -> Page[ExampleView]:
    with context.database.read() as session:
        examples = _examples(session, roster.find_person(session, person))
    return Page(results=examples[paging.offset :][: paging.limit], total=len(examples))


def example_picture(context: ArchiveContext, person: str, example_id: str) -> bytes:
    with context.database.read() as session:
        return _get_example(session, roster.find_person(session, person), example_id).picture


def remove_example(context: ArchiveContext, person: str, example_id: str) -> None:
    with context.database.read() as session:
        examples = _examples(session, roster.find_person(session, person))
    if any(example.moment and example.id == example_id for example in examples):
        undo(context, int(example_id))
        return
    with correcting(context) as correction:
        session = correction.session
        row = roster.find_person(session, person)
        example = _get_example(session, row, example_id)
        session.delete(example)
        owner = {"person_key": example.person_key}
        if not session.scalar(select(FaceExample.id).filter_by(**owner).limit(1)):
            session.execute(delete(GivenName).filter_by(decision_id=None, **owner))
            if example.person_key == row.key:
                roster.restore_name(session, row)
        correction.concerns(row, wholly=True)


def redescribe_examples(context: ArchiveContext) -> list[str]:
    """Describe again those that another model described. Returns what could not be."""
    with context.database.read() as session:
        models = session.execute(select(FaceExample.id, FaceExample.model)).all()
    tag = context.quick.model_tags()[Stage.FACE].partition("/")[0] if models else ""
    renewed, warnings = {}, []
    for example_id in (key for key, model in models if f":{tag}:" not in model):
        with context.database.read() as session:
            example = session.get_one(FaceExample, example_id)
        try:
            faces = faces_in(context.quick, f"the example {example.filename}", example.picture)
            renewed[example_id] = max(
                faces, key=lambda f: likeness_of_boxes(f.face.box, example.box)
            )
        except NoFaceError as error:
            warnings.append(str(error))
    with correcting(context) as correction:
        for example in correction.session.scalars(select(FaceExample)):
            if face := renewed.get(example.id):
                example.model, example.vector = face.model, pack(face.vector)
            correction.linker.people.add(correction.linker.merges.root(example.person_key))
    return warnings


def _pupil(
    session: Session, name: str, collection: str | None, faces: Sequence[Candidate]
) -> PersonRow:
    if (person := roster.by_id(session, name)) and person.listed:
        if not person.name:
            raise InvalidInputError(f"Person {name} has no name yet. Give them one first.")
        return person
    name = roster.clean_name(name)
    people = [
        person
        for person in roster.people_called(session, name, collection)
        # A character is not the public figure who happens to share their name.
        if person.collection == collection
        or (collection and not _is_unlike(session, person, faces))
    ]
    if people:
        return roster.only_one(people)
    return roster.add_person(session, name, collection=collection)


def _is_unlike(session: Session, person: PersonRow, faces: Sequence[Candidate]) -> bool:
    if not faces or faces[0].face.embedding is None:
        return False
    vector = average([face.vector for face in faces])
    known = select(Template.vector).filter_by(person_key=person.key, model=faces[0].model)
    cosines = [float(unpack(other or b"") @ vector) for other in session.scalars(known)]
    return max(cosines, default=1) < SAME_FACE


def _examples(session: Session, person: PersonRow) -> list[ExampleView]:
    family = roster.Merges(session).family(person.key)
    pictures = select(FaceExample).where(FaceExample.person_key.in_(family))
    moments = select(Mark, Decision).join(Decision).where(Mark.person_key.in_(family))
    examples = [
        ExampleView(
            id=example.id,
            added_at=example.added_at,
            collection=example.collection,
            filename=example.filename,
            picture_url=roster.example_url(person.id, example.id),
        )
        for example in session.scalars(pictures)
    ]
    examples += [
        ExampleView(
            id=str(decision.id),
            added_at=decision.made_at,
            collection=person.collection,
            moment=Moment(video_id=mark.video_id, time_ms=mark.time_ms, box=mark.box, whole=True),
        )
        for mark, decision in session.execute(moments.where(Decision.kind == _MOMENT))
    ]
    return sorted(examples, key=lambda example: (example.added_at, example.id))


def _get_example(session: Session, person: PersonRow, example_id: str) -> FaceExample:
    example = session.get(FaceExample, example_id)
    if example and roster.Merges(session).root(example.person_key) == person.key:
        return example
    raise NotFoundError(f"Person {person.id} has no example {example_id!r}.")


def _taught(context: ArchiveContext, person: PersonRow, warnings: list[str]) -> Taught:
    with context.database.read() as session:
        examples = _examples(session, person)
    return Taught(person=roster.PersonSummary.of(person), examples=examples, warnings=warnings)
