import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from celery import Celery
from celery.schedules import crontab, maybe_schedule
from django.utils import timezone

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "governance.settings")

app = Celery("charter")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


Work = Callable[[], None]


@dataclass(frozen=True)
class Scheduled:
    function: Work
    when: timedelta | crontab

    def is_due(self, last_run: datetime) -> bool:
        return maybe_schedule(self.when, app=app).is_due(timezone.localtime(last_run)).is_due


schedule: dict[str, Scheduled] = {}


def scheduled(when: timedelta | crontab) -> Callable[[Work], Work]:
    """Have one worker call a function in an app's `tasks` module each time that it is due."""

    def register(function: Work) -> Work:
        schedule[f"{function.__module__}.{function.__name__}"] = Scheduled(function, when)
        return function

    return register
