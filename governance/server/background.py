"""All that `charter serve` runs beside the web server: the preparation, and then the worker."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection

from django.core.management import CommandError

from governance.server import processes

POLL_SECONDS = 0.02


@contextmanager
def background_work(*, demo: bool, web_only: bool) -> Iterator[Connection]:
    """Yields a pipe that becomes readable once the database is prepared.

    So web processes can do their imports in the meantime.
    """
    prepared, announcer = multiprocessing.Pipe(duplex=False)
    stopping, failed = threading.Event(), threading.Event()
    preparation = processes.start("governance.server.preparation.prepare", demo=demo)

    def follow() -> None:
        while preparation.is_alive():
            if stopping.wait(POLL_SECONDS):
                processes.stop(preparation)
                return
        if preparation.exitcode:
            failed.set()
            os.kill(os.getpid(), signal.SIGTERM)
            return
        announcer.send(True)
        worker = processes.kept_running("governance.jobs.worker.work")
        with processes.downloading_model() if web_only else worker:
            stopping.wait()

    follower = threading.Thread(target=follow)
    follower.start()
    try:
        yield prepared
    finally:
        stopping.set()
        follower.join()
        if failed.is_set():
            raise CommandError("Charter did not start.")
