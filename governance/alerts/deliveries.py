"""Getting each delivery through: at least once, however often a worker or receiver fails."""

from collections.abc import Iterable
from datetime import timedelta
from http import HTTPStatus

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from governance.alerts.models import Delivery, Webhook
from governance.audit.log import record_system
from governance.celery import app
from governance.errors import CharterError

PAUSES = [timedelta(minutes=minutes) for minutes in (0.25, 5, 30, 120, 300, 600, 840, 1200, 1440)]
MOST_A_SWEEP = 200
LEASE = timedelta(minutes=2)
KEPT_FOR = timedelta(days=30)


def dispatch(deliveries: Iterable[Delivery]) -> None:
    ids = [delivery.pk for delivery in Delivery.objects.bulk_create(deliveries)]
    if ids:
        # With the broker down the rows still stand, and `send_due` finds them.
        transaction.on_commit(lambda: _wake_worker(ids), robust=True)


def send_due() -> None:
    now = timezone.now()
    due = Delivery.objects.filter(state=Delivery.State.WAITING, due_at__lte=now)
    _wake_worker(list(due.order_by("due_at").values_list("pk", flat=True)[:MOST_A_SWEEP]))


def _wake_worker(delivery_ids: list[int]) -> None:
    for delivery_id in delivery_ids:
        attempt_later.delay(delivery_id)


def forget_old() -> None:
    Delivery.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


def attempt(delivery_id: int) -> None:
    now, row = timezone.now(), Delivery.objects.filter(pk=delivery_id)
    due = row.filter(state=Delivery.State.WAITING, due_at__lte=now)
    if not due.update(due_at=now + LEASE, attempts=F("attempts") + 1):
        return
    if (delivery := row.select_related("webhook", "member__user").first()) is None:
        return
    delivered, result = _send(delivery)
    if delivered:
        row.update(state=Delivery.State.DELIVERED, result=result)
    elif delivery.attempts > len(PAUSES):
        row.update(state=Delivery.State.FAILED, result=result)
    else:
        row.update(due_at=timezone.now() + PAUSES[delivery.attempts - 1], result=result)


attempt_later = app.task(attempt, name="governance.alerts.attempt")


def abandon_waiting(webhook: Webhook) -> None:
    waiting = webhook.deliveries.filter(state=Delivery.State.WAITING)
    waiting.update(state=Delivery.State.FAILED, result="The webhook was turned off.")


def _send(delivery: Delivery) -> tuple[bool, str]:
    # Imported late: it loads an HTTP client, which a process that sends nothing never needs.
    from governance.alerts import channels

    try:
        if delivery.webhook:
            return _judge(channels.call_webhook(delivery, delivery.webhook), delivery.webhook)
        if delivery.member:
            channels.send_email(delivery, delivery.member.user.email)
        return True, "Sent"
    except CharterError as error:
        return False, error.message
    except channels.FAILURES as error:
        # Not the error's own text, which may quote the URL or the receiver.
        return False, f"It could not be sent ({type(error).__name__})."


def _judge(status: int, webhook: Webhook) -> tuple[bool, str]:
    if status == HTTPStatus.GONE:
        _turn_off(webhook)
        return False, "HTTP 410: the receiver is gone, so the webhook was turned off."
    if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
        return False, f"HTTP {status}: redirects are not followed."
    return HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES, f"HTTP {status}"


@transaction.atomic
def _turn_off(webhook: Webhook) -> None:
    if Webhook.objects.filter(pk=webhook.pk, enabled=True).update(enabled=False):
        record_system(webhook.tenant_id, "webhook.gone", webhook)
    abandon_waiting(webhook)
