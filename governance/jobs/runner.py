"""Running one job, in a worker."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError, connection
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from governance.errors import CharterError
from governance.models import Job

LEASE = timedelta(seconds=30)
MAX_ATTEMPTS = 5
MODEL_JOBS_AT_ONCE = 3
"""One fewer than a worker's threads by default, so that a model that hangs leaves one free."""

logger = logging.getLogger(__name__)
_model_jobs = threading.BoundedSemaphore(MODEL_JOBS_AT_ONCE)


class PostponedError(Exception):
    """The job goes back to the queue, and the sweep sends it again."""


@contextmanager
def using_language_model() -> Iterator[None]:
    """For the part of a job that waits for the model, or as a decorator for all of it."""
    if not _model_jobs.acquire(blocking=False):
        raise PostponedError("It waits for other work with the language model.")
    try:
        yield
    finally:
        _model_jobs.release()


def run(job_id: int) -> None:
    row = Job.objects.filter(pk=job_id)
    claimed = row.filter(state=Job.State.QUEUED).update(
        state=Job.State.RUNNING, seen_at=timezone.now(), attempts=F("attempts") + 1
    )
    if not claimed:
        return
    job = row.get()
    try:
        with _lease_renewed(job_id):
            import_string(job.handler)(job, **job.arguments)
    except PostponedError as error:
        row.update(state=Job.State.QUEUED, attempts=job.attempts - 1, note=str(error))
    except CharterError as error:
        row.update(state=Job.State.FAILED, note=error.message)
    except Exception:
        logger.exception("Job %s (%s) failed", job_id, job.handler)
        state = Job.State.QUEUED if job.attempts < MAX_ATTEMPTS else Job.State.FAILED
        row.update(state=state, note="It met an unexpected error, which is in the server's log.")
    else:
        row.update(state=Job.State.DONE, percent=100, note="")


@contextmanager
def _lease_renewed(job_id: int) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 4):
            with suppress(DatabaseError):
                Job.objects.filter(pk=job_id).update(seen_at=timezone.now())
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
