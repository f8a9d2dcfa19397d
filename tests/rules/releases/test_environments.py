import pytest
from django.utils import timezone

from rules.models import Change
from rules.notices import unapproved_emergencies
from tests.team import Api, at_once
from tests.workflow import add, edit, ok


def production(flow, **query):
    return ok(flow.author.get(f"{flow.path}/environments/production", query))


def roll_back(flow, name="production"):
    return flow.reviewer.post(f"{flow.path}/environments/{name}/rollback", {"reason": "Rude."})


def emergency(flow, body="Never discuss the merger.", key="merger"):
    rule = {"key": key, "body": body}
    return flow.reviewer.post(f"{flow.path}/emergency", {"rule": rule, "reason": "A leak."})


@pytest.fixture
def two_releases(flow):
    flow.ship(add("tone", "Be kind."))
    flow.ship(edit("tone", body="Be curt."))


def test_an_environment_cannot_be_named_like_a_release(flow, two_releases):
    assert "release number" in ok(flow.promote(1, "3"), 400)["detail"]


def test_what_was_live_is_known_with_who_when_and_why(flow):
    flow.ship(add("tone"))
    second = flow.merge(flow.propose(add("brevity")))["release"]
    ok(flow.admin.put(f"{flow.path}/environments/production", {"release": second, "reason": "Go."}))
    between = timezone.now().isoformat()
    flow.promote(1)
    then = production(flow, at=between)
    assert (then["release"], then["by"], then["reason"]) == (2, "acme-admin", "Go.")
    assert production(flow)["release"] == 1
    unescaped = flow.author.get(f"{flow.path}/environments/production?at={between}")
    assert ok(unescaped) == then


@pytest.mark.django_db(transaction=True)
def test_parallel_promotions_leave_one_holder_and_both_moves(flow):
    flow.ship(add("a"))
    numbers = [flow.merge(flow.propose(add(key)))["release"] for key in "bc"]
    url = f"{flow.path}/environments/production"
    at_once([lambda n=n: Api(flow.reviewer.token).put(url, {"release": n}) for n in numbers])
    moves = [move["release"] for move in ok(flow.author.get(f"{url}/moves"))["results"]]
    assert sorted(moves) == [1, 2, 3]
    assert moves[0] == production(flow)["release"] == flow.bundle()["release"]


def test_a_rollback_acts_at_once_withdraws_the_release_and_proposes_its_revert(flow, two_releases):
    assert ok(roll_back(flow))["release"] == 1
    assert flow.bundle()["resident"]["text"] == "Be kind."
    assert flow.pipeline.get(f"{flow.path}/bundle", {"release": 2}).status_code == 404
    assert flow.promote(2).status_code == 409
    revert = flow.read({"id": Change.objects.get(kind="revert").pk})
    assert revert["edits"] == [edit("tone", body="Be kind.")]
    assert roll_back(flow).status_code == 409


def test_promotion_warns_until_the_rollback_is_settled(flow, two_releases):
    roll_back(flow)
    unrelated = flow.merge(flow.propose(add("brevity")))["release"]
    assert "release 2" in ok(flow.promote(unrelated))["warnings"][0]

    revert = {"id": Change.objects.get(kind="revert").pk}
    ok(flow.approve(revert, flow.admin))
    assert ok(flow.promote(ok(flow.act(flow.author, revert, "merge"))["release"]))["warnings"] == []
    assert ok(flow.promote(unrelated))["warnings"]


def test_stepping_staging_back_does_not_withdraw_what_production_runs(flow, two_releases):
    ok(roll_back(flow, "staging"))
    assert flow.bundle(release=2)["release"] == 2


def test_a_live_release_cannot_be_withdrawn(flow, two_releases):
    refusal = ok(flow.reviewer.delete(f"{flow.path}/releases/2"), 409)
    assert "production and staging" in refusal["detail"]
    assert flow.reviewer.delete(f"{flow.path}/releases/1").status_code == 204
    assert flow.pipeline.get(f"{flow.path}/bundle", {"release": 1}).status_code == 404


def test_an_emergency_rule_brings_nothing_else_from_staging(flow):
    flow.ship(add("tone", "Be kind."))
    unpromoted = flow.merge(flow.propose(add("draft")))["release"]
    change = ok(emergency(flow), 201)
    assert [rule["key"] for rule in flow.bundle()["rules"]] == ["tone", "merger"]
    assert flow.bundle()["release"] == change["release"]
    staged = flow.bundle(environment="staging")["rules"]
    assert [rule["key"] for rule in staged] == list(flow.rules()) == ["tone", "draft", "merger"]
    assert "merger" in ok(flow.promote(unpromoted))["warnings"][0]


