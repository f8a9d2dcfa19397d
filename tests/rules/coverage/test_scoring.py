from dataclasses import replace

import pytest

from charter_client.bundle import Bundle
from charter_client.bundle_format import build_bundle
from charter_client.catalogue import Catalogue, Rule, Scenario, Settings
from charter_client.embeddings import load_embedder
from charter_client.providers.models import Model
from rules.coverage.comparison import compare
from rules.coverage.savings import Load, measure_load, savings
from rules.coverage.scoring import Coverage, Sample, score

TONE = Rule(key="tone", body="Greet {{name}} kindly.")
REFUNDS = Rule(key="refunds", body="Refunds take five days.", layer="L2", scenario="money")
VOICE = Rule(key="voice", body="Spell out numbers.", layer="L2", scenario="phone")
PETS = Rule(key="pets", body="Dogs may ride in the basket!!", layer="L3", triggers=("dog",))
FACT = Rule(key="price", body="It costs 3.", layer="L4")
SHOP = Catalogue(
    rules=(TONE, REFUNDS, VOICE, PETS, FACT),
    scenarios=(
        Scenario(key="money", description="Refunds", examples=("Where is my refund?",)),
        Scenario(key="phone", entry_points=("call",)),
    ),
    settings=Settings(variables=("name",)),
)
MONOLITH = Catalogue(rules=tuple(replace(rule, layer="L1") for rule in SHOP.rules[:4]))


def sample(message, *rules, id=0, **fields):
    return Sample(id=id, message=message, rules=rules, **fields)


@pytest.mark.parametrize("semantic", [False, True])
def test_what_counts_as_loaded_is_what_a_bundle_sends(semantic):
    data = build_bundle(SHOP, prompt="shop", release=1, count_tokens=len)
    bundle, keys = Bundle(data, semantic=semantic), ("tone", "refunds", "voice", "pets")
    for message, entry in [("I want my money back", ""), ("My dog", "call"), ("refund", "")]:
        sent = bundle.assemble(message=message, entry_point=entry, variables={"name": "Al"}).rules
        samples = [sample(message, *keys, entry_point=entry)]
        [outcome] = score(SHOP, samples, load_embedder() if semantic else None).outcomes
        assert set(outcome.missing) == set(keys) - set(sent)


def test_a_sample_counts_by_the_characters_that_loaded():
    samples = [sample("My dog", "pets"), sample("My dog again", "pets", "voice", id=2)]
    coverage = score(SHOP, samples, None)
    assert coverage.share == pytest.approx((1 + 29 / (29 + 18)) / 2)
    assert [(miss.sample, miss.missing, miss.cut) for miss in coverage.misses] == [
        (2, ("voice",), False)
    ]


def test_a_rule_that_the_turn_budget_cuts_is_a_miss():
    tight = replace(SHOP, settings=Settings(turn_budget=20))
    [miss] = score(tight, [sample("My dog", "pets")], None).misses
    assert miss.cut


@pytest.mark.parametrize(
    "unfit",
    [
        sample("  where is my REFUND", "refunds"),
        sample("Dog?", "pets"),
        sample("Is it cheap?", "price"),
        sample("Hello", "retired"),
    ],
)
def test_coverage_is_unknown_without_a_sample_that_can_be_scored_fairly(unfit):
    assert score(SHOP, [unfit], None).share is None


@pytest.mark.parametrize("place", [{}, {"layer": "L3", "priority": "P3-EX"}])
def test_a_request_that_a_rule_quotes_is_not_scored(place):
    asked = "Could you send the payment back to my old card?"
    worked = replace(REFUNDS, body=f"User: {asked}\nAssistant: No.", **place)
    quoting = replace(SHOP, rules=(worked,))
    assert score(quoting, [sample(asked, "refunds")], None).share is None


def test_a_drop_is_a_warning_and_a_harmed_high_risk_case_an_error():
    samples = [sample("My dog", "pets", id=1), sample("My cat", "pets", id=2)]
    [drop] = compare(MONOLITH, SHOP, samples, None).findings()
    assert (drop.check, drop.severity, drop.rules) == ("unreachable", "warning", ("pets",))
    assert "from 100.0% to 50.0% by keyword" in drop.message
    risky = [replace(found, high_risk=True) for found in samples]
    _, harm = compare(MONOLITH, SHOP, risky, None).findings()
    assert (harm.severity, harm.message[-7:]) == ("error", "case 2.")


def test_an_old_miss_a_new_rule_and_a_retired_one_are_no_drop():
    samples = [sample("My cat", "pets", id=1), sample("Hello", "tone", id=2)]
    without = replace(SHOP, rules=(TONE,))
    for before, after in [(SHOP, SHOP), (without, SHOP), (SHOP, replace(SHOP, rules=(PETS,)))]:
        comparison = compare(before, after, samples, None)
        assert list(comparison.findings()) == []
        assert [(m["case"], m["new"]) for m in comparison.to_data()["misses"]] == [(1, False)]


def test_with_no_samples_a_turn_is_taken_to_load_all_that_it_can():
    load = measure_load(MONOLITH, SHOP, (Coverage(), Coverage()), len)
    assert (load.sampled, load.turn_before, load.entry_point) == (False, 0, "call")
    assert load.turn_after == len(f"{REFUNDS.body}\n\n{PETS.body}")


@pytest.mark.parametrize(
    ("monolith", "slim", "loaded", "costs"),
    [
        (40_000, 2_000, 3_000, (17_200, 6_860)),
        (10_000, 2_000, 3_000, (4_300, 6_860)),
        (2_000, 1_000, 0, (860, 2_000)),
    ],
    ids=["saves", "loads too much", "too short to cache"],
)
def test_caching_is_counted_on_both_sides(monolith, slim, loaded, costs):
    load = Load(
        entry_point="",
        prefix_before=monolith,
        prefix_after=slim,
        turn_before=0,
        turn_after=loaded,
        sampled=True,
    )
    result = savings(load, Model(min_tokens=1024, write=1.25, read=0.1), price=2, hit_rate=0.9)
    assert (result.cost_before, result.cost_after) == costs
    assert result.costs_more == (costs[1] > costs[0])


def test_a_score_is_kept_until_something_that_bears_on_it_changes():
    samples = [sample("My dog", "pets")]
    kept = score(SHOP, samples, None)
    reworded = replace(SHOP, rules=(replace(TONE, body="Be curt."), *SHOP.rules[1:]))
    assert score(reworded, samples, None) is kept
    untriggered = replace(SHOP, rules=(*SHOP.rules[:3], replace(PETS, triggers=("cat",))))
    assert (kept.share, score(untriggered, samples, None).share) == (1, 0)
