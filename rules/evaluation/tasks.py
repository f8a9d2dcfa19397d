from datetime import timedelta

from governance.celery import scheduled
from rules.evaluation import copies, verification, weekly


@scheduled(timedelta(hours=1))
def start_weekly_runs() -> None:
    weekly.start_weekly_runs()


@scheduled(timedelta(minutes=1))
def withdraw_verdicts_of_other_models() -> None:
    verification.settle_after_new_model()


@scheduled(timedelta(days=1))
def prune_answers() -> None:
    copies.prune()
