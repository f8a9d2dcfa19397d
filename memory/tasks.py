"""The rows say what is left to do, so these take no arguments and nothing reaches the broker."""

from datetime import timedelta

from celery.schedules import crontab

from governance.celery import scheduled
from memory import upkeep
from memory.erasure import scrubbing

TICK = timedelta(seconds=2)


@scheduled(TICK)
def keep_up() -> None:
    scrubbing.scrub_if_due()
    # Less than a tick, so that ticks never pile up in front of other jobs.
    upkeep.index_files(seconds=0.8 * TICK.total_seconds())


@scheduled(timedelta(minutes=10))
def follow_model_change() -> None:
    upkeep.follow_model_change()


@scheduled(crontab(hour=3, minute=10))
def nightly_upkeep() -> None:
    upkeep.review_stale_files()
    upkeep.apply_retention()
    upkeep.drop_expired()
