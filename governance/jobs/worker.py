"""The Celery worker, with the scheduler if asked."""

import os
import threading
import warnings
from typing import Any

from celery.beat import EmbeddedService
from celery.exceptions import SecurityWarning
from celery.signals import worker_shutting_down
from celery.worker.state import reserved_requests

from governance.celery import app
from governance.jobs.broker import poll_quickly
from governance.server import processes

THREADS = 4


def work(*, scheduler: bool = False, threads: int = THREADS) -> None:
    """Run jobs until SIGTERM, in threads, which share one copy of the embedding model."""
    # In a process of its own, so that an idle worker does not hold the model.
    download = processes.start("charter_client.embeddings.load_embedder", download=True)
    threading.Thread(target=download.join, daemon=True).start()
    # Django's checks would import every page into a process that serves none.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    # Celery's warning about root advises an option that `charter` does not have.
    warnings.simplefilter("ignore", SecurityWarning)
    poll_quickly()
    worker_shutting_down.connect(_exit_if_idle)
    worker = app.Worker(
        pool="threads",
        concurrency=threads,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    if scheduler:
        EmbeddedService(app, thread=True).start()
    worker.start()


def _exit_if_idle(**event: Any) -> None:
    """Celery would go on polling for up to four seconds."""
    if not reserved_requests:
        os._exit(0)
