"""Ranks what a message should load, by its likeness to examples, descriptions and rule text.

A message is in scope if some target reaches a threshold, which held-out examples set. Where
targets are known mostly by their own text, as after slimming, the right one is often not the
closest, so a message that is in scope also loads those that it resembles faintly.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from charter_client.catalogue import Catalogue
from charter_client.embeddings import DEFAULT_MODEL, MAX_CHARS, Embedder, Vectors
from charter_client.likeness import Contrast, Meaning, Nearest, Rows, Scores, Words
from charter_client.passages import TEXT, Passage, share_from_text, targets_of

CONTRAST_SHARE, WORDS_SHARE = 0.33, 0.12
FRAMED_CHARS = 800
FRAME = 'How should the assistant respond when a user says "{}"?'
"""Rules talk about requests, so a request resembles them more once it is talked about."""
MOSTLY_TEXT = (0.45, 0.65)
"""The shares of evidence from rule text between which the threshold becomes lenient."""
NEIGHBOURS = 4
NEIGHBOUR_WEIGHT = 0.2
MANY_TARGETS = 12
"""Among fewer, the closest is usually right, and nearly all would be each other's neighbours."""
FAINT_WORDS_WEIGHT = 0.7
USUAL_WEIGHT = 0.55
"""How much of the score that a target gets from any request is taken off again."""
USUAL_PRIOR, MOST_PROBES = 5, 200
FAINT = {"semantic": 0.3, "keyword": 0.05}
"""A faint match has at least this share of the best score."""
LEAST_SCORE = 0.001
WORDS_SPREAD = 2
"""A few shared words make outliers, so a gap between keyword scores says less."""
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

    def threshold(self, held_out: Scores, quoted: Sequence[float], from_text: float) -> float:
        """`quoted` has the best score of each request that the rules quote, by their prose."""
        measured = float(np.quantile(held_out, self.missed)) if len(held_out) else 0
        blended = self._towards(self.prior, measured, len(held_out))
        calibrated = min(max(blended, self.lowest), self.highest)
        # A general-purpose prompt quotes requests that are nothing like its rules.
        lenient = self._towards(self.lenient, min([*quoted, self.lenient]), len(quoted))
        threshold = float(np.interp(from_text, MOSTLY_TEXT, (calibrated, lenient)))
        return max(round(threshold, 3), LEAST_SCORE)

    def _towards(self, prior: float, measured: float, count: int) -> float:
        return (measured * count + prior * self.prior_weight) / (count + self.prior_weight)


SEMANTIC = Calibration(missed=0.09, prior=0.2, lowest=0.05, highest=0.35, lenient=0.13)
KEYWORD = Calibration(missed=0.2, prior=0.12, lowest=0.02, highest=0.25, lenient=0.02)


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
        return float(self.scores.std()) * (WORDS_SPREAD if self.method == "keyword" else 1)


