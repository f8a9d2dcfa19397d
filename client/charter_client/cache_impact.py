"""What a change does to providers' caches, and to the cost of a million turns."""

from collections.abc import Callable
from dataclasses import dataclass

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
    counted: dict[str, int] = {}

    def tokens(prefix: dict[str, str]) -> int:
        counted.update({t: count_tokens(t) for t in prefix.values() if t not in counted})
        return sum(counted[text] for text in prefix.values())

    impacts = []
    for name in sorted({*entry_points(before), *entry_points(after)}):
        old, new = _prefix(before, name), _prefix(after, name)
        old_cost, new_cost = (prefix_cost(tokens(p), model, hit_rate) for p in (old, new))
        changed = next((part for part in old if old[part] != new[part]), None)
        impacts.append(PrefixImpact(name, changed, tokens(old), tokens(new), new_cost - old_cost))
    return impacts


def _prefix(catalogue: Catalogue, entry_point: str) -> dict[str, str]:
    tools, scenarios = entry_point_text(catalogue, entry_point)
    return {"tools": tools, "core": resident_text(catalogue), "scenarios": scenarios}
