"""What a metric is, and where apps add theirs. The API, the dashboard and Prometheus read these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Literal

from django.utils import timezone

from governance.slots import Slot
from rules.models import Prompt

DEFAULT_DAYS = 30
MAX_DAYS = 365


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

    @property
    def shown(self) -> str:
        if self.value is None:
            return "No data"
        if self.unit == "seconds":
            return duration(self.value)
        return f"{self.value:.1%}" if self.unit == "share" else f"{self.value:,} characters"


def time_unit(seconds: float) -> tuple[str, int]:
    """The unit in which a duration reads best, and its seconds."""
    units = (("days", 86_400), ("hours", 3_600), ("minutes", 60))
    return next((unit for unit in units if seconds >= 2 * unit[1]), ("seconds", 1))


def duration(seconds: float) -> str:
    name, size = time_unit(seconds)
    return f"{seconds / size:,.1f} {name}"


providers: Slot[Callable[[Prompt, datetime], Metric]] = Slot()
"""Each measures a prompt from that time until now. Orders 10 to 40 are taken."""


def days_from(since: datetime) -> list[date]:
    first = timezone.localdate(since)
    return [first + timedelta(days=n) for n in range((timezone.localdate() - first).days + 1)]


def start_of(days: int) -> datetime:
    """The midnight that begins the last `days` days, today included."""
    first = timezone.localdate() - timedelta(days=days - 1)
    return timezone.make_aware(datetime.combine(first, time.min))


def measure(prompt: Prompt, days: int) -> list[Metric]:
    return [provide(prompt, start_of(days)) for provide in providers]
