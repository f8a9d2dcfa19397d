"""Against a real OpenID Connect provider on loopback."""

import socket

import httpx
import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.contrib.auth.models import User
from django.urls import reverse
from oidc_provider_mock import run_server_in_thread

from governance.accounts.invitations import invite
from governance.accounts.operator import setup_link
from governance.models import AuditEvent, Invitation, Member
from tests.team import Pages

START = "/accounts/oidc/sso/login/"
NIA = {"preferred_username": "nia", "email": "Nia@example.com", "email_verified": True}


@pytest.fixture(scope="module")
def issuer():
    with pytest.MonkeyPatch.context() as patch, run_server_in_thread() as server:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        yield f"http://localhost:{server.server_port}"


def configure(settings, url):
    provider = {"provider_id": "sso", "client_id": "charter", "secret": "secret"}
    provider["settings"] = {"server_url": url, "oauth_pkce_enabled": True}
    settings.SINGLE_SIGN_ON_NAME = "Acme ID"
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [provider]}}


@pytest.fixture
def sign_on(issuer, settings, db):
    configure(settings, issuer)

    def sign_on(claims, pages=None, subject="subject-1", **form):
        pages = pages or Pages()
        httpx.put(f"{issuer}/users/{subject}", json=claims).raise_for_status()
        at_provider = pages.post(START, form)["Location"]
        callback = httpx.post(at_provider, data={"sub": subject}).headers["Location"]
        return pages.get(callback, follow=True)

    return sign_on


def who(reply):
    return User.objects.filter(pk=reply.client.session.get("_auth_user_id")).first()


def invitation_path(team, **terms):
    return httpx.URL(invite(actor=team.actor("admin"), role="reviewer", **terms)[1]).path


def with_password(team, name, **fields):
    user = team.member("author", name).user
    user.set_password("plum-kettle-47")
    user.save()
    User.objects.filter(pk=user.pk).update(**fields)
    return user


def test_a_stranger_gets_no_account(sign_on, team):
    invitation_path(team)
    reply = sign_on(NIA)
    assert (reply.status_code, "Ask an admin" in reply.text) == (403, True)
    assert not User.objects.filter(username="nia").exists()


def test_an_invitation_link_admits_one_person_who_can_then_return(sign_on, team):
    link = invitation_path(team)
    assert "Join with Acme ID" in Pages().get(link).text
    nia = who(sign_on(NIA, next=link))
    assert (nia.username, Member.objects.get(user=nia).role) == ("nia", "reviewer")
    assert who(sign_on({"email": "renamed@example.com"})) == nia
    assert sign_on({}, subject="subject-2", next=link).status_code == 403


@pytest.mark.parametrize("verified", [True, False, "false", None])
def test_an_invitation_to_an_address_admits_only_if_the_provider_verified_it(
    sign_on, team, verified
):
    invitation_path(team, email="nia@example.com")
    admitted = who(sign_on(NIA | {"email_verified": verified})) is not None
    assert admitted is (verified is True)
    assert Invitation.objects.exists() is not admitted


def test_an_address_that_only_resembles_the_invited_one_is_refused(sign_on, team):
    invitation_path(team, email="NIA@example.com")
    assert who(sign_on(NIA | {"email": "nıa@example.com"})) is None
    assert who(sign_on(NIA)) is not None


def test_an_account_from_the_provider_cannot_give_itself_a_password(
    sign_on, team, settings, mailoutbox
):
    settings.EMAIL_ENABLED = settings.SECOND_FACTOR_REQUIRED = True
    reply = sign_on(NIA, next=invitation_path(team))
    assert reply.request["PATH_INFO"] == "/"
    assert reply.client.get(reverse("account_set_password")).status_code == 403
    Pages().post(reverse("account_reset_password"), {"email": "nia@example.com"})
    assert mailoutbox == []


def test_a_setup_link_neither_claims_nor_overlooks_an_account_from_the_provider(sign_on, team):
    nia = who(sign_on(NIA, next=invitation_path(team)))
    team.tenant.members.exclude(user=nia).update(active=False)
    form = {"username": "nia", "password": "plum-kettle-47", "team": "Acme"}
    assert "taken" in Pages().post(setup_link(), form).text
    nia.memberships.update(role="admin")
    assert setup_link() is None


def test_a_return_from_the_provider_counts_only_in_the_browser_that_left(sign_on, team):
    at_provider = Pages().post(START, {"next": invitation_path(team)})["Location"]
    callback = httpx.post(at_provider, data={"sub": "subject-1"}).headers["Location"]
    assert who(Pages().get(callback)) is None
    assert Invitation.objects.exists()


def test_a_matching_name_or_address_never_opens_an_existing_account(sign_on, team):
    existing = with_password(team, "nia", email="nia@example.com")
    assert who(sign_on(NIA)) is None
    assert who(sign_on(NIA, next=invitation_path(team))) not in (None, existing)


def test_a_member_connects_their_identity_and_keeps_their_second_factor(sign_on, team):
    ana = with_password(team, "ana")
    pages = team.pages("author", "ana")
    pages.post(reverse("account_reauthenticate"), {"password": "plum-kettle-47"})
    assert "Nia@example.com" in sign_on(NIA, pages, process="connect").text
    assert AuditEvent.objects.filter(action="member.single_sign_on_connected").exists()
    assert who(sign_on(NIA)) == ana
    TOTP.activate(ana, generate_totp_secret())
    reply = sign_on(NIA)
    assert (who(reply), reply.request["PATH_INFO"]) == (None, reverse("mfa_authenticate"))


def test_a_deactivated_member_sees_nothing(sign_on, team):
    nia = who(sign_on(NIA, next=invitation_path(team)))
    nia.memberships.update(active=False)
    assert sign_on(NIA).status_code == 403


def test_a_provider_that_is_down_is_named_as_the_cause(sign_on, settings):
    pages = Pages()
    callback = httpx.post(pages.post(START)["Location"], data={"sub": "1"}).headers["Location"]
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        configure(settings, f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        for reply in (pages.get(callback), pages.post(START)):
            assert (reply.status_code, "could not be reached" in reply.text) == (401, True)


def test_with_no_provider_nothing_offers_it(db):
    assert "oidc" not in Pages().get(reverse("account_login")).text
    assert Pages().post(START).status_code == 404
