"""Dividing a video's appearances into parts, each of which is linked to a person as one."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from whowhere_core.identification import Appearance, Person
from whowhere_core.people.likeness import SAME_FACE, average, group_alike, kind_of, logistic
from whowhere_core.people.resolution import (
    Face,
    Resolution,
    appearances,
    box_at,
    instant,
    likeness_of_boxes,
)
from whowhere_core.people.tables import Mark
from whowhere_core.time import Span, Timeline
from whowhere_core.values import Box, Floats

CLEAR = 0.5
"""The least quality at which a face may carry a name to or from another video."""


@dataclass(frozen=True, slots=True)
class Ruling:
    """What users have said of an appearance."""

    pinned: int | None = None
    rejected: frozenset[int] = frozenset()
    against_caption: bool = False

    def after(self, mark: Mark, root: Callable[[int], int]) -> "Ruling":
        key, overruled = mark.person_key, self.against_caption or mark.against_caption
        if mark.is_them:
            others = frozenset(other for other in self.rejected if root(other) != root(key))
            return Ruling(key, others, overruled)
        stands = self.pinned is not None and root(self.pinned) != root(key)
        return Ruling(self.pinned if stands else None, self.rejected | {key}, overruled)


@dataclass(slots=True, eq=False)
class Seen:
    number: int
    appearance: Appearance
    face: Face
    shot: int
    vector: Floats | None
    clear: bool
    ruling: Ruling = Ruling()
    fit: float = 1
    singled_out: bool = False

    def likeness(self, time_ms: int, box: Box | None) -> float:
        seen = self.appearance
        return likeness_of_boxes(box_at(time_ms, seen.middle_ms, seen.box, self.face.moves), box)


@dataclass(slots=True, eq=False)
class Draft:
    """A part, before it is linked."""

    person: Person
    seen: list[Seen]
    captioned: bool
    voice: Floats | None
    ruling: Ruling = Ruling()
    shadow_of: "Draft | None" = None
    vector: Floats | None = None
    weak: bool = True
    speech: list[Span] = field(default_factory=list)

    @property
    def screen_ms(self) -> int:
        return sum(seen.appearance.duration_ms for seen in self.seen)

    @property
    def anchor(self) -> tuple[int, Box | None]:
        if best := self.best:
            return best.appearance.middle_ms, best.appearance.box
        return [*self.speech, *self.person.speech, *self.person.evidence][0].middle_ms, None

    @property
    def best(self) -> Seen | None:
        """The appearance to show, and to point at in a decision."""
        return max(
            self.seen,
            key=lambda seen: (seen.clear, round(seen.fit * seen.face.quality, 1), _area(seen)),
            default=None,
        )


class Division:
    def __init__(self, resolution: Resolution, protected: Sequence[Span]) -> None:
        self._protected = Timeline(protected)
        self._by_face = kind_of(resolution.found.look_model or "") == "face"
        identification = resolution.found.identification
        starts = [shot.start_ms for shot in identification.shots]
        seen_of = defaultdict(list)
        rows = zip(appearances(identification), resolution.found.faces, strict=True)
        for number, ((person, appearance), face) in enumerate(rows):
            if not self._protected.during(appearance):
                vector = resolution.looks[number] if resolution.looks[number].any() else None
                is_clear = face.quality >= CLEAR and appearance.linked_by != "voice"
                shot = max(0, bisect_right(starts, appearance.middle_ms) - 1)
                clear = is_clear and vector is not None and self._by_face
                seen_of[person.id].append(Seen(number, appearance, face, shot, vector, clear))
        self.drafts = [
            draft
            for person, voice in zip(identification.people, resolution.voices, strict=True)
            for draft in self._drafts(person, seen_of[person.id], voice if voice.any() else None)
        ]

    def apply(self, marks: Sequence[Mark], root: Callable[[int], int]) -> None:
        """Follow users' decisions, oldest first, and then describe each part."""
        finder = FaceFinder(self.drafts)
        for mark in marks:
            draft, target = finder.at(mark.time_ms, mark.box)
            if draft and (mark.whole or not target):
                draft.ruling = draft.ruling.after(mark, root)
                for seen in draft.seen:
                    seen.ruling = seen.ruling.after(mark, root)
            elif target:
                target.ruling, target.singled_out = target.ruling.after(mark, root), True
        self.drafts = [piece for draft in self.drafts for piece in _split_by_ruling(draft)]
        drafts_of = defaultdict(list)
        for draft in self.drafts:
            self._describe(draft)
            drafts_of[draft.person.id].append(draft)
        for drafts in drafts_of.values():
            _share_speech(drafts, self._speech(drafts[0].person))

    def rivals(self) -> list[list[int]]:
        """For each part, the others that are on screen with it."""
        in_shot = defaultdict(list)
        for number, draft in enumerate(self.drafts):
            for seen in draft.seen:
                in_shot[seen.shot].append((number, seen.appearance))
        rivals: list[set[int]] = [set() for _ in self.drafts]
        for together in in_shot.values():
            for number, appearance in together:
                rivals[number] |= {n for n, other in together if other.overlap_ms(appearance)}
        return [sorted(others - {number}) for number, others in enumerate(rivals)]

    def _speech(self, person: Person) -> list[Span]:
        pieces = _cut_at(self._protected, person.speech)
        return [span for span in pieces if not self._protected.during(span)]

    def _drafts(self, person: Person, seen: list[Seen], voice: Floats | None) -> list[Draft]:
        speech = self._speech(person)
        voice = voice if speech == person.speech else None
        is_hidden = person.evidence and all(map(self._protected.during, person.evidence))
        captioned = person.name is not None and not is_hidden
        if not (seen or speech or (captioned and person.evidence)):
            return []
        if captioned or not self._by_face or not seen:
            return [Draft(person, seen, captioned, voice)]
        drafts = []
        # The resolver may have joined two faces by a voice. Each is matched on its own merits.
        for alike in _alike(seen):
            clear, unclear = ([s for s in alike if s.clear == wanted] for wanted in (True, False))
            drafts.append(main := Draft(person, clear or unclear, False, voice))
            if clear and unclear:
                drafts.append(Draft(person, unclear, False, None, shadow_of=main))
        return drafts

    def _describe(self, draft: Draft) -> None:
        trusted = [seen for seen in draft.seen if seen.clear]
        if draft.captioned and trusted:
            # Only the face beside the caption, and those like it, may stand for the name.
            beside = [seen for seen in draft.seen if seen.appearance.linked_by == "caption"]
            if beside and not any(seen.clear for seen in beside):
                trusted = []
            else:
                trusted = max(_alike(trusted), key=lambda g: (len({*g} & {*beside}), len(g)))
        draft.weak = not trusted
        sources = trusted or (draft.shadow_of or draft).seen
        vectors = [seen.vector for seen in sources if seen.vector is not None]
        draft.vector = average(vectors) if vectors else None
        for seen in draft.seen:
            if seen.singled_out:
                seen.fit = 1
            elif draft.captioned:
                seen.fit = min(1, seen.appearance.confidence / (draft.person.confidence or 1))
            elif self._by_face and seen.vector is not None and draft.vector is not None:
                seen.fit = float(logistic((np.dot(seen.vector, draft.vector) - 0.3) * 25))


