"""Opening an incident, searching for its cause and closing it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from governance import language_model
from governance.audit.log import record
from governance.errors import ConflictError, InvalidError
from governance.jobs.queue import enqueue
from governance.roles import Actor, Permission
from routing.incidents.models import Incident, Search
from routing.incidents.searching import MOST_CALLS, search_job
from routing.traces.models import TRACES_KEPT_FOR, Trace
from rules.cases.models import Case
from rules.cases.shapes import CaseFieldsSerializer, cleaned
from rules.cases.writing import add_case
from rules.catalogue.prompts import lock
from rules.models import Move, Prompt
from rules.models.releases import PRODUCTION

SHORTEST_FINGERPRINT = 8


@transaction.atomic
def open_incident(
    *,
    actor: Actor,
    prompt: Prompt,
    title: str,
    trace: str = "",
    fingerprint: str = "",
    at: datetime | None = None,
    environment: str = "",
) -> Incident:
    """Open one from a trace's id, a fingerprint, or a time in an environment."""
    actor.require(Permission.AUTHOR)
    prompt = lock(prompt.pk)
    if sum(map(bool, (trace, fingerprint, at))) != 1:
        raise InvalidError("Give one of these: a trace, a fingerprint or a time.")
    if at:
        origin = _from_time(prompt, at, environment or PRODUCTION)
    else:
        origin = _from_trace(prompt, trace) if trace else _from_fingerprint(prompt, fingerprint)
    incident = prompt.incidents.create(title=title, opened_by_id=actor.member_id, **origin)
    record(actor, "incident.opened", incident, release=incident.release.number)
    return incident


@transaction.atomic
def describe_failure(*, actor: Actor, incident: Incident, **fields: Any) -> Incident:
    """Keep the request and what a good answer is like, and search if there is a model to ask."""
    actor.require(Permission.AUTHOR)
    incident = _still_open(incident)
    case = Case(**cleaned(CaseFieldsSerializer(), fields))
    if not case.assertion_data:
        raise InvalidError("Say what a good answer is like, in at least one assertion.")
    incident.request, incident.assertion_data = case.request, case.assertion_data
    incident.save(update_fields=["request", "assertion_data"])
    # A search that is under way stops at its next call, on finding its row gone.
    Search.objects.filter(incident=incident).delete()
    if language_model.configured():
        search = Search.objects.create(
            prompt=incident.prompt, incident=incident, model=language_model.model(), cap=MOST_CALLS
        )
        search.job = enqueue(
            search_job, tenant_id=actor.tenant_id, title="Searching the rules", search_id=search.pk
        )
        search.save(update_fields=["job"])
    record(actor, "incident.described", incident, searching=language_model.configured())
    return incident


@transaction.atomic
def close_incident(
    *, actor: Actor, incident: Incident, rules: Sequence[str] = (), note: str = ""
) -> Incident:
    """Name the rules at fault, or say why there are none. The request becomes a test."""
    actor.require(Permission.AUTHOR)
    incident = _still_open(incident)
    known = {*incident.release.catalogue.rules_by_key, *(incident.loaded or ())}
    if unknown := [key for key in rules if key not in known]:
        raise InvalidError(f"{incident.release} has no rule {unknown[0]}.", field="rules")
    if not rules and not note.strip():
        raise InvalidError("Name the rule at fault, or say why there is none.", field="note")
    if incident.request:
        # Not tied to the culprits: a case's rules are those that it should load and obey.
        incident.case = add_case(
            actor=actor,
            prompt=incident.prompt,
            title=incident.title,
            assertions=incident.assertion_data,
            regression=True,
            **incident.request,
        )
    incident.culprits, incident.note = list(dict.fromkeys(rules)), note
    incident.closed_at, incident.closed_by_id = timezone.now(), actor.member_id
    incident.save()
    record(actor, "incident.closed", incident, rules=incident.culprits)
    return incident


def _still_open(incident: Incident) -> Incident:
    incident = lock(incident.prompt_id).incidents.get(pk=incident.pk)
    if incident.closed_at:
        raise ConflictError("This incident is closed.")
    return incident


def _from_trace(prompt: Prompt, uid: str) -> dict[str, Any]:
    trace = Trace.objects.filter(prompt=prompt, uid=uid).first()
    if trace is None:
        kept = f"Traces are kept for {TRACES_KEPT_FOR.days} days."
        raise InvalidError(f"This prompt has no trace with that id. {kept}", field="trace")
    loaded = None if trace.rules is None else trace.loaded_rules
    return {"release": trace.release, "trace": uid, "occurred_at": trace.at, "loaded": loaded}


def _from_fingerprint(prompt: Prompt, fingerprint: str) -> dict[str, Any]:
    release = prompt.releases.filter(fingerprint__startswith=fingerprint.lower()).first()
    if release is None or len(fingerprint) < SHORTEST_FINGERPRINT:
        raise InvalidError(
            f"No release of this prompt has that fingerprint. Give its first "
            f"{SHORTEST_FINGERPRINT} characters or more.",
            field="fingerprint",
        )
    return {"release": release}


def _from_time(prompt: Prompt, at: datetime, environment: str) -> dict[str, Any]:
    if at > timezone.now():
        raise InvalidError("That time is still to come. Check its time zone.", field="at")
    moves = Move.objects.filter(environment__prompt=prompt, environment__name=environment)
    if (move := moves.filter(at__lte=at).first()) is None:
        raise InvalidError(f"{environment} had no release at that time.", field="at")
    return {"release": move.release, "occurred_at": at}
