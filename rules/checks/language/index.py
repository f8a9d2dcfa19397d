"""Finds the few things worth comparing with one thing, so that not every pair is tried."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import chain, islice
from typing import Generic, TypeVar

T = TypeVar("T")

MOST_CANDIDATES = 60


class Index(Generic[T]):
    def __init__(self, items: Iterable[T], keys: Callable[[T], Iterable[Hashable]]) -> None:
        self._filed: defaultdict[Hashable, list[T]] = defaultdict(list)
        for item in items:
            for key in set(keys(item)):
                self._filed[key].append(item)

    def candidates(self, keys: Iterable[Hashable]) -> list[T]:
        """A bounded number of what is filed under the keys, with repeats, the rarest keys first."""
        known = sorted({key for key in keys if key in self._filed}, key=self._rarity)
        return list(
            islice(chain.from_iterable(map(self._filed.__getitem__, known)), MOST_CANDIDATES)
        )

    def _rarity(self, key: Hashable) -> tuple[int, str]:
        return len(self._filed[key]), str(key)
