"""The search paper's two ways to compare places, and its fusion of their ranks."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy import sparse

from whowhere_core.places.descriptors import (
    GLOBAL_SIZE,
    VOCABULARY_SIZE,
    unpack_frames,
    unpack_words,
)
from whowhere_core.places.matching import Question, Shelf, fuse_examples
from whowhere_core.values import Floats, unit

_POSTING = np.dtype([("word", "<u2"), ("view", "<u4"), ("count", "<u2")])
_VIEW_COUNT = np.dtype("<u4")
_FRAME = np.dtype([("intra", "<f2"), ("first", "?"), ("vector", "<f2", GLOBAL_SIZE)])
_USUAL_DISTANCE = 1.25
"""Between two places' global descriptors. It serves while only one place is known."""


class WordMatcher:
    """tf-idf bags of words, compared by their L1 distance on the query's words alone."""

    even_odds, spread, same_place, stands_alone = 0.055, 0.006, 0.42, False

    def segment(self, descriptors: Sequence[bytes]) -> bytes:
        """An inverted file for one video: its postings in the order of their words."""
        words, counts = zip(*map(unpack_words, descriptors), strict=True)
        postings = np.zeros(sum(map(len, words)), _POSTING)
        postings["word"], postings["count"] = np.concatenate(words), np.concatenate(counts)
        postings["view"] = np.repeat(np.arange(len(words)), [len(bag) for bag in words])
        in_order = postings[np.argsort(postings["word"], kind="stable")]
        return np.array(len(words), _VIEW_COUNT).tobytes() + in_order.tobytes()

    def similarities(self, question: Question, shelf: Shelf) -> Floats:
        inverted = sparse.vstack([self._inverted(segment) for segment in shelf.segments], "csc")
        idf = np.log((1 + shelf.view_count) / np.maximum(np.diff(inverted.indptr), 1))
        totals = np.maximum(inverted @ idf, 1e-9)
        columns = []
        for words, counts in map(unpack_words, question.examples):
            query = counts * idf[words] / (counts @ idf[words] + 1e-9)
            postings = inverted[:, words].tocoo()
            asked = query[postings.col]
            found = postings.data * idf[words][postings.col] / totals[postings.row]
            # A view without a word is the query's whole weight for it away: 1 over all the words.
            nearer = np.bincount(postings.row, asked - np.abs(asked - found), shelf.view_count)
            columns.append(1 / (1 - nearer + 1e-3) - 1)
        return fuse_examples(np.stack(columns, axis=1).astype(np.float32), question.fusion)

    def widen(self, question: Question, shelf: Shelf) -> list[int]:
        return []

    def summaries(self, descriptors: Sequence[bytes]) -> Floats:
        """The bags, hashed to a few numbers with signs so that unrelated words cancel."""
        hashed = [
            np.bincount(words % 509, np.sqrt(counts) * (words // 509 % 2 * 2 - 1), 509)
            for words, counts in map(unpack_words, descriptors)
        ]
        return unit(np.array(hashed, np.float32))

    @staticmethod
    def _inverted(segment: bytes) -> "sparse.csc_array[np.float32]":
        view_count = int(np.frombuffer(segment, _VIEW_COUNT, 1)[0])
        postings = np.frombuffer(segment, _POSTING, offset=_VIEW_COUNT.itemsize)
        starts = np.searchsorted(postings["word"], np.arange(VOCABULARY_SIZE + 1))
        columns = (postings["count"].astype(np.float32), postings["view"].astype(np.int32), starts)
        return sparse.csc_array(columns, shape=(view_count, VOCABULARY_SIZE))


class GlobalMatcher:
    """Equation 1: a shot's distance, between its own frames' and that from place to place."""

    even_odds, spread, same_place, stands_alone = 0.22, 0.04, 0.75, False

    def segment(self, descriptors: Sequence[bytes]) -> bytes:
        rows = []
        for vectors in map(unpack_frames, descriptors):
            frames = np.zeros(len(vectors), _FRAME)
            pairs = _distances(vectors, vectors)[np.triu_indices(len(vectors), 1)]
            frames["vector"], frames["intra"] = vectors, pairs.min() if len(pairs) else 0
            frames["first"][0] = True
            rows.append(frames.tobytes())
        return b"".join(rows)

    def similarities(self, question: Question, shelf: Shelf) -> Floats:
        examples = unpack_frames(b"".join(question.examples))
        places = [examples, *(unpack_frames(b"".join(it)) for it in question.other_places if it)]
        between = [_distances(one, other).mean() for one, other in combinations(places, 2)]
        inter = np.mean(between) if between else _USUAL_DISTANCE
        found = []
        for segment in shelf.segments:
            frames = np.frombuffer(segment, _FRAME)
            starts = np.flatnonzero(frames["first"])
            distances = _distances(frames["vector"].astype(np.float32), examples)
            intra = frames["intra"][starts, None].astype(np.float32)
            nearest = np.minimum.reduceat(distances, starts)
            found.append(1 - np.clip((nearest - intra) / np.maximum(inter - intra, 1e-3), 0, 1))
        return fuse_examples(np.concatenate(found).astype(np.float32), question.fusion)

    def widen(self, question: Question, shelf: Shelf) -> list[int]:
        return []

    def summaries(self, descriptors: Sequence[bytes]) -> Floats:
        return unit(np.array([unpack_frames(it).mean(axis=0) for it in descriptors]))


def _distances(vectors: Floats, others: Floats) -> Floats:
    distances: Floats = np.sqrt(np.maximum(0, 2 - 2 * vectors @ others.T))
    return distances
