"""Attribution time: from opening an incident to naming its rule."""

from collections import defaultdict
from datetime import datetime
from statistics import fmean

from django.template.defaultfilters import pluralize
from django.utils import timezone

from routing.traces.metrics import Metric
from rules.models import Prompt


def attribution_time(prompt: Prompt, since: datetime) -> Metric:
    named = prompt.incidents.filter(closed_at__gte=since).exclude(culprits=[])
    by_day = defaultdict(list)
    for incident in named.only("prompt", "opened_at", "closed_at"):
        by_day[timezone.localdate(incident.closed_at)].append(incident.seconds_taken or 0)
    times = [seconds for day in by_day.values() for seconds in day]
    basis = f"The mean of {len(times)} incident{pluralize(len(times))}, from opening to closing."
    return Metric(
        name="attribution_seconds",
        title="Attribution time",
        unit="seconds",
        value=fmean(times) if times else None,
        basis=basis if times else "It is measured when an incident is closed with its rule named.",
        daily={day: fmean(seconds) for day, seconds in by_day.items()},
        related={"open_incidents": prompt.incidents.filter(closed_at=None).count()},
    )
