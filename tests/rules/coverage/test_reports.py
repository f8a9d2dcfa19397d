import pytest
from django.urls import reverse

from rules.cases.writing import add_cases
from rules.coverage.reports import INLINE_CASES
from rules.review.changes import open_change
from tests.workflow import add, codes, edit, ok

MOVE = edit("pets", layer="L3", triggers=["dog"])


@pytest.fixture(autouse=True)
def rules(flow):
    flow.ship(add("tone"), add("pets", "Animals ride in the basket."))


def add_case(flow, message, **fields):
    body = {"message": message, "rules": ["pets"], **fields}
    return ok(flow.author.post("prompts/support/cases", body), 201)["id"]


def report(flow, change, **query):
    return ok(flow.author.get(f"changes/{change['id']}/coverage", query))


def page_of(flow, change):
    return flow.team.pages("author").get(reverse("change", args=[change["id"]])).text


def drops(change):
    return [finding for finding in change["findings"] if finding["check"] == "unreachable"]


def test_a_change_shows_coverage_before_and_after_with_its_misses(flow):
    add_case(flow, "Can my dog come?")
    cat = add_case(flow, "Can my cat come?")
    change = flow.propose(MOVE)
    found = report(flow, change)
    assert found["coverage"][-1] == {"matching": "keyword", "before": 1, "after": 0.5}
    assert [(m["case"], m["rules"], m["new"]) for m in found["misses"]] == [(cat, ["pets"], True)]
    assert [finding["severity"] for finding in drops(change)] == ["warning"]
    assert "Can my cat come?" in page_of(flow, change)


def test_with_no_samples_coverage_is_unknown(flow):
    change = flow.propose(MOVE)
    assert {way["after"] for way in report(flow, change)["coverage"]} == {None}
    assert "Coverage is unknown" in page_of(flow, change)


def test_a_miss_added_as_an_example_joins_the_change_and_leaves_the_score(flow):
    cat = add_case(flow, "Can my cat come?")
    change = flow.propose(MOVE)
    change = ok(flow.act(flow.author, change, "examples", case=cat))
    assert (change["revision"], drops(change)) == (2, [])
    found = report(flow, change)
    assert (found["scored"], found["taught"], found["misses"]) == (0, 1, [])
    ok(flow.act(flow.author, change, "examples", case=cat), 409)
    flow.merge(change)
    assert flow.prompt.catalogue.rules_by_key["pets"].examples == ("Can my cat come?",)


def test_a_case_added_later_is_scored_against_open_changes(flow):
    change = flow.propose(MOVE)
    case = add_case(flow, "Can my cat come?", high_risk=True)
    assert "finding" in codes(flow.read(change))
    flow.author.delete(f"prompts/support/cases/{case}")
    assert drops(flow.read(change)) == []


def test_a_merged_change_keeps_the_figures_that_were_reviewed(flow):
    case = add_case(flow, "Can my cat come?")
    change = flow.merge(flow.propose(MOVE))
    reviewed = report(flow, change)
    flow.author.delete(f"prompts/support/cases/{case}")
    assert report(flow, change) == reviewed
    assert "Add as an example" not in page_of(flow, change)


def test_many_samples_are_scored_by_a_job_and_not_in_the_request(flow):
    author = flow.team.actor("author")
    rows = {n: {"message": f"Dog {n}", "rules": ["pets"]} for n in range(INLINE_CASES + 1)}
    add_cases(actor=author, prompt=flow.prompt, rows=rows)
    waiting = open_change(actor=author, prompt=flow.prompt, title="Slim", edits=[MOVE])
    assert report(flow, {"id": waiting.pk})["scoring"]
    assert report(flow, flow.propose(MOVE))["scored"] == len(rows)


def test_a_standing_miss_opens_a_change_that_teaches_the_scenario(flow):
    scenario = {"op": "add", "scenario": {"key": "animals", "description": "Animals on board"}}
    flow.ship(scenario, edit("pets", layer="L2", scenario="animals"))
    case = add_case(flow, "Is Rex welcome?")
    assert ok(flow.author.get("prompts/support/coverage"))["scoring"]
    assert ok(flow.author.get("prompts/support/coverage"))["misses"][0]["case"] == case
    flow.team.pages("author").post(reverse("teach", args=["support", case]))
    [taught] = flow.prompt.changes.get(state="open").edits
    assert (taught.key, taught.after.examples) == ("animals", ("Is Rex welcome?",))


def test_savings_are_priced_as_asked_and_only_when_rules_leave_residency(flow):
    assert report(flow, flow.propose(add("more")))["savings"] is None
    change = flow.propose(MOVE)
    cheap, dear = (report(flow, change, price=p, model="gpt-6")["savings"] for p in (1, 10))
    assert dear["cost_before"] == 10 * cheap["cost_before"] == 10 * cheap["tokens_before"]
    assert (dear["cache_write"], dear["sampled"]) == (1.25, False)
    for rate in ("90", "nan"):
        ok(flow.author.get(f"changes/{change['id']}/coverage", {"hit_rate": rate}), 400)


def test_the_page_says_when_slimming_costs_more(flow):
    add_case(flow, "Can my dog come?")
    change = flow.propose(MOVE, add("padding", "Take care. " * 20))
    assert "This costs more than keeping the text resident" in page_of(flow, change)
