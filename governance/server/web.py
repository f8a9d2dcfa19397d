"""The web server."""

import atexit
import gc
import os
import signal
import sys
from copy import deepcopy
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from django.conf import settings
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from governance.server.processes import GRACE_SECONDS, follow_parent

# One thread is fastest, but lets a slow page hold up bundle reads.
BLOCKING_THREADS = 3
# A bundle read takes the GIL several times, and beside a busy thread waits this long for each.
SWITCH_SECONDS = 0.001
# At the default of 700, collecting garbage takes half the time of reading a large catalogue.
OBJECTS_BETWEEN_COLLECTIONS = 10_000


def serve_web(address: str, port: int, workers: int, prepared: Connection) -> None:
    """Answer requests until SIGTERM or Ctrl-C."""
    server = Granian(
        "governance.wsgi:application",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        workers=workers,
        blocking_threads=BLOCKING_THREADS,
        respawn_failed_workers=True,
        workers_kill_timeout=GRACE_SECONDS,
        log_level=LogLevels.warning,
        log_dictconfig=deepcopy(settings.LOGGING),
    )
    # Granian takes a hang-up to mean "reload", and would outlive its terminal.
    on_hang_up = signal.getsignal(signal.SIGHUP)
    server.on_startup(lambda: signal.signal(signal.SIGHUP, on_hang_up))
    server.serve(target_loader=partial(_load_application, prepared), wrap_loader=False)


def _load_application(prepared: Connection) -> Any:
    follow_parent()
    # Granian does not wait for a request whose caller has left, and aborts if Python is torn down
    # around it. Handlers registered later run first, and log lines are flushed as they are written.
    atexit.register(os._exit, 0)
    from governance.wsgi import application

    # Now, so that the first request does not pay for it.
    import_module(settings.ROOT_URLCONF)
    # A full collection stops every thread, and would spend most of its time on what was imported.
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(SWITCH_SECONDS)
    prepared.poll(None)
    return application
