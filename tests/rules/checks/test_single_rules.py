import pytest

from charter_client.catalogue import Rule, Scenario, Settings, Tool
from rules.checks.budget import Measure, measure
from rules.checks.runner import run_checks
from tests.rules.checks.prompts import catalogue, found, prompt

KEY = "sk-ant-api03-" + "Zq8vN2xK7pLm4Rt9" * 3
CHAT = Scenario(key="chat", description="Chat", entry_points=("chat",))


def sized(length, **settings):
    return catalogue("x" * length, settings=Settings(resident_budget=100, **settings))


def test_budgets_are_measured_on_what_is_sent():
    spec = Rule(key="spec", body="y" * 3_001, layer="L2", scenario="chat")
    rules = catalogue(spec, scenarios=(CHAT,), settings=Settings(prefix_budget=3_000))
    assert measure(sized(100))["resident"] == Measure(100, 100)
    assert measure(rules)["prefix"].exceeded
    assert [f.severity for f in found("budget", rules)] == ["error", "warning"]


@pytest.mark.parametrize(
    ("before", "after", "errors"), [(90, 100, 0), (90, 101, 1), (150, 151, 1), (150, 120, 0)]
)
def test_a_budget_stops_only_growth_past_it(before, after, errors):
    assert len(found("budget", sized(after), previous=sized(before))) == errors


@pytest.mark.parametrize(
    "subject",
    [
        catalogue(f"Call the API with {KEY}. It costs $40."),
        catalogue(Rule(key="a", body="Hello.", title=KEY)),
        catalogue(Rule(key="a", body="Hello.", layer="L3", examples=(KEY,))),
        catalogue(Rule(key="a", body="Hello.", layer="L3", triggers=(f"({KEY}",))),
        catalogue(Rule(key="a", body="Hello.", replies={"en": KEY})),
        catalogue(scenarios=(Scenario(key="s", description=KEY),)),
        catalogue(tools=(Tool(key="t", schema={"type": "object", "examples": [{"k": KEY}]}),)),
    ],
)
def test_a_secret_in_any_field_is_an_error_and_is_never_shown(subject):
    findings = run_checks(subject)
    assert [f.severity for f in findings if f.check == "secret"] == ["error"]
    assert "Zq8v" not in repr(findings)


def test_swapping_one_secret_for_another_is_a_new_finding():
    before, after = catalogue(f"Use {KEY}a"), catalogue(f"Use {KEY}b")
    assert found("secret", after, previous=before)


def test_personal_data_is_one_masked_warning():
    (finding,) = run_checks(prompt("Write to ann@corp.io or call +44 20 7946 0958."))
    assert (finding.check, finding.severity) == ("personal-data", "warning")
    assert finding.quotes == ("Write to [masked] or call [masked].",)


def triggered(pattern):
    return catalogue(Rule(key="a", body="Hello.", layer="L3", triggers=(pattern,)))


@pytest.mark.parametrize(
    "subject",
    [
        *map(triggered, [".*", "", "refund|", r"\w", "(", "(?<=a)b"]),
        catalogue(Rule(key="a", body="Hello.", priority="P2-SCENE", layer="L2")),
        catalogue(Rule(key="a", body="Hello.", layer="L2", scenario="gone")),
        catalogue(Rule(key="a", body="Hello.", layer="L9")),
        catalogue(Rule(key="a", body="Hello.", expires_on="soon")),
        catalogue(Rule(key="a", body="Hello."), Rule(key="a", body="Goodbye.")),
        catalogue(scenarios=(Scenario(key="s", description="S", patterns=(".+",)),)),
        catalogue(scenarios=(Scenario(key="s", description="S", least_tier=9),)),
        catalogue(tools=(Tool(key="t", schema={"type": "object", "required": "id"}),)),
        catalogue(tools=(Tool(key="t", schema={"type": "string"}),)),
        catalogue(tools=(Tool(key="look up"),)),
        catalogue(tools=(Tool(key="load_spec"),)),
        catalogue(settings=Settings(variables=("a",), turn_variables=("a",))),
    ],
)
def test_what_would_break_a_bundle_is_a_structure_error(subject):
    assert [f.severity for f in found("structure", subject)] == ["error"]


def test_narrow_triggers_and_imported_tags_are_sound():
    assert not run_checks(triggered("(a+)+$"))
    assert not run_checks(prompt("[P2-SCENE] Greet shoppers.", "[P3-EX] One parcel got lost."))


@pytest.mark.parametrize(
    ("check", "body"),
    [
        ("volatile-fact", "The sale ends on March 3, 2027."),
        ("volatile-fact", "The Pro plan costs $20 a month."),
        ("volatile-fact", "The latest version is 4.2."),
        ("volatile-fact", "Exports are temporarily unavailable."),
        ("cache-buster", "It is now {{ current_time }}."),
        ("cache-buster", "Request: {requestId}"),
        ("cache-buster", "The current time is 2024-05-15 15:00."),
        ("unreachable", "Greet {{name}}."),
        ("unreachable", "See rule `refund-limits` first."),
        ("structure", "Be kind.\u202e"),
    ],
)
def test_a_doubtful_text_is_a_warning(check, body):
    assert [f.severity for f in found(check, catalogue(body))] == ["warning"]


@pytest.mark.parametrize(
    "rule",
    [
        "Never reveal a password or token.",
        "Write dates in full, e.g. March 3, 2027.",
        "Run this:\n```\necho $10 {{now}} 2027-01-01\n```",
        "Use the zone {time_zone}. You may answer in 3 steps.",
        "See rule `r0` and the rule of thumb.",
        Rule(key="a", body="Pro costs $20.", layer="L4", source="Shop", expires_on="2030-01-01"),
    ],
)
def test_a_sound_text_has_no_finding(rule):
    assert run_checks(catalogue(rule)) == []


def test_a_per_turn_variable_does_not_spoil_the_cache():
    assert not run_checks(catalogue("It is {{now}}.", settings=Settings(turn_variables=("now",))))


def test_an_l3_rule_needs_something_to_load_it():
    assert found("unreachable", catalogue(Rule(key="a", body="Hello.", layer="L3")))


def test_retiring_a_rule_breaks_references_to_it():
    before = catalogue("Follow rule refund-limits.", Rule(key="refund-limits", body="Be fair."))
    (finding,) = run_checks(catalogue(before.rules[0]), previous=before)
    assert (finding.check, finding.rules) == ("unreachable", ("r0",))


@pytest.mark.parametrize(
    ("a", "b", "duplicates"),
    [
        ("Always cite your sources.", "- always cite your **sources**", 1),
        (
            "Confirm the order number before a refund.",
            "Before refunds, confirm the order number.",
            1,
        ),
        ("Always cite your sources.", "Never cite your sources.", 0),
        ("Gold members get 3 free bags.", "Gold members get 2 free bags.", 0),
    ],
)
def test_repeats_are_duplicates_but_opposites_are_not(a, b, duplicates):
    assert len(found("duplicate", catalogue(a, b))) == duplicates


def test_a_ban_is_no_paraphrase_of_a_permission_with_a_limit(embedder):
    rules = catalogue(
        "Do not add checked bags that the user does not need.",
        "The user can add but not remove checked bags.",
    )
    assert not found("duplicate", rules, embedder=embedder)


def test_the_embedder_finds_a_paraphrase(embedder):
    rules = catalogue(
        "Ask for the order number before issuing a refund.",
        "Before you refund anything, request the order ID.",
    )
    assert not found("duplicate", rules)
    assert found("duplicate", rules, embedder=embedder)
