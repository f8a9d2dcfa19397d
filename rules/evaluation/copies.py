"""Letting go of the text that runs keep."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from governance.models import Job
from rules.evaluation.models import KeptReply, Run, SecondOpinion, Trial
from rules.models import Prompt
from rules.releases.purge import scrub_rows

KEPT_FOR = timedelta(days=90)


def prune() -> None:
    """Runs and their scores stay; the answers behind them go."""
    old = timezone.now() - KEPT_FOR
    KeptReply.objects.filter(created_at__lt=old).delete()
    Trial.objects.filter(run__ended_at__lt=old).delete()


def purge(*, prompt: Prompt, secret: str, **_: object) -> None:
    """Work under way is called off, since its worker holds the old text and would write it back."""
    runs, opinions = Run.objects.filter(prompt=prompt), SecondOpinion.objects.filter(prompt=prompt)
    scrub_work(runs, secret)
    scrub_work(opinions, secret)
    runs.filter(ended_at=None).update(ended_at=timezone.now(), cancelled=True)
    opinions.filter(opinions=None).delete()
    KeptReply.objects.filter(prompt=prompt).delete()
    scrub_rows(Trial.objects.filter(run__prompt=prompt), secret)


def scrub_work(work: QuerySet[Any], secret: str) -> None:
    """A failed job's note quotes the endpoint, which may quote what it was sent."""
    scrub_rows(work, secret)
    scrub_rows(Job.objects.filter(pk__in=work.values("job")), secret)
