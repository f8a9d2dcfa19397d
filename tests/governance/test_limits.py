from dataclasses import replace
from datetime import timedelta
from functools import partial

import pytest
from django.urls import get_resolver, reverse
from django.utils import timezone

from governance.limits import counting
from governance.limits.models import Tally
from governance.limits.table import BY_REQUEST, LIMITS
from tests.team import Pages, Team, at_once


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Every limit is two, and it is a quarter of a minute past."""
    for request, limit in BY_REQUEST.items():
        monkeypatch.setitem(BY_REQUEST, request, replace(limit, per_minute=2))
    times = [timezone.now().replace(second=15)]
    monkeypatch.setattr(timezone, "now", lambda: times[-1])
    return times


def link(api):
    return api.post("subjects/alice/portal-links")


def test_every_limited_name_is_a_url():
    names = {name for limit in LIMITS for name in limit.url_names}
    assert names - set(get_resolver().reverse_dict) == set()


def test_a_token_is_refused_past_its_limit_until_the_next_minute(team, other_team, clock):
    agent = team.api("agent")
    assert [link(agent).status_code for _ in range(3)] == [201, 201, 429]
    refusal = link(agent)
    assert (refusal["Retry-After"], refusal["Content-Type"]) == ("45", "application/problem+json")
    assert "2 new memory links a minute" in refusal.json()["detail"]
    assert link(other_team.api("agent")).status_code == 201
    assert agent.get("subjects/alice/files").status_code == 200
    clock.append(clock[0] + timedelta(seconds=45))
    assert link(agent).status_code == 201


@pytest.mark.django_db(transaction=True)
def test_requests_on_separate_connections_share_one_count():
    team = Team("acme")
    exports = [partial(team.pages("viewer").get, reverse("audit-export")) for _ in range(6)]
    assert sorted(reply.status_code for reply in at_once(exports)) == [200] * 2 + [429] * 4


def test_visitors_are_counted_by_the_address_that_the_proxy_saw(db, settings):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1

    def visit(forwarded):
        return Pages().get("/join/mistyped", headers={"X-Forwarded-For": forwarded})

    replies = [visit(f"198.51.100.{number}, 192.0.2.1") for number in range(3)]
    assert [reply.status_code for reply in replies] == [404, 404, 429]
    assert (replies[2]["Retry-After"], "45 seconds" in replies[2].text) == ("45", True)
    assert visit("192.0.2.2").status_code == 404


def test_allauths_own_limits_also_say_when_to_return(db, settings):
    settings.ACCOUNT_RATE_LIMITS = {"login": "1/m/ip"}
    replies = [Pages().post(reverse("account_login")) for _ in range(2)]
    assert (replies[1].status_code, replies[1]["Retry-After"]) == (429, "60")


def test_old_counts_are_forgotten(team, clock):
    agent = team.api("agent")
    link(agent)
    clock.append(clock[0] + timedelta(minutes=5))
    link(agent)
    counting.forget_old_tallies()
    assert Tally.objects.count() == 1
