"""Speakers told apart with no voice model: BIC, cross-likelihood ratio, then Viterbi decoding."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from whowhere_speech.agglomeration import Labels, agglomerate, regroup, totals
from whowhere_speech.gaussians import Doubles, bic_distance, moments
from whowhere_speech.mixture import Mixture, gains
from whowhere_speech.pieces import Piece, Segmenter, sections_of_pieces
from whowhere_speech.spectra import Block, cepstra
from whowhere_speech.turns import Section, Stretch
from whowhere_speech.unclear import label_all

_CEPSTRA = 20
_BIC_WEIGHT, _DRIFT_NATS = 1.4, 0.6
_STEP = 10
"""Frames that change speaker together."""
_CHANGE_NATS = 100
_SAME_VOICE_NATS = 200
"""Roughly what a second of speech gains under its own speaker's model."""


class GaussianDiarizer:
    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self.tag = f"{segmenter.tag}+gmm/1"

    def sections(self, blocks: Iterable[Block]) -> Iterator[Section]:
        return map(self._label, sections_of_pieces(blocks, self._segmenter))

    def affinity(self, one: Doubles, others: Doubles) -> Doubles:
        return 1 - bic_distance(one, others, weight=_BIC_WEIGHT, drift=_DRIFT_NATS)

    def _label(self, pieces: list[Piece]) -> Section:
        clear = np.array([piece.clear for piece in pieces])
        frames = [cepstra(piece.voice, _CEPSTRA) for piece in pieces]
        mixture = Mixture(np.concatenate(frames))
        statistics = np.array([mixture.statistics(part) for part in frames])
        heard, gaussians = statistics[clear], np.array([moments(part) for part in frames])[clear]

        labels = agglomerate(gaussians, lambda one, others: 1 - bic_distance(one, others))
        labels = regroup(heard, labels, mixture.cross_likelihood_ratio)
        labels = _reassign(heard, labels, mixture)
        # The ratio compares with the mixture, so it cannot join up a voice that fills the section.
        labels = _reassign(heard, regroup(gaussians, labels, self.affinity), mixture)

        speakers = totals(heard, labels)
        fit = gains(statistics, mixture.adapted(speakers))
        # Only the differences between speakers mean anything, for the same reason.
        fit -= fit.max(axis=1, keepdims=True, initial=-np.inf)
        all_labels = label_all(pieces, labels, fit / _SAME_VOICE_NATS)
        stretches = list(_resegment(pieces, all_labels, statistics, speakers, mixture))
        left = {stretch.speaker for stretch in stretches}
        voices = {n: voice for n, voice in enumerate(totals(gaussians, labels)) if n in left}
        return Section(stretches, voices)


def _reassign(statistics: Doubles, labels: Labels, mixture: Mixture) -> Labels:
    """Move each piece to the speaker who explains it best, its own being modelled without it."""
    if not len(labels):
        return labels
    speakers = totals(statistics, labels)
    fit = gains(statistics, mixture.adapted(speakers))
    own = mixture.adapted(speakers[labels] - statistics)
    fit[np.arange(len(labels)), labels] = (statistics * own).sum(axis=(1, 2))
    return np.unique(fit.argmax(axis=1), return_inverse=True)[1]


def _resegment(
    pieces: Sequence[Piece],
    labels: Labels,
    statistics: Doubles,
    speakers: Doubles,
    mixture: Mixture,
) -> Iterator[Stretch]:
    """Move the changes of speaker inside unbroken speech to where the models put them."""
    models = mixture.adapted(speakers)
    chains: list[list[int]] = []
    for number, piece in enumerate(pieces):
        if not (piece.clear and piece.alone.mean() > 0.8):
            yield Stretch(piece.start, piece.end, int(labels[number]))
        elif chains and pieces[chains[-1][-1]].end == piece.start:
            chains[-1].append(number)
        else:
            chains.append([number])
    for chain in chains:
        edges: list[int] = []
        fits = []
        for number in chain:
            piece, label = pieces[number], labels[number]
            whole = len(piece.bands) // _STEP * _STEP
            frames = cepstra(piece.bands[:whole], _CEPSTRA).reshape(-1, _STEP, _CEPSTRA)
            steps = mixture.statistics(frames)
            fit = gains(steps, models)
            fit[:, label] = gains(steps, mixture.adapted(speakers[label] - statistics[number]))
            fits.append(fit)
            edges += range(piece.start, piece.start + whole, _STEP)
        edges.append(pieces[chain[-1]].end)
        at = 0
        for speaker, same in groupby(viterbi(np.concatenate(fits), _CHANGE_NATS)):
            start, at = edges[at], at + len(list(same))
            yield Stretch(start, edges[at], speaker)


def viterbi(fit: Doubles, change_cost: float) -> list[int]:
    """The state at each step that gives the greatest total fit, less the cost of each change."""
    best = np.empty_like(fit)
    best[0] = fit[0]
    for step in range(1, len(fit)):
        best[step] = fit[step] + np.maximum(best[step - 1], best[step - 1].max() - change_cost)
    path = [int(best[-1].argmax())]
    for before in best[-2::-1]:
        stays = before[path[-1]] >= before.max() - change_cost
        path.append(path[-1] if stays else int(before.argmax()))
    return path[::-1]
