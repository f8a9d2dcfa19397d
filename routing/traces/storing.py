"""Writing one prompt's traces: each counts once, and shows in the metrics at once."""

import json
from collections import Counter
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db import connection, transaction

from routing.traces.models import Load, Sender, Trace
from routing.traces.tallies import Additions, lock_traces

PARTS = (("input", "cache_read", "output", "api"), ("rules",), ("block_lines",), ("conversation",))
"""What one copy of a trace may lack and another supply. A part is there if its first field is."""


@transaction.atomic
def store(prompt_id: int, traces: list[Trace], sender: str) -> int:
    """Returns how many were new."""
    lock_traces(prompt_id)
    # By id alone: given the prompt, a planner with old statistics walks all of its traces.
    earlier = Trace.objects.filter(uid__in=[trace.uid for trace in traces])
    known = {trace.uid: trace for trace in earlier if trace.prompt_id == prompt_id}
    additions = Additions()
    new, completed = [], {}
    for trace in traces:
        first = known.setdefault(trace.uid, trace)
        if first is trace:
            new.append(trace)
            additions.of(trace).update(_counts(trace))
            continue
        counted = _counts(first)
        if _complete(first, trace):
            additions.of(first).update(Counter(_counts(first)) - Counter(counted))
            if first.pk:
                completed[first.pk] = first
    _insert(new)
    # An upsert, because `bulk_update` builds a CASE for each row and is many times slower.
    Trace.objects.bulk_create(
        completed.values(),
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=[name for part in PARTS for name in part],
    )
    additions.save()
    _note_sightings(prompt_id, [*new, *completed.values()], sender)
    return len(new)


def _counts(trace: Trace) -> dict[str, int]:
    """What it adds to its hour's totals."""
    counts = {"traces": 1, "with_rules": int(trace.rules is not None)}
    if trace.input is not None and trace.cache_read is not None:
        counts.update(with_cache=1, input=trace.input, cache_read=trace.cache_read)
    return counts


def _complete(first: Trace, repeat: Trace) -> bool:
    """The server's copy of a turn and its caller's, with the usage, may come in either order."""
    lacking = [part for part in PARTS if _has(repeat, part) and not _has(first, part)]
    for part in lacking:
        for name in part:
            setattr(first, name, getattr(repeat, name))
    return bool(lacking)


def _has(trace: Trace, part: tuple[str, ...]) -> bool:
    return getattr(trace, part[0]) not in (None, "")


def _insert(traces: list[Trace]) -> None:
    if connection.vendor != "postgresql":
        Trace.objects.bulk_create(traces)
        return
    # COPY, because `bulk_create` spends longer on a row than all the rest of intake under the lock.
    columns = [f.attname for f in Trace._meta.fields if f.name not in ("id", "rules")]
    values = attrgetter(*columns)
    statement = f"COPY {Trace._meta.db_table} (rules, {', '.join(columns)}) FROM STDIN"
    with (
        connection.wrap_database_errors,
        connection.cursor() as cursor,
        cursor.copy(statement) as copy,
    ):
        for trace in traces:
            rules = None if trace.rules is None else json.dumps(trace.rules)
            copy.write_row((rules, *values(trace)))


def _note_sightings(prompt_id: int, traces: list[Trace], sender: str) -> None:
    in_order = sorted(traces, key=attrgetter("at"))
    for release_id, at in {trace.release_id: trace.at for trace in in_order}.items():
        _seen(Sender, {sender: at}, "release", release_id)
    loads = {key: trace.at for trace in in_order for key in trace.rules or ()}
    _seen(Load, loads, "prompt", prompt_id)


def _seen(model: Any, times: dict[str, datetime], owner: str, owner_id: int) -> None:
    rows = model.objects.filter(**{owner: owner_id}, name__in=times)
    before = dict(rows.values_list("name", "last_at"))
    later = [
        model(**{f"{owner}_id": owner_id}, name=name, last_at=at)
        for name, at in times.items()
        if name not in before or at > before[name]
    ]
    model.objects.bulk_create(
        later, update_conflicts=True, unique_fields=[owner, "name"], update_fields=["last_at"]
    )
