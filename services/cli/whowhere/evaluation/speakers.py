"""The diarization error rate (DER), by pyannote.metrics."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, Self

from whowhere.evaluation.inputs import (
    EvaluationError,
    Line,
    pair_videos,
    read_identification,
    read_lines,
)
from whowhere_core.extras import import_extra
from whowhere_core.identification import Identification
from whowhere_core.time import Span, bridge_gaps

_core = import_extra("pyannote.core", "evaluate")
_metrics = import_extra("pyannote.metrics.diarization", "evaluate")

Speech = Mapping[str, Sequence[Span]]
"""When each speaker in one recording talks."""

_OTHER_RECORDS = re.compile(
    "SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A/P|SPKR-INFO"
)


@dataclass(frozen=True, slots=True)
class SpeakerScore:
    speech_s: float = 0
    """In the reference. Two speakers at once count twice."""
    missed_s: float = 0
    false_s: float = 0
    confused_s: float = 0

    def __add__(self, other: Self) -> "SpeakerScore":
        return SpeakerScore(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def der(self) -> float | None:
        wrong_s = self.missed_s + self.false_s + self.confused_s
        return wrong_s / self.speech_s if self.speech_s else None


def score_speakers(
    reference: Mapping[str, Speech],
    results: Mapping[str, Speech],
    *,
    collar_s: float = 0,
    skip_overlap: bool = False,
    regions: Mapping[str, Sequence[Span]] | None = None,
) -> dict[str, SpeakerScore]:
    """Each recording's score. They add up to the whole: `sum(scores.values(), SpeakerScore())`.

    `collar_s` is left out on each side of the reference's boundaries, as NIST counts it.
    `regions` are the parts that the reference covers; by default, everything.
    """
    metric = _metrics.DiarizationErrorRate(collar=2 * collar_s, skip_overlap=skip_overlap)
    scores = {}
    for video, key in pair_videos(reference, results).items():
        true, said = _annotation(reference[video]), _annotation(results[key])
        if regions is None:
            scored = _core.Timeline([true.get_timeline().extent() | said.get_timeline().extent()])
        elif video in regions:
            scored = _core.Timeline(map(_segment, regions[video])).support()
        else:
            raise EvaluationError(f"The reference has {video!r}, and the scored regions do not.")
        parts = metric.compute_components(true, said, uem=scored)
        names = "total", "missed detection", "false alarm", "confusion"
        scores[video] = SpeakerScore(*(float(parts[name]) for name in names))
    return scores


def speech_of(result: Identification) -> Speech:
    return {person.id: person.speech for person in result.people}


def read_speech(path: Path) -> Mapping[str, Speech]:
    """The recordings in an RTTM file, or the one in an identification."""
    if path.suffix.lower() == ".json":
        return {path.stem: speech_of(read_identification(path))}
    recordings: dict[str, dict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
    for line in read_lines(path):
        if _OTHER_RECORDS.fullmatch(kind := line.fields[0].upper()):
            continue
        if kind != "SPEAKER" or not 8 <= len(line.fields) <= 10:
            raise line.fault("not RTTM, such as SPEAKER news 1 0.5 2.25 <NA> <NA> Ann <NA> <NA>")
        if line.fields[8:] and line.fields[8].upper() != "<NA>":
            line.number(8, "field after the speaker, whose name can hold no space,")
        start_s = line.number(3, "start")
        spans = _spans(line, start_s, start_s + line.number(4, "duration"))
        recordings[line.fields[1]][line.fields[7]] += spans
    # Someone who found no speech writes an empty file.
    return dict(recordings) or {path.stem: {}}


def read_regions(path: Path) -> dict[str, list[Span]]:
    """From a UEM file."""
    regions = defaultdict(list)
    for line in read_lines(path):
        if len(line.fields) != 4:
            raise line.fault("not UEM, such as news 1 0.0 1800.0")
        regions[line.fields[0]].extend(_spans(line, line.number(2, "start"), line.number(3, "end")))
    return dict(regions)


def _spans(line: Line, start_s: float, end_s: float) -> list[Span]:
    """Empty for a stretch of no length."""
    if not 0 <= start_s <= end_s < 1e9:
        raise line.fault(f"{start_s:g} s to {end_s:g} s is no stretch of a recording")
    start_ms, end_ms = round(start_s * 1000), round(end_s * 1000)
    return [Span(start_ms=start_ms, end_ms=end_ms)] if end_ms > start_ms else []


def _annotation(speech: Speech) -> Any:
    annotation = _core.Annotation()
    for speaker, spans in speech.items():
        for span in bridge_gaps(spans, max_gap_ms=0):  # Nobody talks over themselves.
            annotation[_segment(span), speaker] = speaker
    return annotation


def _segment(span: Span) -> Any:
    return _core.Segment(span.start_ms / 1000, span.end_ms / 1000)
