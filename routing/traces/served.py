"""Traces of the turns that the server assembles, written after the reply has gone."""

from collections import defaultdict

from django.db import DatabaseError, connection

from charter_client.api import UnavailableError
from charter_client.assembly import Assembly
from charter_client.tracing import Batcher, Report, TracedAssembly
from governance.celery import app
from governance.roles import Actor
from routing.traces.intake import take_in


def trace_assembly(actor: Actor, assembly: Assembly) -> str:
    """Returns the trace's id, under which the caller may send the usage later."""
    turn = TracedAssembly.of(assembly)
    if app.conf.task_always_eager:
        take_in([turn.report()], actor)
    else:
        batcher.put(turn.trace_id, lambda: (actor, turn.report()))
    return turn.trace_id


def _write(batch: list[tuple[Actor, Report]]) -> None:
    by_actor = defaultdict(list)
    for actor, report in batch:
        by_actor[actor].append(report)
    try:
        for actor, reports in by_actor.items():
            take_in(reports, actor)
    except DatabaseError as error:
        raise UnavailableError(f"The database refused them: {error}") from error
    finally:
        # No request ends on this thread, so Django would never drop a broken connection.
        connection.close_if_unusable_or_obsolete()


batcher = Batcher(_write)
