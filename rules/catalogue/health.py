"""The findings that a prompt already has, as against those that a change would bring."""

from django.db import transaction
from django.db.models import Q

from charter_client.embeddings import load_embedder
from governance.audit.log import record
from governance.errors import InvalidError
from governance.jobs.queue import enqueue
from governance.models import Job
from governance.roles import Actor, Permission
from rules.checks.finding import Finding
from rules.checks.runner import run_checks
from rules.models import Change, Health, Prompt, Waiver


def current_health(prompt: Prompt) -> Health | None:
    """The head's health, whose `findings` are None until the job that this starts has run."""
    if prompt.head is None:
        return None
    if health := Health.objects.filter(prompt=prompt, release=prompt.head).first():
        return health
    with transaction.atomic():
        title = f"Checking {prompt}"
        job = enqueue(examine, tenant_id=prompt.tenant_id, title=title, prompt_id=prompt.pk)
        fresh = {"release": prompt.head, "findings": None, "job": job}
        return Health.objects.update_or_create(prompt=prompt, defaults=fresh)[0]


def examine(job: Job, prompt_id: int) -> None:
    for health in Health.objects.filter(prompt=prompt_id, findings__isnull=True):
        findings = run_checks(health.release.catalogue, embedder=load_embedder())
        same = Health.objects.filter(pk=health.pk, release=health.release)
        same.update(findings=[finding.to_data() for finding in findings])


def findings_of(health: Health | None) -> list[Finding]:
    return [Finding.from_data(data) for data in (health.findings if health else None) or ()]


def standing_waivers(prompt: Prompt) -> dict[str, Waiver]:
    standing = prompt.waivers.filter(Q(change=None) | Q(change__state=Change.State.MERGED))
    return {waiver.finding: waiver for waiver in standing.select_related("by__user")}


@transaction.atomic
def waive_standing_finding(*, actor: Actor, prompt: Prompt, finding: str, reason: str) -> None:
    actor.require(Permission.REVIEW)
    if finding not in {found.id for found in findings_of(current_health(prompt))}:
        raise InvalidError("This prompt has no such finding.", field="finding")
    prompt.waivers.create(finding=finding, by_id=actor.member_id, text=reason)
    record(actor, "finding.waived", prompt, finding=finding)
