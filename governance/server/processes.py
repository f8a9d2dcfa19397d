"""Child processes that do not outlive `charter serve`, even if it is killed."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import django
from django.utils.module_loading import import_string

GRACE_SECONDS = 5
RESTART_SECONDS = 1

logger = logging.getLogger(__name__)


def follow_parent() -> None:
    """In a child, take signals from the parent only, and end when the parent is gone."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # Ctrl-C goes to the terminal's process group. The parent alone should act on it.
    os.setsid()
    threading.Thread(target=watch, daemon=True).start()


def start(function: str, **arguments: Any) -> multiprocessing.Process:
    """Call a function in a child. It goes by name, so that only the child pays for its imports."""
    process = multiprocessing.Process(target=_call, args=(function, arguments))
    process.start()
    return process


def stop(process: multiprocessing.Process) -> None:
    process.terminate()
    process.join(GRACE_SECONDS)
    process.kill()
    process.join()


@contextmanager
def kept_running(function: str, **arguments: Any) -> Iterator[None]:
    """Have a child call the function for the length of the block, and again if it dies."""
    stopping = threading.Event()

    def supervise(process: multiprocessing.Process) -> None:
        while not stopping.wait(RESTART_SECONDS):
            if not process.is_alive():
                logger.error("%s ended with code %s. Restarting it.", function, process.exitcode)
                process = start(function, **arguments)
        stop(process)

    supervisor = threading.Thread(target=supervise, args=[start(function, **arguments)])
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


@contextmanager
def downloading_model() -> Iterator[None]:
    """Fetch the embedding model if it is missing, in a child that gives its memory back."""
    download = start("governance.server.downloads.prepare_models")
    threading.Thread(target=download.join, daemon=True).start()
    try:
        yield
    finally:
        download.terminate()


def _call(function: str, arguments: dict[str, Any]) -> None:
    follow_parent()
    django.setup()
    import_string(function)(**arguments)
