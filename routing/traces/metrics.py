"""What a metric is, and where apps add theirs. The API, the dashboard and Prometheus read these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Literal

from django.utils import timezone

from governance.slots import Slot
from rules.models import Prompt


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    """Its field in the API, such as `attribution_seconds`."""
    title: str
    unit: Literal["characters", "share", "seconds"]
    value: float | None
    """Over the whole period; None when there is no data."""
    basis: str
    """One sentence: what the value rests on or, with no data, how to get some."""
    daily: Mapping[date, float] = field(default_factory=dict)
    """The days that have data."""
    limit: float | None = None
    simulated: bool = False
    related: Mapping[str, float | None] = field(default_factory=dict)
    """Further fields for the API."""


providers: Slot[Callable[[Prompt, datetime], Metric]] = Slot()
"""Each measures a prompt from that time until now. Orders 10 to 40 are taken."""


def start_of(days: int) -> datetime:
    """The midnight that begins the last `days` days, today included."""
    first = timezone.localdate() - timedelta(days=days - 1)
    return timezone.make_aware(datetime.combine(first, time.min))


def measure(prompt: Prompt, days: int) -> list[Metric]:
    return [provide(prompt, start_of(days)) for provide in providers]
