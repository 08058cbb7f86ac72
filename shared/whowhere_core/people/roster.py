"""Finding a person by id or name, and keeping each one's row true to what is known of them."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import quote

from rapidfuzz import fuzz, process
from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from whowhere_core.errors import ConflictError, InvalidInputError, NotFoundError
from whowhere_core.names import fold
from whowhere_core.people.decisions import forget_decisions
from whowhere_core.people.sql import batches, fetch
from whowhere_core.people.tables import (
    ROW_BITS,
    Decision,
    FaceExample,
    GivenName,
    Mark,
    Part,
    PersonRow,
)
from whowhere_core.values import Record

LONGEST_NAME = 200


class PersonSummary(Record):
    id: str
    name: str | None
    role: str | None
    authority_id: str | None
    collection: str | None
    """The only collection in which their name applies."""
    confirmed: bool
    """A user has vouched for the name."""
    screen_ms: int
    speaking_ms: int
    video_count: int
    portrait_url: str | None

    @classmethod
    def of(cls, person: PersonRow) -> "PersonSummary":
        return cls.model_validate(person, from_attributes=True)


class UnknownPersonError(NotFoundError):
    code = "unknown_person"
    suggestions: list[str]


class AmbiguousPersonError(ConflictError):
    code = "ambiguous_person"
    candidates: list[PersonSummary]

    @classmethod
    def between(cls, people: Sequence[PersonRow], advice: str) -> "AmbiguousPersonError":
        ids = ", ".join(person.id for person in people[:20])
        error = cls(f"The name {people[0].name!r} is that of {ids}. {advice}")
        error.candidates = [PersonSummary.of(person) for person in people[:20]]
        return error


class Merges:
    """Rows keep the key that they were written with, so that a merge can be undone."""

    def __init__(self, session: Session) -> None:
        merged = select(PersonRow.key, PersonRow.merged_into).where(PersonRow.merged_into > 0)
        self._into: dict[int, int] = dict(fetch(session, merged))
        self._merged = defaultdict(list)
        for key in self._into:
            self._merged[self.root(key)].append(key)

    def root(self, key: int) -> int:
        while key in self._into:
            key = self._into[key]
        return key

    def family(self, *roots: int) -> list[int]:
        return [key for root in roots for key in (root, *self._merged.get(root, ()))]


def picture_url(video_id: str, key: str | None) -> str | None:
    return f"/videos/{video_id}/pictures/{quote(key)}" if key else None


def example_url(person_id: str, example_id: str) -> str:
    return f"/people/{person_id}/examples/{example_id}/picture"


def clean_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name).strip()
    if not fold(name) or len(name) > LONGEST_NAME or "\0" in name:
        raise InvalidInputError(
            f"A name needs a letter or a digit, and at most {LONGEST_NAME} characters."
        )
    return name


def by_id(session: Session, person_id: str) -> PersonRow | None:
    """The person that the id now stands for."""
    person = session.scalar(select(PersonRow).where(PersonRow.id == person_id))
    followed = set()
    while person and (key := person.merged_into or person.absorbed_by) and key not in followed:
        followed.add(key)
        person = session.get(PersonRow, key)
    return person


def successor(session: Session, person_id: str) -> str | None:
    """The id that this one now redirects to, if any."""
    person = by_id(session, person_id)
    return person.id if person and person.id != person_id else None


def known_as(session: Session, name: str, merges: Merges) -> list[PersonRow]:
    """Everyone who has or had the name, listed or not, oldest first."""
    folded = fold(name)
    keys = select(PersonRow.key).where(PersonRow.folded == folded)
    given = select(GivenName.person_key).where(GivenName.folded == folded)
    roots = {merges.root(key) for key in session.scalars(keys.union(given))}
    return [person for _, person in sorted(people_by_key(session, roots).items())]


def people_called(session: Session, name_or_id: str, collection: str | None) -> list[PersonRow]:
    """A present name beats a former one, and a collection's own person one known everywhere."""
    if (person := by_id(session, name_or_id)) and person.listed:
        return [person]
    people = known_as(session, name_or_id, Merges(session))
    people += session.scalars(select(PersonRow).where(PersonRow.authority_id == name_or_id))
    people = [person for person in dict.fromkeys(people) if person.listed]
    if collection:
        own = [person for person in people if person.collection == collection]
        people = own or [person for person in people if person.collection is None]
    return [person for person in people if person.folded == fold(name_or_id)] or people


def find_people(session: Session, name_or_id: str, collection: str | None) -> list[PersonRow]:
    if people := people_called(session, name_or_id, collection):
        return people
    listed = select(PersonRow.name, PersonRow.folded).where(PersonRow.listed, PersonRow.folded > "")
    names = dict(fetch(session, listed))
    close = process.extract(fold(name_or_id), names, scorer=fuzz.WRatio, score_cutoff=65)
    suggestions = [name for _, _, name in close]
    hint = f" Did you mean {' or '.join(suggestions[:3])}?" if suggestions else ""
    where = f" in {collection!r}" if collection else ""
    error = UnknownPersonError(f"Nobody is called {name_or_id!r}{where}.{hint}")
    error.suggestions = suggestions
    raise error


