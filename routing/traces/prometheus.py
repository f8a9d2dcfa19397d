"""A tenant's figures as Prometheus scrapes them. A figure with no data is left out."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Count, QuerySet
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from governance.alerts.models import Alert
from governance.models import Job
from governance.roles import Actor, Permission
from routing.traces.metrics import measure
from rules.models import Change, Environment, Prompt

DAYS = 7


class TenantCollector(Collector):
    def __init__(self, actor: Actor) -> None:
        self._actor = actor

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield from self._metrics()
        for name, about, labels, rows in self._counts():
            family = GaugeMetricFamily(f"charter_{name}", about, labels=labels)
            for *values, number in rows:
                family.add_metric(values, number)
            yield family

    def _metrics(self) -> Iterator[GaugeMetricFamily]:
        families: dict[str, GaugeMetricFamily] = {}
        prompts = Prompt.objects.visible_to(self._actor).filter(archived_at=None)
        for prompt in prompts.select_related("head"):
            for metric in measure(prompt, DAYS):
                for name, value in {metric.name: metric.value, **metric.related}.items():
                    if value is not None:
                        about = f"`{name}` of the metrics endpoint, for {DAYS} days"
                        labels = ["prompt", "simulated"]
                        new = GaugeMetricFamily(f"charter_{name}", about, labels=labels)
                        values = [prompt.slug, str(metric.simulated).lower()]
                        families.setdefault(name, new).add_metric(values, value)
        yield from families.values()

    def _counts(self) -> Iterator[tuple[str, str, list[str], Iterable[tuple[Any, ...]]]]:
        actor = self._actor
        live = Environment.objects.visible_to(actor).filter(prompt__archived_at=None)
        if actor.environments:
            live = live.filter(name__in=actor.environments)
        releases = live.values_list("prompt__slug", "name", "release__number")
        yield "release", "The release that is live", ["prompt", "environment"], releases
        changes = Change.objects.visible_to(actor).filter(state=Change.State.OPEN)
        yield "open_changes", "Open changes", ["prompt"], _count(changes, "prompt__slug")
        if actor.may(Permission.BROWSE):
            alerts, jobs = Alert.objects.visible_to(actor).active(), Job.objects.visible_to(actor)
            yield "open_alerts", "Open alerts", ["kind"], _count(alerts, "kind")
            yield "jobs", "Jobs of the last week", ["state"], _count(jobs, "state")


def _count(rows: QuerySet[Any], by: str) -> Iterable[tuple[Any, ...]]:
    return rows.order_by().values_list(by).annotate(Count("pk"))
