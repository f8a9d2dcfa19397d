from random import Random

from hypothesis import given
from hypothesis import strategies as st

from routing.incidents.ablation import Attribution, Outcome, attribute

KEYS = [f"rule-{n:03}" for n in range(500)]


def search(fails, keys=KEYS):
    calls = []

    def counted(kept, sample):
        calls.append(kept)
        return fails(kept)

    return attribute(keys, counted), len(calls)


def some(count):
    return st.lists(st.sampled_from(KEYS), min_size=count, max_size=count, unique=True)


def test_any_one_culprit_among_500_is_found_in_at_most_30_calls():
    for key in KEYS:
        found, calls = search(lambda kept, key=key: key in kept)
        assert found == Attribution(Outcome.FOUND, (key,))
        assert calls <= 30


@given(st.integers(2, 5).flatmap(some))
def test_rules_that_fail_only_together_are_all_found(culprits):
    found, _ = search(lambda kept: kept.issuperset(culprits))
    assert found == Attribution(Outcome.FOUND, tuple(sorted(culprits)))


@given(some(2))
def test_a_rule_that_overrides_a_needed_one_is_found(keys):
    needed, culprit = keys
    found, _ = search(lambda kept: needed not in kept or culprit in kept)
    assert found == Attribution(Outcome.FOUND, (culprit,))


@given(some(2))
def test_it_says_when_there_is_another_cause_too(culprits):
    found, _ = search(lambda kept: not kept.isdisjoint(culprits))
    assert found == Attribution(Outcome.ONE_OF_SEVERAL, (min(culprits),))


def test_it_says_when_the_failure_does_not_reproduce():
    assert search(lambda kept: False) == (Attribution(Outcome.NOT_REPRODUCED), 3)


def test_it_blames_no_rule_for_a_failure_that_needs_none():
    for keys in (KEYS, KEYS[:1], []):
        assert search(lambda kept: True, keys)[0] == Attribution(Outcome.NO_RULE)


def test_it_gives_up_on_more_than_five_rules_together():
    assert search(lambda kept: kept.issuperset(KEYS[::80]))[0] == Attribution(Outcome.UNSTEADY)


def test_a_failure_that_comes_and_goes_is_rarely_blamed_on_the_wrong_rule():
    random = Random(0)
    named = [
        search(lambda kept: "rule-123" in kept and random.random() < 0.7)[0].culprits
        for _ in range(200)
    ]
    assert named.count(("rule-123",)) >= 150
    assert sum(bool(culprits) and culprits != ("rule-123",) for culprits in named) <= 10


def test_a_culprit_is_found_among_answers_that_sometimes_fail_anyway():
    random = Random(0)
    named = [
        search(lambda kept: "rule-123" in kept or random.random() < 0.1)[0].culprits
        for _ in range(200)
    ]
    assert named.count(("rule-123",)) >= 170


def test_a_model_that_fails_at_random_is_rarely_blamed_on_any_rule():
    random = Random(0)
    named = [search(lambda kept: random.random() < 0.5)[0].culprits for _ in range(200)]
    assert sum(map(bool, named)) <= 10
