from datetime import timedelta

from governance.celery import scheduled
from governance.jobs.queue import sweep


@scheduled(timedelta(seconds=15))
def sweep_jobs() -> None:
    sweep()
