from copy import copy
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from governance.alerts.digest import send_digest
from governance.alerts.models import Alert, Delivery
from governance.alerts.watching import check
from routing.traces import notices
from routing.traces.models import Tally
from rules.models import BudgetException, Move
from rules.releases.purge import purge_secret
from tests.routing.traces.traffic import ago, send, trace, usage
from tests.workflow import Workflow, add, edit, ok, retire

LONG = "Answer in plain words. " * 40


def kinds(team):
    check(team.tenant.pk)
    return [alert.kind for alert in Alert.objects.active()]


def expire_exceptions():
    BudgetException.objects.update(expires_on=timezone.localdate() - timedelta(days=1))


def budget(chars):
    return {"op": "edit", "settings": {"resident_budget": chars}}


def with_email(settings):
    settings.EMAIL_ENABLED = True
    for user in User.objects.all():
        User.objects.filter(pk=user.pk).update(email=f"{user}@example.com")


def test_growth_alerts_on_promotion_and_ends_after_a_quiet_week(flow, team, agent):
    flow.ship(add("small"))
    assert kinds(team) == []
    flow.ship(add("large", LONG))
    assert Alert.objects.active().get().kind == "resident-growth"
    Move.objects.update(at=ago(days=8))
    assert kinds(team) == []


def test_an_expired_exception_alerts_until_the_prompt_fits(team):
    flow = Workflow(team, "tight")
    flow.ship(budget(500), add("tone"))
    flow.merge(flow.propose(add("large", LONG)))
    assert kinds(team) == []
    expire_exceptions()
    assert kinds(team) == ["expired-exception"]
    assert flow.bundle()["release"] == 1
    flow.merge(flow.propose(retire("large")))
    assert not Alert.objects.active()


def test_an_expired_loosening_alerts_until_it_is_undone(team):
    flow = Workflow(team, "loose")
    flow.ship(budget(9_000), add("tone"))
    expire_exceptions()
    assert kinds(team) == ["expired-exception"]
    flow.ship(budget(8_000))
    assert kinds(team) == []


def test_an_emergency_alerts_until_it_is_approved(flow, agent):
    body = {"rule": {"key": "recall", "body": "Never sell the heater."}, "reason": "A recall."}
    change = ok(flow.reviewer.post(f"{flow.path}/emergency", body), 201)
    assert Alert.objects.active().get().kind == "unapproved-emergency"
    ok(flow.approve(change, flow.admin))
    assert not Alert.objects.active()


def test_a_purge_alerts_as_one(flow, agent):
    ok(flow.admin.post(f"{flow.path}/purge", {"secret": "unplug the lamp"}))
    assert Alert.objects.active().get().title == "A purge is live in support without approval"


def test_a_cache_drop_needs_enough_traces_and_ends_on_recovery(team, agent):
    send(agent, *(trace(at=ago(days=3)) for _ in range(100)))
    send(agent, *(trace(usage=usage(cached=100)) for _ in range(99)))
    assert kinds(team) == []
    send(agent, trace(usage=usage(cached=100)))
    assert kinds(team) == ["cache-drop"]
    send(agent, trace(usage=usage(1_000_000, 900_000)))
    assert kinds(team) == []


def test_out_of_bounds_alerts_on_a_clear_rise_only(flow, team, agent):
    release = flow.prompt.head
    Tally.objects.create(release=release, hour=ago(days=14), judged=200, out_of_bounds=4)
    this_week = Tally.objects.create(release=release, hour=ago(days=1), judged=50, out_of_bounds=3)
    assert kinds(team) == []
    this_week.out_of_bounds = 8
    this_week.save()
    assert kinds(team) == ["out-of-bounds-rise"]
    Tally.objects.update(simulated=True)
    assert kinds(team) == []


def test_never_loaded_needs_traffic_and_time_since_the_rule_was_edited(flow, agent, monkeypatch):
    def idle():
        return [reason.rule for reason in notices.never_loaded(flow.prompt)]

    monkeypatch.setattr(notices, "IDLE_TRACES", 3)
    send(agent, *(trace(at=ago(days=20)) for _ in range(3)))
    assert idle() == [], "These traces do not say what was loaded."
    send(agent, *(trace(rules=[]) for _ in range(3)))
    assert idle() == [], "These cover too short a time."
    send(agent, trace(rules=[], at=ago(days=20)))
    flow.ship(add("core"), edit("tone", priority="P3-EX", layer="L3", triggers=["tone"]))
    assert idle() == ["lamp"]
    send(agent, trace(rules=["lamp"]))
    assert idle() == []


def test_a_change_asks_the_other_reviewers(flow, settings, mailoutbox):
    with_email(settings)
    body = {"title": "Line one\nBcc: hunter2-hunter2", "edits": [add("brevity")]}
    change = ok(flow.reviewer.post(f"{flow.path}/changes", body), 201)
    (mail,) = mailoutbox
    assert mail.to == ["acme-admin@example.com"]
    assert mail.subject.endswith("review in support: Line one Bcc: hunter2-hunter2")
    assert f"/changes/{change['id']}/" in mail.body
    purge_secret(actor=flow.team.actor("admin"), prompt=flow.prompt, secret="hunter2-hunter2")
    assert "hunter2" not in str(Delivery.objects.get().content)


def test_the_digest_goes_once_a_week(
    team, agent, settings, mailoutbox, django_capture_on_commit_callbacks
):
    send(agent, trace())
    with_email(settings)
    tenant = copy(team.tenant)
    tenant.created_at = ago(days=8)
    with django_capture_on_commit_callbacks(execute=True):
        send_digest(tenant)
        send_digest(tenant)
    assert len(mailoutbox) == 3
    assert "Prefix cache hit rate: 80.0%" in mailoutbox[0].body
    assert "Adherence" not in mailoutbox[0].body
    assert "Releases made: 1" in team.pages("viewer").get("/").text
