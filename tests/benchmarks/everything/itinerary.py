"""The tours in order, and the proof that they leave nothing out."""

import re
import sys
import time
import traceback

from django.urls import get_resolver

from charter_client import Bundle, Charter
from charter_client.memory.subject import SubjectMemory
from governance.cli import USAGE
from tests.benchmarks.everything import other_tours, rule_tours
from tests.governance.url_table import UNLISTED
from tests.test_every_url import admin_lists, url_names

TOURS = (
    rule_tours.reading,
    rule_tours.health,
    other_tours.delivering,
    other_tours.watching,
    rule_tours.cases,
    rule_tours.evaluating,
    rule_tours.reviewing,
    rule_tours.importing,
    rule_tours.slimming,
    other_tours.remembering,
    other_tours.visiting_the_portal,
    other_tours.commanding,
    other_tours.calling,
    other_tours.administering,
    other_tours.alerting,
)
TIMED_ELSEWHERE = {"charter serve", "charter worker", "charter restore"}
"""By bench_startup and bench_backups."""


def follow(visit, chosen):
    """Take the chosen tours, or all of them. Returns what went wrong."""
    faults = []
    for tour in TOURS:
        if chosen and tour.__name__ not in chosen:
            continue
        began = time.perf_counter()
        try:
            tour(visit)
        except Exception:
            faults.append(traceback.format_exc())
        print(f"  {tour.__name__}: {time.perf_counter() - began:.0f} s", file=sys.stderr)
    if not chosen and (missing := everything() - visit.seen - TIMED_ELSEWHERE):
        faults.append(f"No tour reached {', '.join(sorted(missing))}.")
    return faults


def everything():
    urls = {*url_names(get_resolver().url_patterns), *admin_lists()}
    return {
        *(name for name in urls if not name.startswith(UNLISTED)),
        *(f"charter {name}" for name in re.findall(r"(?m)^  (\w+)", USAGE)),
        *(
            f"{client.__name__}.{name}"
            for client in (Bundle, Charter, SubjectMemory)
            for name in vars(client)
            if not name.startswith("_") and callable(getattr(client, name))
        ),
    }
