"""Ranks what a message should load, by its likeness to examples, descriptions and rule text.

A *target* is a scenario or an L3 rule. Its score blends three measures, each of which can also
score an example as if that example were absent. Those held-out scores set the threshold.
Where targets are known mostly by their own text, as after slimming, a fourth is added.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from charter_client.catalogue import Catalogue
from charter_client.embeddings import DEFAULT_MODEL, MAX_CHARS, Embedder, Vectors
from charter_client.keywords import BM25, terms
from charter_client.passages import TEXT, Passage, share_from_text, targets_of

Scores = NDArray[np.floating]

CONTRAST_SHARE, WORDS_SHARE = 0.33, 0.12
FRAMED_CHARS = 800
FRAME = 'How should the assistant respond when a user says "{}"?'
"""Rules talk about requests, so a request resembles them more once it is talked about."""
MOSTLY_TEXT = (0.45, 0.65)
"""The shares of evidence from rule text between which the threshold becomes lenient."""
UNKNOWN_GROWTH = 0.25
MAX_CONTRASTED = 2_000
MAX_MATCHES = 100
BEYOND_LATIN = re.compile(r"[\u0370-\u1dff\u3040-\ud7af]")


@dataclass(frozen=True)
class Calibration:
    """How held-out scores become a threshold."""

    missed: float
    """The share of examples allowed to score below it."""
    prior: float
    lowest: float
    highest: float
    lenient: float
    """The threshold where little but the rules' own text says what they are for."""
    prior_weight: int = 20
    """How many examples it takes to move halfway from the prior."""

    def threshold(self, held_out: Scores, from_text: float) -> float:
        count = len(held_out)
        measured = float(np.quantile(held_out, self.missed)) if count else 0
        blended = (measured * count + self.prior * self.prior_weight) / (count + self.prior_weight)
        calibrated = min(max(blended, self.lowest), self.highest)
        # A request often resembles the rule that governs it only faintly, so rule text can order
        # the targets but cannot show that a request is out of scope.
        return round(float(np.interp(from_text, MOSTLY_TEXT, (calibrated, self.lenient))), 3)


SEMANTIC = Calibration(missed=0.09, prior=0.2, lowest=0.05, highest=0.35, lenient=0.01)
KEYWORD = Calibration(missed=0.2, prior=0.12, lowest=0.02, highest=0.25, lenient=0.001)


def _cosine_without(overlap: Scores, square: Scores) -> Scores:
    """The cosine of a unit vector with a sum that holds it, once it is taken out of the sum."""
    return (overlap - 1) / np.sqrt(np.maximum(square - 2 * overlap + 1, 1e-4))


class Words:
    """Cosine with the centre of each target's passages, as TF-IDF vectors."""

    def __init__(self, passages: Sequence[Passage], size: int) -> None:
        documents = [terms(passage.text) for passage in passages]
        index = BM25(documents)
        self._idf = {term: index.idf(term) for document in documents for term in document}
        self._unseen = index.idf("")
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
        rows = np.array([passage.target for passage in passages])
        weights = np.array([[passage.weight] for passage in passages], dtype=np.float32)
        sums = np.zeros((size, vectors.shape[1]), dtype=np.float32)
        np.add.at(sums, rows, vectors * weights)
        lengths = np.maximum(np.linalg.norm(sums, axis=1), 1e-6)
        self._centres = sums / lengths[:, None]
        self.held_out = _cosine_without((vectors * sums[rows]).sum(axis=1), lengths[rows] ** 2)

    def scores(self, vector: Vectors) -> Scores:
        return self._centres @ vector


class Nearest:
    """Cosine with each target's closest sentence or description, less the mean over targets."""

    def __init__(self, passages: Sequence[Passage], size: int, vectors: Vectors) -> None:
        chosen = [i for i, p in enumerate(passages) if p.kind in ("rule", "description")]
        self._rows = np.array([passages[index].target for index in chosen], dtype=np.intp)
        self._vectors = vectors[chosen]
        self._size = size

    def scores(self, vector: Vectors) -> Scores:
        scores = np.zeros(self._size, dtype=np.float32)
        np.maximum.at(scores, self._rows, self._vectors @ vector)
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
        inverse = np.linalg.inv(self._kernel(self._vectors.T) + ridge)
        own = (inverse * (rows[:, None] == rows)).sum(axis=1)
        self.held_out = np.full(len(passages), np.nan)
        self.held_out[chosen] = 1 - own / inverse.diagonal()
        self._weights = np.zeros((size, len(chosen)), dtype=np.float32)
        np.add.at(self._weights, rows, inverse)

    def _kernel(self, columns: Vectors) -> Vectors:
        return np.exp(self.SHARPNESS * (self._vectors @ columns - 1))

    def scores(self, vector: Vectors) -> Scores:
        return self._weights @ self._kernel(vector)


