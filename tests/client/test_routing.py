import json
from dataclasses import replace

import pytest

from charter_client.catalogue import Catalogue, Scenario
from charter_client.patterns import Patterns
from charter_client.ranking import Ranker
from tests.client.shop import SHOP, bundle_of, detail, spec
from tests.shared_data import DATA, needs_data


@pytest.fixture(params=["keyword", "semantic"])
def matching(request):
    if request.param == "semantic":
        request.getfixturevalue("embedder")
    return request.param


def grounds(route):
    return {reason.key: reason.by for reason in route.reasons if reason.kind != "tier"}


def test_a_message_enters_its_scenario_and_says_how(matching):
    route = bundle_of().match(message="Can I get a refund for this lamp?")
    assert route.scenarios[0] == "refunds"
    assert route.matching == grounds(route)["refunds"] == matching
    assert (route.risk, route.tier, route.pool) == ("financial", 2, "standard")
    assert "lamp" not in json.dumps(route.to_data())


@pytest.mark.parametrize("message", ["", "?", "Who painted the Mona Lisa?", "明天天气怎么样"])
def test_an_out_of_scope_message_loads_nothing(matching, message):
    assert grounds(bundle_of().match(message=message)) == {}


def test_a_message_with_two_needs_enters_both(matching):
    route = bundle_of().match(message="My parcel has not arrived, so refund the order")
    assert set(route.scenarios) == {"delivery", "refunds"}


def test_an_l3_rule_loads_by_its_examples(matching):
    assert "allergy" in bundle_of().assemble(message="Are there nuts in the cake?").rules


def test_meaning_matches_where_no_word_does(embedder):
    assert bundle_of().match(message="Reimburse the purchase").scenarios[0] == "refunds"


def test_a_script_that_the_model_cannot_read_is_matched_by_keyword(embedder):
    refunds = Scenario(key="refunds", examples=("我要退款", "退款什么时候到账"))
    route = bundle_of(Catalogue(scenarios=(refunds,))).match(message="怎么申请退款")
    assert (route.scenarios, route.matching) == (("refunds",), "keyword")


def test_a_model_that_arrives_later_is_taken_up(request):
    bundle = bundle_of()
    assert bundle.match(message="refund").matching == "keyword"
    request.getfixturevalue("embedder")
    assert bundle.prepare(download=True).match(message="refund").matching == "semantic"


def test_a_message_is_never_written_to_the_vector_cache(embedder, private_cache):
    bundle = bundle_of().prepare()
    (cache,) = private_cache.rglob("*.db")
    before = cache.read_bytes()
    bundle.match(message="Refund the private thing")
    assert cache.read_bytes() == before


def test_patterns_entry_points_and_sources_give_their_reasons():
    route = bundle_of().match(message="trk42 is SWOLLEN", entry_point="phone", sources=["crm"])
    assert grounds(route) == {
        "delivery": "pattern",
        "battery": "pattern",
        "crm": "source",
        "voice": "entry_point",
    }


def test_talking_about_a_surface_does_not_enter_it(matching):
    assert "voice" not in bundle_of().match(message="Telephone calls").scenarios


def test_a_pattern_that_would_backtrack_for_ever_answers():
    bundle = bundle_of(SHOP, detail("slow", "x", triggers=("(a+)+$",)))
    assert "slow" not in grounds(bundle.match(message="a" * 10_000 + "b"))
    assert "slow" in grounds(bundle.match(message="a" * 10_000))


def test_an_invalid_pattern_does_not_silence_the_others():
    assert Patterns(["one", "(?<=x)y", "caf\u00e9"]).search("ONE cafe\u0301 \ud83d") == [0, 2]


def test_close_examples_raise_the_threshold_and_varied_ones_lower_it():
    def threshold(examples):
        catalogue = Catalogue(scenarios=(Scenario(key="s", examples=tuple(examples)),))
        return Ranker(catalogue, None).thresholds["keyword"]

    close = threshold(["refund order", "order refund"] * 10)
    assert threshold(f"word{n}" for n in range(20)) < threshold([]) < close


