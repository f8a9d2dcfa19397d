"""SQLite leaves old copies of rows in its log and in its pages' unused space. This clears them."""

from django.db import connection

from governance.backups.database import compact, truncate_log
from governance.jobs.queue import enqueue
from governance.jobs.runner import PostponedError
from governance.models import Job

WAITING = "It waits for a long read, such as a backup, to end."


def compact_soon(*, tenant_id: int, title: str) -> None:
    if connection.vendor == "sqlite":
        enqueue(compact_job, tenant_id=tenant_id, title=title)


def compact_job(job: Job) -> None:
    if not compact():
        raise PostponedError(WAITING)
    # The writers that waited are often in the way now. Trying again must not rewrite it all again.
    enqueue(truncate_job, tenant_id=job.tenant_id, title=job.title)


def truncate_job(job: Job) -> None:
    if not truncate_log():
        raise PostponedError(WAITING)
