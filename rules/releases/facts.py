"""Searching a catalogue's L4 facts, which no bundle holds."""

from typing import TYPE_CHECKING

from django.utils import timezone

from charter_client.catalogue import Catalogue, Rule
from charter_client.keywords import BM25, terms

if TYPE_CHECKING:
    from charter_client.embeddings import Embedder

FACTS_A_PAGE = 10
LEAST_LIKENESS = 0.3
"""The cosine from which a fact that shares no word with the query still counts."""


class FactIndex:
    def __init__(self, catalogue: Catalogue, embedder: "Embedder | None") -> None:
        facts = [rule for rule in catalogue.rules if rule.layer == "L4"]
        texts = [f"{fact.title} {fact.body}" for fact in facts]
        self.chars = sum(map(len, texts))
        self._facts = facts
        self._words = BM25(terms(f"{f.key} {text}") for f, text in zip(facts, texts, strict=True))
        self._embedder = embedder
        self._vectors = embedder.embed(texts) if embedder else None

    def search(self, query: str) -> list[Rule]:
        """Those that have not expired, best first. An empty query finds them all."""
        today = timezone.localdate().isoformat()
        return [fact for fact in self._ranked(query) if (fact.expires_on or today) >= today]

    def _ranked(self, query: str) -> list[Rule]:
        if not (query.strip() and self._facts):
            return self._facts
        scores = self._words.scores(terms(query))
        scores /= scores.max() or 1
        if self._embedder and self._vectors is not None:
            likeness = self._vectors @ self._embedder.embed([query], cache=False)[0]
            scores += likeness * (likeness >= LEAST_LIKENESS)
        return [self._facts[row] for row in (-scores).argsort(kind="stable") if scores[row] > 0]
