"""Puts what a person does to their own account into the audit log of each of their tenants."""

from typing import Any

from allauth.account import signals
from allauth.mfa import signals as factors
from allauth.socialaccount import signals as identities
from django.dispatch import Signal

from governance.audit.log import record

ACTIONS = {
    signals.user_logged_in: "member.signed_in",
    signals.password_changed: "member.password_changed",
    signals.password_reset: "member.password_reset",
    factors.authenticator_added: "member.second_factor_added",
    factors.authenticator_removed: "member.second_factor_removed",
    identities.social_account_added: "member.single_sign_on_connected",
    identities.social_account_removed: "member.single_sign_on_disconnected",
}


def record_account_event(*, signal: Signal, **event: Any) -> None:
    user = event.get("user") or (event.get("sociallogin") or event["socialaccount"]).user
    for member in user.memberships.filter(active=True):
        record(member.actor, ACTIONS[signal], member)
