"""Ways round the gate that a member of the team could try."""

from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from governance.models import Job, Member
from rules.models import Change
from rules.review import checking, merging
from tests.team import Api, at_once
from tests.workflow import EXCEPTION, add, codes, edit, ok


def settings(**values):
    return {"op": "edit", "settings": values}


def surface(name, chars):
    scenario = {"key": name, "description": f"{name}.", "entry_points": [name]}
    return {"op": "add", "scenario": scenario}, add(
        name, name[0] * chars, "P2-SCENE", scenario=name
    )


def test_an_admin_cannot_lean_on_a_ceiling_that_they_granted_to_another_change(flow):
    flow.team.member("admin", "second")
    harmless = flow.propose(add("tone"))
    ok(flow.act(flow.admin, harmless, "exception", **EXCEPTION, ceilings={"resident": 90_000}))
    flow.merge(harmless)
    assert "budget" in codes(flow.propose(add("big", "x" * 9000), by=flow.admin))
    assert "budget" not in codes(flow.propose(add("big", "x" * 9000)))


def test_the_sole_admin_who_does_so_is_recorded_as_self_approved(flow):
    harmless = flow.propose(add("tone"))
    ok(flow.act(flow.admin, harmless, "exception", **EXCEPTION, ceilings={"resident": 90_000}))
    flow.merge(harmless)
    assert flow.merge(flow.propose(add("big", "x" * 9000), by=flow.admin))["self_approved"]


def test_an_entry_point_cannot_grow_in_the_shadow_of_a_larger_one(flow):
    flow.ship(*surface("web", 30_000))
    Change.objects.get().exceptions.update(expires_on="2020-01-01")
    change = flow.propose(*surface("phone", 25_000))
    assert change["prefix"]["before"] < 20_000 < change["prefix"]["after"] < 30_000
    assert "budget" in codes(change)


def test_starving_safety_rules_of_the_turn_budget_takes_two_approvals(flow):
    flow.ship(add("dose", priority="P0-SEC", layer="L3", triggers=["dose"]))
    change = flow.propose(settings(turn_budget=1))
    assert codes(ok(flow.approve(change))) == {"approval"}


@pytest.mark.parametrize("verdict", ["approve", "request-changes"])
def test_the_verdict_of_someone_long_gone_no_longer_counts(flow, verdict):
    change = flow.propose(add("tone"))
    ok(flow.act(flow.reviewer, change, verdict, revision=1))
    long_ago = timezone.now() - timedelta(days=8)
    Member.objects.filter(role="reviewer").update(active=False, reviewer_until=long_ago)
    assert flow.read(change)["blockers"] == [
        {"code": "approval", "message": "It needs 1 approval."}
    ]


def test_a_change_that_every_reviewer_edited_says_what_to_do(flow):
    change = flow.propose(add("tone"), by=flow.reviewer)
    change = ok(flow.admin.patch(f"changes/{change['id']}", {"edits": [add("other")]}))
    assert "propose it again" in change["blockers"][0]["message"]


def test_a_secret_in_what_people_say_is_never_stored(flow):
    leak = "See postgres://app:Zq8vT3xw9Lk2Pm@db/orders"
    change = flow.propose(add("tone"), answers={"necessity": leak})
    replies = [
        change,
        ok(flow.author.patch(f"changes/{change['id']}", {"title": leak}))["title"],
        ok(flow.act(flow.author, change, "comments", text=leak), 201),
    ]
    flow.merge(change)
    live = {"release": 1, "reason": leak}
    replies += [
        ok(flow.admin.put(f"{flow.path}/environments/production", live)),
        ok(flow.author.patch(f"{flow.path}/rules/tone", {"answers": {"retirement": leak}})),
    ]
    assert all("app:[masked]@db" in str(reply) for reply in replies)


def test_an_error_that_another_merge_removed_is_checked_again(flow):
    flow.ship(settings(variables=["name"]))
    change = flow.propose(settings(turn_variables=["name"]))
    assert "finding" in codes(change)
    flow.ship(settings(variables=[]))
    assert "Check again" in flow.team.pages("author").get(f"/changes/{change['id']}/").text
    again = ok(flow.act(flow.author, change, "rebase"))
    assert (again["revision"], codes(again)) == (1, {"approval"})


def test_checks_that_failed_can_be_run_again(flow):
    change = flow.propose(add("long", "x" * 4000))
    Change.objects.update(finding_data=None)
    Job.objects.update(state=Job.State.FAILED, note="It failed.")
    assert flow.read(change)["blockers"][0] == {"code": "checking", "message": "It failed."}
    ok(flow.act(flow.author, change, "rebase"))
    assert codes(flow.read(change)) == {"approval"}


@pytest.mark.django_db(transaction=True)
def test_slow_checks_run_again_outside_the_lock_and_still_stop_a_conflict(flow, monkeypatch):
    edits = settings(variables=["name"]), settings(turn_variables=["name"])
    changes = [ok(flow.approve(flow.propose(each))) for each in edits]
    locked = []

    def check(change):
        locked.append(connection.in_atomic_block)
        checking.check(change)

    monkeypatch.setattr(checking, "INLINE_EDIT_CHARS", -1)
    monkeypatch.setattr(merging, "check", check)
    replies = at_once([lambda c=c: flow.act(Api(flow.author.token), c, "merge") for c in changes])
    merged, refused = sorted(replies, key=lambda reply: reply.status_code)
    assert (ok(merged)["release"], codes(ok(refused, 409))) == (1, {"finding"})
    assert locked == [False]


def test_a_fact_stays_unloaded_when_its_priority_changes(flow):
    flow.ship(add("rate", priority="EXT", layer="L4", source="Bank", expires_on="2099-01-01"))
    assert flow.propose(edit("rate", priority="P1-CORE"))["resident"]["after"] == 0
