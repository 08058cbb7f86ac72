from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.speech.sounds import conversation, noise, pattern
from tests.support import require
from whowhere.demo.cast import COLLINS, EINSTEIN
from whowhere_core.models.catalogue import CAMPLUS, SEGMENTATION
from whowhere_core.models.files import fetch
from whowhere_core.models.session import Session
from whowhere_core.values import unit
from whowhere_speech.agglomeration import agglomerate
from whowhere_speech.classic import viterbi
from whowhere_speech.gaussians import bic_distance, moments
from whowhere_speech.graphs import rewritten
from whowhere_speech.pieces import Piece, sections_of_pieces
from whowhere_speech.spectra import read_blocks
from whowhere_speech.turns import Section, Stretch, find_turns
from whowhere_speech.unclear import label_all


class GivenActivity:
    def __init__(self, activity):
        self.activity = lambda block: activity


class GivenSections:
    def __init__(self, *sections):
        self.sections = lambda blocks: iter(sections)

    def affinity(self, one, others):
        return others @ one - 0.5


@given(arrays(float, (5, 3), elements=st.integers(-9, 9)), st.integers(0, 12))
def test_viterbi_finds_the_best_path(fit, cost):
    def worth(path):
        return fit[range(5), path].sum() - cost * sum(a != b for a, b in pairwise(path))

    assert worth(viterbi(fit, cost)) == max(map(worth, product(range(3), repeat=5)))


@given(st.lists(st.integers(0, 4), max_size=30))
def test_agglomeration_recovers_well_parted_groups(groups):
    statistics = np.array([(10 * group + n % 3, 1) for n, group in enumerate(groups)], float)

    labels = agglomerate(statistics, lambda a, b: 4 - abs(a[0] / a[1] - b[:, 0] / b[:, 1]))

    assert pattern(labels) == pattern(groups)


def test_with_drift_a_long_stretch_of_one_voice_is_not_two_voices():
    one, later, other = np.random.default_rng(0).normal(size=(3, 50_000, 5))
    one, later, other = moments(one), moments(later + 0.1), moments(other + 1)

    assert bic_distance(one, later) > 1
    assert bic_distance(one, later, drift=0.6) < 1 < bic_distance(one, other, drift=0.6)


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 80), st.integers(1, 90)), max_size=5))
def test_pieces_are_short_and_cover_the_speech_exactly(talk):
    [block] = read_blocks([noise(9, 0.1)])
    activity = np.zeros((900, 2), bool)
    for strand, start, length in talk:
        activity[10 * start : 10 * (start + length), strand] = True

    covered = np.zeros((900, 2), int)
    for section in sections_of_pieces([block], GivenActivity(activity)):
        for piece in section:
            covered[piece.start : piece.end, piece.strand] += 1
            assert len(piece.bands) <= 250

    assert (covered == activity).all()


def test_a_change_of_voice_that_the_segmenter_missed_is_cut():
    sound, _ = conversation([COLLINS, EINSTEIN], [1.7, 2.3])

    [pieces] = sections_of_pieces(read_blocks([sound]), GivenActivity(np.ones((400, 1), bool)))

    assert pieces[0].end == pytest.approx(170, abs=10)


@pytest.mark.parametrize("speakers", [1, 2])
def test_a_word_over_someone_is_not_theirs_though_it_sounds_like_them(speakers):
    def piece(start, frames, strand, alone):
        return Piece(start, strand, np.zeros((frames, 80)), np.full(frames, alone))

    pieces = [piece(0, 200, 0, True), piece(50, 30, 1, False), piece(900, 200, 2, True)]
    fit = np.tile([0.2, 0.0][:speakers], (3, 1))

    assert label_all(pieces, np.array([0, speakers - 1]), fit)[1] == 1


def test_sections_share_their_speakers_and_short_pauses_stay_inside_a_turn():
    ann, bob, cy = np.eye(3)
    diarizer = GivenSections(
        Section([Stretch(0, 100, 0, ann), Stretch(100, 200, 1, bob)], {0: ann, 1: bob}),
        Section([], {}),
        Section(
            [Stretch(230, 300, 0), Stretch(300, 400, 1), Stretch(400, 500, 2)],
            {0: bob, 1: cy, 2: ann},
        ),
    )

    turns = find_turns(diarizer, [])

    assert [(turn.start_ms, turn.end_ms, turn.speaker) for turn in turns] == [
        (0, 1000, "s1"),
        (1000, 3000, "s2"),
        (3000, 4000, "s3"),
        (4000, 5000, "s1"),
    ]
    assert turns[1].embedding.tolist() == [0, 1, 0]


@pytest.mark.parametrize("model", [CAMPLUS, SEGMENTATION], ids=lambda model: model.title)
def test_eight_bit_weights_give_nearly_the_same_answers(model, tmp_path):
    require(model)
    [block] = read_blocks([conversation([COLLINS, EINSTEIN], [1.5, 1.5])[0]])
    heard = block.bands - block.bands.mean(axis=0) if model is CAMPLUS else block.sound[None]
    answers = []
    for quantise in (False, True):
        path = tmp_path / f"{quantise}.onnx"
        path.write_bytes(rewritten(fetch(model), quantise=quantise))
        answers.append(unit(Session(path).run(heard[None])[0].ravel()))

    assert 0.98 < answers[0] @ answers[1] < 1
