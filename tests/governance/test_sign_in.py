import re
import socket
from hashlib import sha256

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from governance.models import AuditEvent
from tests.memory.person import every_table
from tests.team import Pages

OLD, NEW = "plum-kettle-47", "quince-ladder-82"


@pytest.fixture
def ana(team):
    user = team.member("author", "ana").user
    user.email = "ana@example.com"
    user.set_password(OLD)
    user.save()
    return user


def signs_in(password, name="ana"):
    reply = Pages().post(reverse("account_login"), {"login": name, "password": password})
    return reply.get("Location") == "/"


def set_password_at(link):
    pages = Pages()
    form_url = pages.get(link).get("Location", link)
    pages.post(form_url, {"password1": NEW, "password2": NEW})


def test_signing_in_ignores_the_names_case_and_is_audited(ana):
    assert signs_in(OLD, "Ana")
    assert AuditEvent.objects.get().action == "member.signed_in"


def test_five_wrong_passwords_lock_the_name_for_a_while(ana):
    assert not any(signs_in("wrong") for _ in range(5))
    assert not signs_in(OLD)
    assert not signs_in(OLD, "nobody")
    failure = ("member.sign_in_failed", "ana", {"wrong": "password", "address": "127.0.0.1"})
    assert list(AuditEvent.objects.values_list("action", "target", "details")) == [failure] * 5


def test_a_password_in_the_name_box_is_not_kept_even_as_a_plain_hash(ana):
    assert not signs_in("ana", name=OLD)
    held = every_table()
    assert "login_failed" in held
    assert OLD not in held
    assert sha256(f"login:{OLD}".encode()).hexdigest() not in held


@pytest.mark.parametrize("onward", ["//example.com/", "http://localhost/", "/\\example.com"])
def test_signing_in_starts_a_new_session_and_stays_on_this_site(ana, onward):
    pages = Pages()
    before = pages.session.session_key
    reply = pages.post(reverse("account_login"), {"login": "ana", "password": OLD, "next": onward})
    assert reply["Location"] == "/"
    assert pages.session.session_key != before


def test_a_page_that_polls_reloads_when_its_session_has_ended(db):
    reply = Pages().get("/", headers={"HX-Request": "true"}, follow=True)
    assert reply["HX-Refresh"] == "true"


def test_the_admins_own_form_signs_nobody_in(ana):
    pages = Pages()
    reply = pages.post("/admin/login/", {"username": "ana", "password": OLD})
    assert reply["Location"].startswith(reverse("account_login"))
    assert "_auth_user_id" not in pages.session


def test_sign_up_is_closed(db):
    form = {"username": "nia", "password1": NEW, "password2": NEW}
    assert "Sign-up is closed" in Pages().post(reverse("account_signup"), form).text
    assert not User.objects.exists()


def test_a_superuser_without_a_membership_sees_nothing(db):
    pages = Pages()
    pages.force_login(User.objects.create_superuser("root"))
    assert pages.get(reverse("admin:governance_job_changelist"), follow=True).status_code == 403


def test_a_form_without_its_csrf_token_is_refused_with_a_remedy(db):
    reply = Client(enforce_csrf_checks=True).post(reverse("account_login"))
    assert (reply.status_code, "Reload" in reply.text) == (403, True)


def test_changing_the_password_ends_other_sessions(ana, team):
    here, elsewhere = team.pages("author", "ana"), team.pages("author", "ana")
    form = {"oldpassword": OLD, "password1": NEW, "password2": NEW}
    here.post(reverse("account_change_password"), form)
    assert (here.get("/").status_code, elsewhere.get("/").status_code) == (200, 302)
    assert signs_in(NEW)


def test_without_mail_the_operator_prints_a_link_that_works_once(ana):
    assert "charter recover" in Pages().get(reverse("account_reset_password")).text
    link = call_command("recover", "ana")
    set_password_at(link)
    assert signs_in(NEW)
    assert Pages().get(link).context["token_fail"]


def test_with_mail_a_reset_link_is_sent_for_the_public_url(ana, settings, mailoutbox):
    settings.EMAIL_ENABLED = True
    assert "Send me a link" in Pages().get(reverse("account_reset_password")).text
    Pages().post(reverse("account_reset_password"), {"email": ana.email})
    [link] = re.findall(rf"{re.escape(settings.PUBLIC_URL)}\S+", mailoutbox[0].body)
    set_password_at(link)
    assert signs_in(NEW)


def test_a_mail_server_that_is_down_does_not_give_away_who_has_an_account(ana, settings):
    settings.EMAIL_ENABLED = True
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = not_listening.getsockname()
        reply = Pages().post(reverse("account_reset_password"), {"email": ana.email}, follow=True)
    assert "Check your e-mail" in reply.text


def test_a_new_address_needs_the_password_and_replaces_the_old_one(ana, team, settings, mailoutbox):
    settings.EMAIL_ENABLED = True
    old_link = call_command("recover", "ana")
    pages, url = team.pages("author", "ana"), reverse("account_email")
    assert "reauthenticate" in pages.get(url)["Location"]
    pages.post(reverse("account_reauthenticate"), {"password": OLD})
    pages.post(url, {"email": "New@example.com"})
    for address in ("ana@example.com", "new@example.com"):
        Pages().post(reverse("account_reset_password"), {"email": address})
    assert [mail.to for mail in mailoutbox] == [["new@example.com"]]
    assert Pages().get(old_link).context["token_fail"]
    assert AuditEvent.objects.filter(action="member.address_changed").exists()
