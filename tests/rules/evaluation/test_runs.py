import json
from datetime import timedelta

import pytest
from django.utils import timezone

from governance.models import Job
from rules.evaluation import copies, figures, running
from rules.evaluation.models import KeptReply, Run, Trial
from rules.evaluation.weekly import start_weekly_runs
from tests.rules.evaluation.lab import RULES, contains, obedient
from tests.scripted_model import Call, Failure
from tests.workflow import add, edit, ok


@pytest.mark.parametrize("api", ["openai-chat", "anthropic"])
def test_adherence_is_counted_by_rule_with_an_interval(lab, api):
    lab.model.endpoint["api"] = api
    lab.cases(10, "signature")
    lab.cases(2, "cheerful", topic="mood", assertions=[contains("hooray")])
    run = lab.run()
    assert (run["state"], run["passed"], run["failed"], run["calls"]) == ("done", 10, 2, 12)
    assert run["input_tokens"] > 0
    signature, cheerful = run["scores"]
    assert signature["adherence"] == pytest.approx({"value": 1, "low": 0.722, "high": 1}, abs=1e-3)
    assert (cheerful["passed"], cheerful["cases"]) == (0, 2)
    assert [count[1:] for count in figures.adherence(lab.flow.prompt)] == [(10, 12)]


def test_nothing_is_spent_until_the_estimate_fits_the_cap(lab):
    lab.cases(4, "signature")
    run = lab.run(cap=3)
    assert (run["state"], run["estimated_calls"], lab.model.asked) == ("waiting", 4, [])
    assert run["estimated_tokens"] > 4 * len(RULES["signature"]) / 4
    assert figures.adherence(lab.flow.prompt) == []

    run = lab.resume(run, cap=3)
    assert (run["state"], run["progress"]) == ("waiting", {"done": 3, "total": 4})
    assert "cap" in run["stopped_because"]
    assert lab.api.post(f"runs/{run['id']}/continue", {"cap": 3}).status_code == 400
    assert (lab.resume(run, cap=4)["passed"], len(lab.model.asked)) == (4, 4)


def test_an_answer_is_paid_for_once_unless_the_prompt_or_model_changes(lab):
    lab.cases(3, "signature")
    lab.run()
    again = lab.run(cap=0)
    assert (again["estimated_calls"], again["calls"], again["passed"]) == (0, 0, 3)
    lab.flow.merge(lab.flow.propose(edit("cheerful", body="Keep calm.")))
    assert (lab.run()["calls"], lab.run(environment="production")["calls"]) == (3, 0)
    lab.model.endpoint["model"] = "another"
    assert lab.run()["calls"] == 3


def test_a_failed_call_is_an_error_and_not_a_failed_case(lab):
    lab.cases(3, "signature")
    lab.model.script = lambda asked: Failure() if "order 1" in asked.user else obedient(asked)
    run = lab.run()
    assert (run["passed"], run["failed"], run["errors"]) == (2, 0, 1)
    assert run["scores"][0]["cases"] == 2
    lab.model.script = obedient
    assert (lab.run()["passed"], len(lab.model.asked)) == (3, 4)


def test_a_run_stops_when_the_endpoint_is_down_and_loses_nothing(lab):
    lab.cases(8, "signature")
    lab.model.script = lambda asked: Failure(401)
    run = lab.run()
    assert (run["state"], run["calls"]) == ("waiting", 5)
    assert "401" in run["stopped_because"]
    lab.model.script = obedient
    run = lab.resume(run, cap=20)
    assert (run["passed"], run["errors"]) == (8, 0)


def test_a_case_that_cannot_be_assembled_is_an_error_that_says_why(lab):
    lab.flow.ship({"op": "edit", "settings": {"variables": ["city"]}})
    lab.cases(1, "signature")
    (trial,) = lab.trials(lab.run())
    assert (trial["outcome"], "city" in trial["detail"]) == ("error", True)


def test_a_rubric_is_judged_by_the_model_and_labelled(lab):
    judgements = iter(["**PASS**", "Fail: it is curt.", "Hard to say."])
    lab.model.script = lambda asked: next(judgements) if "Rubric" in asked.user else asked.user
    lab.cases(3, "cheerful", assertions=[{"kind": "rubric", "value": "It is friendly."}])
    run = lab.run()
    assert (run["estimated_calls"], run["passed"], run["failed"], run["errors"]) == (6, 1, 1, 1)
    assert run["scores"][0]["model_judged"]
    judgements = iter(["PASS"])
    assert lab.run()["passed"] == 2


