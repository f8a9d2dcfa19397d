"""The weekly run of each prompt's high-risk cases against production."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from governance import language_model
from rules.catalogue.prompts import lock
from rules.evaluation.models import Run
from rules.evaluation.runs import AUTOMATIC_CAP, begin, live_release, tests_of, trial_of
from rules.models import Prompt
from rules.models.releases import PRODUCTION

WEEK = timedelta(days=7)


def start_weekly_runs() -> None:
    if not language_model.configured():
        return
    for prompt in Prompt.objects.filter(archived_at=None, cases__high_risk=True).distinct():
        _start_if_due(prompt)


@transaction.atomic
def _start_if_due(prompt: Prompt) -> None:
    prompt = lock(prompt.pk)
    weekly = Run.objects.filter(prompt=prompt, kind=Run.Kind.WEEKLY)
    if weekly.filter(created_at__gt=timezone.now() - WEEK).exists():
        return
    release = live_release(prompt, PRODUCTION)
    trials = [trial_of(case) for case in tests_of(prompt).filter(high_risk=True)]
    if release and trials:
        begin(None, Run(kind=Run.Kind.WEEKLY, release=release, cap=AUTOMATIC_CAP), trials)
