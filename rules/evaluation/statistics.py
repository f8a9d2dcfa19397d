"""What a number of passed and failed cases does and does not show."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from math import ceil, comb, sqrt
from statistics import NormalDist

ALPHA = 0.05
"""Two-sided, so each direction is wrongly claimed at most half as often."""
MARGIN = 0.10
"""A rule is safe to retire once it is shown to add less than this to its cases' pass rate."""
MOST_CASES = 5_000
NORMAL = NormalDist()
Z = NORMAL.inv_cdf(1 - ALPHA / 2)


class Verdict(StrEnum):
    EFFECTIVE = "effective"
    HARMFUL = "harmful"
    RETIRE = "safe-to-retire"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Pairs:
    """The same cases, answered with a rule and without it."""

    total: int
    helped: int
    """Passed only with the rule."""
    hurt: int
    """Passed only without it."""

    @property
    def effect(self) -> float:
        return (self.helped - self.hurt) / self.total


def wilson_interval(passed: int, total: int) -> tuple[float, float]:
    centre = passed + Z**2 / 2
    spread = Z * sqrt(passed * (total - passed) / total + Z**2 / 4)
    return max(0, (centre - spread) / (total + Z**2)), min(1, (centre + spread) / (total + Z**2))


def p_no_effect(pairs: Pairs) -> float:
    """McNemar's exact test, two-sided."""
    differing = pairs.helped + pairs.hurt
    tail = sum(comb(differing, k) for k in range(min(pairs.helped, pairs.hurt) + 1))
    return min(1, 2 * tail / 2**differing)


def score(pairs: Pairs, effect: float) -> float:
    """Tango's statistic: how many standard errors the observed effect lies above a supposed one."""
    total, helped, hurt = pairs.total, pairs.helped, pairs.hurt
    linear = effect * (2 * total - helped + hurt) - helped - hurt
    root = sqrt(max(0, linear**2 + 8 * total * hurt * effect * (1 - effect)))
    likeliest_hurt_rate = (root - linear) / (4 * total)
    variance = total * (2 * likeliest_hurt_rate + effect * (1 - effect))
    return (helped - hurt - total * effect) / sqrt(variance) if variance > 0 else 0


def p_worth_the_margin(pairs: Pairs) -> float:
    """The test of non-inferiority, doubled so that it is held to the same `ALPHA`."""
    return min(1, 2 * NORMAL.cdf(score(pairs, MARGIN))) if pairs.total else 1


def effect_interval(pairs: Pairs) -> tuple[float, float]:
    """The effects that `score` does not reject. It keeps a width when no case differs."""

    def bound(inside: float, outside: float) -> float:
        for _ in range(30):
            middle = (inside + outside) / 2
            inside, outside = (
                (middle, outside) if abs(score(pairs, middle)) < Z else (inside, middle)
            )
        return inside

    return bound(pairs.effect, -1), bound(pairs.effect, 1)


def holm(p_values: Mapping[str, float]) -> set[str]:
    """The tests that stay significant when all of them are considered together."""
    significant = set()
    for rank, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        if p_values[name] > ALPHA / (len(p_values) - rank):
            break
        significant.add(name)
    return significant


def verdicts(tested: Mapping[str, Pairs]) -> dict[str, Verdict]:
    differ = holm({key: p_no_effect(pairs) for key, pairs in tested.items()})
    slight = holm({key: p_worth_the_margin(pairs) for key, pairs in tested.items()})

    def verdict(key: str) -> Verdict:
        if key in differ:
            return Verdict.EFFECTIVE if tested[key].effect > 0 else Verdict.HARMFUL
        return Verdict.RETIRE if key in slight else Verdict.INCONCLUSIVE

    return {key: verdict(key) for key in tested}


def cases_needed(pairs: Pairs, *, rules: int = 1) -> int | None:
    """About how many more cases would give a verdict, if they came out like these."""
    total = pairs.total
    while total < MOST_CASES:
        total = ceil(total * 1.02) or 1
        scale = total / pairs.total if pairs.total else 0
        grown = Pairs(total, round(pairs.helped * scale), round(pairs.hurt * scale))
        if min(p_no_effect(grown), p_worth_the_margin(grown)) <= ALPHA / rules:
            return total - pairs.total
    return None
