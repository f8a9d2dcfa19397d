"""Putting work in the queue, and keeping it there until it is done."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from governance.celery import app
from governance.jobs.runner import LEASE, MAX_ATTEMPTS, run
from governance.models import Job

KEPT_FOR = timedelta(days=7)

run_job = app.task(run, name="governance.run_job")


def enqueue(handler: Callable[..., None], *, tenant_id: int, title: str, **ids: Any) -> Job:
    """Have a worker call `handler(job, **ids)` once this transaction commits.

    After a crash the handler runs again, so it must be safe to repeat.
    """
    job = Job.objects.create(
        tenant_id=tenant_id,
        title=title[:200],
        handler=f"{handler.__module__}.{handler.__name__}",
        arguments=ids,
    )
    # With the broker down the write still stands, and `sweep` sends the job later.
    transaction.on_commit(lambda: run_job.delay(job.pk), robust=True)
    return job


def sweep() -> None:
    """Send again what a broker lost or a dead worker dropped, and forget old jobs."""
    now = timezone.now()
    abandoned = Job.objects.filter(state=Job.State.RUNNING, seen_at__lt=now - LEASE)
    abandoned.filter(attempts__gte=MAX_ATTEMPTS).update(
        state=Job.State.FAILED, note="The worker stopped each time it ran this job."
    )
    abandoned.update(state=Job.State.QUEUED)
    waiting = Job.objects.filter(state=Job.State.QUEUED, seen_at__lt=now - LEASE / 2)
    for job_id in list(waiting.values_list("pk", flat=True)):
        run_job.delay(job_id)
    waiting.update(seen_at=now)
    finished = Job.objects.filter(state__in=[Job.State.DONE, Job.State.FAILED])
    finished.filter(seen_at__lt=now - KEPT_FOR).delete()
