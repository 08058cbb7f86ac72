"""Speakers for the pieces that are too short, or too much talked over, to be clustered."""

from collections.abc import Sequence

import numpy as np

from whowhere_speech.agglomeration import Labels
from whowhere_speech.gaussians import Doubles
from whowhere_speech.pieces import Piece

_SAME_STRAND, _STRAND_FADES_IN_FRAMES = 0.3, 200
_STRANGER = -0.2


def label_all(pieces: Sequence[Piece], clear_labels: Labels, fit: Doubles) -> Labels:
    """Each piece's speaker, given those of the clear ones.

    `fit` says how each piece sounds like each speaker: about 1 for a second of the same voice,
    and 0 for another's. A piece also leans towards its neighbours in the strand, and away from
    whoever it talks over. If that leaves nobody, it goes to one more speaker.
    """
    starts, ends, strands = np.array([(p.start, p.end, p.strand) for p in pieces]).T
    clear = np.array([piece.clear for piece in pieces])
    labels = np.full(len(pieces), -1)
    labels[clear] = clear_labels
    unclear = np.flatnonzero(~clear).tolist()
    for one in sorted(unclear, key=lambda number: -pieces[number].alone.sum()):
        shared = np.minimum(ends, ends[one]) - np.maximum(starts, starts[one])
        nearness = np.exp(np.minimum(shared, 0) / _STRAND_FADES_IN_FRAMES)
        pull = _SAME_STRAND * nearness * (strands == strands[one])
        pull -= np.maximum(shared, 0) / (ends[one] - starts[one])
        scores = np.append(fit[one], _STRANGER)
        np.add.at(scores, labels[labels >= 0], pull[labels >= 0])
        labels[one] = scores.argmax()
    return labels
