"""Ranking one subject's files for a query, by words and by meaning."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from charter_client.embeddings import Embedder, Vectors
from charter_client.keywords import BM25, terms
from memory.search.similarity import Similarity, compare

FILE_WORDS = 0.09
FILE_PAIRS = 0.08
HEADING_WORDS = 0.55
PASSAGE_WORDS = 0.1
MEAN_SIMILARITY = 0.25
"""Each beside a weight of 1 for the best passage's similarity."""
STAND_IN = 0.75
"""About the similarity of a passage that has all the query's words."""
SHORTLIST = 30
COMMON = 0.15
"""A word that comes more often than this for each passage is everywhere, as a name may be."""
COMMON_AT_LEAST = 10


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
    documents: Sequence[Document],
    query: str,
    words: list[str],
    embedder: Embedder | None,
    limit: int,
) -> list[Match]:
    texts = [document.terms for document in documents]
    sizes = np.array([text.count("\n") + 1 for text in texts])
    starts = np.cumsum(sizes) - sizes
    counts = _counts(texts, words)
    if embedder:
        vectors = _query_vectors(query, _common(counts, words, sizes.sum()), embedder)
        similarity = compare([document.vectors for document in documents], sizes, vectors)
    else:
        similarity = Similarity.unknown(sizes.sum())

    whole = _word_scores(counts, words)
    # A file's label and first line say what all of it is about.
    headings = ["".join(text.split("\n", 2)[:2]) for text in texts]
    of_file = (
        FILE_WORDS * whole
        + HEADING_WORDS * _word_scores(_counts(headings, words), words)
        + MEAN_SIMILARITY * np.add.reduceat(similarity.scores, starts) / sizes
    )
    found = np.flatnonzero((whole > 0) | np.logical_or.reduceat(similarity.close, starts))
    rough = of_file + np.maximum.reduceat(similarity.scores, starts)
    shortlist = found[np.argsort(-rough[found], kind="stable")][: max(SHORTLIST, limit)]
    if not shortlist.size:
        return []

    listed = [texts[n] for n in shortlist]
    pairs = [f"{first}  {second}" for first, second in pairwise(words)]
    of_file[shortlist] += FILE_PAIRS * _word_scores(_counts(listed, pairs), pairs)
    rows = np.concatenate([starts[n] + np.arange(sizes[n]) for n in shortlist])
    scores = _passage_scores("\n".join(listed).split("\n"), words, similarity.of(rows))

    matches = []
    for n, own in zip(shortlist, np.split(scores, np.cumsum(sizes[shortlist])[:-1]), strict=True):
        order = np.argsort(-own, kind="stable")[: np.isfinite(own).sum()]
        matches.append(Match(int(n), float(of_file[n] + own.max()), order.tolist()))
    return sorted(matches, key=lambda match: -match.score)[:limit]


def _query_vectors(query: str, common: set[str], embedder: Embedder) -> Vectors:
    """The query's, and that of its rarer words, which the model lets a name drown out."""
    rare = " ".join(word for word in query.split() if common.isdisjoint(terms(word)))
    return embedder.embed([query, rare] if common and terms(rare) else [query], cache=False)


def _common(counts: list[dict[str, int]], words: list[str], passages: int) -> set[str]:
    often = max(COMMON * passages, COMMON_AT_LEAST)
    return {word for word in words if sum(held.get(word, 0) for held in counts) > often}


def _passage_scores(
    passages: list[str], words: list[str], similarity: Similarity
) -> NDArray[np.float64]:
    """Minus infinity for a passage that matches neither way."""
    index = BM25(_counts(passages, words))
    share = index.scores(words) / (sum(map(index.idf, words)) or 1)
    # Words stand in for a vector that is still to come, or a new line would rank below old ones.
    meaning = np.where(similarity.known, similarity.scores, STAND_IN * share)
    scores = meaning + PASSAGE_WORDS * share / (share.max() or 1)
    return np.where((share > 0) | similarity.close, scores, -np.inf)


def _counts(texts: list[str], words: list[str]) -> list[dict[str, int]]:
    needles = [(word, f" {word} ") for word in words]
    counts = []
    for text in texts:
        held = {word: times for word, needle in needles if (times := text.count(needle))}
        # All other terms count as one, which keeps the length and saves indexing them.
        held[""] = text.count(" ") // 2 - sum(held.values())
        counts.append(held)
    return counts


def _word_scores(counts: list[dict[str, int]], words: list[str]) -> NDArray[np.float64]:
    """BM25, damped so that more matching words count for more, but never swamp meaning."""
    index = BM25(counts)
    return index.scores(words) / math.sqrt(sum(map(index.idf, words)) or 1)
