"""Naming with no faces to go by: captions name voices, and editing habits say who is on screen.

The weights are rounded from a logistic regression on MediaEval 2015's French broadcasts.
"""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from whowhere_clustering.captions import Claim
from whowhere_clustering.cast import Member
from whowhere_clustering.naming import LEAST_CONFIDENCE, Naming, Vote, join_misreadings
from whowhere_clustering.odds import probability
from whowhere_clustering.spellings import Name
from whowhere_core.evidence.document import Evidence
from whowhere_core.evidence.faces import Shot
from whowhere_core.evidence.speech import SpeechTurn
from whowhere_core.evidence.text import Caption
from whowhere_core.names import fold
from whowhere_core.time import Span, Timeline

_NOBODY = 0.3
_SPLIT_VOICE, _SPLIT_VOICE_MS = 0.03, 40_000
"""A voice near a caption may be its owner's under another label, less so as time passes."""
_MERGED_VOICES_MS = 200_000
"""A label with two names may be two people, and the nearer caption is the likelier."""


@dataclass(frozen=True, slots=True)
class _Candidate:
    """Someone who may be speaking a turn: a name, or only the turn's label."""

    who: Name | str
    chance: float
    says_own_name: bool = False


class Unseen:
    def __init__(self, evidence: Evidence, claims: list[tuple[Name, Claim]]) -> None:
        self._turns = Timeline(evidence.speech_turns or ())
        self._mentions = Timeline(evidence.mentions or ())
        self._spoken_ms: Counter[str] = Counter()
        for turn in self._turns:
            self._spoken_ms[turn.speaker] += turn.duration_ms
        self._votes = join_misreadings(
            Vote(name, claim.caption, claim.speakers)
            for name, claim in claims
            if claim.caption.confidence >= LEAST_CONFIDENCE
        )
        self._name_of = {id(v.caption): name for name, votes in self._votes.items() for v in votes}
        self._captions = Timeline(vote.caption for votes in self._votes.values() for vote in votes)
        self._by_label: dict[str, list[tuple[Caption, float]]] = defaultdict(list)
        for vote in (vote for votes in self._votes.values() for vote in votes):
            for speaker, share in vote.people.items():
                self._by_label[speaker].append((vote.caption, share))
        self._candidates = {turn.id: self._who_speaks(turn) for turn in self._turns}

    def cast(self, shots: list[Shot]) -> list[Member]:
        """Everyone captioned, and each voice that no name fits."""
        members: dict[Name | str, Member] = defaultdict(Member)
        surest: dict[Name | str, float] = defaultdict(float)
        for turn in self._turns:
            best = max(self._candidates[turn.id], key=lambda candidate: candidate.chance)
            who = best.who if best.chance >= LEAST_CONFIDENCE else turn.speaker
            members[who].turns.append(turn)
            surest[who] = max(surest[who], best.chance)
        for name, votes in self._votes.items():
            is_name = max(vote.caption.confidence for vote in votes)
            captions = [vote.caption for vote in votes]
            members[name].naming = Naming(
                name, is_name * surest.get(name, LEAST_CONFIDENCE), captions
            )
        for at, shot in enumerate(shots):
            for who, chance in self._seen_speaking(shot).items():
                if who in members:
                    members[who].sound_bites[at] = chance
        return list(members.values())

    def _is_said(self, name: Name, turn: Span) -> bool:
        return any(fold(said.name) == fold(name.text) for said in self._mentions.during(turn))

    def _who_speaks(self, turn: SpeechTurn) -> list[_Candidate]:
        weights: dict[Name, float] = defaultdict(float)
        for caption in self._captions.during(turn.widened(3 * _SPLIT_VOICE_MS)):
            name, gap_ms = self._name_of[id(caption)], turn.gap_ms(caption)
            weights[name] = max(weights[name], _SPLIT_VOICE * math.exp(-gap_ms / _SPLIT_VOICE_MS))
        for caption, share in self._by_label[turn.speaker]:
            nearness = math.exp(-turn.gap_ms(caption) / _MERGED_VOICES_MS)
            weight = share * (0.2 + nearness + 3 * (turn.overlap_ms(caption) > 0))
            weights[self._name_of[id(caption)]] += weight
        total = sum(weights.values()) + _NOBODY
        named = [
            _Candidate(name, w / total, self._is_said(name, turn)) for name, w in weights.items()
        ]
        return [*named, _Candidate(turn.speaker, _NOBODY / total)]

    def _seen_speaking(self, shot: Span) -> dict[Name | str, float]:
        heard: dict[Name | str, list[tuple[SpeechTurn, _Candidate]]] = defaultdict(list)
        for turn in self._turns.during(shot):
            for candidate in self._candidates[turn.id]:
                heard[candidate.who].append((turn, candidate))
        shown = {
            self._name_of[id(c)] for c in self._captions.during(shot) if c.overlap_ms(shot) > 300
        }
        chances: dict[Name | str, float] = dict.fromkeys(shown, 0.05)
        for who, parts in heard.items():
            turn, best = max(
                parts, key=lambda part: part[1].chance * min(1500, part[0].overlap_ms(shot))
            )
            heard_ms = sum(t.overlap_ms(shot) for t, c in parts if c.chance >= best.chance / 2)
            votes = self._votes[who] if isinstance(who, Name) else []
            first_caption_ms = min((vote.caption.start_ms for vote in votes), default=0)
            chances[who] = probability(
                -5.0
                + 3.9 * best.chance
                + 0.35 * math.log(best.chance)
                + 2.0 * min(1, heard_ms / 3000)
                + 2.8 * (who in shown)
                - 2.0 * bool(shown - {who})
                - 1.6 * (shot.end_ms < first_caption_ms)  # People are captioned when first seen.
                - 1.7 * best.says_own_name
                + 0.4 * (abs(shot.start_ms - turn.start_ms) < 2500)  # Directors cut to who starts.
                + 0.2 * math.log1p(self._spoken_ms[turn.speaker] / 1000)
            )
        return chances
