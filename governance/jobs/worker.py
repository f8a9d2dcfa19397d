"""The Celery worker, with its scheduler."""

import os
import warnings
from typing import Any

from celery.exceptions import SecurityWarning
from celery.signals import worker_shutting_down
from celery.worker.state import reserved_requests

from governance.celery import app, schedule
from governance.jobs.broker import poll_quickly
from governance.scheduling.scheduler import Scheduler
from governance.server.processes import downloading_model

THREADS = 4


def work(*, threads: int = THREADS) -> None:
    """Run jobs until SIGTERM, in threads, which share one copy of the embedding model."""
    # Django's checks would import every page into a process that serves none.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    # Celery's warning about root advises an option that `charter` does not have.
    warnings.simplefilter("ignore", SecurityWarning)
    poll_quickly()
    worker = app.Worker(
        pool="threads",
        concurrency=threads,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    scheduler = Scheduler(schedule)

    @worker_shutting_down.connect(weak=False)
    def finish(**event: Any) -> None:
        scheduler.stop()
        # With no job in hand, Celery would go on polling for up to four seconds.
        if not reserved_requests:
            os._exit(0)

    with downloading_model():
        scheduler.start()
        worker.start()
