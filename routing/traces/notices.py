"""What the traffic tells a team: two alert conditions, idle rules and the digest's figures."""

from collections.abc import Iterator
from datetime import timedelta
from math import sqrt

from django.db.models import Max, Min, Sum
from django.urls import reverse
from django.utils import timezone

from governance.alerts.watching import Condition
from routing.traces.measures import Share, out_of_bounds_days
from routing.traces.metrics import measure, start_of
from routing.traces.models import Load
from routing.traces.tallies import tallies, totals
from rules.models import Prompt, Rule
from rules.notices import WEEK, prompts_of, week_of
from rules.retirement.queue import Reason

CACHE_DROP = 0.15
CACHE_TRACES = 100
RISE_COUNT = 3
RISE_Z = 2.58
IDLE_WINDOW = timedelta(days=30)
IDLE_AT_LEAST = timedelta(days=14)
IDLE_TRACES = 1_000


def cache_drops(tenant_id: int) -> Iterator[Condition]:
    day_ago = timezone.now() - timedelta(days=1)
    for prompt in prompts_of(tenant_id):
        rows = tallies(prompt, day_ago - WEEK).filter(simulated=False)
        periods = (rows.filter(hour__lt=day_ago), rows.filter(hour__gte=day_ago))
        counts = [totals(period, "with_cache", "cache_read", "input") for period in periods]
        if any(traces < CACHE_TRACES or not sent for traces, _, sent in counts):
            continue
        before, now = (read / sent for _, read, sent in counts)
        if before - now >= CACHE_DROP:
            yield Condition(
                kind="cache-drop",
                key=str(prompt.pk),
                title=f"Cache hits have dropped in {prompt}",
                body=f"{now:.0%} in the last day, against {before:.0%} in the week before.",
                path=reverse("metrics", args=[prompt]),
            )


def out_of_bounds_rises(tenant_id: int) -> Iterator[Condition]:
    first_day = timezone.localdate(start_of(7))
    for prompt in prompts_of(tenant_id):
        days = out_of_bounds_days(prompt, start_of(35))
        before = Share.of(day for day in days if day[0] < first_day)
        now = Share.of(day for day in days if day[0] >= first_day)
        if _has_risen(before, now):
            yield Condition(
                kind="out-of-bounds-rise",
                key=str(prompt.pk),
                title=f"More answers are out of bounds in {prompt}",
                body=f"{now.part:,} of {now.whole:,} in the last week, "
                f"against {before.part:,} of {before.whole:,} in the four weeks before.",
                path=reverse("metrics", args=[prompt]),
            )


def _has_risen(before: Share, now: Share) -> bool:
    """A two-proportion z-test, so that one bad answer in a small sample wakes nobody."""
    if before.value is None or now.value is None or now.part < RISE_COUNT:
        return False
    pooled = (before.part + now.part) / (before.whole + now.whole)
    error = sqrt(pooled * (1 - pooled) * (1 / before.whole + 1 / now.whole))
    return now.value - before.value > RISE_Z * error


def never_loaded(prompt: Prompt) -> Iterator[Reason]:
    """Judged on releases since the rule's last edit: it may have been resident before that."""
    now = timezone.now()
    rows = tallies(prompt, now - IDLE_WINDOW).filter(simulated=False, with_rules__gt=0)
    releases = rows.values_list("release__number").annotate(Min("hour"), Sum("with_rules"))
    traffic = list(releases.order_by())
    if not traffic:
        return
    loads = Load.objects.filter(prompt=prompt, last_at__gte=now - IDLE_WINDOW)
    idle = prompt.rules.filter(active=True, layer__in=("L2", "L3"))
    idle = idle.exclude(key__in=loads.values("name"))
    versions = Rule.history.filter(prompt=prompt, key__in=idle.values("key")).order_by()
    for key, edited in versions.values_list("key").annotate(Max("change__release__number")):
        since = [(first, count) for number, first, count in traffic if number >= edited]
        traces = sum(count for _, count in since)
        if traces >= IDLE_TRACES and (watched := now - min(since)[0]) >= IDLE_AT_LEAST:
            message = f"Routing loaded it in none of {traces:,} turns over {watched.days} days."
            yield Reason(key, "never-loaded", message)


def digest_of_prompts(tenant_id: int) -> Iterator[str]:
    for prompt in prompts_of(tenant_id):
        figures = [
            f"- {metric.title}: {metric.shown}{' (simulated)' * metric.simulated}. {metric.basis}"
            for metric in measure(prompt, WEEK.days)
            if metric.value is not None
        ]
        yield "\n".join([prompt.slug, *figures, week_of(prompt)])
