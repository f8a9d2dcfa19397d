"""Ranking one subject's files for a query, by words and by meaning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from charter_client.embeddings import Vectors
from charter_client.keywords import BM25
from memory.search.index import SCALE

FILE_WORDS = 0.35
HEADING_WORDS = 1.5
PASSAGE_WORDS = 0.2
MEAN_SIMILARITY = 0.25
"""Each beside a weight of 1 for the best passage's similarity."""
STAND_IN = 0.75
"""About the similarity of a passage that has all the query's words."""
SHORTLIST = 30
SIMILARITY_FLOOR = 0.28
"""With no word in common, a passage less similar than this is not a match at all."""
LABEL_FLOOR = 0.5
"""Higher, as the model finds any two lone words somewhat alike."""
CENTRING_PRIOR = 20


class Document(NamedTuple):
    terms: str
    vectors: bytes | memoryview
    """Empty where there are none that can be compared with the query's."""


class Match(NamedTuple):
    document: int
    score: float
    passages: list[int]
    """Those that match, best first."""


def rank(
    documents: Sequence[Document], words: list[str], vector: Vectors | None, limit: int
) -> list[Match]:
    starts = np.cumsum([0, *(document.terms.count("\n") + 1 for document in documents)])
    similarity, close, embedded = _similarities(documents, starts, vector)
    whole = _word_scores([document.terms for document in documents], words)
    # A file's label and first line say what all of it is about.
    headings = ["".join(document.terms.split("\n", 2)[:2]) for document in documents]
    of_file = (
        FILE_WORDS * whole
        + HEADING_WORDS * _word_scores(headings, words)
        + MEAN_SIMILARITY * np.add.reduceat(similarity, starts[:-1]) / np.diff(starts)
    )

    found = np.flatnonzero((whole > 0) | np.logical_or.reduceat(close, starts[:-1]))
    rough = of_file + np.maximum.reduceat(similarity, starts[:-1])
    shortlist = found[np.argsort(-rough[found], kind="stable")][: max(SHORTLIST, limit)]
    if not shortlist.size:
        return []

    rows = np.concatenate([np.arange(starts[n], starts[n + 1]) for n in shortlist])
    in_passage = _word_scores([p for n in shortlist for p in documents[n].terms.split("\n")], words)
    relative = in_passage / (in_passage.max() or 1)
    # Words stand in for a vector that is still to come, or a new line would rank below old ones.
    meaning = np.where(embedded[rows], similarity[rows], STAND_IN * in_passage)
    scores = PASSAGE_WORDS * relative + meaning
    scores[(in_passage == 0) & ~close[rows]] = -np.inf

    matches = []
    ends = np.cumsum(np.diff(starts)[shortlist])
    for document, own in zip(shortlist, np.split(scores, ends[:-1]), strict=True):
        order = np.argsort(-own, kind="stable")[: np.isfinite(own).sum()]
        matches.append(Match(int(document), float(of_file[document] + own.max()), order.tolist()))
    return sorted(matches, key=lambda match: -match.score)[:limit]


def _word_scores(texts: list[str], words: list[str]) -> NDArray[np.float64]:
    """BM25, scaled so that a text of usual length with each word once scores 1."""
    needles = [(word, f" {word} ") for word in words]
    counts = []
    for text in texts:
        held = {word: text.count(needle) for word, needle in needles if needle in text}
        # All other terms count as one, which keeps the length and saves indexing them.
        held[""] = text.count(" ") // 2 - sum(held.values())
        counts.append(held)
    index = BM25(counts)
    return index.scores(words) / (sum(map(index.idf, words)) or 1)


def _similarities(
    documents: Sequence[Document], starts: NDArray[np.int_], vector: Vectors | None
) -> tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_]]:
    """For each passage: its similarity, whether that is above the floor, and whether it has one.

    Similarity is measured from the subject's mean vector, since what all their lines share, such
    as their name, tells none of them apart. The mean of a few lines is trusted less.
    """
    if vector is None:
        nothing = np.zeros(starts[-1], bool)
        return nothing.astype(np.float32), nothing, nothing
    packed = b"".join(
        document.vectors or bytes(int(rows) * len(vector))
        for document, rows in zip(documents, np.diff(starts), strict=True)
    )
    matrix = np.frombuffer(packed, np.int8).reshape(starts[-1], -1).astype(np.float32)
    plain = matrix @ vector / SCALE
    embedded = plain != 0
    mean = (
        embedded.astype(np.float32) @ matrix / np.float32(SCALE * (embedded.sum() + CENTRING_PRIOR))
    )
    along_mean = matrix @ mean / SCALE
    lengths = np.sqrt(1 - 2 * along_mean + mean @ mean) * np.linalg.norm(vector - mean)
    centred = (plain - along_mean - mean @ (vector - mean)) / lengths
    floors = np.full(len(plain), SIMILARITY_FLOOR)
    floors[starts[:-1]] = LABEL_FLOOR
    return centred * embedded, plain >= floors, embedded
