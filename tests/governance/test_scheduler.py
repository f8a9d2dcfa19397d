from datetime import UTC, datetime, timedelta
from threading import Event

import pytest
from celery.schedules import crontab
from django.utils import timezone

from governance.celery import Scheduled
from governance.scheduling.models import LastRun
from governance.scheduling.scheduler import Scheduler
from tests.team import at_once

pytestmark = pytest.mark.django_db(transaction=True)

HOURLY, NIGHTLY = timedelta(hours=1), crontab(hour=3, minute=10)


def last_ran(name, **ago):
    LastRun.objects.update_or_create(name=name, defaults={"at": timezone.now() - timedelta(**ago)})


def tick_together(schedule, count=1):
    schedulers = [Scheduler(schedule) for _ in range(count)]
    at_once([scheduler.tick for scheduler in schedulers])
    for scheduler in schedulers:
        scheduler.stop()


@pytest.mark.parametrize("when", [HOURLY, NIGHTLY])
def test_of_six_schedulers_one_does_the_work_that_was_missed(when):
    runs = []
    schedule = {"work": Scheduled(lambda: runs.append(1), when)}
    last_ran("work", days=3)
    tick_together(schedule, 6)
    tick_together(schedule, 6)
    assert runs == [1]


def test_new_work_waits_for_its_time():
    runs = []
    schedule = {"work": Scheduled(lambda: runs.append(1), HOURLY)}
    tick_together(schedule, 3)
    tick_together(schedule)
    assert (runs, LastRun.objects.count()) == ([], 1)


def test_slow_or_failing_work_holds_up_nothing_else_and_does_not_pile_up(caplog):
    released, runs = Event(), []

    def slow():
        runs.append("slow")
        released.wait(30)

    work = {"slow": slow, "failing": lambda: 1 / 0, "quick": released.set}
    scheduler = Scheduler({name: Scheduled(function, HOURLY) for name, function in work.items()})
    for names in (["slow", "failing"], ["slow", "quick"]):
        for name in names:
            last_ran(name, hours=2)
        scheduler.tick()
    scheduler.stop()
    assert (runs, released.is_set()) == (["slow"], True)
    assert "failing failed" in caplog.text


@pytest.mark.parametrize(("minute", "due"), [(9, False), (11, True)])
def test_a_time_of_day_is_due_once_it_has_come(minute, due):
    now = datetime(2030, 5, 2, 3, minute, tzinfo=UTC)
    nightly = Scheduled(print, crontab(hour=3, minute=10, nowfun=lambda: now))
    assert nightly.is_due(now - timedelta(hours=12)) is due
