from dataclasses import replace
from functools import partial

import pytest
from django.test import TestCase

from governance.alerts import watching
from governance.alerts.models import Alert, Delivery
from tests.team import at_once
from tests.workflow import ok

SMOKE = watching.Condition(kind="smoke", key="1", title="<i>Smoke</i>", body="A little.", path="/")


@pytest.fixture
def wrong(monkeypatch, settings, team):
    """The conditions that hold now, in a team whose reviewer and author have e-mail."""
    settings.EMAIL_ENABLED = True
    for role in ("reviewer", "author"):
        user = team.member(role).user
        user.email = f"{role}@example.com"
        user.save()
    conditions = [SMOKE]
    monkeypatch.setattr(watching, "watches", [lambda tenant_id: conditions])
    return conditions


def check(team):
    with TestCase.captureOnCommitCallbacks(execute=True):
        watching.check(team.tenant.pk)


def test_an_alert_is_raised_once_ends_and_can_return(team, wrong, mailoutbox):
    for conditions in ([SMOKE], [replace(SMOKE, body="A lot.")], [], [], [SMOKE]):
        wrong[:] = conditions
        check(team)
    titles = [mail.subject.removeprefix("[Charter] ") for mail in mailoutbox]
    assert titles == [SMOKE.title, f"Ended: {SMOKE.title}", SMOKE.title]
    assert {mail.to[0] for mail in mailoutbox} == {"reviewer@example.com"}
    viewer = team.api("viewer")
    assert [a["body"] for a in ok(viewer.get("alerts"))["results"]] == ["A little.", "A lot."]
    assert len(ok(viewer.get("alerts?active=true"))["results"]) == 1


@pytest.mark.django_db(transaction=True)
def test_checks_at_once_raise_one_alert(team, wrong, mailoutbox):
    at_once([partial(watching.check, team.tenant.pk)] * 4)
    assert (Alert.objects.count(), len(mailoutbox)) == (1, 1)


def test_the_inbox_shows_a_tenants_open_alerts_as_text(team, other_team, wrong):
    check(team)
    viewer = team.pages("viewer")
    assert "&lt;i&gt;Smoke" in viewer.get("/").text
    assert "Smoke" not in other_team.pages("viewer").get("/").text
    wrong.clear()
    check(team)
    assert "Smoke" not in viewer.get("/").text
    assert "Smoke" in viewer.get("/alerts/").text


def test_no_email_goes_to_one_who_opted_out(team, wrong, mailoutbox):
    team.pages("reviewer").post("/alerts/", {"email": "off"})
    check(team)
    assert Alert.objects.exists()
    assert mailoutbox == []


def test_no_email_is_queued_until_the_operator_sets_it_up(team, wrong, settings):
    settings.EMAIL_ENABLED = False
    check(team)
    assert not Delivery.objects.exists()
