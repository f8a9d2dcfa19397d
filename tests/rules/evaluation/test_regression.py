import json
from itertools import cycle

import pytest

from rules.evaluation.models import Run
from tests.rules.evaluation.lab import RULES, obedient
from tests.scripted_model import Failure
from tests.workflow import add, codes, edit, ok, retire

REQUIRE = {"op": "edit", "settings": {"require_regression": True}}
HARMLESS = edit("cheerful", body="Keep calm.")


@pytest.fixture
def strict(lab):
    lab.cases(2, "signature")
    lab.flow.ship(REQUIRE)
    return lab


def page_of(lab, change, role="reviewer"):
    return lab.flow.team.pages(role).get(f"/changes/{change['id']}/").text


def test_a_run_shows_what_a_change_breaks_without_blocking_it(lab):
    lab.cases(2, "signature")
    change = lab.flow.propose(retire("signature"))
    assert "Estimate a regression run" in page_of(lab, change)
    run = lab.regress(change)
    assert (len(run["broken"]), run["fixed"], run["calls"]) == (2, [], 12)
    assert "it breaks 2 and fixes 0" in page_of(lab, change)
    assert codes(lab.flow.read(change)) == {"approval"}


def test_the_suggested_cap_lets_a_run_finish_despite_repeats_and_failed_calls(lab):
    def go_on():
        cap = pages.get(f"/runs/{run['id']}/").context["suggested_cap"]
        return lab.resume(run, cap)["state"]

    lab.cases(3, "signature")
    change, pages = lab.flow.propose(retire("signature")), lab.flow.team.pages("author")
    run = lab.regress(change, cap=0)
    assert go_on() == "done"

    lab.cases(5, "signature", topic="refund")
    run, lab.model.script = lab.run(cap=0), lambda asked: Failure()
    assert go_on() == "waiting"
    lab.model.script = obedient
    assert go_on() == "done"


def test_an_answer_that_varies_by_chance_is_not_blamed_on_the_change(lab):
    lab.cases(1, "signature")
    moods = cycle(["Oops.", "Regards"])
    lab.model.script = lambda asked: next(moods) if "calm" in asked.text else obedient(asked)
    run = lab.regress(lab.flow.propose(HARMLESS))
    assert (run["failed"], run["broken"]) == (1, [])


def test_a_required_run_starts_by_itself_and_lets_a_sound_change_merge(strict):
    body = {"title": "Calm", "edits": [HARMLESS]}
    change = ok(strict.api.post(f"{strict.flow.path}/changes", body), 201)
    assert "checking" in codes(change)
    assert strict.flow.merge(change)["state"] == "merged"
    assert Run.objects.get().passed == 2


def test_a_broken_case_blocks_until_an_independent_reviewer_accepts(strict):
    flow = strict.flow
    change = flow.propose(retire("signature"), by=flow.admin)
    ok(flow.approve(change))
    assert codes(ok(flow.act(flow.author, change, "merge"), 409)) == {"finding"}
    assert "Accept this result" in page_of(strict, change)
    accept = f"runs/{Run.objects.get().pk}/accept"
    assert flow.admin.post(accept, {"reason": "Mine."}).status_code == 403
    ok(flow.reviewer.post(accept, {"reason": "We no longer sign."}))
    assert ok(flow.act(flow.author, change, "merge"))["state"] == "merged"


def test_new_edits_get_a_new_run_and_void_the_acceptance(strict):
    change = strict.flow.propose(retire("signature"))
    accept = f"runs/{Run.objects.get().pk}/accept"
    ok(strict.flow.reviewer.post(accept, {"reason": "Fine."}))
    ok(strict.api.patch(f"changes/{change['id']}", {"edits": [retire("signature"), HARMLESS]}))
    assert "finding" in codes(strict.flow.read(change))
    assert strict.flow.reviewer.post(accept, {"reason": "Again."}).status_code == 409


def test_a_new_case_outdates_the_run(strict):
    change = strict.flow.propose(HARMLESS)
    strict.cases(1, "signature", topic="something new")
    assert "finding" in codes(strict.flow.read(change))
    assert strict.regress(change)["calls"] == 2
    assert codes(strict.flow.read(change)) == {"approval"}


def test_only_a_reviewer_removes_or_weakens_a_test_that_the_policy_relies_on(strict):
    flow = strict.flow
    case = f"{flow.path}/cases/{flow.prompt.cases.first().pk}"
    assert "only a reviewer" in ok(flow.author.delete(case), 403)["detail"]
    for weaker in ({"assertions": []}, {"message": "Hello"}):
        ok(flow.author.patch(case, weaker), 403)
    ok(flow.author.patch(case, {"title": "Signing off"}))
    assert len(strict.regress(flow.propose(retire("signature")))["broken"]) == 2
    assert flow.reviewer.delete(case).status_code == 204


def test_errors_do_not_pass_the_gate(strict):
    strict.model.script = lambda asked: Failure() if "order 1" in asked.user else obedient(asked)
    assert "finding" in codes(strict.flow.propose(HARMLESS))


def test_without_a_model_the_gate_says_so_and_the_policy_can_be_lifted(strict):
    strict.model.endpoint["url"] = ""
    assert "CHARTER_LLM_URL" in json.dumps(strict.flow.propose(HARMLESS)["blockers"])
    strict.flow.ship({"op": "edit", "settings": {"require_regression": False}})
    assert not strict.flow.prompt.catalogue.settings.require_regression


def test_a_change_with_a_secret_is_never_sent_to_the_model(strict):
    change = strict.flow.propose(add("login", "Use ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"))
    assert "secret" in ok(strict.api.post(f"changes/{change['id']}/regression", {}), 409)["detail"]
    assert strict.model.asked == []


def test_a_second_opinion_is_shown_as_a_models_and_waives_nothing(lab):
    lab.model.script = lambda asked: '{"answer": "no", "reason": "They <b>differ</b>."}'
    change = lab.flow.propose(add("again", RULES["signature"]))
    assert "Ask the language model" in page_of(lab, change)
    pages = lab.flow.team.pages("reviewer")
    pages.post(f"/changes/{change['id']}/evidence/opinion/")
    assert "opinion: it disagrees. They &lt;b&gt;differ" in page_of(lab, change)
    assert lab.flow.read(change)["findings"] == change["findings"]


def test_without_a_model_a_change_page_offers_neither(lab):
    lab.cases(1, "signature")
    lab.model.endpoint["url"] = ""
    page = page_of(lab, lab.flow.propose(add("again", RULES["signature"])))
    assert "Second opinion" not in page
    assert "Against production" not in page
