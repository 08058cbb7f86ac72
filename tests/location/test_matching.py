from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.archive.places.sets import regions, vectors
from whowhere_core.evidence.places import Method
from whowhere_core.places import descriptors
from whowhere_core.places.fusion import fuse_ranks
from whowhere_core.places.matching import Question, Shelf
from whowhere_core.places.results import compete
from whowhere_core.places.scenes import SHOT, in_context
from whowhere_core.places.views import MATCHERS


def shelve(matcher, *videos, reads=None):
    views = [view for video in videos for view in video]

    def read(numbers):
        if reads is not None:
            reads.extend(numbers)
        return [views[number] for number in numbers]

    return Shelf([matcher.segment(video) for video in videos], len(views), read)


def test_four_bits_keep_a_regions_direction():
    original = vectors(0, 15)
    restored, weights, _ = descriptors.unpack_regions(
        [descriptors.pack_regions(original, np.arange(1, 16))]
    )

    assert (original * restored).sum(axis=1).min() > 0.96
    assert weights.sum() == pytest.approx(1)


def test_a_place_with_more_shots_than_are_checked_is_still_found_whole():
    matcher, reads = replace(MATCHERS[Method.REGIONS], most_checked=300), []
    rooms = np.array([1 if n % 3 == 0 else 2 + n % 40 for n in range(1500)])
    views = [regions(int(room), n) for n, room in enumerate(rooms)]
    found = matcher.similarities(
        Question([regions(1, 9999)]), shelve(matcher, views[:700], views[700:], reads=reads)
    )

    assert len(reads) <= 300
    assert np.array_equal(found > matcher.even_odds, rooms == 1)


def test_widening_lifts_a_view_that_only_a_match_resembles_but_not_far():
    matcher = MATCHERS[Method.REGIONS]
    example, other = regions(1, 0), regions(2, 0)
    bridge = regions(1, 1)[: 10 * 257] + regions(2, 1)[10 * 257 :]
    shelf = shelve(matcher, [bridge, other, regions(3, 0)])
    widening = matcher.widen(Question([example]), shelf)

    plain = matcher.similarities(Question([example]), shelf)
    widened = matcher.similarities(Question([example], widening=shelf.descriptors(widening)), shelf)
    assert widening == [0]
    assert ((widened - plain) / matcher.spread)[1:] == pytest.approx([1.2, 0], abs=0.1)


bags = st.lists(st.integers(0, 12) | st.just(65535), max_size=20)


@given(st.lists(bags, min_size=2, max_size=6), bags.filter(len))
def test_the_inverted_file_gives_the_l1_distance_on_the_querys_words(shots, query):
    matcher = MATCHERS[Method.WORDS]
    packed = [descriptors.pack_words(np.array(bag, int)) for bag in [*shots, query]]
    found = matcher.similarities(Question(packed[-1:]), shelve(matcher, packed[:1], packed[1:-1]))

    counts = np.array(
        [np.bincount(np.minimum(bag, 13).astype(int), minlength=14) for bag in [*shots, query]]
    )
    weighted = counts * np.log((1 + len(shots)) / np.maximum((counts[:-1] > 0).sum(axis=0), 1))
    weighted /= np.maximum(weighted.sum(axis=1, keepdims=True), 1e-9)
    distances = np.abs(weighted[:-1] - weighted[-1])[:, counts[-1] > 0].sum(axis=1)
    assert 1 / (found + 1) - 1e-3 == pytest.approx(distances, rel=1e-3, abs=1e-4)


def test_equation_1_scales_a_distance_between_the_shots_own_and_that_between_places():
    def frames(*degrees):
        angles = np.radians(degrees)
        plane = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        return descriptors.pack_frames(np.pad(plane, ((0, 0), (0, 382))))

    def chord(degrees):
        return 2 * np.sin(np.radians(degrees) / 2)

    matcher = MATCHERS[Method.GLOBAL]
    shelf = shelve(matcher, [frames(40, 50, 80), frames(0), frames(120)])
    found = matcher.similarities(Question([frames(0)], [[frames(90)]]), shelf)

    expected = 1 - (chord(40) - chord(10)) / (chord(90) - chord(10))
    assert found == pytest.approx([expected, 1, 0], abs=0.02)


@pytest.mark.parametrize(
    ("context", "expected"),
    [("none", [1, 5, 3]), ("thread_mean", [2, 5, 2]), ("thread_max", [3, 5, 3])],
)
def test_a_thread_shares_its_mean_or_its_best(context, expected):
    layout = np.zeros(3, SHOT)
    layout["view"], layout["thread"], layout["clarity"] = [0, 1, 2], [0, 1, 0], 1

    assert in_context(layout, np.array([1, 5, 3], np.float32), context).tolist() == expected


def test_rank_fusion_orders_by_weighted_ranks_on_the_first_scale():
    first, second = np.array([9, 5, 1], np.float32), np.array([0.1, 0.3, 0.2], np.float32)

    assert fuse_ranks(first, second, 1).tolist() == [9, 5, 1]
    assert fuse_ranks(first, second, 0.5).tolist() == [5, 9, 1]
    assert fuse_ranks(first, second, 0).tolist() == [1, 9, 5]


@given(st.lists(st.floats(-60, 60), min_size=1, max_size=20))
def test_a_shots_places_share_at_most_one_in_the_order_of_their_strengths(strengths):
    shares = compete(np.sort(np.array(strengths, np.float32))[:, None])[:, 0]

    assert shares.sum() <= 1.0001
    assert (np.diff(shares) >= -1e-6).all()
