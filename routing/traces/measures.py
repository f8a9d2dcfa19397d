"""Four of the five metrics. The incidents app adds attribution time."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime

from django.utils import timezone

from routing.traces.metrics import Metric, days_from
from routing.traces.tallies import by_day, tallies
from rules.evaluation import figures
from rules.models import Prompt
from rules.notices import resident_steps, weekly_growth

DayCount = tuple[date, int, int]
"""A day, a part and its whole."""


@dataclass(frozen=True)
class Share:
    """A part of a whole, for each day."""

    days: dict[date, tuple[int, int]]

    @classmethod
    def of(cls, rows: Iterable[DayCount]) -> "Share":
        days: dict[date, tuple[int, int]] = {}
        for day, part, whole in rows:
            if whole:
                part_so_far, whole_so_far = days.get(day, (0, 0))
                days[day] = (part_so_far + int(part), whole_so_far + int(whole))
        return cls(days)

    @property
    def part(self) -> int:
        return sum(part for part, _ in self.days.values())

    @property
    def whole(self) -> int:
        return sum(whole for _, whole in self.days.values())

    @property
    def value(self) -> float | None:
        return self.part / self.whole if self.days else None

    @property
    def daily(self) -> dict[date, float]:
        return {day: part / whole for day, (part, whole) in sorted(self.days.items())}


def resident_length(prompt: Prompt, since: datetime) -> Metric:
    steps = resident_steps(prompt)
    step_days = [timezone.localdate(step.at) for step in steps]
    growth = weekly_growth(steps) if steps else None
    return Metric(
        name="resident_chars",
        title="Resident length",
        unit="characters",
        value=steps[-1].chars if steps else None,
        basis=f"Release {steps[-1].release}; {growth:+,} characters in the last week."
        if steps
        else "Merge a first change to measure it.",
        daily={
            day: steps[taken - 1].chars
            for day in days_from(since)
            if (taken := bisect_right(step_days, day))
        },
        limit=prompt.catalogue.settings.resident_budget,
        related={"resident_weekly_growth": growth},
    )


def cache_hit_rate(prompt: Prompt, since: datetime) -> Metric:
    rows = tallies(prompt, since)
    days = list(by_day(rows, "cache_read", "input", "with_cache", "traces"))
    hits = Share.of(day[:3] for day in days)
    reported, traces = (sum(int(day[column]) for day in days) for column in (3, 4))
    return Metric(
        name="cache_hit_rate",
        title="Prefix cache hit rate",
        unit="share",
        value=hits.value,
        basis=f"Of {hits.whole:,} input tokens, in {reported:,} of {traces:,} traces."
        if hits.days
        else "Send the provider's usage with each trace, as the client's record_usage does.",
        daily=hits.daily,
        simulated=rows.filter(simulated=True, with_cache__gt=0).exists(),
        related={"traces": traces},
    )


def adherence(prompt: Prompt, since: datetime) -> Metric:
    """The last run stands for the period: runs repeat the same cases, so a sum would mislead."""
    runs = _run_days(figures.adherence(prompt), since)
    last = Share.of(runs[-1:])
    return Metric(
        name="adherence",
        title="Adherence",
        unit="share",
        value=last.value,
        basis=f"{last.part:,} of {last.whole:,} cases passed in the last run."
        if runs
        else "Attach test cases to rules, then run them against a model.",
        daily=Share.of(runs).daily,
    )


def out_of_bounds_rate(prompt: Prompt, since: datetime) -> Metric:
    rows = tallies(prompt, since).filter(judged__gt=0)
    verdicts = list(by_day(rows, "out_of_bounds", "judged"))
    runs = _run_days(figures.out_of_bounds(prompt), since)
    sources = {"judged traces": Share.of(verdicts), "high-risk cases run": Share.of(runs)}
    counts = [f"{s.part:,} of {s.whole:,} {name}" for name, s in sources.items() if s.days]
    both = Share.of([*verdicts, *runs])
    return Metric(
        name="out_of_bounds_rate",
        title="Out-of-bounds rate",
        unit="share",
        value=both.value,
        basis=f"{' and '.join(counts)}."
        if counts
        else "Mark test cases as high-risk, or give verdicts on a sample of traces.",
        daily=both.daily,
        simulated=rows.filter(simulated=True).exists(),
    )


def out_of_bounds_days(prompt: Prompt, since: datetime) -> list[DayCount]:
    """From both sources, less simulated traffic."""
    rows = tallies(prompt, since).filter(judged__gt=0, simulated=False)
    runs = _run_days(figures.out_of_bounds(prompt), since)
    return [*by_day(rows, "out_of_bounds", "judged"), *runs]


def _run_days(runs: list[figures.Count], since: datetime) -> list[DayCount]:
    return [(timezone.localdate(at), hits, cases) for at, hits, cases in runs if at >= since]