def find_person(session: Session, name_or_id: str, collection: str | None = None) -> PersonRow:
    return only_one(find_people(session, name_or_id, collection))


def only_one(people: Sequence[PersonRow]) -> PersonRow:
    if len(people) > 1:
        raise AmbiguousPersonError.between(people, "Say which by their id.")
    return people[0]


def people_by_key(session: Session, keys: Iterable[int | None]) -> dict[int, PersonRow]:
    return {
        person.key: person
        for batch in batches({key for key in keys if key})
        for person in session.scalars(select(PersonRow).where(PersonRow.key.in_(batch)))
    }


def add_person(session: Session, name: str | None = None, **fields: Any) -> PersonRow:
    person = PersonRow(name=name, folded=name and fold(name), **fields)
    session.add(person)
    session.flush()
    return person


def give_name(
    session: Session,
    person: PersonRow,
    name: str,
    decision: Decision | None,
    collection: str | None,
) -> None:
    given = GivenName(person_key=person.key, name=name, folded=fold(name), collection=collection)
    given.decision_id = decision.id if decision else None
    session.add(given)
    person.name, person.folded, person.collection = name, given.folded, collection
    session.flush()


def restore_name(session: Session, person: PersonRow) -> None:
    """After a given name was taken back: the one before it, or else their captions', or none."""
    names = select(GivenName).where(GivenName.person_key == person.key)
    given = session.scalar(names.order_by(GivenName.id.desc()).limit(1))
    captions = session.scalars(select(Part.caption).where(Part.home_key == person.key))
    person.name = given.name if given else _commonest(captions)
    person.folded = person.name and fold(person.name)
    person.collection = given.collection if given else None


def summarise(session: Session, keys: Iterable[int], merges: Merges) -> set[int]:
    """Bring these people's rows up to date. Returns those whom results now show differently."""
    restyled = set()
    for batch in batches(keys):
        parts, given = defaultdict(list), {}
        examples: dict[int, str] = {}
        columns = (Part.id, Part.person_key, Part.screen_ms, Part.speaking_ms, Part.portrait_url)
        naming = (Part.caption, Part.role, Part.authority_id, Part.weak, Part.pinned_key)
        for part in fetch(session, select(*columns, *naming).where(Part.person_key.in_(batch))):
            parts[part.person_key].append(part)
        names = select(GivenName).where(GivenName.person_key.in_(batch)).order_by(GivenName.id)
        for name in session.scalars(names):
            given[name.person_key] = name
        taught = select(FaceExample.person_key, FaceExample.id).order_by(FaceExample.added_at)
        family = FaceExample.person_key.in_(merges.family(*batch))
        for key, example_id in fetch(session, taught.where(family)):
            examples.setdefault(merges.root(key), example_id)
        for key, person in people_by_key(session, batch).items():
            before = (person.name, person.authority_id, person.confirmed)
            _summarise(person, parts[key], given.get(key), examples.get(key))
            if before != (person.name, person.authority_id, person.confirmed):
                restyled.add(key)
            if not person.listed and not person.merged_into:
                moved = select(Part.person_key).where(Part.home_key == key).limit(1)
                person.absorbed_by = session.scalar(moved) or person.absorbed_by
    session.flush()
    return restyled


def forget_unlisted(session: Session) -> None:
    """Delete the people of whom nothing is left, and what was decided about them."""
    gone = select(PersonRow.id).where(
        ~PersonRow.listed,
        PersonRow.merged_into.is_(None),
        PersonRow.absorbed_by.is_(None),
        ~exists().where(Mark.person_key == PersonRow.key, Mark.is_them | Mark.against_caption),
        ~exists().where(Part.home_key == PersonRow.key),
    )
    for ids in batches(session.scalars(gone).all()):
        forget_decisions(session, ids)
        session.execute(delete(PersonRow).where(PersonRow.id.in_(ids)))


def _summarise(
    person: PersonRow, parts: list[Any], given: GivenName | None, example_id: str | None
) -> None:
    captioned = [part for part in parts if part.caption]
    person.name = given.name if given else _commonest(p.caption for p in captioned) or person.name
    person.folded = person.name and fold(person.name)
    person.collection = given.collection if given else None
    person.confirmed = given is not None
    person.role = _commonest(part.role for part in captioned)
    person.authority_id = _commonest(part.authority_id for part in captioned)
    person.screen_ms = sum(part.screen_ms for part in parts)
    person.speaking_ms = sum(part.speaking_ms for part in parts)
    person.video_count = len({part.id >> ROW_BITS for part in parts})
    person.listed = bool(parts or example_id)
    if person.listed:
        person.absorbed_by = None
    pictured = max(
        (part for part in parts if part.portrait_url),
        key=lambda part: (not part.weak, bool(part.caption or part.pinned_key), part.screen_ms),
        default=None,
    )
    if example_id:
        person.portrait_url = example_url(person.id, example_id)
    else:
        person.portrait_url = pictured.portrait_url if pictured else None


def _commonest(values: Iterable[str | None]) -> str | None:
    counts = Counter(value for value in values if value)
    return max(sorted(counts), key=counts.__getitem__, default=None)
