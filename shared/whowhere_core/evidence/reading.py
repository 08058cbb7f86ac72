"""Reading evidence that anyone may have written."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import ValidationError

from whowhere_core.errors import InvalidInputError
from whowhere_core.evidence.document import Evidence
from whowhere_core.values import Floats


class InvalidEvidenceError(InvalidInputError):
    code = "invalid_evidence"


def read_evidence(path: Path) -> Evidence:
    try:
        evidence = Evidence.model_validate(json.loads(path.read_bytes()))
    except OSError as error:
        raise InvalidEvidenceError(f"{path.name} cannot be read: {error.strerror}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the document"
        raise InvalidEvidenceError(
            f"{path.name} is not evidence: {place}: {first['msg']}."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InvalidEvidenceError(f"{path.name} is not JSON: {error}.") from error
    if fault := next(_faults(evidence), None):
        raise InvalidEvidenceError(f"{path.name} is not evidence: {fault}.")
    return evidence


def _faults(evidence: Evidence) -> Iterator[str]:
    tracks, turns = evidence.face_tracks or [], evidence.speech_turns or []
    track_ids, turn_ids = Counter(t.id for t in tracks), Counter(t.id for t in turns)
    for kind, ids in (("face tracks", track_ids), ("speech turns", turn_ids)):
        yield from (f"two {kind} have the id {key!r}" for key, count in ids.items() if count > 1)
    for link in evidence.talking or ():
        if link.face_track not in track_ids or link.speech_turn not in turn_ids:
            yield f"`talking` joins {link.face_track!r} and {link.speech_turn!r}: one is unknown"
    for field in ("embedding", "clothing", "silhouette"):
        if _differ_in_length(getattr(track, field) for track in tracks):
            yield f"the face tracks' `{field}` vectors differ in length"
    if _differ_in_length(turn.embedding for turn in turns):
        yield "the speech turns' `embedding` vectors differ in length"
    for track in tracks:
        if track.mouth and _differ_in_length(signal for _, signal in track.mouth):
            yield f"the `mouth` lists of face track {track.id!r} differ in length"
        if track.box and not (
            -1 <= track.box.left <= track.box.right <= 2
            and -1 <= track.box.top <= track.box.bottom <= 2
        ):
            yield f"the box of face track {track.id!r} is not left, top, right, bottom as fractions"


def _differ_in_length(vectors: Iterable[Floats | None]) -> bool:
    return len({len(vector) for vector in vectors if vector is not None}) > 1
