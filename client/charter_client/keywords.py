"""Matching by words: the terms of a text, and a small BM25 index."""

import math
import re
import threading
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import Stemmer  # type: ignore[import-not-found]
from numpy.typing import NDArray

UNSPACED = "\u0e00-\u0e7f\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Thai, Japanese, Chinese and Korean, where white space does not mark off a word."""
MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
"""Accents and vowel signs, which belong to a word although `\\w` leaves them out."""
TOKEN = re.compile(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]|[{MARKS}])+)")
STOP_WORDS = frozenset(
    """a about also am an and any are as at be been but by can could d did do does for from had
    has have he her him his how i if in into is it its just ll m me my of on or our please re s
    she should so some such t than that the their them then there these they this those to us ve
    was we were what when where which who why will with would you your""".split()  # noqa: SIM905
)
SATURATION = 1.2
LENGTH_WEIGHT = 0.75


def terms(text: str, *, stop_words: frozenset[str] = STOP_WORDS) -> list[str]:
    """Stemmed words, in order; for unspaced scripts, each character and each adjacent pair."""
    found: list[str] = []
    for run, word in TOKEN.findall(unicodedata.normalize("NFKC", text).casefold()):
        if run:
            found += run
            found += (run[i : i + 2] for i in range(len(run) - 1))
        elif word not in stop_words:
            found.append(_stem(word))
    return found


_stemmers = {name: Stemmer.Stemmer(name, 0) for name in ("english", "russian")}
_stemming = threading.Lock()


def _stem(word: str) -> str:
    # The stemmers' own caches are off, so that no word of a message or a memory stays behind.
    with _stemming:
        return _stemmers["russian" if "а" <= word[0] <= "я" else "english"].stemWord(word)


def rarity(holders: int, documents: int) -> float:
    """BM25's inverse document frequency, of a term that so many of the documents hold."""
    return math.log(1 + (documents - holders + 0.5) / (holders + 0.5))


class BM25:
    """An index over documents, each given as its terms."""

    def __init__(self, documents: Iterable[Iterable[str]]) -> None:
        counts = [Counter(document) for document in documents]
        self.size = len(counts)
        lengths = [count.total() for count in counts]
        mean_length = sum(lengths) / self.size if any(lengths) else 1
        self._postings: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
        for row, count in enumerate(counts):
            damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths[row] / mean_length)
            for term, times in count.items():
                self._postings[term].append((row, times * (SATURATION + 1) / (times + damping)))
        self._arrays: dict[str, tuple[NDArray[np.intp], NDArray[np.float64]]] = {}

    def idf(self, term: str) -> float:
        return rarity(len(self._postings.get(term, ())), self.size)

    def scores(self, query: Iterable[str]) -> NDArray[np.float64]:
        """Each document's score for the query's terms; 0 where it holds none of them."""
        scores = np.zeros(self.size)
        for term in dict.fromkeys(query):
            if term in self._postings:
                rows, weights = self._weights(term)
                scores[rows] += weights
        return scores

    def _weights(self, term: str) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        if term not in self._arrays:
            rows, weights = zip(*self._postings[term], strict=True)
            self._arrays[term] = np.array(rows), np.array(weights) * self.idf(term)
        return self._arrays[term]
