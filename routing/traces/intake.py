"""Taking traces in: each is counted once, and shows in the metrics as soon as it is accepted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import transaction

from governance.errors import CharterError, TooLargeError
from governance.roles import Actor, Permission
from routing.traces.models import Load, Sender, Trace
from routing.traces.reading import Reader
from routing.traces.reports import MAX_BATCH
from routing.traces.tallies import Additions, lock_traces

USAGE = ("api", "input", "cache_read", "output")


@dataclass
class Receipt:
    accepted: int = 0
    """Repeats included."""
    new: int = 0
    refused: dict[int, CharterError] = field(default_factory=dict)
    """By place in the batch."""


def send_traces(reports: Sequence[Any], *, actor: Actor, simulated: bool = False) -> Receipt:
    """Keep every good trace of a batch. Traces are a record themselves, so none is audited."""
    actor.require(Permission.TRACE)
    if len(reports) > MAX_BATCH:
        raise TooLargeError(f"A batch may hold {MAX_BATCH:,} traces at most.")
    return take_in(reports, actor, simulated=simulated)


def take_in(reports: Iterable[Any], actor: Actor, *, simulated: bool = False) -> Receipt:
    reader, receipt = Reader(actor, simulated), Receipt()
    by_prompt: defaultdict[int, list[Trace]] = defaultdict(list)
    for place, report in enumerate(reports):
        try:
            trace = reader.read(report)
        except CharterError as error:
            receipt.refused[place] = error
        else:
            by_prompt[trace.prompt_id].append(trace)
            receipt.accepted += 1
    sender = f"{actor.token_name} ({actor.name})" if actor.token_name else actor.name
    for prompt_id, traces in by_prompt.items():
        receipt.new += _store(prompt_id, traces, "Simulated traffic" if simulated else sender)
    return receipt


@transaction.atomic
def _store(prompt_id: int, traces: list[Trace], sender: str) -> int:
    lock_traces(prompt_id)
    # By id alone: given the prompt, a planner with old statistics walks all of its traces.
    earlier = Trace.objects.filter(uid__in=[trace.uid for trace in traces])
    known = {trace.uid: trace for trace in earlier if trace.prompt_id == prompt_id}
    additions = Additions()
    new, completed = [], []
    for trace in traces:
        first = known.setdefault(trace.uid, trace)
        if first is trace:
            new.append(trace)
            additions.of(trace).update(traces=1, with_rules=int(trace.rules is not None))
        elif first.input is None and trace.input is not None:
            for name in USAGE:
                setattr(first, name, getattr(trace, name))
            if first.pk:
                completed.append(first)
        else:
            continue
        if first.input is not None and first.cache_read is not None:
            additions.of(first).update(with_cache=1, input=first.input, cache_read=first.cache_read)
    Trace.objects.bulk_create(new)
    # An upsert, because `bulk_update` builds a CASE for each row and is many times slower.
    Trace.objects.bulk_create(
        completed, update_conflicts=True, unique_fields=["id"], update_fields=USAGE
    )
    additions.save()
    _note_sightings(prompt_id, new, sender)
    return len(new)


def _note_sightings(prompt_id: int, traces: list[Trace], sender: str) -> None:
    in_order = sorted(traces, key=lambda trace: trace.at)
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
