"""Who is told: the webhooks that admins manage, and each member's choice about e-mail."""

import secrets
from base64 import b64encode
from collections.abc import Sequence

from django.db import transaction

from governance.accounts.encryption import encrypt
from governance.alerts.announcing import Notice
from governance.alerts.deliveries import abandon_waiting, dispatch
from governance.alerts.models import Delivery, Event, OptOut, Webhook
from governance.audit.log import record
from governance.errors import ConflictError, InvalidError
from governance.roles import Actor, Permission

MAX_WEBHOOKS = 20
TEST_EVENT = "webhook.test"


@transaction.atomic
def add_webhook(
    *,
    actor: Actor,
    url: str,
    style: str = Webhook.Style.STANDARD,
    events: Sequence[str] = tuple(Event.values),
) -> tuple[Webhook, str]:
    """The webhook and its signing secret."""
    # Imported late: it loads an HTTP client, which most processes never need.
    from governance.alerts.addresses import validate_url

    actor.require(Permission.ADMINISTER)
    validate_url(url)
    if Webhook.objects.visible_to(actor).count() >= MAX_WEBHOOKS:
        raise ConflictError(f"A team may have {MAX_WEBHOOKS} webhooks. Delete one first.")
    secret = f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"
    terms = {"style": style, "events": _chosen(events)}
    webhook = Webhook.objects.create(
        tenant_id=actor.tenant_id, url=encrypt(url), secret=encrypt(secret), **terms
    )
    record(actor, "webhook.added", webhook, **terms)
    return webhook, secret


@transaction.atomic
def change_webhook(
    webhook_id: int,
    *,
    actor: Actor,
    enabled: bool | None = None,
    events: Sequence[str] | None = None,
) -> Webhook:
    webhook = managed_webhook(webhook_id, actor)
    webhook.enabled = webhook.enabled if enabled is None else enabled
    webhook.events = webhook.events if events is None else _chosen(events)
    webhook.save(update_fields=["enabled", "events"])
    if not webhook.enabled:
        abandon_waiting(webhook)
    record(actor, "webhook.changed", webhook, enabled=webhook.enabled, events=webhook.events)
    return webhook


@transaction.atomic
def delete_webhook(webhook_id: int, *, actor: Actor) -> None:
    webhook = managed_webhook(webhook_id, actor)
    record(actor, "webhook.deleted", webhook)
    webhook.delete()


@transaction.atomic
def send_test(webhook_id: int, *, actor: Actor) -> Delivery:
    webhook = managed_webhook(webhook_id, actor)
    if not webhook.enabled:
        raise ConflictError("The webhook is off. Turn it on first.")
    notice = Notice(event=TEST_EVENT, title=f"A test from Charter, sent by {actor.name}")
    delivery = Delivery(
        tenant_id=actor.tenant_id, webhook=webhook, event=notice.event, content=notice.content
    )
    dispatch([delivery])
    record(actor, "webhook.tested", webhook)
    return delivery


@transaction.atomic
def choose_email(*, actor: Actor, wanted: bool) -> None:
    actor.require(Permission.BROWSE)
    if wanted:
        OptOut.objects.filter(member=actor.member_id).delete()
    else:
        OptOut.objects.get_or_create(member_id=actor.member_id)
    record(actor, "member.email_chosen", actor.name, wanted=wanted)


def managed_webhook(webhook_id: int, actor: Actor) -> Webhook:
    actor.require(Permission.ADMINISTER)
    return Webhook.objects.find(actor, pk=webhook_id)


def _chosen(events: Sequence[str]) -> list[str]:
    if not events or set(events) - set(Event.values):
        raise InvalidError(f"Choose one or more of: {', '.join(Event.values)}.", field="events")
    return [event for event in Event.values if event in events]
