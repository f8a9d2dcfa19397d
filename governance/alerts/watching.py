"""Raising an alert once when its condition starts, and resolving it when the condition ends."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass

from django.db import transaction
from django.utils import timezone

from governance.alerts.announcing import Notice, announce, members_from
from governance.alerts.models import Alert, Event
from governance.celery import app
from governance.models import Tenant
from governance.roles import Role
from governance.slots import Slot


@dataclass(frozen=True, kw_only=True)
class Condition:
    kind: str
    key: str
    """With `kind`, what makes it the same condition from one check to the next."""
    title: str
    body: str
    path: str
    """The page on which to act."""
    in_inbox: bool = True
    """False when the home page already shows it in another way."""


watches: Slot[Callable[[int], Iterable[Condition]]] = Slot()
"""Each yields what is wrong now in the tenant of that id."""


@transaction.atomic
def check(tenant_id: int) -> None:
    # Locked before looking, or a slow check could resolve what a newer one has just raised.
    Tenant.objects.select_for_update(no_key=True).get(pk=tenant_id)
    wrong = {(found.kind, found.key): found for watch in watches for found in watch(tenant_id)}
    for alert in Alert.objects.active().filter(tenant=tenant_id):
        row = Alert.objects.filter(pk=alert.pk)
        if still := wrong.pop((alert.kind, alert.key), None):
            row.update(**asdict(still))
        else:
            row.update(resolved_at=timezone.now())
            _tell(alert, Event.ALERT_RESOLVED, f"Ended: {alert.title}", "")
    for condition in wrong.values():
        alert = Alert.objects.create(tenant_id=tenant_id, **asdict(condition))
        _tell(alert, Event.ALERT_RAISED, alert.title, alert.body)


check_later = app.task(check, name="governance.alerts.check")


def check_soon(tenant_id: int) -> None:
    """After this transaction, and ahead of the schedule."""
    transaction.on_commit(lambda: check_later.delay(tenant_id), robust=True)


def _tell(alert: Alert, event: Event, title: str, body: str) -> None:
    data = {"alert": alert.pk, "kind": alert.kind}
    notice = Notice(event=event, title=title, body=body, path=alert.path, data=data)
    announce(alert.tenant_id, notice, email=members_from(Role.REVIEWER, alert.tenant_id))
