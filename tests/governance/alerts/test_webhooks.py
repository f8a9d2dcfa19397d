import json
from functools import partial
from types import SimpleNamespace

import pytest
import standardwebhooks
from django.test import TestCase
from django.utils import timezone

from governance.alerts import deliveries
from governance.alerts.announcing import Notice, announce
from governance.alerts.models import Delivery, Event, Webhook
from governance.models import AuditEvent
from tests.client.loopback import Loopback
from tests.team import at_once
from tests.workflow import add, ok


@pytest.fixture
def receiver(settings):
    settings.ALLOW_INTERNAL_WEBHOOKS = True
    with Loopback() as server:
        server.answer = lambda request: (200, {})
        yield server


@pytest.fixture
def admin(team):
    return team.api("admin")


@pytest.fixture
def hook(admin, receiver):
    return ok(admin.post("webhooks", {"url": f"{receiver.url}/hook/CREDENTIAL"}), 201)


def tell(team, title="Something happened"):
    with TestCase.captureOnCommitCallbacks(execute=True):
        announce(team.tenant.pk, Notice(event=Event.ALERT_RAISED, title=title))


def time_passes():
    Delivery.objects.update(due_at=timezone.now())
    deliveries.send_due()


def test_a_call_verifies_with_the_standard_library(team, receiver, hook):
    tell(team, "Größe: 客服")
    (call,) = receiver.requests
    verifier = standardwebhooks.Webhook(hook["secret"])
    payload = verifier.verify(json.dumps(call.json), dict(call.headers))
    assert (payload["type"], payload["data"]["title"]) == ("alert.raised", "Größe: 客服")


def test_the_url_and_secret_are_never_shown_again_or_stored_in_the_clear(team, admin, hook):
    ok(admin.post(f"webhooks/{hook['id']}/test"), 202)
    shown = [
        admin.get("webhooks").text,
        admin.get(f"webhooks/{hook['id']}/deliveries").text,
        team.pages("admin").get("/team/webhooks").text,
        str([*AuditEvent.objects.values(), *Webhook.objects.values()]),
    ]
    assert not any("CREDENTIAL" in text or hook["secret"] in text for text in shown)
    assert "HTTP 200" in shown[1]
    assert "HTTP 200" in shown[2]


def test_under_a_wrong_secret_key_a_delivery_says_so_and_waits(team, receiver, hook, settings):
    right, settings.SECRET_KEY = settings.SECRET_KEY, "another"
    tell(team)
    assert "another secret key" in team.pages("admin").get("/team/webhooks").text
    settings.SECRET_KEY = right
    time_passes()
    assert len(receiver.requests) == 1


def test_releases_and_erasures_are_announced_without_the_subjects_id(flow, team, receiver, hook):
    flow.ship(add("tone"))
    agent = team.api("agent")
    ok(agent.put("subjects/MARKER/files/profile.md", {"body": "- Lives in Ghent"}), 201)
    ok(agent.delete("subjects/MARKER"))
    assert [call.json["type"] for call in receiver.requests] == [
        *("review.requested", "release.published", "environment.moved", "environment.moved"),
        "subject.erased",
    ]
    assert "MARKER" not in str([call.json for call in receiver.requests])


def test_a_webhook_hears_only_its_events_and_its_tenant(team, other_team, admin, receiver, hook):
    tell(other_team)
    ok(admin.patch(f"webhooks/{hook['id']}", {"events": ["subject.erased"]}))
    tell(team)
    assert receiver.requests == []
    assert admin.patch(f"webhooks/{hook['id']}", {"events": []}).status_code == 400


def test_slack_text_cannot_mention_or_link(team, admin, receiver):
    ok(admin.post("webhooks", {"url": receiver.url, "style": "slack"}), 201)
    tell(team, "<!channel> & <https://example.com|click> @here")
    text = receiver.requests[0].json["text"]
    assert text.startswith("&lt;!channel&gt; &amp; &lt;https://example.com|click&gt;")
    assert "@here" not in text


def test_a_failure_is_retried_later_under_the_same_id(team, receiver, hook):
    receiver.answer = lambda request: (500 if len(receiver.requests) < 3 else 200, {})
    tell(team)
    deliveries.send_due()
    assert len(receiver.requests) == 1
    for _ in range(4):
        time_passes()
    assert len(receiver.requests) == 3
    assert len({call.headers["webhook-id"] for call in receiver.requests}) == 1
    assert Delivery.objects.get().state == "delivered"


def test_retries_end(team, receiver, hook):
    receiver.answer = lambda request: (503, {})
    tell(team)
    Delivery.objects.update(attempts=len(deliveries.PAUSES))
    time_passes()
    assert Delivery.objects.values_list("state", "result").get() == ("failed", "HTTP 503")


@pytest.mark.django_db(transaction=True)
def test_a_lost_wake_up_is_made_good_and_only_one_worker_sends(team, receiver, hook):
    delivery = Delivery.objects.create(tenant=team.tenant, webhook_id=hook["id"], content={})
    at_once([partial(deliveries.attempt, delivery.pk), deliveries.send_due] * 3)
    assert len(receiver.requests) == 1


def test_gone_turns_the_webhook_off(team, admin, receiver, hook):
    receiver.answer = lambda request: (410, {})
    tell(team)
    tell(team)
    time_passes()
    assert len(receiver.requests) == 1
    assert not Webhook.objects.get().enabled
    assert admin.post(f"webhooks/{hook['id']}/test").status_code == 409


def test_a_redirect_is_not_followed(team, receiver, hook):
    receiver.answer = lambda request: (307, {}, ("Location", f"{receiver.url}/elsewhere"))
    tell(team)
    assert len(receiver.requests) == 1
    assert "redirects are not followed" in Delivery.objects.get().result


def test_a_name_is_checked_when_connecting(team, admin, receiver, settings, monkeypatch):
    found = [(None, None, None, "", ("127.0.0.1", 0))]
    resolver = SimpleNamespace(getaddrinfo=lambda *_, **__: found, SOCK_STREAM=None)
    monkeypatch.setattr("governance.alerts.addresses.socket", resolver)
    host = f"localhost:{receiver.server_port}"
    ok(admin.post("webhooks", {"url": f"http://{host}/"}), 201)
    settings.ALLOW_INTERNAL_WEBHOOKS = False
    tell(team)
    assert receiver.requests == []
    assert "internal" in Delivery.objects.get().result
    settings.ALLOW_INTERNAL_WEBHOOKS = True
    time_passes()
    assert receiver.requests[0].headers["Host"] == host


def test_the_page_says_why_an_internal_address_is_refused(team, receiver, settings):
    form = {"url": receiver.url, "style": "standard", "events": ["alert.raised"]}
    admin = team.pages("admin")
    assert "whsec_" in admin.post("/team/webhooks", form).text
    settings.ALLOW_INTERNAL_WEBHOOKS = False
    assert "CHARTER_ALLOW_INTERNAL_WEBHOOKS" in admin.post("/team/webhooks", form).text
    assert Webhook.objects.count() == 1
