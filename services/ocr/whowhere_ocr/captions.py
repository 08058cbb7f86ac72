"""Which lines of text are name captions, judged by their words, their neighbours and style."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import exp

from whowhere_core.evidence.text import Caption, ScreenText
from whowhere_core.namelist import NameList
from whowhere_core.names import fold
from whowhere_core.values import Box
from whowhere_ocr.boxes import around
from whowhere_ocr.straps import Strap, parse_strap, role_score
from whowhere_ocr.vocabulary import CREDIT, CREW, VOICE_ONLY

_PRIOR = -2.0
_LEAST_CONFIDENCE = 0.1
_NAME_LIKE = 2.5
_SURE = 2.5
_TOGETHER_MS = 1500
"""Lines of one graphic come or go within this time of each other."""
_STYLE_SAMPLE = 30


@dataclass(slots=True)
class _Candidate:
    line: ScreenText
    strap: Strap
    score: float
    role: str | None
    voice_only: bool


def find_captions(lines: list[ScreenText], names: NameList) -> list[Caption]:
    """Doubtful captions are included, with a low confidence."""
    candidates = list(_Screen(lines, names).candidates())
    captions = []
    for place, candidate in enumerate(candidates):
        nearby = candidates[max(0, place - _STYLE_SAMPLE) : place + _STYLE_SAMPLE]
        confidence = 1 / (1 + exp(-candidate.score - _style_score(candidate, nearby)))
        if confidence >= _LEAST_CONFIDENCE:
            captions.append(
                Caption(
                    **dict(candidate.line),
                    name=candidate.strap.name,
                    role=candidate.role,
                    confidence=round(min(confidence, 0.995), 3),
                    voice_only=candidate.voice_only,
                )
            )
    return captions


class _Screen:
    """Every line of a video, and what was shown with it."""

    def __init__(self, lines: list[ScreenText], names: NameList) -> None:
        self._lines = sorted(lines, key=lambda line: line.start_ms)
        self._parse = cache(lambda text: parse_strap(text, names))

    def candidates(self) -> Iterator[_Candidate]:
        for line, others in self._with_company():
            strap = self._parse(line.text)
            if " " in line.text or (strap and strap.score > 0):
                if strap:
                    yield self._weigh(line, strap, others, line.box.height)
            elif (rest := _second_half(line, others)) and (
                strap := self._parse(f"{line.text} {rest.text}")
            ):
                others.remove(rest)
                stacked = self._weigh(_joined(line, rest), strap, others, line.box.height)
                stacked.score -= 2.5
                yield stacked

    def _with_company(self) -> list[tuple[ScreenText, list[ScreenText]]]:
        """Each line, and those that are up for at least half of its time."""
        every: list[tuple[ScreenText, list[ScreenText]]] = [(line, []) for line in self._lines]
        showing: list[tuple[ScreenText, list[ScreenText]]] = []
        for line, company in every:
            showing = [pair for pair in showing if pair[0].end_ms > line.start_ms]
            for earlier, its_company in showing:
                if 2 * line.overlap_ms(earlier) >= line.duration_ms:
                    company.append(earlier)
                if 2 * line.overlap_ms(earlier) >= earlier.duration_ms:
                    its_company.append(line)
            showing.append((line, company))
        return every

    def _is_name(self, line: ScreenText) -> bool:
        strap = self._parse(line.text)
        return strap is not None and strap.score > _NAME_LIKE

    def _weigh(
        self, line: ScreenText, strap: Strap, others: list[ScreenText], type_size: float
    ) -> _Candidate:
        above, below, before, after = _neighbours(line.box, type_size, others)
        score = _PRIOR + strap.score + _placing_score(line, type_size)
        phone = [other for other in others if _says_voice_only(other, line, type_size)]

        roles = [(role_score(strap.role), strap.role)] if strap.role else []
        for other, handicap in ((below, 0), (after, 0.4), (above, 0.6), (before, 0.8)):
            if other and other not in phone and _could_be_role(other, line, type_size):
                evidence = role_score(other.text)
                if evidence > 1 or (other is below and not self._is_rival(other, line)):
                    roles.append((evidence - handicap, other.text))
        evidence, role = max(roles, key=lambda option: option[0], default=(0, None))
        score += evidence + 2 * bool(phone)

        if any(other and _credits(other, other is above) for other in (above, before)):
            score -= 9
        if above and _is_wrapped(above, line, type_size):
            score -= 7
        if above and self._is_name(above) and above.box.height > 0.8 * type_size:
            score -= 6  # It is that person's firm or town, or both are in a list.
        elif below and self._is_rival(below, line):
            score -= 2.5
        if (crowd := sum(map(self._is_name, others))) > 2:
            score -= min(6, crowd) if evidence < 2 or crowd > 5 else 0
        voice_only = strap.voice_only or bool(phone)
        return _Candidate(line, strap, score, role if evidence > 0 else None, voice_only)

    def _is_rival(self, other: ScreenText, line: ScreenText) -> bool:
        """Another name in the same type."""
        same_case = other.text.isupper() == line.text.isupper()
        return same_case and other.box.height > 0.9 * line.box.height and self._is_name(other)


def _neighbours(box: Box, size: float, others: list[ScreenText]) -> list[ScreenText | None]:
    """The nearest line above, below, to the left and to the right, where one is close."""
    sides: list[list[tuple[float, ScreenText]]] = [[], [], [], []]
    for other in others:
        left, top, right, bottom = other.box
        if box.top < other.box.centre[1] < box.bottom:
            side, gap = (2, box.left - right) if left < box.left else (3, left - box.right)
        elif min(right, box.right) - max(left, box.left) > 0.4 * min(box.width, other.box.width):
            side, gap = (0, box.top - bottom) if top < box.top else (1, top - box.bottom)
        else:
            continue
        if gap < (1.2 if side < 2 else 1.8) * min(size, other.box.height):
            sides[side].append((gap, other))
    return [min(side, key=lambda pair: pair[0])[1] if side else None for side in sides]


def _together(one: ScreenText, other: ScreenText) -> bool:
    return min(abs(one.start_ms - other.start_ms), abs(one.end_ms - other.end_ms)) < _TOGETHER_MS


def _could_be_role(other: ScreenText, line: ScreenText, type_size: float) -> bool:
    """Larger type is a headline, and what stays much longer is the channel's furniture."""
    lingers = other.duration_ms > 3 * line.duration_ms + _TOGETHER_MS
    return other.box.height < 1.25 * type_size and _together(other, line) and not lingers


