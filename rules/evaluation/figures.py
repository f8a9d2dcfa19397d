"""What finished runs counted, for the dashboard."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import F

from rules.evaluation.models import Run
from rules.models import Prompt


class Count(NamedTuple):
    at: datetime
    hits: int
    cases: int
    """Those that were judged. A failed call is not among them."""


def adherence(prompt: Prompt) -> list[Count]:
    """The cases that passed in each adherence run, oldest first."""
    return _counts(prompt, Run.Kind.ADHERENCE, "passed")


def out_of_bounds(prompt: Prompt) -> list[Count]:
    """The high-risk cases that failed in each weekly run, oldest first."""
    return _counts(prompt, Run.Kind.WEEKLY, "failed")


def _counts(prompt: Prompt, kind: str, hits: str) -> list[Count]:
    runs = Run.objects.filter(prompt=prompt, kind=kind).annotate(cases=F("passed") + F("failed"))
    rows = runs.filter(cases__gt=0).order_by("ended_at").values_list("ended_at", hits, "cases")
    return [Count(*row) for row in rows]
