"""Making one line of the pieces that a flash, a shimmer or a slow drift leaves of it."""

from whowhere_core.evidence.text import ScreenText
from whowhere_core.names import fold

_LONGEST_BREAK_MS = 1000


def mended(lines: list[ScreenText]) -> list[ScreenText]:
    """In order of time, and then of reading."""
    done: list[ScreenText] = []
    recent: list[ScreenText] = []
    for line in sorted(lines, key=lambda line: line.start_ms):
        done += [old for old in recent if old.end_ms + _LONGEST_BREAK_MS < line.start_ms]
        recent = [old for old in recent if old.end_ms + _LONGEST_BREAK_MS >= line.start_ms]
        for old in [old for old in recent if _are_one(old, line)]:
            recent.remove(old)
            start_ms, end_ms = min(old.start_ms, line.start_ms), max(old.end_ms, line.end_ms)
            fuller = max(old, line, key=lambda piece: (len(piece.text), piece.duration_ms))
            line = fuller.model_copy(update={"start_ms": start_ms, "end_ms": end_ms})
        recent.append(line)
    return sorted(done + recent, key=lambda line: (line.start_ms, line.box.top, line.box.left))


def _are_one(one: ScreenText, other: ScreenText) -> bool:
    if one.box.shared_area(other.box) < 0.6 * min(one.box.area, other.box.area):
        return False
    part, whole = sorted((one, other), key=lambda line: len(line.text))
    letters, all_letters = (fold(line.text).replace(" ", "") for line in (part, whole))
    # A name that gives way to a headline about that person must not take the headline's text.
    is_passing = part.duration_ms < _LONGEST_BREAK_MS or part.overlap_ms(whole) > 0
    return letters == all_letters or (is_passing and letters in all_letters)
