"""Runs scheduled work once, however many schedulers there are.

Celery beat keeps its clock in a local file and needs the broker. Here the clock is a row, and
the scheduler that moves it does the work.
"""

import logging
import threading
from collections.abc import Mapping

from django.db import Error, connection
from django.utils import timezone

from governance.celery import Scheduled
from governance.scheduling.models import LastRun

TICK_SECONDS = 0.5
OUTAGE_PAUSE_SECONDS = 5

logger = logging.getLogger(__name__)


class Scheduler(threading.Thread):
    def __init__(self, schedule: Mapping[str, Scheduled]) -> None:
        super().__init__(daemon=True)
        self.schedule = schedule
        self._runs: dict[str, threading.Thread] = {}
        self._stopping = threading.Event()

    def run(self) -> None:
        while not self._stopping.wait(TICK_SECONDS):
            try:
                self.tick()
            except Error:
                logger.exception("The scheduler cannot use the database")
                connection.close()
                self._stopping.wait(OUTAGE_PAUSE_SECONDS)

    def tick(self) -> None:
        last_runs = dict(LastRun.objects.values_list("name", "at"))
        for name, work in list(self.schedule.items()):
            if name not in last_runs:
                LastRun.objects.get_or_create(name=name)
            elif work.is_due(last_runs[name]) and not self._is_running(name):
                unclaimed = LastRun.objects.filter(name=name, at=last_runs[name])
                if unclaimed.update(at=timezone.now()):
                    self._runs[name] = threading.Thread(target=self._perform, args=[name])
                    self._runs[name].start()

    def stop(self) -> None:
        """Begin nothing more, and wait for what has begun."""
        self._stopping.set()
        if self.is_alive():
            self.join()
        for run in self._runs.values():
            run.join()

    def _is_running(self, name: str) -> bool:
        return name in self._runs and self._runs[name].is_alive()

    def _perform(self, name: str) -> None:
        try:
            self.schedule[name].function()
        except Exception:
            logger.exception("%s failed", name)
        finally:
            connection.close()