class Ranker:
    def __init__(self, catalogue: Catalogue, embedder: Embedder | None) -> None:
        self._targets, passages = targets_of(catalogue)
        self.embedder = embedder
        size = len(self._targets)
        examples = _calibrating(passages)
        from_text = share_from_text(passages)
        self._loads_faint = from_text > MOSTLY_TEXT[0 if size >= MANY_TARGETS else 1]
        quotations = [
            index
            for index, passage in enumerate(passages)
            if passage.kind == "quotation" and self._targets[passage.target][0] == "scenario"
        ]
        prose = [i for i, p in enumerate(passages) if p.is_prose and quotations]
        prose_passages = [passages[index] for index in prose]

        self._words = Words(passages, size)
        by_prose = Words(prose_passages, size)
        quoted = [by_prose.scores(passages[index].text).max() for index in quotations]
        self.thresholds = {
            "keyword": KEYWORD.threshold(self._words.held_out[examples], quoted, from_text),
            "semantic": SEMANTIC.prior,
        }
        count = NEIGHBOURS if size >= MANY_TARGETS else 0
        self._neighbours = {"keyword": _adjacent(size, count)}
        if embedder and passages:
            vectors = embedder.embed([passage.text for passage in passages])
            self._meaning = Meaning(passages, size, vectors)
            self._contrast = Contrast(passages, size, vectors)
            if self._loads_faint:
                self._nearest = Nearest(passages, size, vectors)
                kinds = [self._neighbours["keyword"], self._meaning.neighbours(count)]
                self._neighbours["semantic"] = np.hstack(kinds)
            # The regression reads no rule text, so it knows less the more of that there is.
            read = sum(passage.kind not in TEXT for passage in passages)
            self._contrast_share = CONTRAST_SHARE * read / sum(p.weight for p in passages)
            held_out = self._blend(
                self._meaning.held_out, self._contrast.held_out, self._words.held_out
            )[examples]
            meant = Meaning(prose_passages, size, vectors[prose])
            quoted = [meant.scores(vector).max() for vector in vectors[quotations]]
            self.thresholds["semantic"] = SEMANTIC.threshold(
                held_out[~np.isnan(held_out)], quoted, from_text
            )
            if self._loads_faint:
                self._usual = self._usual_scores(passages, vectors, embedder)

    def rank(self, message: str) -> Ranking:
        embedder = self.embedder if self._model_reads(message) else None
        method = "semantic" if embedder else "keyword"
        threshold = self.thresholds[method]
        if not (self._targets and message.strip()):
            return Ranking(method, threshold, [], np.zeros(0))
        scores = words = self._words.scores(message)
        if embedder:
            vector = embedder.embed([message], cache=False)[0]
            scores = self._blend(self._meaning.scores(vector), self._contrast.scores(vector), words)
        if self._loads_faint and scores.max() >= threshold:
            if embedder:
                framed = embedder.embed([_framed(message)], cache=False)[0]
                scores = self._widened(scores, framed, words) - USUAL_WEIGHT * self._usual
            scores = _with_neighbours(scores, self._neighbours[method])
            threshold = max(round(FAINT[method] * float(scores.max()), 3), LEAST_SCORE)
        rows = (scores >= threshold).nonzero()[0]
        rows = rows[(-scores[rows]).argsort(kind="stable")[:MAX_MATCHES]]
        best = zip(rows.tolist(), scores[rows].round(3).tolist(), strict=True)
        matches = [(*self._targets[row], score) for row, score in best]
        return Ranking(method, threshold, matches, scores)

    def _usual_scores(
        self, passages: Sequence[Passage], vectors: Vectors, embedder: Embedder
    ) -> Scores:
        """How far each target outscores the rest on the example requests of other targets.

        A long or general section resembles every request, and would crowd out the right one.
        """
        asked = [i for i, p in enumerate(passages) if p.kind in ("example", "quotation")]
        probes = asked[:: len(asked) // MOST_PROBES + 1]
        frames = embedder.embed([_framed(passages[index].text) for index in probes])
        total = np.zeros(len(self._targets))
        for index, framed in zip(probes, frames, strict=True):
            vector, words = vectors[index], self._words.scores(passages[index].text)
            scores = self._blend(self._meaning.scores(vector), self._contrast.scores(vector), words)
            scores = self._widened(scores, framed, words)
            others = np.arange(len(scores)) != passages[index].target
            total += others * (scores - np.median(scores))
        return (total - total.mean()) / (len(probes) + USUAL_PRIOR)

    def _widened(self, scores: Scores, framed: Vectors, words: Scores) -> Scores:
        return scores + self._nearest.scores(framed) + FAINT_WORDS_WEIGHT * words

    def _blend(self, meaning: Scores, contrast: Scores, words: Scores) -> Scores:
        meaning_share = 1 - self._contrast_share - WORDS_SHARE
        return meaning_share * meaning + self._contrast_share * contrast + WORDS_SHARE * words

    def _model_reads(self, message: str) -> bool:
        """The default model knows English only, and finds all text in another script alike."""
        if self.embedder is None or self.embedder.model != DEFAULT_MODEL:
            return True
        start = message[:MAX_CHARS]
        return len(BEYOND_LATIN.findall(start)) * 3 <= len(start)


def _framed(message: str) -> str:
    return FRAME.format(message[:FRAMED_CHARS])


def _calibrating(passages: Sequence[Passage]) -> list[int]:
    """The examples whose target would still have a full passage without them."""
    weights: defaultdict[int, float] = defaultdict(float)
    for passage in passages:
        weights[passage.target] += passage.weight
    return [i for i, p in enumerate(passages) if p.kind == "example" and weights[p.target] >= 2]


def _with_neighbours(scores: Scores, neighbours: Rows) -> Scores:
    """A request that several rules on one theme resemble is likely on that theme."""
    raised = scores + NEIGHBOUR_WEIGHT * scores[neighbours].sum(axis=1)
    # A theme says what else to load, but the closest target is still the likeliest.
    raised[scores.argmax()] = raised.max() + LEAST_SCORE
    return raised


def _adjacent(size: int, count: int) -> Rows:
    """For each target, those that stand around it in the prompt."""
    steps = np.arange(1, count // 2 + 1)
    return np.clip(np.arange(size)[:, None] + np.r_[-steps, steps], 0, size - 1)
