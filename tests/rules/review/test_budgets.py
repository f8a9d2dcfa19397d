import pytest

from rules.models import BudgetException
from tests.workflow import EXCEPTION, add, codes, edit, ok


def filler(chars, word="x"):
    return word * chars


def settings(**values):
    return {"op": "edit", "settings": values}


@pytest.mark.parametrize(("chars", "blocked"), [(8000, False), (8001, True)])
def test_the_budget_is_measured_on_the_real_text(flow, chars, blocked):
    change = flow.propose(add("a", filler(4000)), add("b", filler(chars - 4002, "y")))
    assert change["resident"] == {"before": 0, "after": chars, "budget": 8000}
    assert codes(change) == ({"approval", "budget"} if blocked else {"approval"})
    flow.merge(change)
    assert flow.bundle(environment="staging")["resident"]["chars"] == chars


def test_only_an_admin_who_did_not_edit_it_grants_an_exception(flow):
    second_admin = flow.team.api("admin", "second")
    change = flow.propose(add("big", filler(9000)), by=flow.admin)
    assert flow.act(flow.reviewer, change, "exception", **EXCEPTION).status_code == 403
    assert flow.act(flow.admin, change, "exception", **EXCEPTION).status_code == 403
    assert codes(ok(flow.act(second_admin, change, "exception", **EXCEPTION))) == {"approval"}


def test_a_budget_cannot_be_waived(flow):
    change = flow.propose(add("big", filler(9000)))
    [finding] = [f for f in change["findings"] if f["check"] == "budget"]
    refusal = ok(flow.act(flow.reviewer, change, "waive", finding=finding["id"], reason="Hm."), 400)
    assert "exception" in refusal["detail"]


def test_growing_past_the_ceiling_needs_a_new_exception(flow):
    change = flow.propose(add("big", filler(9000)))
    ok(flow.act(flow.admin, change, "exception", **EXCEPTION))
    bigger = ok(flow.author.patch(f"changes/{change['id']}", {"edits": [add("big", filler(9001))]}))
    assert "budget" in codes(bigger)


def test_a_ceiling_covers_later_changes_until_it_expires(flow):
    change = flow.propose(add("big", filler(9000)))
    ok(flow.act(flow.admin, change, "exception", **EXCEPTION, ceilings={"resident": 9500}))
    flow.promote(flow.merge(change)["release"])
    later = flow.propose(add("small", "Be kind."))
    assert "budget" not in codes(later)

    BudgetException.objects.update(expires_on="2020-01-01")
    assert "budget" in codes(flow.read(later))
    assert flow.bundle()["resident"]["chars"] == 9000


def test_an_exception_cannot_expire_in_the_past(flow):
    change = flow.propose(add("big", filler(9000)))
    refusal = flow.act(flow.admin, change, "exception", reason="Old.", expires_on="2020-01-01")
    assert "expires_on" in ok(refusal, 400)["errors"]


def test_shrinking_is_never_blocked(flow):
    flow.ship(add("big", filler(9000)))
    BudgetException.objects.update(expires_on="2020-01-01")
    assert "budget" not in codes(flow.propose(edit("big", body=filler(8900))))


@pytest.mark.parametrize("looser", [{"resident_budget": 50_000}, {"safety_approvals": 1}])
def test_loosening_the_policy_needs_an_exception(flow, looser):
    change = flow.propose(settings(**looser))
    assert "budget" in codes(change)
    assert "budget" not in codes(ok(flow.act(flow.admin, change, "exception", **EXCEPTION)))


def test_an_exception_allows_only_the_loosening_that_the_admin_saw(flow):
    change = flow.propose(settings(resident_budget=9000))
    ok(flow.act(flow.admin, change, "exception", **EXCEPTION))
    edits = [settings(resident_budget=900_000)]
    assert "budget" in codes(ok(flow.author.patch(f"changes/{change['id']}", {"edits": edits})))


def test_a_change_is_judged_by_the_policy_before_it(flow):
    change = flow.propose(settings(resident_budget=100, approvals=2), add("a", filler(200)))
    assert ok(flow.approve(change))["blockers"] == []


def test_text_cannot_hide_in_a_scenario_that_always_loads(flow):
    scenario = {"key": "chat", "description": "Chat.", "entry_points": ["chat"]}
    hidden = add("hidden", filler(21_000), "P2-SCENE", scenario="chat")
    change = flow.propose({"op": "add", "scenario": scenario}, hidden)
    assert change["resident"]["after"] < 200
    assert "budget" in codes(change)


def test_two_changes_that_fit_alone_cannot_both_merge(flow):
    first, second = (ok(flow.approve(flow.propose(add(k, filler(5000, k))))) for k in "ab")
    ok(flow.act(flow.author, first, "merge"))
    assert codes(ok(flow.act(flow.author, second, "merge"), 409)) == {"budget"}
