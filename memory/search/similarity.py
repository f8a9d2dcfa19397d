"""How near in meaning each of a subject's passages is to a query."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from charter_client.embeddings import Vectors
from memory.search.index import SCALE

FLOOR = 0.28
"""With no word in common, a passage less similar than this is not a match at all."""
LABEL_FLOOR = 0.5
"""Higher, as the model finds any two lone words somewhat alike."""
CENTRING_PRIOR = 20
CENTRING_SAMPLE = 1_000
ROWS_AT_ONCE = 128
"""As floats, this many fit the processor's cache, and BLAS starts no threads for them."""


class Similarity(NamedTuple):
    scores: NDArray[np.float32]
    close: NDArray[np.bool_]
    """Whether it is a match even with no word in common."""
    known: NDArray[np.bool_]
    """Whether the passage has its vector yet."""

    @classmethod
    def unknown(cls, passages: int) -> Self:
        nothing = np.zeros(passages, bool)
        return cls(nothing.astype(np.float32), nothing, nothing)

    def of(self, rows: NDArray[np.int_]) -> "Similarity":
        return Similarity(self.scores[rows], self.close[rows], self.known[rows])


def compare(
    files: Sequence[bytes | memoryview], sizes: NDArray[np.int_], queries: Vectors
) -> Similarity:
    """Compare files' packed vectors with a query's wordings, the first being the query itself.

    Similarity is measured from the subject's mean vector, since what all their lines share tells
    none of them apart.
    """
    width = queries.shape[1]
    packed = b"".join(
        vectors or bytes(size * width) for vectors, size in zip(files, sizes.tolist(), strict=True)
    )
    matrix = np.frombuffer(packed, np.int8).reshape(-1, width)
    mean = _mean(matrix)
    centred = queries - mean
    direction = (centred / np.linalg.norm(centred, axis=1, keepdims=True)).mean(axis=0)

    axes = np.stack([queries[0], mean, direction], axis=1) / np.float32(SCALE)
    blocks = np.split(matrix, range(ROWS_AT_ONCE, len(matrix), ROWS_AT_ONCE))
    plain, along_mean, along = np.concatenate([b.astype(np.float32) @ axes for b in blocks]).T
    scores = (along - mean @ direction) / np.sqrt(1 - 2 * along_mean + mean @ mean)

    floors = np.full(len(plain), FLOOR)
    floors[np.cumsum(sizes) - sizes] = LABEL_FLOOR
    known = plain != 0
    return Similarity(scores * known, plain >= floors, known)


def _mean(matrix: NDArray[np.int8]) -> Vectors:
    """Drawn towards zero, as the mean of a few lines is to be trusted less."""
    sample = matrix[:: len(matrix) // CENTRING_SAMPLE + 1]
    count = np.count_nonzero(sample.any(axis=1)) + CENTRING_PRIOR
    return sample.sum(axis=0, dtype=np.float32) / np.float32(SCALE * count)
