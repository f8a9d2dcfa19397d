"""Access that was taken away, recorded outside the database so that a restore does not return it.

An entry is a copy of an audit event. A restore repeats those that it can, and names the rest.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction

from governance.accounts.members import deactivate, set_role
from governance.accounts.tokens import managed_tokens, revoke_token
from governance.backups import records
from governance.backups.secret_key import key_check
from governance.errors import CharterError
from governance.models import AuditEvent, Member
from governance.roles import Actor, Role, rank

LONGEST_TRANSACTION = timedelta(hours=1)
"""An event from this long before a backup may have been committed after it."""

FOR_A_PERSON = {
    *("secret.purged", "release.withdrawn", "environment.rolled_back", "emergency.shipped"),
    *("member.password_changed", "member.password_reset", "member.single_sign_on_disconnected"),
    *("member.second_factor_added", "member.second_factor_removed", "member.second_factor_renewed"),
    *("webhook.changed", "webhook.deleted"),
}
"""Repeating one takes a secret that is recorded nowhere, or a judgement."""


@dataclass
class Outcome:
    repeated: int = 0
    undone: list[AuditEvent] = field(default_factory=list)


def note(*, event: AuditEvent, **_: Any) -> None:
    if event.action in REPEATED or event.action in FOR_A_PERSON:
        # After the commit: a store that is away must not stop anyone from revoking a token.
        transaction.on_commit(lambda: _save(event), robust=True)


def repeat_since(made_at: datetime) -> Outcome:
    outcome = Outcome()
    for event in _missing_events(made_at - LONGEST_TRANSACTION):
        stand_in = Member.objects.active().filter(tenant=event.tenant_id).first()
        if stand_in is None:
            continue
        actor = replace(stand_in.actor, name="(system)", role=Role.ADMIN)
        try:
            if event.action in REPEATED:
                outcome.repeated += REPEATED[event.action](event, actor)
            else:
                outcome.undone.append(event)
        except CharterError:
            outcome.undone.append(event)
    return outcome


def _revoke(event: AuditEvent, actor: Actor) -> bool:
    # After an earlier restore, a later token may have been given the same id.
    token = managed_tokens(actor).filter(pk=event.details["id"], created_at__lt=event.at).first()
    return bool(token and revoke_token(token.pk, actor=actor))


def _deactivate(event: AuditEvent, actor: Actor) -> bool:
    if (member := _member(event.target, actor)) is None:
        return False
    admins = Member.objects.active().visible_to(actor).filter(role=Role.ADMIN)
    # An admin inherits if the successor joined after the backup. With none, it is refused.
    heir = _member(event.details["successor"], actor) or admins.exclude(pk=member.pk).first()
    return bool(deactivate(member.pk, (heir or member).pk, actor=actor))


def _demote(event: AuditEvent, actor: Actor) -> bool:
    member, role = _member(event.target, actor), event.details["after"]
    if member is None or rank(role) >= rank(member.role):
        return False
    return bool(set_role(member.pk, role, actor=actor))


REPEATED: dict[str, Callable[[AuditEvent, Actor], bool]] = {
    "token.revoked": _revoke,
    "member.deactivated": _deactivate,
    "member.role_changed": _demote,
}
"""Each says whether anything was left to do."""


def _member(name: str, actor: Actor) -> Member | None:
    return Member.objects.active().visible_to(actor).filter(user__username=name).first()


def _folder() -> str:
    """Named for the installation, as ids mean other things in one that it replaces."""
    return f"revocations/{key_check()[:16]}"


def _save(event: AuditEvent) -> None:
    copied = ("tenant_id", "at", "action", "target", "details")
    name = f"{_folder()}/{event.at:%Y%m%dT%H%M%S.%f}-{event.pk}.json"
    records.save(name, {column: getattr(event, column) for column in copied})


def _event(*, at: str, **fields: Any) -> AuditEvent:
    return AuditEvent(at=datetime.fromisoformat(at), **fields)


def _missing_events(since: datetime) -> Iterator[AuditEvent]:
    """Those that the audit log does not hold, oldest first."""
    for event in records.read(_folder(), _event, first_name=f"{since:%Y%m%dT%H%M%S}"):
        logged = AuditEvent.objects.filter(tenant=event.tenant_id, action=event.action, at=event.at)
        if not logged.exists():
            yield event