class FaceFinder:
    """Finds what a decision points at."""

    def __init__(self, drafts: Sequence[Draft]) -> None:
        self._drafts = drafts
        self._owners = {id(s.appearance): (draft, s) for draft in drafts for s in draft.seen}
        self._timeline = Timeline(seen.appearance for _, seen in self._owners.values())

    def during(self, time_ms: int) -> list[tuple[Draft, Seen]]:
        moment = instant(time_ms)
        return [self._owners[id(appearance)] for appearance in self._timeline.during(moment)]

    def at(self, time_ms: int, box: Box | None) -> tuple[Draft | None, Seen | None]:
        """With no box, it is whoever is heard then and never seen."""
        there = self.during(time_ms)
        best = max(there, key=lambda owner: owner[1].likeness(time_ms, box), default=None)
        if best and best[1].likeness(time_ms, box):
            return best
        heard = (
            draft
            for draft in self._drafts
            if box is None and any(s.start_ms <= time_ms < s.end_ms for s in draft.person.speech)
        )
        return min(heard, key=lambda draft: len(draft.seen), default=None), None


def _area(seen: Seen) -> float:
    return seen.appearance.box.area if seen.appearance.box else 0


def _alike(seen: list[Seen]) -> list[list[Seen]]:
    """Clear faces found the groups, so a blurred one cannot bridge two of them."""
    ordered = sorted(seen, key=lambda s: (s.vector is None, not s.clear, -s.face.quality))
    vectors = [s.vector for s in ordered if s.vector is not None]
    groups = [[ordered[n] for n in g] for g in group_alike(vectors, least_cosine=SAME_FACE)]
    founded = [group for group in groups if group[0].face.quality >= CLEAR]
    strays = [s for group in groups if group[0].face.quality < CLEAR for s in group]
    founded = sorted(founded, key=len, reverse=True) or [[]]
    founded[0] += strays + ordered[len(vectors) :]
    return founded


def _split_by_ruling(draft: Draft) -> list[Draft]:
    pieces: dict[Ruling, list[Seen]] = defaultdict(list)
    for seen in draft.seen:
        pieces[seen.ruling].append(seen)
    return [
        Draft(
            draft.person,
            seen,
            draft.captioned and not ruling.against_caption,
            draft.voice if ruling == draft.ruling else None,
            ruling,
            draft.shadow_of,
        )
        for ruling, seen in (pieces or {draft.ruling: []}).items()
    ]


def _cut_at(others: Timeline[Any], spans: list[Span]) -> list[Span]:
    pieces = []
    for span in spans:
        edges = {ms for it in (span, *others.during(span)) for ms in (it.start_ms, it.end_ms)}
        inside = sorted(ms for ms in edges if span.start_ms <= ms <= span.end_ms)
        pieces += [Span(start_ms=start, end_ms=end) for start, end in pairwise(inside)]
    return pieces


def _share_speech(drafts: list[Draft], speech: list[Span]) -> None:
    """A stretch of speech goes with the face that is seen to speak it, or with the main part."""
    main = max(drafts, key=lambda d: (d.captioned, d.shadow_of is None, d.screen_ms))
    owners = {id(seen.appearance): draft for draft in drafts for seen in draft.seen}
    talking = Timeline(
        seen.appearance for d in drafts for seen in d.seen if (seen.appearance.speaking or 0) > 0.5
    )
    for span in _cut_at(talking, speech) if len(drafts) > 1 else speech:
        seen = max(talking.during(span), key=span.overlap_ms, default=None)
        (owners[id(seen)] if seen else main).speech.append(span)
