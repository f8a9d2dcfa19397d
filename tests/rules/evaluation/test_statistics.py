from math import sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from rules.evaluation.statistics import (
    Pairs,
    Verdict,
    Z,
    cases_needed,
    effect_interval,
    holm,
    p_no_effect,
    score,
    verdicts,
    wilson_interval,
)
from tests.rules.evaluation.simulation import verdict_rates

counts = st.integers(0, 150)
any_pairs = st.builds(lambda b, c, same: Pairs(b + c + same + 1, b, c), counts, counts, counts)


@given(counts, counts)
def test_the_wilson_interval_agrees_with_scipy(passed, failed):
    total = passed + failed or 1
    expected = stats.binomtest(passed, total).proportion_ci(method="wilson")
    assert wilson_interval(passed, total) == pytest.approx(tuple(expected), abs=1e-9)


@given(counts, st.integers(1, 1_500))
def test_mcnemars_test_agrees_with_scipy(hurt, helped):
    expected = stats.binomtest(helped, helped + hurt).pvalue
    assert p_no_effect(Pairs(2_000, helped, hurt)) == pytest.approx(expected)


@given(any_pairs, st.sampled_from([-0.3, 0.05, 0.1, 0.5]))
def test_the_score_agrees_with_a_likelihood_that_scipy_maximises(pairs, effect):
    seen = [pairs.helped, pairs.hurt, pairs.total - pairs.helped - pairs.hurt]
    hurt_rate = optimize.minimize_scalar(
        lambda q: -special.xlogy(seen, [q + effect, q, 1 - 2 * q - effect]).sum(),
        bounds=(max(0, -effect), (1 - effect) / 2),
        options={"xatol": 1e-10},
    ).x
    error = sqrt((2 * hurt_rate + effect - effect**2) / pairs.total)
    assert score(pairs, effect) == pytest.approx((pairs.effect - effect) / error, 1e-4, 1e-6)


@given(any_pairs)
def test_the_interval_ends_where_the_score_becomes_significant(pairs):
    low, high = effect_interval(pairs)
    assert low < pairs.effect < high
    assert (score(pairs, low), score(pairs, high)) == pytest.approx((Z, -Z), abs=1e-2)


def test_holm_stops_at_the_first_test_that_misses_its_threshold():
    assert holm({"a": 0.012, "b": 0.016, "c": 0.03, "d": 0.04}) == {"a", "b"}


@pytest.mark.parametrize(
    ("pairs", "verdict"),
    [
        (Pairs(6, 6, 0), Verdict.EFFECTIVE),
        (Pairs(5, 5, 0), Verdict.INCONCLUSIVE),
        (Pairs(50, 0, 6), Verdict.HARMFUL),
        (Pairs(35, 0, 0), Verdict.RETIRE),
        (Pairs(34, 0, 0), Verdict.INCONCLUSIVE),
        (Pairs(1_000, 20, 0), Verdict.EFFECTIVE),
        (Pairs(0, 0, 0), Verdict.INCONCLUSIVE),
    ],
)
def test_verdicts(pairs, verdict):
    assert verdicts({"rule": pairs}) == {"rule": verdict}


def test_testing_many_rules_asks_more_of_each():
    others = {str(n): Pairs(10, 1, 1) for n in range(19)}
    assert verdicts(others | {"rule": Pairs(10, 9, 0)})["rule"] == Verdict.INCONCLUSIVE
    assert verdicts(others | {"rule": Pairs(10, 10, 0)})["rule"] == Verdict.EFFECTIVE


def test_the_cases_needed_are_those_that_would_give_a_verdict():
    assert cases_needed(Pairs(10, 0, 0)) == 25
    assert cases_needed(Pairs(3, 3, 0)) == 3
    assert cases_needed(Pairs(3, 3, 0), rules=20) == 7


@pytest.mark.parametrize("cases", [10, 35, 100, 400])
@pytest.mark.parametrize("noise", [0, 0.02, 0.2])
def test_wrong_verdicts_are_rarer_than_one_in_twenty(cases, noise):
    useless = verdict_rates(cases=cases, effect=0, noise=noise, runs=1_000)
    worth_ten_points = verdict_rates(cases=cases, effect=0.1, noise=noise, runs=1_000)
    assert useless[Verdict.EFFECTIVE] <= 0.05
    assert worth_ten_points[Verdict.RETIRE] <= 0.05


def test_wrong_verdicts_stay_rare_across_twenty_rules():
    many = {"cases": 100, "noise": 0.1, "rules": 20, "runs": 300}
    assert verdict_rates(effect=0, **many)[Verdict.EFFECTIVE] <= 0.05
    assert verdict_rates(effect=0.1, **many)[Verdict.RETIRE] <= 0.05
