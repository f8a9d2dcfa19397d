"""Measures of how much a message resembles each target, a scenario or an L3 rule.

Those with `held_out` also score each passage as if it were absent.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, zip_longest

import numpy as np
from numpy.typing import NDArray

from charter_client.embeddings import MAX_CHARS, Vectors
from charter_client.keywords import rarity, terms
from charter_client.passages import TEXT, Passage

Scores = NDArray[np.floating]
Rows = NDArray[np.intp]

UNKNOWN_GROWTH = 0.25
MAX_CONTRASTED = 2_000


def _cosine_without(overlap: Scores, square: Scores) -> Scores:
    """The cosine of a unit vector with a sum that holds it, once it is taken out of the sum."""
    return (overlap - 1) / np.sqrt(np.maximum(square - 2 * overlap + 1, 1e-4))


class Words:
    """Cosine with the centre of each target's passages, as TF-IDF vectors."""

    def __init__(self, passages: Sequence[Passage], size: int) -> None:
        documents = [terms(passage.text) for passage in passages]
        holders = Counter(chain.from_iterable(map(set, documents)))
        self._idf = {term: rarity(count, len(documents)) for term, count in holders.items()}
        self._unseen = rarity(0, len(documents))
        self._size = size
        vectors = [self._vector(document) for document in documents]
        sums: list[defaultdict[str, float]] = [defaultdict(float) for _ in range(size)]
        for passage, vector in zip(passages, vectors, strict=True):
            for term, value in vector.items():
                sums[passage.target][term] += value * passage.weight
        lengths = [math.hypot(*total.values()) for total in sums]
        postings = defaultdict(list)
        for row, total in enumerate(sums):
            for term, value in total.items():
                postings[term].append((row, value / lengths[row]))
        self._postings = {
            term: tuple(map(np.array, zip(*pairs, strict=True))) for term, pairs in postings.items()
        }
        overlaps = [
            sum(value * sums[passage.target][term] for term, value in vector.items()) or 1
            for passage, vector in zip(passages, vectors, strict=True)
        ]
        squares = [lengths[passage.target] ** 2 for passage in passages]
        self.held_out = _cosine_without(np.array(overlaps), np.array(squares))

    def _vector(self, document: Iterable[str]) -> dict[str, float]:
        distinct = dict.fromkeys(document)
        weights = {term: self._idf[term] for term in distinct if term in self._idf}
        # Unknown words hint at another topic, but a long message has many whatever its topic.
        unknown = self._unseen * (len(distinct) - len(weights)) ** UNKNOWN_GROWTH
        length = math.hypot(*weights.values(), unknown)
        return {term: weight / length for term, weight in weights.items()}

    def scores(self, message: str) -> Scores:
        scores = np.zeros(self._size)
        for term, value in self._vector(terms(message[:MAX_CHARS])).items():
            rows, weights = self._postings[term]
            scores[rows] += value * weights
        return scores


class Meaning:
    """Cosine with the centre of each target's passages, as sentence vectors."""

    def __init__(self, passages: Sequence[Passage], size: int, vectors: Vectors) -> None:
        rows = np.array([passage.target for passage in passages], dtype=np.intp)
        weights = np.array([passage.weight for passage in passages], dtype=np.float32)[:, None]
        sums = np.zeros((size, vectors.shape[1]), dtype=np.float32)
        np.add.at(sums, rows, vectors * weights)
        lengths = np.maximum(np.linalg.norm(sums, axis=1), 1e-6)
        self._centres = sums / lengths[:, None]
        self.held_out = _cosine_without((vectors * sums[rows]).sum(axis=1), lengths[rows] ** 2)

    def scores(self, vector: Vectors) -> Scores:
        # Not `@`, here or in any `scores`: it wakes BLAS's threads, which stall on busy cores.
        return np.vecdot(self._centres, vector)

    def neighbours(self, count: int) -> Rows:
        """For each target, the others that are closest to it in meaning."""
        # What all targets share says nothing of which belong together.
        centres = self._centres - self._centres.mean(axis=0)
        centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-6)
        return np.array(
            [(centres @ -centre).argsort(kind="stable")[1 : count + 1].copy() for centre in centres]
        )


class Nearest:
    """Cosine with each target's closest sentence or description, less the mean over targets."""

    def __init__(self, passages: Sequence[Passage], size: int, vectors: Vectors) -> None:
        chosen = [i for i, p in enumerate(passages) if p.is_prose]
        self._rows = np.array([passages[index].target for index in chosen], dtype=np.intp)
        self._vectors = vectors[chosen]
        self._size = size

    def scores(self, vector: Vectors) -> Scores:
        scores = np.zeros(self._size, dtype=np.float32)
        np.maximum.at(scores, self._rows, np.vecdot(self._vectors, vector))
        return scores - scores.mean()


class Contrast:
    """Kernel ridge regression on the examples, which learns what sets near targets apart."""

    SHARPNESS = 3
    RIDGE = 0.2

    def __init__(self, passages: Sequence[Passage], size: int, vectors: Vectors) -> None:
        by_target = defaultdict(list)
        for index, passage in enumerate(passages):
            if passage.kind not in TEXT:
                by_target[passage.target].append(index)
        # The fit is cubic, so a large catalogue gives each target's first examples in turn.
        in_turn = [i for row in zip_longest(*by_target.values()) for i in row if i is not None]
        chosen = in_turn[:MAX_CONTRASTED]
        rows = np.array([passages[index].target for index in chosen], dtype=np.intp)
        self._vectors = vectors[chosen]
        ridge = self.RIDGE * np.eye(len(chosen), dtype=np.float32)
        kernel = self._kernel(self._vectors @ self._vectors.T) + ridge
        # In a new thread, as OpenBLAS overflows the 2 MB stack of a web server's own threads.
        with ThreadPoolExecutor(1) as pool:
            inverse = pool.submit(np.linalg.inv, kernel).result()
        own = (inverse * (rows[:, None] == rows)).sum(axis=1)
        self.held_out = np.full(len(passages), np.nan)
        self.held_out[chosen] = 1 - own / inverse.diagonal()
        self._weights = np.zeros((size, len(chosen)), dtype=np.float32)
        np.add.at(self._weights, rows, inverse)

    def _kernel(self, cosines: Vectors) -> Vectors:
        return np.exp(self.SHARPNESS * (cosines - 1))

    def scores(self, vector: Vectors) -> Scores:
        return np.vecdot(self._weights, self._kernel(np.vecdot(self._vectors, vector)))
