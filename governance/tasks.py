from datetime import timedelta

from django.core.management import call_command

from governance.celery import scheduled
from governance.jobs.broker import prune_broker
from governance.jobs.queue import sweep
from governance.limits.counting import forget_old_tallies


@scheduled(timedelta(seconds=15))
def sweep_jobs() -> None:
    sweep()
    prune_broker()


@scheduled(timedelta(minutes=10))
def prune_rate_limits() -> None:
    forget_old_tallies()


@scheduled(timedelta(days=1))
def clear_expired_sessions() -> None:
    call_command("clearsessions")
