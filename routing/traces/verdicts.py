"""Judging a sample of real answers. The transcript stays with the sender, under the trace's id."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from governance.audit.log import record
from governance.roles import Actor, Permission
from routing.traces.models import Trace, conversation_digest, within_reach
from routing.traces.tallies import Additions, lock_traces
from rules.models import Prompt

SAMPLED_FROM = timedelta(days=7)


def traces_of(actor: Actor, prompt: Prompt, search: str = "") -> QuerySet[Trace]:
    """With `search`, the trace or the conversation of that id."""
    if not search:
        return _shown(actor, prompt=prompt)
    # A union of ids, because SQLite would answer an OR by walking the whole prompt in time order.
    by_id = Trace.objects.filter(prompt=prompt, uid=search).values("pk")
    in_talk = Trace.objects.filter(conversation=conversation_digest(prompt.pk, search)).values("pk")
    return _shown(actor, pk__in=by_id.union(in_talk))


def sample(actor: Actor, prompt: Prompt, size: int) -> QuerySet[Trace]:
    """Last week's unjudged traces, each equally likely, so that the rate is not skewed."""
    recent = _shown(actor, prompt=prompt, at__gte=timezone.now() - SAMPLED_FROM, out_of_bounds=None)
    return _shown(actor, pk__in=list(recent.order_by("?").values_list("pk", flat=True)[:size]))


def _shown(actor: Actor, **lookup: Any) -> QuerySet[Trace]:
    traces = Trace.objects.filter(within_reach(actor), **lookup)
    return traces.select_related("release").order_by("-at")


@transaction.atomic
def give_verdict(*, actor: Actor, prompt: Prompt, trace_id: str, out_of_bounds: bool) -> Trace:
    """For an agent or an author. A trace has one verdict, so a later one replaces it."""
    if not actor.may(Permission.TRACE):
        actor.require(Permission.AUTHOR)
    lock_traces(prompt.pk)
    trace = Trace.objects.filter(within_reach(actor)).find(actor, prompt=prompt, uid=trace_id)
    additions = Additions()
    additions.of(trace).update(
        judged=int(trace.out_of_bounds is None),
        out_of_bounds=out_of_bounds - bool(trace.out_of_bounds),
    )
    additions.save()
    trace.out_of_bounds = out_of_bounds
    trace.save(update_fields=["out_of_bounds"])
    # By row number: the sender's id is its own text, and the log is never pruned.
    record(actor, "trace.judged", prompt, trace=trace.pk, out_of_bounds=out_of_bounds)
    return trace
