"""Asking the language model what it makes of a change's findings. It decides nothing."""

from django.db import transaction

from governance.audit.log import record
from governance.errors import ConflictError
from governance.jobs.queue import enqueue
from governance.jobs.runner import using_language_model
from governance.models import Job
from governance.roles import Actor, Permission
from rules.checks.finding import Finding
from rules.checks.second_opinion import MOST_QUESTIONS, QUESTIONS, with_second_opinions
from rules.evaluation.calls import Caller, require_model
from rules.evaluation.models import SecondOpinion
from rules.models import Change
from rules.review.changes import lock_change
from rules.review.gate import Gate


def debatable(gate: Gate) -> list[Finding]:
    """The findings about two rules that are both still there."""
    return [
        finding
        for finding in gate.change.findings
        if finding.check in QUESTIONS
        and len(finding.rules) == 2
        and all(key in gate.after.rules_by_key for key in finding.rules)
    ]


@transaction.atomic
def ask_second_opinion(*, actor: Actor, change: Change) -> SecondOpinion:
    actor.require(Permission.PROPOSE)
    change = lock_change(change)
    if not debatable(Gate(change)):
        raise ConflictError("This change has no finding about a pair of rules.")
    asked = change.second_opinions.last()
    if asked and asked.working:
        return asked
    asked = change.second_opinions.create(
        prompt=change.prompt, model=require_model(), cap=MOST_QUESTIONS
    )
    asked.job = enqueue(
        opinion_job, tenant_id=actor.tenant_id, title="Asking the model", opinion_id=asked.pk
    )
    asked.save(update_fields=["job"])
    record(actor, "second_opinion.asked", change, model=asked.model)
    return asked


@using_language_model()
def opinion_job(job: Job, opinion_id: int) -> None:
    row = SecondOpinion.objects.filter(pk=opinion_id)
    if (asked := row.first()) is None:
        return
    gate = Gate(asked.change)
    findings = debatable(gate)
    advised = with_second_opinions(findings, gate.after, Caller(asked).complete)
    opinions = {
        new.id: new.advice.removeprefix(old.advice).strip()
        for old, new in zip(findings, advised, strict=True)
        if new != old
    }
    row.update(opinions=opinions)
