import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from governance.accounts.operator import setup_link
from governance.api.authentication import identify
from governance.models import AuditEvent, Member, Tenant, Token
from governance.server import demo_tenant
from tests.team import Api, Pages

pytestmark = pytest.mark.django_db

FIRST_ADMIN = {"username": "ana", "password": "plum-kettle-47", "team": "Acme Support"}


def token(tenant="acme", user="ana", role="admin"):
    return call_command("token", tenant=tenant, user=user, role=role)


@pytest.fixture
def built(monkeypatch):
    """Swaps the apps' parts of the demo for one that notes each build, and a hint of the token."""
    builds = []
    monkeypatch.setattr(demo_tenant, "builders", [builds.append])
    monkeypatch.setattr(demo_tenant, "hints", [lambda demo: [demo.agent_token]])
    return builds


def test_charter_token_makes_what_is_missing_and_prints_only_the_token(capsys):
    token()
    actor, _ = identify(capsys.readouterr().out.removesuffix("\n"))
    assert (actor.name, actor.role) == ("ana", "admin")
    assert not User.objects.get().has_usable_password()
    actions = AuditEvent.objects.order_by("pk").values_list("action", flat=True)
    assert list(actions) == ["tenant.created", "member.joined", "token.issued"]


def test_a_machine_tokens_new_owner_is_a_viewer_and_an_old_one_keeps_their_role():
    token()
    token(role="pipeline")
    token(user="ci", role="agent")
    assert {str(m): m.role for m in Member.objects.all()} == {"ana": "admin", "ci": "viewer"}


def test_charter_token_does_not_promote_a_member():
    token(role="author")
    with pytest.raises(CommandError, match="cannot outrank"):
        token(role="admin")


@pytest.mark.parametrize(
    "bad", [{"tenant": "?"}, {"tenant": "x" * 51}, {"user": "a b"}, {"user": ""}]
)
def test_charter_token_refuses_a_bad_name_and_leaves_nothing(bad):
    with pytest.raises(CommandError, match="name"):
        token(**bad)
    assert not Tenant.objects.exists()


def test_the_setup_link_makes_a_signed_in_admin_once():
    replaced, link = setup_link(), setup_link()
    assert Pages().get(replaced).status_code == 404
    member = Pages().post(link, FIRST_ADMIN, follow=True).context["request"].member
    assert (str(member), member.role, member.tenant.name) == ("ana", "admin", "Acme Support")
    assert Pages().get(link).status_code == 404
    assert setup_link() is None


def test_a_setup_link_left_in_a_log_dies_once_an_admin_can_sign_in(team):
    link = setup_link()
    team.member("admin")
    assert "has an admin now" in Pages().post(link, FIRST_ADMIN | {"team": "Acme"}).text
    assert Member.objects.count() == 1


def test_setup_claims_what_charter_token_made():
    api = Api(token(tenant="acme-support", role="viewer"))
    Pages().post(setup_link(), FIRST_ADMIN)
    assert [(m["name"], m["role"]) for m in api.get("members").json()["results"]] == [
        ("ana", "admin")
    ]


@pytest.mark.parametrize("team_name", ["demo", "!!!"])
def test_a_refused_team_name_keeps_the_link(built, team_name):
    demo_tenant.run_demo()
    link = setup_link()
    reply = Pages().post(link, FIRST_ADMIN | {"team": team_name})
    assert list(reply.context["form"].errors) == ["team"]
    assert Pages().post(link, FIRST_ADMIN).status_code == 302


def test_the_demo_is_built_once_and_keeps_one_live_agent_token(built):
    [first], [second] = demo_tenant.run_demo(), demo_tenant.run_demo()
    assert len(built) == Token.objects.live().count() == 1
    assert identify(second)[0].role == "agent"
    assert Api(first).get("members").status_code == 401
    assert not any(user.has_usable_password() for user in User.objects.all())


def test_a_demo_that_fails_half_way_leaves_nothing(monkeypatch):
    monkeypatch.setattr(demo_tenant, "builders", [lambda demo: 1 / 0])
    with pytest.raises(ZeroDivisionError):
        demo_tenant.run_demo()
    assert not Tenant.objects.exists()


def test_the_demo_stays_out_of_a_real_tenant_named_demo(built):
    api = Api(token(tenant="demo"))
    demo_tenant.run_demo()
    assert len(api.get("members").json()["results"]) == 1


def test_the_first_admin_lands_in_the_demo_with_a_switch_to_their_own(built):
    demo_tenant.run_demo()
    reply = Pages().post(setup_link(), FIRST_ADMIN, follow=True)
    member = reply.context["request"].member
    assert (member.tenant.is_demo, member.role) == (True, "admin")
    assert "Switch to Acme Support" in reply.text


def test_a_demo_added_later_admits_the_first_admin(built):
    Pages().post(setup_link(), FIRST_ADMIN)
    demo_tenant.run_demo()
    assert Member.objects.get(tenant__is_demo=True, user__username="ana").role == "admin"