def _says_voice_only(other: ScreenText, line: ScreenText, type_size: float) -> bool:
    near = abs(other.box.centre[1] - line.box.centre[1]) < 4 * type_size
    return near and len(VOICE_ONLY.sub("", other.text).split()) < min(4, len(other.text.split()))


def _credits(label: ScreenText, is_above: bool) -> bool:
    words = fold(label.text)
    return bool(CREDIT.fullmatch(words) or (is_above and CREW.fullmatch(words)))


def _is_wrapped(above: ScreenText, line: ScreenText, type_size: float) -> bool:
    """Whether the line only ends a sentence that begins above it."""
    words = above.text.split()
    return (
        _aligned(above.box, line.box)
        and 0.85 < above.box.height / type_size < 1.18
        and _together(above, line)
        and len(words) > 2
        and above.text.isupper() == line.text.isupper()
        and (role_score(above.text) <= 1 or len(words) > 4)
    )


def _second_half(line: ScreenText, others: list[ScreenText]) -> ScreenText | None:
    """A family name set on a line of its own, under the given name."""
    above, below, _, _ = _neighbours(line.box, line.box.height, others)
    if not below or " " in below.text or not _together(below, line):
        return None
    if above and " " not in above.text and above.box.height > 0.7 * line.box.height:
        return None  # A column of single words is a title or a list.
    return (
        below
        if _aligned(line.box, below.box) and 0.8 < below.box.height / line.box.height < 2.5
        else None
    )


def _aligned(one: Box, other: Box) -> bool:
    """Flush left, centred or flush right."""
    pairs = (one.left, other.left), (one.centre[0], other.centre[0]), (one.right, other.right)
    return any(abs(ours - theirs) < min(one.height, other.height) / 3 for ours, theirs in pairs)


def _joined(upper: ScreenText, lower: ScreenText) -> ScreenText:
    box = around(upper.box, lower.box)
    return upper.model_copy(update={"text": f"{upper.text} {lower.text}", "box": box})


def _placing_score(line: ScreenText, type_size: float) -> float:
    height = line.box.centre[1]
    score = 0.5 if height > 0.6 else -0.5 if height > 0.2 else -1.5
    # Small print and titles, and text that is gone before anyone could read it.
    return score - 1.5 * (not 0.022 < type_size < 0.16) - 2 * (line.duration_ms < 700)


def _style_score(candidate: _Candidate, nearby: list[_Candidate]) -> float:
    """A programme sets all its names alike, so each sure one vouches for its like."""
    box = candidate.line.box
    alike = {
        other.strap.name: other.role is not None
        for other in nearby
        if other.score > _SURE
        and other.strap.name != candidate.strap.name
        and abs(other.line.box.centre[1] - box.centre[1]) < box.height / 2
        and 0.75 < other.line.box.height / box.height < 1.33
    }
    with_role = sum(alike.values())
    if candidate.role:
        return min(2.5, with_role)
    if with_role >= 3 and with_role > 4 * (len(alike) - with_role):
        return -2  # Here names have a role, and the same strap without one holds other things.
    return min(1.5, (len(alike) - with_role) / 2)
