"""What a change does to providers' caches, and to the cost of a million turns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from charter_client.catalogue import Catalogue
from charter_client.providers.models import Model
from charter_client.render import entry_point_text, entry_points, resident_text

HIT_RATE = 0.9
"""The share of turns assumed to find their prefix cached."""


@dataclass(frozen=True)
class PrefixImpact:
    """One entry point's prefix, with every source type connected; `""` is any other."""

    entry_point: str
    changed_from: str | None
    """`tools`, `core` or `scenarios`: the cache is lost from there on. None if it is kept."""
    tokens_before: int
    tokens_after: int
    added_tokens: float
    """What a turn costs more, in plain input tokens, once caching is counted. It may be below 0."""

    def added_per_million_turns(self, input_price: float) -> float:
        """In the currency of `input_price`, the price of a million plain input tokens."""
        return self.added_tokens * input_price


def prefix_cost(tokens: int, model: Model, hit_rate: float = HIT_RATE) -> float:
    """What a prefix costs on an average turn, in plain input tokens."""
    if tokens < model.min_tokens:
        return tokens
    return tokens * (hit_rate * model.read + (1 - hit_rate) * model.write)


def cache_impact(
    before: Catalogue,
    after: Catalogue,
    *,
    count_tokens: Callable[[str], int],
    model: Model,
    hit_rate: float = HIT_RATE,
) -> list[PrefixImpact]:
    """One item for each entry point. Rules that a message loads are not in any prefix."""
    count = cache(count_tokens)
    names = sorted({*entry_points(before), *entry_points(after)})
    impacts = []
    for name, old, new in zip(
        names, _prefixes(before, names), _prefixes(after, names), strict=True
    ):
        changed = next((part for part in old if old[part] != new[part]), None)
        had, has = (sum(map(count, prefix.values())) for prefix in (old, new))
        added = prefix_cost(has, model, hit_rate) - prefix_cost(had, model, hit_rate)
        impacts.append(PrefixImpact(name, changed, had, has, added))
    return impacts


def _prefixes(catalogue: Catalogue, names: list[str]) -> Iterator[dict[str, str]]:
    core = resident_text(catalogue)
    for name in names:
        tools, scenarios = entry_point_text(catalogue, name)
        yield {"tools": tools, "core": core, "scenarios": scenarios}
