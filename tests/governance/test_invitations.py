import socket
from functools import partial

import pytest
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from governance.accounts.invitations import invite, revoke_invitation
from governance.accounts.members import deactivate
from governance.models import Invitation, Member
from tests.team import Pages, Team, at_once

ACCOUNT = {"username": "nia", "password": "plum-kettle-47"}


def invitation_link(team, role="author"):
    return invite(actor=team.actor("admin"), role=role)[1]


def test_a_newcomer_joins_signed_in_and_the_link_is_spent(team):
    link, pages = invitation_link(team, "reviewer"), Pages()
    assert link.split("/")[-1] not in str(Invitation.objects.values())
    assert pages.post(link, ACCOUNT, follow=True).context["request"].actor.role == "reviewer"
    assert Pages().post(link, {**ACCOUNT, "username": "other"}).status_code == 404


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"username": "ACME-admin"}, "username"),
        ({"username": "two words"}, "username"),
        ({"password": "password"}, "password"),
        ({"email": "nowhere"}, "email"),
    ],
)
def test_a_refused_form_names_the_field_and_keeps_the_link(team, typed, field):
    link = invitation_link(team)
    assert list(Pages().post(link, ACCOUNT | typed).context["form"].errors) == [field]
    assert Pages().get(link).status_code == 200


def test_an_existing_user_joins_a_second_tenant_and_lands_in_it(team, other_team):
    reply = other_team.pages("admin").post(invitation_link(team), follow=True)
    assert reply.context["request"].member == team.member("author", "globex-admin")


def test_a_member_cannot_change_their_role_with_a_link(team):
    link = invitation_link(team, "admin")
    assert "already in Acme" in team.pages("viewer").post(link).text
    assert team.member("viewer").role == "viewer"
    assert Pages().get(link).status_code == 200


def test_an_invitation_brings_a_deactivated_member_back(team):
    admin, pages = team.actor("admin"), team.pages("reviewer")
    deactivate(team.member("reviewer").pk, admin.member_id, actor=admin)
    pages.post(invitation_link(team, "viewer"))
    assert (team.member("reviewer").active, team.member("reviewer").role) == (True, "viewer")


def test_expired_and_revoked_links_are_dead(team):
    expired = invitation_link(team)
    Invitation.objects.update(expires_at=timezone.now())
    invitation, revoked = invite(actor=team.actor("admin"), role="author")
    revoke_invitation(invitation.pk, actor=team.actor("admin"))
    assert [Pages().post(link, ACCOUNT).status_code for link in (expired, revoked)] == [404, 404]
    assert not User.objects.filter(username="nia").exists()


def test_an_invitation_is_not_a_setup_link(team):
    assert Pages().get(invitation_link(team).replace("/join/", "/setup/")).status_code == 404


@pytest.mark.django_db(transaction=True)
def test_of_four_people_with_one_link_one_joins():
    link = invitation_link(Team("acme"))
    calls = [partial(Pages().post, link, ACCOUNT | {"username": f"p{n}"}) for n in range(4)]
    assert sum("has been used" in reply.text for reply in at_once(calls)) == 3
    assert Member.objects.count() == User.objects.count() == 2


@pytest.mark.parametrize("enabled", [True, False])
def test_the_link_is_mailed_when_mail_is_on(team, settings, mailoutbox, enabled):
    settings.EMAIL_ENABLED = enabled
    reply = team.pages("admin").post(
        reverse("invite"), {"role": "viewer", "email": "n@example.com"}
    )
    sent = [(mail.to, reply.context["link"] in mail.body) for mail in mailoutbox]
    assert sent == ([(["n@example.com"], True)] if enabled else [])


def test_the_link_is_still_shown_when_the_mail_server_is_down(team, settings):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = not_listening.getsockname()
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_ENABLED = True
        form = {"role": "viewer", "email": "n@example.com"}
        reply = team.pages("admin").post(reverse("invite"), form)
    assert "could not be sent" in reply.text
    assert reply.context["link"] in reply.text