@pytest.mark.parametrize("api", ["openai-chat", "anthropic"])
def test_the_model_can_fetch_a_spec_and_other_tool_calls_are_its_answer(lab, api):
    def script(asked):
        if "weather" in asked.text:
            return Call("forecast", {"city": "Ghent"})
        return "Five days." if "five days" in asked.text else Call("load_spec", {"key": "money"})

    lab.model.script, lab.model.endpoint["api"] = script, api
    money = {"op": "add", "scenario": {"key": "money", "description": "Refunds."}}
    lab.flow.ship(money, add("delay", "Refunds take five days.", "P2-SCENE", scenario="money"))
    lab.cases(1, "delay", topic="xyzzy", assertions=[contains("five days")])
    lab.cases(1, topic="weather", assertions=[contains("forecast")])
    run = lab.run()
    assert (run["passed"], run["calls"]) == (2, 3)
    assert json.loads(lab.trials(run)[1]["answer"])["tool"] == "forecast"


def test_the_model_can_look_up_current_facts_and_the_answer_is_kept(lab):
    look_up = Call("look_up_facts", {"query": "delivery"})
    lab.model.script = lambda asked: asked.text if "Fetched at" in asked.text else look_up
    fact = {"layer": "L4", "source": "Price list"}
    lab.flow.ship(
        add("fee", "Delivery costs 4 euros.", expires_on="2099-01-01", **fact),
        add("offer", "Delivery is free.", expires_on="2020-01-01", **fact),
    )
    lab.cases(1, assertions=[contains("4 euros"), contains("is free", negated=True)])
    assert [(run["passed"], run["calls"]) for run in (lab.run(), lab.run())] == [(1, 2), (1, 0)]


def test_a_long_run_gives_way_to_other_jobs_and_still_finishes(lab, monkeypatch):
    monkeypatch.setattr(running, "SHIFT_SECONDS", 0)
    lab.cases(3, "signature")
    assert lab.run()["passed"] == 3
    assert Job.objects.filter(title="Adherence").count() == 4


def test_high_risk_cases_run_once_a_week_with_fresh_answers(
    lab, django_capture_on_commit_callbacks
):
    lab.cases(2, "signature")
    lab.cases(3, "signature", topic="danger", high_risk=True)
    assert figures.out_of_bounds(lab.flow.prompt) == []
    for days_later in (0, 6, 8):
        Run.objects.update(created_at=timezone.now() - timedelta(days=days_later))
        with django_capture_on_commit_callbacks(execute=True):
            start_weekly_runs()
        lab.model.script = lambda asked: "The model has drifted."
    assert [count[1:] for count in figures.out_of_bounds(lab.flow.prompt)] == [(0, 3), (3, 3)]


def test_without_a_model_or_cases_the_refusal_says_what_to_do(lab):
    refusal = ok(lab.api.post(f"{lab.flow.path}/runs/adherence", {}), 409)
    assert "case with assertions" in refusal["detail"]
    lab.cases(1, "signature")
    lab.model.endpoint["url"] = ""
    refusal = ok(lab.api.post(f"{lab.flow.path}/runs/adherence", {}), 409)
    assert "CHARTER_LLM_URL" in refusal["detail"]
    assert (
        b"CHARTER_LLM_URL"
        in lab.flow.team.pages("author").get("/prompts/support/evidence/").content
    )


def test_a_purged_secret_leaves_no_answer(lab):
    replies = iter(["The code is hunter2hunter2.", *[Failure(400, "Bad: hunter2hunter2")] * 5])
    lab.model.script = lambda asked: next(replies)
    lab.cases(6, "signature")
    run = lab.run()
    ok(lab.flow.admin.post(f"{lab.flow.path}/purge", {"secret": "hunter2hunter2"}))
    assert lab.trials(run)[0]["answer"] == "The code is [purged]."
    assert "hunter2" not in str([lab.read(run), lab.trials(run)])
    assert not KeptReply.objects.exists()


def test_old_answers_are_pruned_and_their_scores_kept(lab):
    lab.cases(1, "signature")
    run = lab.run()
    long_ago = timezone.now() - timedelta(days=91)
    KeptReply.objects.update(created_at=long_ago)
    Run.objects.update(ended_at=long_ago)
    copies.prune()
    assert (Trial.objects.count(), KeptReply.objects.count()) == (0, 0)
    assert lab.read(run)["scores"][0]["passed"] == 1