@needs_data
def test_clinc_is_routed_well_with_default_settings(embedder):
    data = json.loads((DATA / "routing-clinc.json").read_text())
    scenarios = tuple(
        Scenario(key=key, description=key.replace("_", " "), examples=tuple(examples))
        for key, examples in data["train"].items()
    )
    bundle = bundle_of(Catalogue(scenarios=scenarios))
    sample = data["val"][::4]
    right = sum(bundle.match(message=text).scenarios[:1] == (key,) for text, key in sample)
    refused = sum(not bundle.match(message=text).scenarios for text, _ in data["oos_val"])
    assert right / len(sample) >= 0.85
    assert refused / len(data["oos_val"]) >= 0.85


def crowded(*extra_rules, **settings):
    """Three scenarios that all match `parcel`: the best, a long one, and a short one."""
    words = {"best": "parcel", "long": "parcel late", "short": "parcel lost"}
    sizes = {"best": 400, "long": 900, "short": 300}
    rules = tuple(spec(f"{key}-rule", key, "." * size) for key, size in sizes.items())
    scenarios = tuple(Scenario(key=key, description=text) for key, text in words.items())
    return bundle_of(Catalogue(rules, scenarios), *extra_rules, **settings)


def test_when_not_all_matches_fit_the_cheaper_ones_claim_the_budget():
    turn = crowded(turn_budget=1_500).assemble(message="parcel")
    assert turn.route.scenarios[0] == "best"
    assert (turn.rules, turn.cut) == (["best-rule", "short-rule"], ("long",))


def test_a_scenario_never_loads_without_its_safety_rules():
    guard = detail("guard", "." * 200, "P0-SEC", scenario="long")
    roomy = crowded(guard).assemble(message="parcel")
    assert roomy.rules[:3] == ["long-rule", "guard", "best-rule"]
    assert crowded(guard, turn_budget=1_500).assemble(message="parcel").rules == [
        "best-rule",
        "short-rule",
    ]


def test_a_standing_scenario_brings_its_safety_rules():
    guard = detail("pin", "Never say a PIN aloud.", "P0-SEC", scenario="voice")
    assert "pin" in bundle_of(SHOP, guard).assemble(entry_point="phone").rules
    assert "pin" not in bundle_of(SHOP, guard).assemble().rules


def wordy(examples):
    """Hand-made scenarios whose rules far outweigh their examples."""
    manner = (
        " Keep a calm tone, and never blame the customer for what has happened."
        " If the tools return nothing, say so plainly and offer to fetch a colleague."
        " Leave a note on the file, so that the next agent knows what was agreed."
    )
    topics = {
        "refunds": ("Refund an unused item within thirty days.", "I want my money back"),
        "delivery": ("Look up a parcel's tracking number first.", "Where is my package?"),
        "sign-in": ("Send a link that resets the password.", "I cannot log in"),
    }
    rules = tuple(
        spec(f"{key}-rule", key, (text + manner) * 8) for key, (text, _) in topics.items()
    )
    scenarios = (Scenario(key=key, examples=topics[key][1:][:examples]) for key in sorted(topics))
    return bundle_of(Catalogue(rules, tuple(scenarios)))


@pytest.mark.parametrize("examples", [0, 1])
def test_long_rules_do_not_draw_in_a_message_that_is_out_of_scope(matching, examples):
    bundle = wordy(examples)
    assert bundle.match(message="what's the weather on Mars").scenarios == ()
    assert bundle.match(message="my parcel has not shown up").scenarios[0] == "delivery"


def test_a_message_in_scope_also_loads_the_sections_around_its_own():
    words = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "jay", "koi", "owl", "pig"]
    rules = tuple(
        replace(
            spec(f"{word}-rule", f"s{-place % 5}{word}", f"{word} " * 30 + ".\n"), position=place
        )
        for place, word in enumerate(words)
    )
    rules = tuple(replace(rule, body=rule.body * 8) for rule in rules)
    scenarios = tuple(Scenario(key=key) for key in sorted(rule.scenario for rule in rules))
    best, *others = bundle_of(Catalogue(rules, scenarios)).match(message="gnu").scenarios
    assert (best[2:], {key[2:] for key in others}) == ("gnu", {"eel", "fox", "hen", "jay"})


def test_scenarios_known_only_by_their_text_load_on_a_faint_likeness():
    def threshold(sentences):
        rule = spec(
            "rule", "s", "Say clearly what will happen next, and on which day. " * sentences
        )
        return Ranker(Catalogue((rule,), (Scenario(key="s"),)), None).thresholds["keyword"]

    assert threshold(30) < 0.05 < threshold(2) == threshold(0)
