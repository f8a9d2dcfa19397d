import os
from collections.abc import Callable
from datetime import timedelta

from celery import Celery, Task
from celery.schedules import crontab

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "governance.settings")

app = Celery("charter")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


def scheduled(when: timedelta | crontab) -> Callable[[Callable[[], None]], Task]:
    """Make a function in an app's `tasks` module a task that the scheduler sends."""

    def register(function: Callable[[], None]) -> Task:
        name = f"{function.__module__}.{function.__name__}"
        app.conf.beat_schedule[name] = {"task": name, "schedule": when}
        return app.task(function, name=name)

    return register
