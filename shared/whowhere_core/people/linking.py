"""Giving each part a person: by a user's word, else by its caption, else by its face."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from rapidfuzz import fuzz
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.names import fold
from whowhere_core.people import roster
from whowhere_core.people.changes import videos_changed
from whowhere_core.people.likeness import DOUBT, NAMING, SAME_FACE, SUGGESTING, kind_of, unpack
from whowhere_core.people.matching import Match, Near, named_matches, scan, unnamed_matches
from whowhere_core.people.mirror import Columns, Mirror
from whowhere_core.people.settings import PeopleSettings
from whowhere_core.people.sql import batches
from whowhere_core.people.tables import (
    ROW_BITS,
    IndexedVideo,
    IndexStep,
    Part,
    PersonRow,
    Template,
    in_video,
    row_id,
)
from whowhere_core.people.templates import barely_differ, make_templates
from whowhere_core.values import Floats

_ON_A_STUDIO_SCREEN = 0.75
"""The cosine above which two faces in one picture may both be one person."""
_MISREAD_NAME = 88
_SURELY_THEIRS = 0.7
_NOTABLE_CHANGE = 0.02
_NEW_PERSON = insert(PersonRow).returning(PersonRow.key)


class Linker:
    """One change to the index, inside a write transaction, whose lock also guards the mirror."""

    def __init__(self, context: ArchiveContext, session: Session) -> None:
        self.session = session
        self.merges = roster.Merges(session)
        self.enabled = PeopleSettings().link_people
        self.step = self._next_step()
        self.parts: dict[int, Part] = {}
        """Those to link."""
        self.people: set[int] = set()
        """Those whose references or parts may have changed."""
        self.former_people: dict[int, int] = {}
        """By part: who it was before its video was divided again."""
        self.renamed: set[int] = set()
        self.changed_videos: set[int] = set()
        self._mirror = context.shared(Mirror)
        self._rows: dict[int, PersonRow] = {}
        self._new_references: dict[int, list[Part]] = defaultdict(list)

    def reconsider(self, *keys: int) -> None:
        """Link again all that is, was or may be these people's."""
        self.people |= set(keys)
        self.renamed |= set(keys)
        theirs = Part.person_key.in_(keys) | Part.home_key.in_(keys) | Part.suggested_key.in_(keys)
        self.parts |= {part.id: part for part in self.session.scalars(select(Part).where(theirs))}

    def finish(self) -> None:
        self._catch_up()
        for part in self.parts.values():
            if part.pinned_key or part.caption:
                self._settle_vouched(part)
        self._catch_up()
        self._link(self.parts | self._renew_templates(self.people))
        # Templates are widened with what they have just matched.
        self._catch_up()
        self._link(self._renew_templates(self.people))
        self.session.flush()

        restyled = roster.summarise(self.session, self.people, self.merges)
        for batch in batches(restyled | self.renamed):
            ids = self.session.scalars(select(Part.id).where(Part.person_key.in_(batch)))
            self.changed_videos |= {part_id >> ROW_BITS for part_id in ids}
        for part_id, key in self.former_people.items():
            former, now = self._person(key), self.parts[part_id].person_key
            if not former.listed and not former.name and now:
                former.absorbed_by = now
        for batch in batches(self.changed_videos):
            videos = select(IndexedVideo.video_id).where(IndexedVideo.key.in_(batch))
            videos_changed(self.session, self.session.scalars(videos).all())

    def _next_step(self) -> int:
        self.session.add(step := IndexStep())
        self.session.flush()
        return step.id

    def _catch_up(self) -> None:
        self.session.flush()
        self._mirror.catch_up(self.session)
        self.step = self._next_step()

    def _person(self, key: int) -> PersonRow:
        key = self.merges.root(key)
        if key not in self._rows:  # The session alone would forget a row that nothing holds.
            self._rows[key] = self.session.get_one(PersonRow, key)
        return self._rows[key]

    def _collection(self, part: Part) -> str | None:
        return self._mirror.collections[part.id >> ROW_BITS]

    def _settle_vouched(self, part: Part) -> None:
        if part.pinned_key:
            person = self._person(part.pinned_key)
            self._set(part, person.key, 1, "user" if person.name else None)
            return
        if not part.home_key:
            part.home_key = self._captioned_person(part, part.caption or "").key
        key = self.merges.root(part.home_key)
        self._set(part, key, part.caption_confidence or 0, "caption")
        self._new_references[key].append(part)

    def _captioned_person(self, part: Part, caption: str) -> PersonRow:
        """Whoever has the name, unless their face says that this is a namesake."""
        candidates = roster.known_as(self.session, caption, self.merges)
        if part.authority_id:
            listed = select(PersonRow).where(PersonRow.authority_id == part.authority_id)
            if self.enabled and (person := self.session.scalar(listed.order_by(PersonRow.key))):
                return self._person(person.key)
            candidates = [c for c in candidates if c.authority_id in (None, part.authority_id)]
        candidates = [
            person
            for person in candidates
            if person.collection in (None, self._collection(part))
            and (self.enabled or self._is_only_in_video(person.key, part))
        ]
        cosines = {person: self._cosine_with(person.key, part) for person in candidates}
        # Among several that surely fit, the oldest wins, so that duplicates do not grow.
        fitting = {p: min(c, _SURELY_THEIRS) for p, c in cosines.items() if c and c >= SAME_FACE}
        untold = [person for person, cosine in cosines.items() if cosine is None]
        if fitting:
            return max(fitting, key=fitting.__getitem__)
        if len(untold) > 1:
            # Between namesakes whose faces cannot tell, it stays where it was, or stands apart.
            former = self.merges.root(self.former_people.get(part.id, 0))
            faceless = [person for person in untold if not self._faces_of(person.key)]
            untold = [p for p in untold if p.key == former and p not in faceless] or faceless
        if untold:
            return untold[0]
        for match in self._named_matches([part]).get(part.id, [])[:1]:
            person = self._person(match.person_key)
            is_misread = fuzz.ratio(fold(caption), person.folded or "") >= _MISREAD_NAME
            if is_misread and match.probability >= NAMING and not part.weak:
                return person
        return roster.add_person(self.session, caption, authority_id=part.authority_id)

    def _faces_of(self, key: int) -> list[tuple[str | None, Floats]]:
        clear = (part for part in self._new_references[key] if not part.weak)
        return [(part.model, unpack(part.vector or b"")) for part in clear] + [
            (model, vector)
            for model, table in self._mirror.templates.items()
            if kind_of(model) == "face"
            for vector in table["vector"][table.runs.get(key, slice(0))]
        ]

    def _cosine_with(self, key: int, part: Part) -> float | None:
        faces = (
            face for model, face in self._faces_of(key) if model == part.model and not part.weak
        )
        return max((float(face @ unpack(part.vector or b"")) for face in faces), default=None)

    def _is_only_in_video(self, key: int, part: Part) -> bool:
        elsewhere = ~in_video(Part.id, part.id >> ROW_BITS)
        former = self.merges.root(self.former_people.get(part.id, 0))
        theirs = select(Part.id).where(Part.person_key == key, elsewhere).limit(1)
        return key == former and not self.session.scalar(theirs)

    def _renew_templates(self, keys: Iterable[int]) -> dict[int, Part]:
        """Returns the parts that the changed templates may gain or lose."""
        moved: dict[int, list[Template]] = {}
        for batch in batches(list(keys)):
            self._rows |= roster.people_by_key(self.session, set(batch) - set(self._rows))
            stored = defaultdict(list)
            query = select(Template).where(Template.person_key.in_(batch), Template.model > "")
            for template in self.session.scalars(query.order_by(Template.id)):
                stored[template.person_key].append(template)
            for person in map(self._rows.__getitem__, batch):
                made = []
                if self.enabled and person.name and not person.merged_into:
                    family = self.merges.family(person.key)
                    made = make_templates(self.session, self._mirror, person, family)
                if not barely_differ(stored[person.key], made):
                    moved[person.key] = made
        if not moved:
            return {}
        for batch in batches(moved):
            self.session.execute(delete(Template).where(Template.person_key.in_(batch)))
        for key, templates in moved.items():
            for template in templates or [Template(person_key=key, weight=0, taught=False)]:
                template.step = self.step
                self.session.add(template)
        self._catch_up()
        return self._parts_near(list(moved))

    def _parts_near(self, keys: list[int]) -> dict[int, Part]:
        parts = self._mirror.parts
        is_near = np.isin(parts["suggested"], keys)
        is_near |= np.isin(parts["person"], keys) & ~parts["vouched"]
        for model, templates in self._mirror.templates.items():
            vectors = list(templates["vector"][np.isin(templates["person"], keys)])
            if vectors and (table := self._mirror.vectors.get(model)):
                for rows, _ in scan(self._mirror, table, model, vectors):
                    is_near[table["row"][rows]] = True
        return {
            part.id: part
            for batch in batches(parts["id"][is_near].tolist())
            for part in self.session.scalars(select(Part).where(Part.id.in_(batch)))
        }

    def _scan(
        self, parts: list[Part], tables: dict[str, Columns]
    ) -> Iterator[tuple[Part, str, Near]]:
        by_model = defaultdict(list)
        for part in parts if self.enabled else ():
            if part.model:
                by_model[part.model].append(part)
        for model, alike in by_model.items():
            vectors = [unpack(part.vector or b"") for part in alike]
            nears = scan(self._mirror, tables.get(model), model, vectors)
            yield from ((part, model, near) for part, near in zip(alike, nears, strict=True))

    def _rejected(self, part: Part) -> set[int]:
        return {self.merges.root(key) for key in part.rejected_keys or ()}

    def _named_matches(self, parts: list[Part]) -> dict[int, list[Match]]:
        """For a captioned part, whom else its face matches."""
        matches = {}
        for part, model, near in self._scan(parts, self._mirror.templates):
            excluded = self._rejected(part) | {part.person_key or 0 if part.caption else 0}
            matches[part.id] = named_matches(
                self._mirror, model, near, self._collection(part), excluded
            )
        return matches

    def _link(self, parts: dict[int, Part]) -> None:
        matches = defaultdict(list, self._named_matches(list(parts.values())))
        free = [part for part in parts.values() if not (part.pinned_key or part.caption)]
        self._mirror.parts["person"][self._mirror.rows_of([part.id for part in free])] = 0
        unnamed = []
        for part in sorted(free, key=lambda p: [-match.cosine for match in matches[p.id][:1]]):
            best = next(iter(matches[part.id]), None)
            if best and best.probability >= NAMING and not self._is_doubtful(part, best):
                linked_by = "example" if best.taught else "archive"
                self._set(part, best.person_key, best.probability, linked_by)
            else:
                unnamed.append(part)
        duplicates = self._group(unnamed)
        for part in parts.values():
            if (
                (others := matches[part.id])
                and not part.pinned_key
                and part.linked_by in (None, "caption")
            ):
                self._suggest(part, others[0])
            else:
                self._suggest(part, duplicates.get(part.id))

    def _is_doubtful(self, part: Part, match: Match) -> bool:
        is_taken = match.person_key in self._beside(part) and match.cosine < _ON_A_STUDIO_SCREEN
        return part.weak or is_taken

    def _beside(self, part: Part) -> set[int]:
        """The people on screen with it."""
        rivals = [row_id(part.id >> ROW_BITS, number) for number in part.rivals]
        return set(self._mirror.parts["person"][self._mirror.rows_of(rivals)].tolist())

    def _group(self, parts: list[Part]) -> dict[int, Match]:
        """Gather those whom nothing names, so that one decision can. Returns near misses."""
        homeless = {}
        for part in parts:
            home = self._person(part.home_key) if part.home_key else None
            if part.shadow:
                self._set(part, None, 0, None)
            elif (
                home
                and home.name is None
                and home.key not in self._rejected(part)
                and (self.enabled or self._is_only_in_video(home.key, part))
            ):
                self._set(part, home.key, 1, None)
            else:
                homeless[part.id] = part
        duplicates = {}
        clear = [part for part in parts if not part.weak]
        for part, model, near in self._scan(clear, self._mirror.vectors):
            excluded = self._rejected(part) | self._beside(part)
            if part.id not in homeless:
                excluded.add(part.person_key or 0)
            matches = unnamed_matches(self._mirror, model, near, excluded)
            if homeless.pop(part.id, None):
                joins = matches and matches[0].probability >= NAMING
                self._house(part, matches.pop(0).person_key if joins else None)
            if matches:
                duplicates[part.id] = matches[0]
        for part in homeless.values():
            self._house(part, None)
        return duplicates

    def _house(self, part: Part, key: int | None) -> None:
        # Past the ORM, which would write every changed part again for each new stranger.
        part.home_key = key or self.session.connection().scalar(_NEW_PERSON)
        self._set(part, part.home_key, 1, None)

    def _set(self, part: Part, key: int | None, confidence: float, linked_by: str | None) -> None:
        row = self._mirror.rows_of(part.id)
        self._mirror.parts["person"][row] = key or 0
        self._mirror.parts["named"][row] = linked_by is not None
        if part.person_key != key:
            self.people |= {person for person in (part.person_key, key) if person}
        elif part.linked_by == linked_by and abs(part.confidence - confidence) < _NOTABLE_CHANGE:
            return
        part.person_key, part.confidence, part.linked_by = key, confidence, linked_by
        part.step = self.step
        self.changed_videos.add(part.id >> ROW_BITS)

    def _suggest(self, part: Part, match: Match | None) -> None:
        key, confidence = None, 0.0
        if match and match.probability >= SUGGESTING:
            is_doubtful = part.caption or self._is_doubtful(part, match)
            key, confidence = match.person_key, match.probability * (DOUBT if is_doubtful else 1)
        if (key, confidence) != (part.suggested_key, part.suggested_confidence):
            part.suggested_key, part.suggested_confidence, part.step = key, confidence, self.step
