"""Telling a team something, by every channel that it has set up."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse

from governance.alerts.deliveries import dispatch
from governance.alerts.models import Delivery, Event, Webhook
from governance.models import AuditEvent, Member
from governance.roles import Role, at_least

RELAYED = {
    Event.RELEASE_PUBLISHED: "{actor} made {target}",
    Event.RELEASE_WITHDRAWN: "{actor} withdrew {target}",
    Event.ENVIRONMENT_MOVED: "{actor} moved {target} to release {release}",
    Event.SUBJECT_ERASED: "All that was remembered about {target} was erased",
}
"""The audit events that webhooks announce, and how each is worded."""


@dataclass(frozen=True, kw_only=True)
class Notice:
    event: str
    title: str
    body: str = ""
    path: str = "/"
    data: Mapping[str, Any] = field(default_factory=dict)

    @property
    def content(self) -> dict[str, Any]:
        url = settings.PUBLIC_URL + self.path
        return {**self.data, "title": self.title, "body": self.body, "url": url}


def members_from(role: Role, tenant_id: int) -> QuerySet[Member]:
    return Member.objects.active().filter(tenant=tenant_id, role__in=at_least(role))


def announce(tenant_id: int, notice: Notice, *, email: QuerySet[Member] | None = None) -> None:
    """Queue the notice in the caller's transaction, for the webhooks and the members in `email`."""
    common = {"tenant_id": tenant_id, "event": notice.event, "content": notice.content}
    webhooks = Webhook.objects.filter(tenant=tenant_id, enabled=True)
    deliveries = [Delivery(webhook=w, **common) for w in webhooks if notice.event in w.events]
    if email is not None and settings.EMAIL_ENABLED:
        readers = email.filter(opt_out=None, user__is_active=True).exclude(user__email="")
        deliveries += [Delivery(member=member, **common) for member in readers]
    dispatch(deliveries)


def relay(event: AuditEvent, **_: Any) -> None:
    if event.action in RELAYED:
        data = {**event.details, "actor": event.actor, "target": event.target}
        title = RELAYED[Event(event.action)].format_map(data)
        announce(
            event.tenant_id,
            Notice(event=event.action, title=title, path=reverse("audit"), data=data),
        )
