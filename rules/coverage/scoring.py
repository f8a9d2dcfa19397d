"""Whether the rules that sample requests need are there when they are needed. Pure."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import fmean
from typing import cast

import numpy as np

from charter_client.assembly import Assembler
from charter_client.bundle_format import canonical
from charter_client.catalogue import Catalogue, Rule
from charter_client.dispatch import Dispatch
from charter_client.embeddings import MAX_CHARS, Embedder, Vectors
from charter_client.ranking import Ranker
from charter_client.render import deferred, resident_text
from charter_client.request import Memory, Request
from charter_client.route import Router
from charter_client.turn_budget import loads_with_scenario
from governance.caching import ENTRY_CHARS, MILLION, cache_up_to

REMEMBERED_VECTORS = 10_000
SHORTEST_QUOTATION = 25
"""Fewer letters than this can be found in a rule by chance."""


@dataclass(frozen=True, kw_only=True)
class Sample:
    id: int = 0
    message: str
    rules: tuple[str, ...]
    entry_point: str = ""
    sources: tuple[str, ...] = ()
    high_risk: bool = False


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What one sample loaded."""

    sample: int
    share: float
    """Of the characters of the rules that it should load."""
    missing: tuple[str, ...]
    cut: bool
    """Whether a missing rule was matched, and then left out by the turn budget."""
    turn_chars: int
    """The characters of the rules that it loaded after the prefix."""


@dataclass(frozen=True)
class Coverage:
    outcomes: tuple[Outcome, ...] = ()

    @property
    def share(self) -> float | None:
        """From 0 to 1, or None when no sample could be scored."""
        return fmean(outcome.share for outcome in self.outcomes) if self.outcomes else None

    @property
    def misses(self) -> list[Outcome]:
        return sorted((o for o in self.outcomes if o.missing), key=lambda outcome: outcome.share)


def score(catalogue: Catalogue, samples: Sequence[Sample], embedder: Embedder | None) -> Coverage:
    """Assemble each sample's turn; with no embedder, matching is by keyword.

    A sample is left out if it also serves as a trigger, or none of its rules is in a bundle.
    """
    if not samples:
        return Coverage()
    named = {key for sample in samples for key in sample.rules}
    # Most changes touch only resident text that steers nothing, and so find their scores cached.
    rules = tuple(rule for rule in catalogue.rules if rule.key in named or _steers(rule))
    return _score(canonical(replace(catalogue, rules=rules).to_data()), tuple(samples), embedder)


def _steers(rule: Rule) -> bool:
    """Whether it can be matched, or take room in a turn."""
    return not rule.resident or deferred(rule) or bool(rule.triggers or rule.examples)


def _size(_: Coverage, content: bytes, samples: Sequence[Sample], embedder: object) -> int:
    return len(content) + sum(ENTRY_CHARS + len(sample.message) for sample in samples)


@cache_up_to(30 * MILLION, _size)
def _score(content: bytes, samples: Sequence[Sample], embedder: Embedder | None) -> Coverage:
    catalogue = Catalogue.from_data(json.loads(content))
    sizes = {rule.key: len(rule.body) for rule in catalogue.rules if rule.layer != "L4"}
    samples = [s for s in held_out(samples, catalogue) if any(key in sizes for key in s.rules)]
    if not samples:
        return Coverage()
    turns = Turns(catalogue, embedder)
    return Coverage(tuple(turns.outcome(sample, sizes) for sample in samples))


def held_out(samples: Iterable[Sample], *catalogues: Catalogue) -> list[Sample]:
    """The samples that none of the catalogues matches on: as an example, trigger or quotation."""
    given: set[str] = set()
    prose: set[str] = set()
    for catalogue in catalogues:
        for rule in catalogue.rules:
            given.update(rule.examples, rule.triggers)
            if rule.layer in ("L2", "L3"):
                prose.add(rule.body)
        for scenario in catalogue.scenarios:
            given.update(scenario.examples, scenario.patterns)
    taught = set(map(_letters, given)) - {""}
    quoted = " ".join(map(_letters, given | prose))

    def is_taught(letters: str) -> bool:
        return letters in taught or (len(letters) >= SHORTEST_QUOTATION and letters in quoted)

    return [sample for sample in samples if not is_taught(_letters(sample.message))]


class Turns:
    """The router and assembler of a `Bundle`, without building and fingerprinting one."""

    def __init__(self, catalogue: Catalogue, embedder: Embedder | None) -> None:
        settings = catalogue.settings
        self._catalogue = catalogue
        self._router = Router(catalogue, Ranker(catalogue, _remembering(embedder)))
        self._assembler = Assembler(catalogue, resident_text(catalogue))
        # Values do not steer matching, so each placeholder stands for itself.
        self._variables = {n: f"{{{{{n}}}}}" for n in settings.variables + settings.turn_variables}

    def outcome(self, sample: Sample, sizes: dict[str, int]) -> Outcome:
        request = Request(
            message=sample.message,
            entry_point=sample.entry_point,
            sources=sample.sources,
            variables=self._variables,
            # The last call of a turn also has the rules that wait for the final answer.
            phase="answer",
        )
        route = self._router.match(request, _any_tier)
        blocks, cut = self._assembler.blocks(request, route, Memory(), None)
        loaded = {key for block in blocks for key in block.rules}
        wanted = [self._catalogue.rules_by_key[key] for key in sample.rules if key in sizes]
        missing = [rule for rule in wanted if rule.key not in loaded]
        return Outcome(
            sample=sample.id,
            share=1 - sum(sizes[r.key] for r in missing) / sum(sizes[r.key] for r in wanted),
            missing=tuple(rule.key for rule in missing),
            cut=any((r.scenario if loads_with_scenario(r) else r.key) in cut for r in missing),
            turn_chars=sum(len(b.text) for b in blocks if b.position == "turn" and b.rules),
        )


def _any_tier(message: str) -> Dispatch:
    """Tier and language do not decide which rules load, and finding them is slow."""
    return Dispatch(None, 1, "")


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", unicodedata.normalize("NFKC", text).casefold())


class _Remembering:
    """An embedder that keeps its vectors in memory, as the same samples are scored many times."""

    def __init__(self, embedder: Embedder) -> None:
        self.model = embedder.model
        self._embedder = embedder
        self._vector = lru_cache(REMEMBERED_VECTORS)(lambda text: embedder.embed([text])[0])

    def embed(self, texts: Sequence[str], *, cache: bool = True) -> Vectors:
        if cache:
            return self._embedder.embed(texts)
        return np.array([self._vector(text[:MAX_CHARS]) for text in texts])


@lru_cache(maxsize=2)
def _remembering(embedder: Embedder | None) -> Embedder | None:
    return cast(Embedder, _Remembering(embedder)) if embedder else None
