"""What an editor should look at: doubtful names, suggestions and likely duplicates."""

from collections import defaultdict
from itertools import pairwise
from typing import Literal

from sqlalchemy import Select, func, select
from sqlalchemy.orm import aliased

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.paging import Page, Paging
from whowhere_core.people.likeness import DOUBT, kind_of
from whowhere_core.people.profiles import Link, fetch_links
from whowhere_core.people.roster import Merges, PersonSummary, people_by_key
from whowhere_core.people.settings import PeopleSettings
from whowhere_core.people.sql import fetch
from whowhere_core.people.tables import Decision, Part, PersonRow
from whowhere_core.values import Record

_SURE_CAPTION, _SURE_MATCH = 0.8, 0.99


class Question(Link):
    """Is this that person? Answer by confirming or rejecting the moment for them."""

    person: PersonSummary
    basis: Literal["caption", "face", "unclear_face", "voice", "clothing"]


class Duplicate(Record):
    person: PersonSummary
    other: PersonSummary
    basis: Literal["face", "name"]
    confidence: float | None
    """That the faces are one."""


def doubtful_names(context: ArchiveContext, paging: Paging) -> Page[Question]:
    """Names that were given on thin evidence, the thinnest first."""
    is_doubtful = ((Part.linked_by == "caption") & (Part.confidence < _SURE_CAPTION)) | (
        Part.linked_by.in_(("archive", "example")) & (Part.confidence < _SURE_MATCH)
    )
    query = select(Part).where(is_doubtful).order_by(Part.confidence, Part.id)
    return _questions(context, query, paging)


def suggestions(context: ArchiveContext, paging: Paging) -> Page[Question]:
    """Unnamed faces and voices that may be a known person's, the likeliest first."""
    query = (
        select(Part)
        .join(PersonRow, PersonRow.key == Part.suggested_key)
        .where(Part.suggested_key > 0, Part.linked_by.is_(None), PersonRow.name.is_not(None))
        .order_by(Part.suggested_confidence.desc(), Part.id)
    )
    return _questions(context, query, paging)


def likely_duplicates(context: ArchiveContext, paging: Paging) -> Page[Duplicate]:
    """Pairs with one face, the likeliest first, and then pairs with one name."""
    own, other = aliased(PersonRow), aliased(PersonRow)
    alike = (
        select(own.key, other.key, own.name, func.max(Part.suggested_confidence))
        .join_from(Part, own, own.key == Part.person_key)
        .join(other, other.key == Part.suggested_key)
        .where(Part.suggested_key > 0, ~Part.weak, other.listed, own.key != other.key)
        .where(own.name.is_(None) == other.name.is_(None))
        .group_by(own.key, other.key, own.name)
    )
    named = select(PersonRow.key, PersonRow.folded, PersonRow.collection)
    named = named.where(PersonRow.listed, PersonRow.folded > "").order_by(PersonRow.key)
    apart = (
        select(own.key, other.key)
        .join_from(Decision, own, own.id == Decision.subject_id)
        .join(other, other.id == Decision.other_id)
        .where(Decision.kind.in_(("person.distinct", "person.split")))
    )
    with context.database.read() as session:
        chances: dict[frozenset[int], float | None] = {}
        for first, second, name, chance in fetch(session, alike):
            pair = frozenset((first, second))
            # A captioned face's other name was stored as a doubtful suggestion.
            chances[pair] = max(chances.get(pair) or 0, min(1, chance / DOUBT) if name else chance)
        namesakes = defaultdict(list)
        for key, folded, collection in (
            fetch(session, named) if PeopleSettings().link_people else ()
        ):
            namesakes[folded, collection].append(key)
        for keys in namesakes.values():
            for neighbours in pairwise(keys):
                chances.setdefault(frozenset(neighbours), None)
        merges = Merges(session)
        for ruled_on in fetch(session, apart):
            chances.pop(frozenset(map(merges.root, ruled_on)), None)
        ranked = sorted(chances, key=lambda pair: (-(chances[pair] or 0), sorted(pair)))
        page = ranked[paging.offset :][: paging.limit]
        people = people_by_key(session, (key for pair in page for key in pair))
        duplicates = [
            Duplicate(
                person=PersonSummary.of(people[max(pair)]),
                other=PersonSummary.of(people[min(pair)]),
                basis="face" if (chance := chances[pair]) else "name",
                confidence=chance and round(chance, 3),
            )
            for pair in page
        ]
    return Page(results=duplicates, total=len(ranked))


def _questions(context: ArchiveContext, query: Select[Part], paging: Paging) -> Page[Question]:
    with context.database.read() as session:
        parts, links, total = fetch_links(session, query, paging)
        keys = [(part.person_key if part.linked_by else part.suggested_key) or 0 for part in parts]
        people = people_by_key(session, keys)
        questions = []
        for part, link, key in zip(parts, links, keys, strict=True):
            basis = "caption" if part.caption else kind_of(part.model or "")
            basis = "unclear_face" if basis == "face" and part.weak else basis
            chance = part.confidence if part.linked_by else part.suggested_confidence
            fields = dict(link) | {"confidence": round(chance, 3), "basis": basis}
            questions.append(Question(**fields, person=PersonSummary.of(people[key])))
    return Page(results=questions, total=total)
