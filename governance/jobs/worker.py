"""The Celery worker, with the scheduler if asked."""

import os
import threading

from celery.beat import EmbeddedService

from charter_client.embeddings import load_embedder
from governance.celery import app
from governance.jobs.broker import poll_quickly

THREADS = 4


def work(*, scheduler: bool = False, threads: int = THREADS) -> None:
    """Run jobs until SIGTERM, in threads, which share one copy of the embedding model."""
    # Django's checks would import every page into a process that serves none.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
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
    threading.Thread(target=load_embedder, kwargs={"download": True}, daemon=True).start()
    if scheduler:
        EmbeddedService(app, thread=True).start()
    worker.start()
