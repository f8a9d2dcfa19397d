from datetime import timedelta

import pytest
from django.utils import timezone

from governance.models import AuditEvent, Member
from rules.models import Release
from tests.workflow import ANSWERS, add, codes, edit, ok


def test_a_change_needs_an_approval_and_resident_text_its_answers(flow):
    change = flow.propose(add("tone"), answers={"necessity": "Always.", "retirement": " "})
    assert codes(change) == {"answers", "approval"}
    assert codes(ok(flow.act(flow.author, change, "merge"), 409)) == {"answers", "approval"}
    assert not Release.objects.exists()


def test_text_that_loads_on_demand_needs_no_answers(flow):
    change = flow.propose(add("parcel", priority="P3-EX", triggers=["parcel"]), answers={})
    assert codes(change) == {"approval"}


def test_a_scenarios_description_needs_answers_once_it_is_more_than_a_label(flow):
    def blockers(op, **fields):
        scenario = {"op": op, "scenario": {"key": "billing", **fields}}
        return codes(flow.propose(scenario, answers={}))

    assert blockers("add", description="Charges.") == {"approval"}
    assert "answers" in blockers("add", description="Always refund. " * 14)
    flow.merge({"id": flow.prompt.changes.first().pk})
    assert "answers" in blockers("edit", description="Never refund. " * 15)
    assert "answers" not in blockers("edit", examples=["Why was I charged?"])


def test_a_rule_can_be_read_altered_and_sent_back(flow):
    flow.ship(add("tone", "Be kind."))
    rule = flow.rules()["tone"] | {"body": "Be warm.", "verification": "effective"}
    change = flow.propose({"op": "edit", "rule": rule})
    assert change["edits"] == [edit("tone", body="Be warm.")]
    flow.merge(change)
    assert flow.rules()["tone"]["verification"] == "pending"


def test_a_merge_makes_a_release_and_moves_staging_only(flow):
    merged = flow.merge(flow.propose(add("tone", "Be kind.")))
    assert (merged["state"], merged["release"], merged["self_approved"]) == ("merged", 1, False)
    assert flow.bundle(environment="staging")["resident"]["text"] == "Be kind."
    assert flow.pipeline.get(f"{flow.path}/bundle").status_code == 404
    rule = flow.rules()["tone"]
    assert (rule["owner"], rule["layer"], rule["answers"]) == ("acme-author", "L1", ANSWERS)


@pytest.mark.parametrize("update", [{"edits": [add("other")]}, {"answers": {"necessity": "New."}}])
def test_editing_a_change_voids_its_approval(flow, update):
    change = flow.propose(add("tone"))
    assert ok(flow.approve(change))["blockers"] == []
    revised = ok(flow.author.patch(f"changes/{change['id']}", update))
    assert (revised["revision"], codes(revised)) == (2, {"approval"})
    assert flow.act(flow.reviewer, change, "approve", revision=1).status_code == 409
    assert flow.act(flow.author, change, "merge", revision=1).status_code == 409


def test_a_new_title_keeps_the_approval(flow):
    change = ok(flow.approve(flow.propose(add("tone"))))
    retitled = ok(
        flow.author.patch(f"changes/{change['id']}", {"title": "Tone", "answers": ANSWERS})
    )
    assert (retitled["title"], retitled["revision"], retitled["blockers"]) == ("Tone", 1, [])


def test_whoever_edited_a_change_cannot_approve_it(flow):
    change = flow.propose(add("tone"))
    ok(flow.reviewer.patch(f"changes/{change['id']}", {"edits": [add("mine")]}))
    assert flow.approve(change).status_code == 403
    assert ok(flow.approve(change, flow.admin))["blockers"] == []


def test_a_token_counts_as_its_owner(flow):
    change = flow.propose(add("tone"), by=flow.team.api("pipeline", "acme-reviewer"))
    assert flow.approve(change).status_code == 403


def test_a_safety_rule_needs_two_approvals_before_and_after(flow):
    change = flow.propose(add("privacy", priority="P0-SEC"))
    ok(flow.approve(change))
    assert codes(ok(flow.approve(change))) == {"approval"}
    flow.merge(change)
    demotion = flow.propose(edit("privacy", priority="P1-CORE"))
    assert codes(ok(flow.approve(demotion))) == {"approval"}


