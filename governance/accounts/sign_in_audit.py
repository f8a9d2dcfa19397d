"""Puts what happens to a person's account into the audit log of each of their tenants."""

from typing import Any

from allauth.account import signals
from allauth.account.adapter import get_adapter
from allauth.account.utils import filter_users_by_username
from allauth.mfa import signals as factors
from allauth.socialaccount import signals as identities
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_login_failed
from django.dispatch import Signal, receiver
from django.http import HttpRequest

from governance.audit.log import record, record_system

ACTIONS = {
    signals.user_logged_in: "member.signed_in",
    signals.password_changed: "member.password_changed",
    signals.password_reset: "member.password_reset",
    factors.authenticator_added: "member.second_factor_added",
    factors.authenticator_removed: "member.second_factor_removed",
    factors.authenticator_reset: "member.second_factor_renewed",
    identities.social_account_added: "member.single_sign_on_connected",
    identities.social_account_removed: "member.single_sign_on_disconnected",
}


def record_for_account(user: User, action: str, **details: Any) -> None:
    for member in user.memberships.filter(active=True):
        record(member.actor, action, member, **details)


def record_account_event(*, signal: Signal, **event: Any) -> None:
    user = event.get("user") or (event.get("sociallogin") or event["socialaccount"]).user
    details = {"kind": event["authenticator"].type} if "authenticator" in event else {}
    record_for_account(user, ACTIONS[signal], **details)


@receiver(user_login_failed)
def record_wrong_password(*, request: HttpRequest, credentials: dict[str, str], **_: Any) -> None:
    # An unknown name is left out: it has no tenant, and may be a password in the wrong box.
    for user in filter_users_by_username(credentials.get("username", "")):
        _record_failure(request, user, wrong="password")


@receiver(factors.authentication_failed)
def record_wrong_code(*, request: HttpRequest, user: User, **_: Any) -> None:
    _record_failure(request, user, wrong="code")


def _record_failure(request: HttpRequest, user: User, *, wrong: str) -> None:
    details = {"wrong": wrong, "address": get_adapter().get_client_ip(request)}
    for member in user.memberships.filter(active=True):
        record_system(member.tenant_id, "member.sign_in_failed", member, **details)
