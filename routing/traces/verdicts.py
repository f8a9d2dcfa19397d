"""Judging a sample of real answers. The transcript stays with the sender, under the trace's id."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from governance.audit.log import record
from governance.roles import Actor, Permission
from routing.traces.models import Trace, conversation_digest
from routing.traces.tallies import Additions, lock_traces
from rules.models import Prompt

SAMPLED_FROM = timedelta(days=7)


def traces_of(prompt: Prompt, search: str = "") -> QuerySet[Trace]:
    """Newest first; with `search`, the trace or the conversation of that id."""
    traces = Trace.objects.filter(prompt=prompt).select_related("release").order_by("-at")
    if not search:
        return traces
    # A union of ids, because SQLite would answer an OR by walking the whole prompt in time order.
    by_id = Trace.objects.filter(prompt=prompt, uid=search).values_list("pk", flat=True)
    in_talk = Trace.objects.filter(conversation=conversation_digest(prompt.pk, search))
    ids = by_id.union(in_talk.values_list("pk", flat=True))
    return Trace.objects.filter(pk__in=ids).select_related("release").order_by("-at")


def sample(prompt: Prompt, size: int) -> QuerySet[Trace]:
    """Last week's unjudged traces, each equally likely, so that the rate is not skewed."""
    recent = Q(prompt=prompt, at__gte=timezone.now() - SAMPLED_FROM, out_of_bounds=None)
    drawn = list(Trace.objects.filter(recent).order_by("?").values_list("pk", flat=True)[:size])
    return Trace.objects.filter(pk__in=drawn).select_related("release").order_by("-at")


@transaction.atomic
def give_verdict(*, actor: Actor, prompt: Prompt, trace_id: str, out_of_bounds: bool) -> Trace:
    """For an agent or an author. A trace has one verdict, so a later one replaces it."""
    if not actor.may(Permission.TRACE):
        actor.require(Permission.AUTHOR)
    lock_traces(prompt.pk)
    trace = Trace.objects.find(actor, prompt=prompt, uid=trace_id)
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
