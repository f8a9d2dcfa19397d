"""Puts what a person does to their own account into the audit log of each of their tenants."""

from typing import Any

from allauth.account import signals
from django.contrib.auth.models import User
from django.dispatch import Signal

from governance.audit.log import record

ACTIONS = {
    signals.user_logged_in: "member.signed_in",
    signals.password_changed: "member.password_changed",
    signals.password_reset: "member.password_reset",
}


def record_account_event(*, signal: Signal, user: User, **event: Any) -> None:
    for member in user.memberships.filter(active=True):
        record(member.actor, ACTIONS[signal], member)
