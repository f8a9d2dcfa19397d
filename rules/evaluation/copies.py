"""Letting go of the text that runs keep."""

from datetime import timedelta

from django.utils import timezone

from rules.evaluation.models import KeptReply, SecondOpinion, Trial
from rules.models import Prompt
from rules.releases.purge import scrub_rows

KEPT_FOR = timedelta(days=90)


def prune() -> None:
    """Runs and their scores stay; the answers behind them go."""
    old = timezone.now() - KEPT_FOR
    KeptReply.objects.filter(created_at__lt=old).delete()
    Trial.objects.filter(run__ended_at__lt=old).delete()


def purge(*, prompt: Prompt, secret: str, **_: object) -> None:
    KeptReply.objects.filter(prompt=prompt).delete()
    scrub_rows(Trial.objects.filter(run__prompt=prompt), secret)
    scrub_rows(SecondOpinion.objects.filter(prompt=prompt), secret)