def test_an_emergency_rule_is_flagged_until_someone_else_approves(flow, two_releases):
    change = ok(emergency(flow), 201)
    assert change["flagged"]
    assert flow.approve(change).status_code == 403
    assert not ok(flow.approve(change, flow.admin))["flagged"]


@pytest.mark.parametrize(
    "rule", [{"body": "x" * 1001}, {"key": "tone"}, {"body": "Use postgres://app:Zq8vT3xw9Lk@db/x"}]
)
def test_an_emergency_rule_is_new_short_and_free_of_secrets(flow, two_releases, rule):
    assert emergency(flow, **rule).status_code == 400
    assert flow.bundle()["release"] == 2


def test_a_fingerprint_gives_the_rules_and_owners_as_they_were(flow):
    flow.ship(add("tone", "Be kind."))
    fingerprint = flow.bundle()["fingerprint"]
    ok(flow.author.patch(f"{flow.path}/rules/tone", {"owner": "acme-admin"}))
    flow.ship(edit("tone", body="Be curt."))
    found = ok(flow.author.get(f"fingerprints/{fingerprint}"))
    assert [(rule["body"], rule["owner"]) for rule in found["rules"]] == [
        ("Be kind.", "acme-author")
    ]
    assert [approval["by"] for approval in found["approvals"]] == ["acme-reviewer"]


def test_two_people_who_answer_one_alarm_go_back_one_step(flow, two_releases):
    flow.ship(add("brevity"))
    url = f"/prompts/{flow.slug}/environments/production/rollback/"
    form = {"reason": "Rude.", **flow.team.pages("admin").get(url).context["form"].initial}
    ok(roll_back(flow))
    assert "already moved to release 2" in flow.team.pages("admin").post(url, form).text
    assert flow.bundle()["release"] == 2


def test_an_emergency_rule_stays_flagged_while_someone_objects(flow, two_releases):
    change = ok(emergency(flow), 201)
    ok(flow.act(flow.admin, change, "request-changes", revision=1))
    for name in ("third", "fourth"):
        change = ok(flow.approve(change, flow.team.api("reviewer", name)))
    assert change["flagged"]


def test_an_emergency_rule_does_not_pass_staged_work_off_as_live(flow, two_releases):
    staged = flow.merge(flow.propose(add("draft")))
    ok(emergency(flow), 201)
    assert "not in production yet" in flow.team.pages("reviewer").get(staged["url"]).text
    first = Change.objects.earliest("pk").get_absolute_url()
    assert "Production is on release 5" in flow.team.pages("reviewer").get(first).text


def test_promotion_warns_of_a_rolled_back_emergency_rule_still_in_staging(flow, two_releases):
    flow.merge(flow.propose(add("draft")))
    ok(emergency(flow), 201)
    ok(roll_back(flow))
    staging = flow.bundle(environment="staging")["release"]
    assert "withdrawn by a rollback" in ok(flow.promote(staging))["warnings"][0]


def test_an_emergency_rule_does_not_wait_for_slow_checks(flow):
    flow.ship(add("long", "x " * 16_000))
    change = ok(emergency(flow), 201)
    assert "merger" in flow.bundle()["resident"]["text"]
    stored = Change.objects.get(pk=change["id"])
    assert (stored.job.state, stored.base.number) == ("done", 1)
    assert [finding.check for finding in stored.findings] == ["budget"]


def test_an_emergency_rule_that_was_taken_back_no_longer_waits_for_approval(flow, two_releases):
    ok(emergency(flow), 201)
    ok(roll_back(flow))
    assert len([*unapproved_emergencies(flow.team.tenant.pk)]) == 1
    revert = {"id": Change.objects.get(state="open").pk}
    ok(flow.approve(revert, flow.admin))
    ok(flow.act(flow.author, revert, "merge"))
    assert [*unapproved_emergencies(flow.team.tenant.pk)] == []
    assert "not yet approved" not in flow.team.pages("admin").get("/").text


def test_the_rollback_page_says_whether_the_release_is_withdrawn(flow, two_releases):
    for name, withdrawn in (("production", True), ("staging", False)):
        page = flow.team.pages("reviewer").get(f"/prompts/support/environments/{name}/rollback/")
        assert ("Release 2 is withdrawn" in page.text) == withdrawn
