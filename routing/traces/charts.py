"""A metric as the dashboard's chart helper draws it."""

from collections import defaultdict
from datetime import date
from typing import Any

from django.utils import timezone

from routing.traces.metrics import Metric, time_unit
from rules.notices import Step


def releases_by_day(steps: list[Step]) -> dict[date, list[int]]:
    days = defaultdict(list)
    for step in steps:
        days[timezone.localdate(step.at)].append(step.release)
    return dict(days)


def chart_of(
    metric: Metric, days: list[date], releases: dict[date, list[int]]
) -> dict[str, Any] | None:
    if not metric.daily:
        return None
    unit, size = _scale(metric, max(metric.daily.values()))
    values = [round(metric.daily[day] / size, 1) if day in metric.daily else None for day in days]
    series: list[dict[str, Any]] = [{"label": unit, "data": values, "pointRadius": 2}]
    top = max(value or 0 for value in values)
    if metric.limit:
        top = max(top, metric.limit)
        budget = [metric.limit] * len(days)
        series.append({"label": "Budget", "data": budget, "tone": "bad", "dashed": True})
    if releases.keys() & set(days):
        marks = [(top or 1) if day in releases else None for day in days]
        style = {"type": "bar", "barThickness": 2, "borderWidth": 0, "tone": "generated"}
        series.append({"label": "A release went live", "data": marks, "order": 1, **style})
    return {"labels": [_label(day, releases.get(day)) for day in days], "series": series}


def _scale(metric: Metric, highest: float) -> tuple[str, float]:
    if metric.unit == "seconds":
        name, size = time_unit(highest)
        return name.capitalize(), size
    return ("Per cent", 0.01) if metric.unit == "share" else ("Characters", 1)


def _label(day: date, releases: list[int] | None) -> str:
    return f"{day.day} {day:%b}" + (f" · release {releases[-1]}" if releases else "")
