from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from governance.accounts.members import set_role
from governance.api.authentication import identify
from governance.models import AuditEvent, Token
from tests.team import Api


def test_the_secret_is_shown_once_and_stored_nowhere(team):
    pages = team.pages("author")
    reply = pages.post(reverse("tokens"), {"name": "laptop", "role": "author", "days": "7"})
    secret = reply.context["secret"]
    assert secret in reply.text
    assert secret not in pages.get(reverse("tokens")).text
    assert secret not in Api(secret).get("tokens").text
    assert secret not in f"{list(Token.objects.values())}{list(AuditEvent.objects.values())}"
    assert (Token.objects.get().expires_at - timezone.now()).days == 6


def test_an_admin_limits_a_machine_token(team):
    form = {"name": "bot", "role": "agent", "prompts": "a, b c", "deny_memory": "on"}
    actor, _ = identify(team.pages("admin").post(reverse("tokens"), form).context["secret"])
    assert (actor.role, actor.prompts, actor.memory) == ("agent", ("a", "b", "c"), False)


@pytest.mark.parametrize("role", ["reviewer", "admin", "pipeline", "agent"])
def test_a_token_cannot_issue_one_that_outranks_it_whoever_owns_it(team, role):
    team.member("admin", "ana")
    assert team.api("author", "ana").post("tokens", {"name": "x", "role": role}).status_code == 403


def test_a_token_cannot_issue_one_that_outlives_it(team):
    end = timezone.now() + timedelta(days=1)
    api, body = team.api("admin", expires_at=end), {"name": "x", "role": "agent"}
    assert Token.objects.get(pk=api.post("tokens", body).json()["id"]).expires_at == end
    later = api.post("tokens", body | {"expires_at": end + timedelta(seconds=1)})
    assert "outlive" in later.json()["errors"]["expires_at"][0]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"name": ""}, "name"),
        ({"name": "x" * 101}, "name"),
        ({"role": "root"}, "role"),
        ({"expires_at": "2001-01-01T00:00Z"}, "expires_at"),
        ({"expires_at": "9999-12-31T23:59:59-12:00"}, "expires_at"),
        ({"prompts": "support"}, "prompts"),
        ({"role": "admin", "prompts": ["support"]}, "role"),
    ],
)
def test_a_bad_request_for_a_token_names_the_field(team, fields, named):
    reply = team.api("admin").post("tokens", {"name": "x", "role": "agent"} | fields)
    assert (reply.status_code, list(reply.json()["errors"])) == (400, [named])


def test_members_see_and_revoke_only_their_own_tokens(team):
    theirs, mine = team.api("reviewer"), team.api("author")
    [own] = mine.get("tokens").json()["results"]
    assert mine.delete(f"tokens/{team.member('reviewer').tokens.get().pk}").status_code == 404
    assert mine.delete(f"tokens/{own['id']}").status_code == 204
    assert (mine.get("tokens").status_code, theirs.get("tokens").status_code) == (401, 200)


def test_an_expired_token_is_refused(team):
    api = team.api("viewer", expires_at=timezone.now() + timedelta(minutes=1))
    assert api.get("tokens").status_code == 200
    Token.objects.update(expires_at=timezone.now())
    assert api.get("tokens").status_code == 401


def test_a_disabled_users_token_is_refused(team):
    api = team.api("viewer")
    User.objects.update(is_active=False)
    assert api.get("tokens").status_code == 401


def test_demotion_lowers_personal_tokens_and_leaves_machine_tokens(team):
    personal, machine = team.token("admin", "ana"), team.token("pipeline", "ana")
    set_role(team.member("admin", "ana").pk, "viewer", actor=team.actor("admin"))
    assert [identify(secret)[0].role for secret in (personal, machine)] == ["viewer", "pipeline"]
