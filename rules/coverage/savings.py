"""What moving rules out of residency saves, with caching counted on both sides. Pure."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from charter_client.cache_impact import cache_impact, prefix_cost
from charter_client.catalogue import Catalogue, Record
from charter_client.providers.models import Model
from charter_client.render import deferred, rules_text
from charter_client.turn_budget import loads_with_scenario
from rules.coverage.scoring import Coverage

CountTokens = Callable[[str], int]


@dataclass(frozen=True, kw_only=True)
class Load(Record):
    """The tokens that the prompt adds to an average turn."""

    entry_point: str
    prefix_before: int
    prefix_after: int
    turn_before: int
    turn_after: int
    sampled: bool
    """Whether the `turn` figures come from samples. If not, they are the most that can load."""


@dataclass(frozen=True, kw_only=True)
class Savings:
    tokens_before: int
    tokens_after: int
    cost_before: float
    cost_after: float
    """Of a million turns."""
    break_even_tokens: int
    """How much a message can load on average before the change costs more than it saves."""

    @property
    def costs_more(self) -> bool:
        return self.cost_after > self.cost_before


def leaves_residency(before: Catalogue, after: Catalogue) -> bool:
    was_resident = {rule.key for rule in before.rules if rule.resident}
    return any(not rule.resident and rule.key in was_resident for rule in after.rules)


def measure_load(
    before: Catalogue,
    after: Catalogue,
    coverages: tuple[Coverage, Coverage],
    count_tokens: CountTokens,
) -> Load:
    """At the entry point that gains the least."""
    impacts = cache_impact(before, after, count_tokens=count_tokens, model=Model())
    worst = max(impacts, key=lambda impact: impact.tokens_after - impact.tokens_before)
    sampled = all(coverage.outcomes for coverage in coverages)
    turn_before, turn_after = (
        _turn_tokens(catalogue, coverage if sampled else None, count_tokens)
        for catalogue, coverage in zip((before, after), coverages, strict=True)
    )
    return Load(
        entry_point=worst.entry_point,
        prefix_before=worst.tokens_before,
        prefix_after=worst.tokens_after,
        turn_before=turn_before,
        turn_after=turn_after,
        sampled=sampled,
    )


def savings(load: Load, model: Model, *, price: float, hit_rate: float) -> Savings:
    """`price` is that of a million plain input tokens. What a message loads is never cached."""
    before = prefix_cost(load.prefix_before, model, hit_rate) + load.turn_before
    prefix_after = prefix_cost(load.prefix_after, model, hit_rate)
    return Savings(
        tokens_before=load.prefix_before + load.turn_before,
        tokens_after=load.prefix_after + load.turn_after,
        cost_before=round(before * price, 2),
        cost_after=round((prefix_after + load.turn_after) * price, 2),
        break_even_tokens=max(0, round(before - prefix_after)),
    )


def _turn_tokens(catalogue: Catalogue, coverage: Coverage | None, count: CountTokens) -> int:
    only_in_prefix = {
        scenario.key
        for scenario in catalogue.scenarios
        if (scenario.entry_points or scenario.sources)
        and not (scenario.examples or scenario.patterns)
    }
    text = rules_text(
        rule
        for rule in catalogue.rules
        if rule.layer != "L4"
        and (
            deferred(rule)
            or not (
                rule.resident or (loads_with_scenario(rule) and rule.scenario in only_in_prefix)
            )
        )
    )
    if not text:
        return 0
    most = min(len(text), catalogue.settings.turn_budget)
    chars = fmean(outcome.turn_chars for outcome in coverage.outcomes) if coverage else most
    return round(chars * count(text) / len(text))
