"""MMIF 1.1, the interchange format of the CLAMS tools."""

import json
from importlib.metadata import version
from typing import Any

from whowhere_core.time import Span
from whowhere_gateway.exports.material import IdentifiedVideo

_VOCABULARY = "http://mmif.clams.ai/vocabulary"
_TIME_FRAME = f"{_VOCABULARY}/TimeFrame/v6"
_BOUNDING_BOX = f"{_VOCABULARY}/BoundingBox/v5"

Annotation = tuple[str, dict[str, Any]]


def write(video: IdentifiedVideo) -> str:
    footage, identification = video.footage, video.identification
    size = (footage.info.width, footage.info.height)
    annotations = [_time_frame("shot", shot) for shot in identification.shots]
    annotations += [_time_frame("place", span, label=name) for name, span in video.places()]
    for person in identification.people:
        who = {
            "label": person.name or person.id,
            "name": person.name,
            "role": person.role,
            "person": person.person_id or person.id,
            "authorityId": person.authority_id,
        }
        annotations += [_time_frame("speech", span, **who) for span in person.speech]
        for seen in person.appearances:
            annotations.append(_time_frame("face", seen, **who, confidence=seen.confidence))
            if seen.box and size[0] and size[1]:
                columns = [round(edge * size[0]) for edge in (seen.box.left, seen.box.right)]
                rows = [round(edge * size[1]) for edge in (seen.box.top, seen.box.bottom)]
                corners = [[x, y] for y in rows for x in columns]
                box = {"timePoint": seen.middle_ms, "coordinates": corners}
                annotations.append((_BOUNDING_BOX, box | who))
    document = {
        "id": "m1",
        "mime": "video/*",
        # MMIF wants a scheme, which an upload's bare name lacks.
        "location": footage.url if footage.location else f"file:///{footage.url}",
        "videoId": footage.video_id,
        "externalId": footage.external_id,
    }
    shared = {"document": "m1", "timeUnit": "milliseconds"}
    view = {
        "id": "v1",
        "metadata": {
            "app": f"urn:whowhere:{version('whowhere')}",
            "contains": {_TIME_FRAME: shared, _BOUNDING_BOX: shared},
        },
        "annotations": [
            _typed(kind, {"id": f"v1:a{number}"} | properties)
            for number, (kind, properties) in enumerate(annotations, 1)
        ],
    }
    return json.dumps(
        {
            "metadata": {"mmif": "http://mmif.clams.ai/1.1.0"},
            "documents": [_typed(f"{_VOCABULARY}/VideoDocument/v1", document)],
            "views": [view],
        },
        ensure_ascii=False,
    )


def _time_frame(kind: str, span: Span, **properties: Any) -> Annotation:
    times = {"start": span.start_ms, "end": span.end_ms}
    return _TIME_FRAME, {"frameType": kind, "label": kind} | times | properties


def _typed(kind: str, properties: dict[str, Any]) -> dict[str, Any]:
    known = {name: value for name, value in properties.items() if value is not None}
    return {"@type": kind, "properties": known}
