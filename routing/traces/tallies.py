"""The hourly totals, so that no figure has to read traces."""

from collections import Counter, defaultdict
from datetime import UTC, datetime
from typing import Any

from django.db.models import F, QuerySet, Sum
from django.db.models.functions import TruncDate

from routing.traces.models import Intake, Tally, Trace
from rules.models import Prompt


def lock_traces(prompt_id: int) -> None:
    """Until the transaction ends, nobody else writes this prompt's traces or totals."""
    Intake.objects.select_for_update().get_or_create(prompt_id=prompt_id)


class Additions:
    """What one transaction adds to the totals. Its caller holds `lock_traces`."""

    def __init__(self) -> None:
        self._hours: defaultdict[tuple[int, datetime, bool], Counter[str]] = defaultdict(Counter)

    def of(self, trace: Trace) -> Counter[str]:
        hour = trace.at.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
        return self._hours[trace.release_id, hour, trace.simulated]

    def save(self) -> None:
        new = []
        for (release_id, hour, simulated), counts in self._hours.items():
            key = {"release_id": release_id, "hour": hour, "simulated": simulated}
            more = {name: F(name) + counts[name] for name in counts}
            if more and not Tally.objects.filter(**key).update(**more):
                new.append(Tally(**key, **counts))
        Tally.objects.bulk_create(new)


def tallies(prompt: Prompt, since: datetime) -> QuerySet[Tally]:
    return Tally.objects.filter(release__prompt=prompt, hour__gte=since)


def totals(rows: QuerySet[Tally], *names: str) -> list[int]:
    sums = rows.aggregate(**_sums(names))
    return [int(sums[f"all_{name}"]) for name in names]


def by_day(rows: QuerySet[Tally], *names: str) -> QuerySet[Any, Any]:
    """Rows of the day, then the sum of each count."""
    return rows.values_list(TruncDate("hour")).annotate(**_sums(names)).order_by()


def _sums(names: tuple[str, ...]) -> dict[str, Sum]:
    return {f"all_{name}": Sum(name, default=0) for name in names}