@dataclass(frozen=True)
class Ranking:
    method: str
    """`semantic` or `keyword`."""
    threshold: float
    matches: list[tuple[str, str, float]]
    """(`scenario` or `rule`, key, score) for each target at or over the threshold, best first."""
    scores: Scores
    """Every target's."""

    def spread(self) -> float:
        """What a gap between two scores is measured against."""
        return float(self.scores.std())


class Ranker:
    def __init__(self, catalogue: Catalogue, embedder: Embedder | None) -> None:
        self._targets, passages = targets_of(catalogue)
        self.embedder = embedder
        self._words = Words(passages, len(self._targets))
        examples = _calibrating(passages)
        from_text = share_from_text(passages)
        self._nearest: Nearest | None = None
        self.thresholds = {
            "keyword": KEYWORD.threshold(self._words.held_out[examples], from_text),
            "semantic": SEMANTIC.prior,
        }
        if embedder and passages:
            vectors = embedder.embed([passage.text for passage in passages])
            self._meaning = Meaning(passages, len(self._targets), vectors)
            self._contrast = Contrast(passages, len(self._targets), vectors)
            if from_text > MOSTLY_TEXT[0]:
                self._nearest = Nearest(passages, len(self._targets), vectors)
            # The regression reads no rule text, so it knows less the more of that there is.
            read = sum(passage.kind not in TEXT for passage in passages)
            self._contrast_share = CONTRAST_SHARE * read / sum(p.weight for p in passages)
            held_out = self._blend(
                self._meaning.held_out, self._contrast.held_out, self._words.held_out
            )[examples]
            self.thresholds["semantic"] = SEMANTIC.threshold(
                held_out[~np.isnan(held_out)], from_text
            )

    def rank(self, message: str) -> Ranking:
        embedder = self.embedder if self._model_reads(message) else None
        method = "semantic" if embedder else "keyword"
        threshold = self.thresholds[method]
        if not (self._targets and message.strip()):
            return Ranking(method, threshold, [], np.zeros(0))
        scores = self._words.scores(message)
        if embedder:
            vector = embedder.embed([message], cache=False)[0]
            scores = self._blend(
                self._meaning.scores(vector), self._contrast.scores(vector), scores
            )
            if self._nearest:
                framed = embedder.embed([FRAME.format(message[:FRAMED_CHARS])], cache=False)[0]
                scores = scores + self._nearest.scores(framed)
        rows = (scores >= threshold).nonzero()[0]
        rows = rows[(-scores[rows]).argsort(kind="stable")[:MAX_MATCHES]]
        best = zip(rows.tolist(), scores[rows].round(3).tolist(), strict=True)
        matches = [(*self._targets[row], score) for row, score in best]
        return Ranking(method, threshold, matches, scores)

    def _blend(self, meaning: Scores, contrast: Scores, words: Scores) -> Scores:
        meaning_share = 1 - self._contrast_share - WORDS_SHARE
        return meaning_share * meaning + self._contrast_share * contrast + WORDS_SHARE * words

    def _model_reads(self, message: str) -> bool:
        """The default model knows English only, and finds all text in another script alike."""
        if self.embedder is None or self.embedder.model != DEFAULT_MODEL:
            return True
        start = message[:MAX_CHARS]
        return len(BEYOND_LATIN.findall(start)) * 3 <= len(start)


def _calibrating(passages: Sequence[Passage]) -> list[int]:
    """The examples whose target would still have a full passage without them."""
    weights: defaultdict[int, float] = defaultdict(float)
    for passage in passages:
        weights[passage.target] += passage.weight
    return [i for i, p in enumerate(passages) if p.kind == "example" and weights[p.target] >= 2]
