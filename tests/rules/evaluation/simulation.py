"""A/B tests with a known truth."""

from collections import Counter

import numpy as np

from rules.evaluation.statistics import Pairs, Verdict, verdicts


def verdict_rates(*, cases, effect, noise, rules=1, runs=2_000, seed=0):
    """How often each verdict is given to any of the rules.

    `noise` is the share of cases that turn each way by chance, on top of the rule's `effect`.
    """
    chances = [noise + effect, noise, 1 - 2 * noise - effect]
    drawn = np.random.default_rng(seed).multinomial(cases, chances, size=(runs, rules)).tolist()
    counts = Counter()
    for run in drawn:
        tested = {str(n): Pairs(cases, helped, hurt) for n, (helped, hurt, _) in enumerate(run)}
        counts.update(set(verdicts(tested).values()))
    return {verdict: counts[verdict] / runs for verdict in Verdict}
