"""Writing the cast down as an identification."""

from collections import defaultdict
from collections.abc import Mapping

from whowhere_clustering.cast import Member, Seen
from whowhere_clustering.repeats import missed_faces
from whowhere_core.evidence.document import Evidence
from whowhere_core.evidence.faces import Shot
from whowhere_core.identification import (
    Appearance,
    Identification,
    IdentifiedShot,
    NameEvidence,
    Person,
    ShotSpeaker,
)
from whowhere_core.time import Span, Timeline, bridge_gaps
from whowhere_core.timecode import Timecodes
from whowhere_core.video import VideoInfo

_LEAST_SPEAKING, _LEAST_SOUND_BITE = 0.2, 0.002
_CARRIED = 0.8
"""How far to believe that a repeated shot shows the same person."""


def report(
    evidence: Evidence, members: list[Member], speaking: Mapping[str, float], warnings: list[str]
) -> Identification:
    video = evidence.video or VideoInfo()
    timecodes, shots = Timecodes.of(video), Timeline(evidence.shots)
    members = sorted((m for m in members if m.seen or m.turns or m.naming), key=_first_ms)

    def appearance(member: Member, seen: Seen, span: Span, *, carried: bool = False) -> Appearance:
        talks = 0 if carried else speaking.get(seen.track.id, 0)
        return Appearance(
            start_ms=span.start_ms,
            end_ms=span.end_ms,
            timecode_in=timecodes.at(span.start_ms) if timecodes else None,
            timecode_out=timecodes.at(span.end_ms) if timecodes else None,
            box=seen.track.box,
            speaking=None if evidence.speech_turns is None else round(min(1, talks), 3),
            confidence=round(member.confidence_in(seen) * (_CARRIED if carried else 1), 3),
            linked_by=("face" if carried else seen.linked_by) if member.naming else None,
            track=None if carried else seen.track.id,
        )

    appearances = [
        [
            appearance(member, seen, span)
            for seen in member.seen
            for span in _by_shot(seen.track, shots)
        ]
        for member in members
    ]
    seen_as = {
        seen.track.id: (at, seen) for at, member in enumerate(members) for seen in member.seen
    }
    person_of = {track: at for track, (at, _) in seen_as.items()}
    for shot, track in missed_faces(evidence.shots, evidence.face_tracks or [], person_of):
        at, seen = seen_as[track.id]
        if seen.linked_by != "voice":
            appearances[at].append(appearance(members[at], seen, shot, carried=True))
    people = [_person(f"p{at + 1}", member, appearances[at]) for at, member in enumerate(members)]
    return Identification(
        video=video,
        profile=evidence.profile,
        missing_stages=evidence.missing_stages,
        people=people,
        shots=_sound_bites(evidence.shots, members, people),
        warnings=evidence.warnings + warnings,
    )


def _first_ms(member: Member) -> int:
    captions = member.naming.captions if member.naming else []
    return min(
        s.start_ms for s in [*member.turns, *captions, *(seen.track for seen in member.seen)]
    )


def _by_shot(track: Span, shots: Timeline[Shot]) -> list[Span]:
    """Another tool's track may run over a cut."""
    inside = shots.during(track)
    return [track.shared_with(shot) for shot in inside] if len(inside) > 1 else [track]


def _person(person_id: str, member: Member, appearances: list[Appearance]) -> Person:
    naming = member.naming
    captions = sorted(naming.captions, key=lambda caption: caption.start_ms) if naming else []
    return Person(
        id=person_id,
        name=naming.name.text if naming else None,
        role=naming.role if naming else None,
        confidence=round(naming.confidence, 3) if naming else None,
        authority_id=naming.name.authority_id if naming else None,
        evidence=[
            NameEvidence(
                kind="caption",
                start_ms=c.start_ms,
                end_ms=c.end_ms,
                text=c.text or c.name,
                box=c.box,
            )
            for c in captions
        ],
        appearances=sorted(appearances, key=lambda seen: seen.start_ms),
        speech=bridge_gaps(member.turns, max_gap_ms=0),
        voices=sorted({turn.speaker for turn in member.turns}),
    )


def _sound_bites(
    shots: list[Shot], members: list[Member], people: list[Person]
) -> list[IdentifiedShot]:
    timeline = Timeline(shots)
    chances: dict[int, dict[str, float]] = defaultdict(dict)
    for member, person in zip(members, people, strict=True):
        for at, chance in member.sound_bites.items():
            chances[id(shots[at])][person.id] = chance
        for seen in person.appearances:
            for shot in timeline.during(seen) if (seen.speaking or 0) >= _LEAST_SPEAKING else ():
                known, chance = chances[id(shot)], (seen.speaking or 0) * seen.confidence
                known[person.id] = max(known.get(person.id, 0), chance)
    return [
        IdentifiedShot(
            start_ms=shot.start_ms,
            end_ms=shot.end_ms,
            speakers=[
                ShotSpeaker(person=person, confidence=round(chance, 4))
                for person, chance in sorted(chances[id(shot)].items(), key=lambda item: -item[1])
                if chance >= _LEAST_SOUND_BITE
            ],
        )
        for shot in shots
    ]
