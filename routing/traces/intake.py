"""Taking a batch of traces in: the good ones are stored, and the bad ones named."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from governance.errors import CharterError, TooLargeError
from governance.roles import Actor, Permission
from routing.traces.models import Trace
from routing.traces.storing import store

MAX_BATCH = 10_000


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
    # Imported late: it loads pydantic, which a process that takes no traces never needs.
    from routing.traces.reading import Reader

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
        receipt.new += store(prompt_id, traces, "Simulated traffic" if simulated else sender)
    return receipt
