import pytest

from rules.evaluation import statistics
from rules.evaluation.verification import settle_after_new_model
from tests.rules.evaluation.lab import RULES, contains
from tests.workflow import add, edit, ok, retire


@pytest.fixture
def wide_margin(monkeypatch):
    """Seven cases, and not 46, then show each of two rules safe to retire."""
    monkeypatch.setattr(statistics, "MARGIN", 0.5)


def test_verdicts_set_verification_with_history(lab, wide_margin):
    lab.cases(7, "signature", "cheerful")
    scores = lab.verdicts()
    assert {key: score["verdict"] for key, score in scores.items()} == {
        "signature": "effective",
        "cheerful": "safe-to-retire",
    }
    assert (lab.verification("signature"), lab.verification("cheerful")) == ("effective", "retire")
    assert len(lab.model.asked) == 3 * 7
    newest = lab.flow.prompt.rules.get(key="cheerful").history.latest()
    assert "A/B test" in newest.history_change_reason


def test_the_arms_differ_by_exactly_the_rule(lab):
    lab.cases(1, "signature")
    lab.verdicts()
    with_it, without_it = (asked.text for asked in lab.model.asked)
    assert with_it.replace(f"{RULES['signature']}\n\n", "") == without_it


def test_too_few_cases_are_inconclusive_and_say_how_many_more(lab):
    lab.cases(10, "cheerful")
    score = lab.verdicts()["cheerful"]
    assert (score["verdict"], score["cases_needed"]) == ("inconclusive", 25)
    assert lab.verification("cheerful") == "pending"


def test_a_harmful_rule_is_recommended_for_retirement(lab):
    lab.cases(6, "signature", assertions=[contains("Regards", negated=True)])
    assert lab.verdicts()["signature"]["verdict"] == "harmful"
    assert lab.verification("signature") == "retire"


def test_a_safety_rule_is_never_recommended_for_retirement(lab, wide_margin):
    lab.flow.ship(edit("signature", priority="P0-SEC"), edit("cheerful", priority="P0-SEC"))
    lab.cases(7, "signature", "cheerful", assertions=[contains("Regards", negated=True)])
    harmful, useless = lab.verdicts().values()
    assert (harmful["verdict"], useless["verdict"]) == ("harmful", "inconclusive")
    assert useless["cases_needed"] is None
    assert {lab.verification(key) for key in RULES} == {"pending"}


def test_cases_that_do_not_load_the_rule_prove_nothing(lab):
    lab.flow.ship(add("locks", "Locks open by app.", "P3-EX", triggers=["padlock"]))
    lab.cases(3, "locks")
    lab.cases(1, "locks", topic="padlock")
    score = lab.verdicts()["locks"]
    assert (score["verdict"], score["paired"], score["unloaded"]) == ("inconclusive", 1, 3)


def test_cases_that_ask_the_same_thing_count_once(lab):
    for word in ("Regards", "regards", "REGARDS", "egards", "Regard", "gards"):
        lab.cases(1, "signature", assertions=[contains(word)])
    score = lab.verdicts()["signature"]
    assert (score["verdict"], score["paired"]) == ("inconclusive", 1)


def test_a_ready_reply_is_tested_like_any_rule(lab):
    ready = {"triggers": ["hours"], "replies": {"en": "Open all day."}}
    lab.flow.ship(add("hours", "Give the opening hours.", "P3-EX", **ready))
    lab.cases(6, "hours", topic="hours", assertions=[contains("all day")])
    assert (lab.verdicts()["hours"]["verdict"], len(lab.model.asked)) == ("effective", 6)


def test_a_verdict_goes_stale_with_its_rule_and_not_with_another(lab):
    lab.cases(6, "signature")
    lab.verdicts()
    lab.flow.ship(edit("cheerful", body="Keep calm."))
    assert lab.verification("signature") == "effective"
    lab.flow.ship(edit("signature", priority="P0-SEC"))
    assert lab.verification("signature") == "pending"
    assert "rule has changed" in lab.evidence()["signature"]["ab_stale"]


def test_a_verdict_goes_stale_with_the_model(lab):
    lab.cases(6, "signature")
    lab.verdicts()
    settle_after_new_model()
    assert lab.verification("signature") == "effective"
    lab.model.endpoint["model"] = "another"
    settle_after_new_model()
    assert lab.verification("signature") == "pending"
    assert "another model" in lab.evidence()["signature"]["ab_stale"]


def test_a_stale_verdict_leaves_what_a_reviewer_set_since(lab):
    lab.cases(6, "signature")
    lab.verdicts()
    ok(lab.flow.reviewer.patch(f"{lab.flow.path}/rules/signature", {"verification": "retire"}))
    lab.model.endpoint["model"] = "another"
    settle_after_new_model()
    assert lab.verification("signature") == "retire"


def test_a_rule_edited_while_its_test_waits_is_not_verified_by_it(lab):
    lab.cases(6, "signature")
    run = lab.run("ab", cap=0)
    lab.flow.ship(edit("signature", body="End with Goodbye."))
    assert lab.resume(run, cap=12)["scores"][0]["verdict"] == "effective"
    assert lab.verification("signature") == "pending"


def test_of_two_rules_that_cover_for_each_other_only_one_can_go(lab, wide_margin):
    lab.flow.ship(add("twin", f"Always: {RULES['signature']}"))
    lab.cases(7, "signature", "twin")
    lab.verdicts()
    assert lab.verification("signature") == lab.verification("twin") == "retire"
    lab.flow.ship(retire("twin"))
    assert lab.verification("signature") == "pending"


def test_a_rule_without_cases_cannot_be_chosen(lab):
    lab.cases(1, "signature")
    refusal = ok(lab.api.post(f"{lab.flow.path}/runs/ab", {"rules": ["cheerful"]}), 400)
    assert "cheerful" in refusal["errors"]["rules"][0]
