import pytest

from rules.models import Release
from tests.workflow import Workflow, add, edit, ok, retire


@pytest.mark.parametrize("slug", ["team/support", "50% off", "a?b#c", "..", "x" * 81, "a~1"])
def test_a_name_that_would_not_round_trip_is_refused_with_the_reason(flow, slug):
    assert "URLs and file names" in ok(flow.author.post("prompts", {"slug": slug}), 400)["detail"]


def test_a_name_in_another_script_round_trips(team):
    flow = Workflow(team, "客服")
    flow.ship(add("語気"))
    assert flow.bundle()["prompt"] == "客服"
    assert team.pages("viewer").get("/prompts/客服/rules/語気/").status_code == 200


def test_a_name_is_taken_once_in_each_tenant(flow, other_team):
    assert flow.author.post("prompts", {"slug": "support"}).status_code == 409
    assert other_team.api("author").post("prompts", {"slug": "support"}).status_code == 201


def test_a_limited_token_sees_and_makes_no_other_prompt(flow):
    change = flow.propose(add("tone"))
    limited = flow.team.api("pipeline", prompts=["other"])
    assert ok(limited.get("prompts"))["results"] == []
    assert limited.get(f"changes/{change['id']}").status_code == 404
    assert limited.post("prompts", {"slug": "third"}).status_code == 403


def test_a_new_prompt_of_an_archived_name_is_not_mistaken_for_it(flow):
    flow.ship(add("tone", "Old."))
    etag = flow.pipeline.get(f"{flow.path}/bundle")["ETag"]
    assert flow.admin.delete(flow.path).status_code == 204
    assert flow.pipeline.get(f"{flow.path}/bundle").status_code == 404
    Workflow(flow.team).ship(add("tone", "New."))
    fresh = flow.pipeline.get(f"{flow.path}/bundle", HTTP_IF_NONE_MATCH=etag)
    assert ok(fresh)["resident"]["text"] == "New."


def test_stewardship_is_edited_directly_and_makes_no_release(flow):
    flow.ship(add("tone"))
    body = {"owner": "acme-admin", "review_on": "2030-01-01"}
    assert body.items() <= ok(flow.author.patch(f"{flow.path}/rules/tone", body)).items()
    assert Release.objects.count() == 1
    assert flow.author.patch(f"{flow.path}/rules/tone", {"body": "Sneaky."}).status_code == 400


def test_only_a_reviewer_who_did_not_write_it_verifies_a_rule_until_it_changes(flow):
    change = flow.propose(add("tone"), by=flow.admin)
    flow.merge(change)
    url, verified = f"{flow.path}/rules/tone", {"verification": "effective"}
    assert flow.author.patch(url, verified).status_code == 403
    assert flow.admin.patch(url, verified).status_code == 403
    ok(flow.reviewer.patch(url, verified))
    flow.ship(edit("tone", title="Tone"))
    assert flow.rules()["tone"]["verification"] == "effective"
    flow.ship(edit("tone", body="Be curt."))
    assert flow.rules()["tone"]["verification"] == "pending"


def test_each_version_of_a_rule_is_linked_to_its_change(flow):
    changes = [flow.ship(step) for step in (add("tone"), edit("tone", body="Hm."), retire("tone"))]
    history = ok(flow.author.get(f"{flow.path}/rules/tone/history"))["results"][::-1]
    assert [version["change"] for version in history] == [change["id"] for change in changes]
    assert [version["active"] for version in history] == [True, True, False]
    assert flow.rules() == {}


def test_deactivating_a_member_hands_over_their_rules(flow):
    flow.ship(add("tone", owner="acme-reviewer"))
    leaver, successor = flow.team.member("reviewer"), flow.team.member("author")
    ok(flow.admin.post(f"members/{leaver.pk}/deactivate", {"successor": successor.pk}))
    assert flow.rules()["tone"]["owner"] == "acme-author"
