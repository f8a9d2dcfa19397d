"""Sizes as the templates draw them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from charter_client.catalogue import LAYERS, Catalogue
from charter_client.render import core_rules, resident_text
from rules.models import Prompt

LABELS = {
    "L0": "L0 safety",
    "L1": "L1 core",
    "L2": "L2 scenarios",
    "L3": "L3 on a trigger",
    "L4": "L4 facts",
    "generated": "Tags, spacing and routing table",
}
GROWTH_POINTS = 100


@dataclass(frozen=True)
class Bar:
    sizes: dict[str, int]
    scale: int
    limit: int | None = None

    @property
    def total(self) -> int:
        return sum(self.sizes.values())

    @property
    def over(self) -> int:
        return max(0, self.total - self.limit) if self.limit else 0

    @property
    def limit_percent(self) -> str:
        return self._percent(self.limit or 0)

    @property
    def segments(self) -> list[dict[str, Any]]:
        return [
            {"tone": name, "label": LABELS[name], "size": size, "percent": self._percent(size)}
            for name, size in self.sizes.items()
            if size
        ]

    def _percent(self, size: int) -> str:
        return f"{100 * size / (self.scale or 1):.2f}"


def resident_bars(*catalogues: Catalogue) -> list[Bar]:
    """The resident text of each, on one scale, against the budget of the first."""
    budget = catalogues[0].settings.resident_budget
    sizes = [_resident_sizes(catalogue) for catalogue in catalogues]
    scale = max(budget, *(sum(each.values()) for each in sizes))
    return [Bar(each, round(scale * 1.04), budget) for each in sizes]


def layer_bar(catalogue: Catalogue) -> Bar:
    sizes = dict.fromkeys(LAYERS, 0)
    for rule in catalogue.rules:
        sizes[rule.layer] += len(rule.body)
    return Bar(sizes, sum(sizes.values()))


def growth_chart(prompt: Prompt, budget: int) -> dict[str, Any] | None:
    releases = prompt.releases.values_list("number", "resident_chars")[:GROWTH_POINTS]
    points = list(releases)[::-1]
    if len(points) < 2:
        return None
    return {
        "labels": [f"Release {number}" for number, _ in points],
        "series": [
            {"label": "Resident characters", "data": [size for _, size in points]},
            {"label": "Budget", "data": [budget] * len(points), "tone": "bad", "dashed": True},
        ],
    }


def _resident_sizes(catalogue: Catalogue) -> dict[str, int]:
    sizes = Counter({"L0": 0, "L1": 0})
    for rule in core_rules(catalogue):
        sizes[rule.layer] += len(rule.body)
    return {**sizes, "generated": len(resident_text(catalogue)) - sizes.total()}
