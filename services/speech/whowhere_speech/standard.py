"""Speakers told apart by their voice embeddings."""

from collections.abc import Iterable, Iterator

import numpy as np

from whowhere_speech.agglomeration import agglomerate, regroup, totals
from whowhere_speech.campplus import LONGEST_FRAMES, VoiceEmbedder
from whowhere_speech.gaussians import Doubles
from whowhere_speech.pieces import Piece, Segmenter, sections_of_pieces
from whowhere_speech.spectra import FRAME_MS, Block
from whowhere_speech.turns import Section, Stretch
from whowhere_speech.unclear import label_all

_HALF_NOISE_S = 1.2
"""Two embeddings of one voice, each from this much speech, have a cosine of about a half."""
_SAME_VOICE = 0.62
_OWN_SPEAKER_S = 3.0


class EmbeddingDiarizer:
    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._embedder = VoiceEmbedder()
        self.tag = f"{segmenter.tag}+campplus/1"

    def sections(self, blocks: Iterable[Block]) -> Iterator[Section]:
        return map(self._label, sections_of_pieces(blocks, self._segmenter))

    def affinity(self, one: Doubles, others: Doubles) -> Doubles:
        """Lenient to a cluster of under three seconds: it is mostly a laugh or a poor embedding."""
        seconds = np.minimum(one[-1], others[:, -1])
        needed: Doubles = _SAME_VOICE * np.minimum(1, seconds / _OWN_SPEAKER_S)
        return _similarity(one, others) - needed

    def _label(self, pieces: list[Piece]) -> Section:
        clear = np.array([piece.clear for piece in pieces])
        frames = np.array([piece.alone.sum() for piece in pieces]).clip(10, LONGEST_FRAMES)
        seconds = frames[:, None] * FRAME_MS / 1000
        # A short piece's embedding is mostly noise, which shrinks its cosine with every other.
        # Stretching it by as much lets one threshold serve pieces of every length.
        stretch = np.sqrt(1 + _HALF_NOISE_S / seconds)
        vectors = self._embedder.embed([piece.voice for piece in pieces]) * stretch * seconds
        statistics = np.hstack([vectors, seconds])

        heard = statistics[clear]
        labels = agglomerate(heard, lambda one, others: _similarity(one, others) - _SAME_VOICE)
        labels = regroup(heard, labels, self.affinity)
        voices = totals(heard, labels)
        labels = label_all(pieces, labels, vectors @ (voices[:, :-1] / voices[:, -1:]).T)
        stretches = [
            Stretch(p.start, p.end, int(label), vector.astype(np.float32) if p.clear else None)
            for p, label, vector in zip(pieces, labels, vectors, strict=True)
        ]
        return Section(stretches, dict(enumerate(voices)))


def _similarity(one: Doubles, others: Doubles) -> Doubles:
    """The mean over all pairs of their pieces: about 1 for one voice and 0 for two."""
    return np.asarray(others[:, :-1] @ one[:-1] / (others[:, -1] * one[-1]))
