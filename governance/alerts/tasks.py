from datetime import timedelta

from celery.schedules import crontab

from governance.alerts import deliveries
from governance.alerts.digest import send_digest
from governance.alerts.watching import check_later
from governance.celery import scheduled
from governance.models import Tenant


@scheduled(timedelta(minutes=5))
def check_conditions() -> None:
    for tenant_id in list(Tenant.objects.values_list("pk", flat=True)):
        check_later.delay(tenant_id)


@scheduled(timedelta(seconds=15))
def send_due_deliveries() -> None:
    deliveries.send_due()


@scheduled(timedelta(days=1))
def forget_old_deliveries() -> None:
    deliveries.forget_old()


# Every working hour, so that a server which was down on Monday morning still sends it.
@scheduled(crontab(minute=0, hour="8-17"))
def send_digests() -> None:
    for tenant in Tenant.objects.all():
        send_digest(tenant)
