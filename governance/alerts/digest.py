"""The weekly digest. Each app adds its paragraphs."""

from collections.abc import Callable, Iterable
from datetime import date, timedelta

from django.db import transaction
from django.utils import timezone

from governance.alerts.announcing import Notice, announce, members_from
from governance.alerts.models import Alert, Digest, Event
from governance.models import Tenant
from governance.roles import Role
from governance.slots import Slot

sections: Slot[Callable[[int], Iterable[str]]] = Slot()
"""Each yields paragraphs of plain text about the last seven days in the tenant of that id."""


def this_monday() -> date:
    today = timezone.localdate()
    return today - timedelta(days=today.weekday())


def send_digest(tenant: Tenant) -> None:
    """Send this week's digest, unless it has gone or the tenant is newer than the week."""
    week = this_monday()
    sent = Digest.objects.filter(tenant=tenant, week=week)
    if timezone.localdate(tenant.created_at) >= week or sent.exists():
        return
    body = "\n\n".join(paragraph for section in sections for paragraph in section(tenant.pk))
    if not body:
        return
    with transaction.atomic():
        digest, created = Digest.objects.get_or_create(
            tenant=tenant, week=week, defaults={"body": body}
        )
        if created:
            notice = Notice(event=Event.DIGEST, title=f"{tenant}: {digest}", body=body)
            announce(tenant.pk, notice, email=members_from(Role.AUTHOR, tenant.pk))


def open_alerts(tenant_id: int) -> Iterable[str]:
    if alerts := Alert.objects.active().filter(tenant=tenant_id):
        yield "\n".join(["Open alerts", *(f"- {alert}" for alert in alerts)])
