"""RTTM: who speaks when, as diarization tools read it."""

from collections import Counter
from pathlib import PurePath

from whowhere_gateway.exports.material import IdentifiedVideo, one_word


def write(video: IdentifiedVideo) -> str:
    recording = one_word(PurePath(video.footage.filename).stem)
    people = video.identification.people
    labels = [one_word(person.name or person.id) for person in people]
    uses = Counter(labels)
    turns = [
        (span.start_ms, span.duration_ms, label if uses[label] == 1 else f"{label}_{person.id}")
        for person, label in zip(people, labels, strict=True)
        for span in person.speech
    ]
    return "".join(
        f"SPEAKER {recording} 1 {start / 1000:.3f} {length / 1000:.3f} <NA> <NA> {who} <NA> <NA>\n"
        for start, length, who in sorted(turns)
    )