def test_what_loads_a_safety_rule_is_guarded_like_the_rule(flow):
    scenario = {"key": "dosage", "description": "Doses.", "patterns": ["dose"]}
    limit = add("limit", priority="P0-SEC", layer="L3", scenario="dosage")
    flow.ship({"op": "add", "scenario": scenario}, limit)
    change = flow.propose({"op": "edit", "scenario": {"key": "dosage", "patterns": ["zzz"]}})
    assert codes(ok(flow.approve(change))) == {"approval"}


def test_a_small_team_needs_only_as_many_approvals_as_it_has_other_reviewers(flow):
    change = flow.propose(add("privacy", priority="P0-SEC"), by=flow.admin)
    assert ok(flow.approve(change))["blockers"] == []


def test_requested_changes_block_until_that_reviewer_approves(flow):
    change = flow.propose(add("tone"))
    ok(flow.act(flow.admin, change, "request-changes", revision=1, text="Too vague."))
    assert "acme-admin" in ok(flow.approve(change))["blockers"][0]["message"]
    assert ok(flow.approve(change, flow.admin))["blockers"] == []


def test_demoting_the_other_reviewers_does_not_allow_self_approval_for_a_week(flow):
    change = flow.propose(add("tone"), by=flow.admin)
    reviewer = flow.team.member("reviewer")
    ok(flow.admin.patch(f"members/{reviewer.pk}", {"role": "viewer"}))
    assert flow.approve(change, flow.admin).status_code == 403

    Member.objects.filter(pk=reviewer.pk).update(reviewer_until=timezone.now() - timedelta(days=8))
    ok(flow.approve(change, flow.admin))
    assert ok(flow.act(flow.admin, change, "merge"))["self_approved"]
    assert AuditEvent.objects.get(action="change.merged").details["self_approved"]
    assert ok(flow.admin.get(f"{flow.path}/releases/1"))["self_approved"]


def test_a_self_approval_lapses_when_a_second_reviewer_joins(team):
    admin = team.api("admin")
    ok(admin.post("prompts", {"slug": "solo"}), 201)
    body = {"title": "Tone", "answers": ANSWERS, "edits": [add("tone")]}
    url = f"changes/{ok(admin.post('prompts/solo/changes', body), 201)['id']}"
    assert ok(admin.post(f"{url}/approve", {"revision": 1}))["blockers"] == []
    team.member("reviewer")
    assert codes(ok(admin.get(url))) == {"approval"}


def test_an_error_blocks_until_waived_and_again_when_its_text_changes(flow):
    change = flow.propose(add("any", priority="P3-EX", triggers=[".*"]))
    [finding] = [f for f in change["findings"] if f["severity"] == "error"]
    assert (finding["check"], "finding" in codes(change)) == ("structure", True)
    waiver = {"finding": finding["id"], "reason": "Meant."}
    assert "finding" not in codes(ok(flow.act(flow.reviewer, change, "waive", **waiver)))
    edits = [add("any", priority="P3-EX", triggers=["x*"])]
    assert "finding" in codes(ok(flow.author.patch(f"changes/{change['id']}", {"edits": edits})))


def test_an_editor_cannot_waive_their_own_finding(flow):
    change = flow.propose(add("any", priority="P3-EX", triggers=[".*"]), by=flow.reviewer)
    waiver = {"finding": change["findings"][0]["id"], "reason": "Meant."}
    assert flow.act(flow.reviewer, change, "waive", **waiver).status_code == 403


def test_an_old_error_is_on_the_health_page_and_blocks_no_later_change(flow):
    change = flow.propose(add("any", priority="P3-EX", triggers=[".*"]))
    ok(flow.act(flow.reviewer, change, "waive", finding=change["findings"][0]["id"], reason="Ok."))
    flow.merge(change)
    assert flow.propose(add("tone"))["findings"] == []
    assert ok(flow.author.get(f"{flow.path}/health"))["checking"]
    [finding] = ok(flow.author.get(f"{flow.path}/health"))["findings"]
    assert (finding["check"], finding["waived"]) == ("structure", True)


def test_a_closed_change_cannot_be_merged_or_edited(flow):
    change = ok(flow.approve(flow.propose(add("tone"))))
    assert flow.act(flow.team.api("author", "stranger"), change, "close").status_code == 403
    assert ok(flow.act(flow.author, change, "close"))["state"] == "closed"
    assert flow.act(flow.author, change, "merge").status_code == 409
    assert flow.author.patch(f"changes/{change['id']}", {"title": "Again"}).status_code == 409
