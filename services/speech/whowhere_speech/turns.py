"""From each section's speakers to the whole recording's turns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from whowhere_core.evidence.speech import SpeechTurn
from whowhere_core.values import Floats, unit
from whowhere_speech.gaussians import Doubles
from whowhere_speech.spectra import FRAME_MS, Block

_LONGEST_PAUSE = 50
_REMEMBERED_SPEAKERS = 500


@dataclass(frozen=True, slots=True)
class Stretch:
    """One speaker, from frame `start` to frame `end`."""

    start: int
    end: int
    speaker: int
    voice: Floats | None = None
    """An embedding whose length is the weight of its evidence."""


@dataclass(frozen=True, slots=True)
class Section:
    stretches: list[Stretch]
    voices: dict[int, Doubles]
    """Statistics that add up, for each speaker who was heard well enough to be known again."""


class Diarizer(Protocol):
    tag: str

    def sections(self, blocks: Iterable[Block]) -> Iterator[Section]:
        """Who speaks when, in parts of bounded size that each number their own speakers."""

    def affinity(self, one: Doubles, others: Doubles) -> Doubles:
        """Compares the `voices` of different sections. Above zero means the same speaker."""


def find_turns(diarizer: Diarizer, blocks: Iterable[Block]) -> list[SpeechTurn]:
    names: dict[int, str] = {}
    return [
        SpeechTurn(
            id=str(number),
            start_ms=turn.start * FRAME_MS,
            end_ms=turn.end * FRAME_MS,
            speaker=names.setdefault(turn.speaker, f"s{len(names) + 1}"),
            embedding=None if turn.voice is None else unit(turn.voice),
        )
        for number, turn in enumerate(_joined(_linked(diarizer, blocks)), 1)
    ]


def _linked(diarizer: Diarizer, blocks: Iterable[Block]) -> Iterator[Stretch]:
    """Stretches in order of time, with one number for a speaker in all sections."""
    known: dict[int, Doubles] = {}  # The most recently heard last.
    first_free = 0
    for section in diarizer.sections(blocks):
        numbers = {part.speaker: first_free + part.speaker for part in section.stretches}
        first_free = max(numbers.values(), default=first_free) + 1
        if known:
            earlier, statistics = list(known), np.array(list(known.values()))
            for speaker, voice in section.voices.items():
                affinity = diarizer.affinity(voice, statistics)
                if affinity.max() > 0:
                    numbers[speaker] = earlier[affinity.argmax()]
        for speaker, voice in section.voices.items():
            known[numbers[speaker]] = known.pop(numbers[speaker], 0) + voice
        known = dict(list(known.items())[-_REMEMBERED_SPEAKERS:])
        for stretch in sorted(section.stretches, key=lambda stretch: stretch.start):
            yield replace(stretch, speaker=numbers[stretch.speaker])


def _joined(stretches: Iterable[Stretch]) -> list[Stretch]:
    turns: list[Stretch] = []
    latest: dict[int, int] = {}
    for stretch in stretches:
        at = latest.get(stretch.speaker)
        if at is None or stretch.start - turns[at].end > _LONGEST_PAUSE:
            latest[stretch.speaker] = len(turns)
            turns.append(stretch)
        else:
            voices = [part.voice for part in (turns[at], stretch) if part.voice is not None]
            voice = np.sum(voices, axis=0) if voices else None
            turns[at] = replace(turns[at], end=max(turns[at].end, stretch.end), voice=voice)
    return turns
