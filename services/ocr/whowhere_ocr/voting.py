"""Several readings of one line, merged in a confusion network."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from rapidfuzz.distance import Levenshtein

_UNSEEN = 0.6
"""The vote of a reading that has nothing where another has a character."""


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    certainties: tuple[float, ...]
    """One for each character."""

    @classmethod
    def of(cls, characters: Iterable[tuple[str, float]]) -> Self:
        """Empty characters and needless spaces are left out."""
        kept: list[tuple[str, float]] = []
        for characters_read, certainty in characters:
            for character in characters_read:
                if not character.isspace():
                    kept.append((character, certainty))
                elif kept and kept[-1][0] != " ":
                    kept.append((" ", certainty))
        text = "".join(character for character, _ in kept).rstrip()
        return cls(text, tuple(certainty for _, certainty in kept[: len(text)]))

    @property
    def certainty(self) -> float:
        return sum(self.certainties) / max(1, len(self.certainties))


def vote(readings: Sequence[Reading]) -> Reading:
    """Align every reading with the surest one, and take the likeliest character at each place."""
    pivot = max(readings, key=lambda reading: sum(reading.certainties) * reading.certainty)
    # An engine that lacks the script reads something else altogether.
    readings = [
        reading
        for reading in readings
        if Levenshtein.normalized_similarity(reading.text, pivot.text) >= 0.5
    ]
    # Odd slots hold the pivot's characters, and even ones what others put between them.
    slots: list[dict[str, list[float]]] = [
        defaultdict(list) for _ in range(2 * len(pivot.text) + 1)
    ]
    for reading in readings:
        for step in Levenshtein.opcodes(pivot.text, reading.text):
            first, last = step.dest_start, step.dest_end
            if step.tag == "insert":
                added = reading.text[first:last]
                slots[2 * step.src_start][added].append(reading.certainties[first])
            elif step.tag != "delete":
                for place, own in enumerate(range(first, last), step.src_start):
                    slots[2 * place + 1][reading.text[own]].append(reading.certainties[own])
    return Reading.of(_winner(slot, len(readings)) for slot in slots if slot)


def _winner(slot: dict[str, list[float]], voters: int) -> tuple[str, float]:
    def weight(character: str) -> float:
        # Spaces and accents are dropped far more often than they are imagined.
        easily_lost = character == " " or "À" <= character <= "ɏ"
        return sum(slot[character]) * (2 if easily_lost else 1)

    best = max(slot, key=weight)
    if weight(best) < _UNSEEN * (voters - sum(map(len, slot.values()))):
        return "", 0
    return best, max(slot[best])
