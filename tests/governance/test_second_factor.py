import time

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal import auth
from django.core.management import call_command
from django.urls import reverse

from governance.models import AuditEvent
from tests.memory.person import Person
from tests.team import Pages

PASSWORD = "plum-kettle-47"


@pytest.fixture
def ana(team):
    user = team.member("admin", "ana").user
    user.set_password(PASSWORD)
    user.save()
    return user


@pytest.fixture
def secret(ana):
    secret = auth.generate_totp_secret()
    auth.TOTP.activate(ana, secret)
    return secret


def code(secret):
    return auth.format_hotp_value(auth.hotp_value(secret, int(time.time()) // 30))


def past_the_password(start="/accounts/login/"):
    pages = Pages()
    form = pages.get(start, follow=True).request["PATH_INFO"]
    reply = pages.post(form, {"login": "ana", "password": PASSWORD})
    assert reply["Location"] == reverse("mfa_authenticate")
    return pages


def is_in(pages):
    return pages.get("/").status_code == 200


def enter(pages, code):
    pages.post(reverse("mfa_authenticate"), {"code": code})
    return is_in(pages)


def test_the_admins_own_login_url_asks_for_the_second_factor(secret):
    pages = past_the_password("/admin/login/")
    assert not is_in(pages)
    assert not enter(pages, "12345")
    assert enter(pages, code(secret))


def test_a_code_works_once(secret):
    used = code(secret)
    assert enter(past_the_password(), used)
    assert not enter(past_the_password(), used)


def test_wrong_codes_lock_the_account_for_a_while(secret):
    pages = past_the_password()
    assert not any(enter(pages, "12345") for _ in range(5))
    assert not enter(pages, code(secret))
    assert [event.details["wrong"] for event in AuditEvent.objects.all()] == ["code"] * 5


def test_a_form_with_no_code_is_refused(secret):
    pages = past_the_password()
    assert pages.post(reverse("mfa_authenticate"), {"credential": "{}"}).status_code < 500
    assert not is_in(pages)


def test_the_key_is_stored_encrypted_and_outlasts_a_wrong_secret_key(secret, settings):
    assert secret not in str(Authenticator.objects.get().data)
    right, settings.SECRET_KEY = settings.SECRET_KEY, "another"
    reply = past_the_password().post(reverse("mfa_authenticate"), {"code": code(secret)})
    assert "another secret key" in reply.text
    settings.SECRET_KEY = right
    assert enter(past_the_password(), code(secret))


@pytest.mark.django_db(transaction=True)
def test_when_compulsory_only_a_session_that_showed_a_code_gets_in(ana, team, settings):
    settings.SECOND_FACTOR_REQUIRED = True
    here, elsewhere = team.pages("admin", "ana"), team.pages("admin", "ana")
    assert here.post(reverse("tokens"))["Location"] == reverse("mfa_index")
    here.post(reverse("account_reauthenticate"), {"password": PASSWORD})
    secret = here.get(reverse("mfa_activate_totp")).context["form"].secret
    here.post(reverse("mfa_activate_totp"), {"code": code(secret)})
    assert is_in(here)
    assert elsewhere.get(reverse("mfa_index"))["Location"].startswith(reverse("account_login"))
    assert enter(past_the_password(), code(secret))
    here.post(reverse("mfa_deactivate_totp"))
    assert here.get("/")["Location"] == reverse("mfa_index")


def test_a_session_that_owes_a_code_keeps_its_tokens_and_the_subjects_pages(ana, team, settings):
    settings.SECOND_FACTOR_REQUIRED = True
    pages, alice = team.pages("admin", "ana"), Person(team, "alice")
    alice.put("profile.md", "Likes tea")
    assert "Likes tea" in pages.post(alice.link(), follow=True).text
    assert team.api("admin", "ana").get("members").status_code == 200
    assert pages.get("/", headers={"HX-Request": "true"})["HX-Refresh"] == "true"


@pytest.mark.parametrize("removed", [False, True])
def test_a_password_link_skips_the_factor_only_if_the_operator_removes_it(secret, removed):
    pages = Pages()
    form = pages.get(call_command("recover", "ana", remove_second_factor=removed))["Location"]
    pages.post(form, {"password1": "quince-ladder-82", "password2": "quince-ladder-82"})
    assert is_in(pages) is removed
    assert AuditEvent.objects.filter(action="member.second_factor_removed").exists() is removed
