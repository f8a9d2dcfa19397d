"""What a team is told about its rules: alert conditions, review requests and the digest."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from governance.alerts.announcing import Notice, announce, members_from
from governance.alerts.models import Delivery, Event
from governance.alerts.watching import Condition, check_soon
from governance.models import AuditEvent
from governance.roles import Role
from rules.checks.budget import measure
from rules.models import BudgetException, Change, Move, Prompt
from rules.models.releases import PRODUCTION
from rules.releases.purge import scrub_rows
from rules.review.emergency import awaiting_approval

WEEK = timedelta(days=7)
GROWTH_SHARE = 0.1
GROWTH_CHARS = 500
CHECK_AFTER = {"environment.moved", "change.approved", "prompt.archived"}
"""The audit events that can start or end a condition. Every merge and emergency is also a move."""


class Step(NamedTuple):
    at: datetime
    release: int
    chars: int


def resident_steps(prompt: Prompt) -> list[Step]:
    """Each release that production has run, oldest first; until it has one, each release made."""
    moves = Move.objects.filter(environment__prompt=prompt, environment__name=PRODUCTION)
    live = moves.values_list("at", "release__number", "release__resident_chars")
    made = prompt.releases.values_list("created_at", "number", "resident_chars")
    return [Step(*row) for row in list(live or made)[::-1]]


def weekly_growth(steps: list[Step]) -> int:
    """Since a week ago or, for a younger prompt, since its first step."""
    week_ago = timezone.now() - WEEK
    then = next((step for step in reversed(steps) if step.at <= week_ago), steps[0])
    return steps[-1].chars - then.chars


def prompts_of(tenant_id: int) -> QuerySet[Prompt]:
    return Prompt.objects.filter(tenant=tenant_id, archived_at=None, head__isnull=False)


def resident_growth(tenant_id: int) -> Iterator[Condition]:
    for prompt in prompts_of(tenant_id).filter(environments__name=PRODUCTION):
        steps = resident_steps(prompt)
        growth, now = weekly_growth(steps), steps[-1].chars
        if growth >= max(GROWTH_CHARS, GROWTH_SHARE * (now - growth)):
            yield Condition(
                kind="resident-growth",
                key=str(prompt.pk),
                title=f"The resident text of {prompt} is growing",
                body=f"In production it went from {now - growth:,} to {now:,} characters "
                "within a week.",
                path=reverse("releases", args=[prompt]),
            )


def expired_exceptions(tenant_id: int) -> Iterator[Condition]:
    today = timezone.localdate()
    merged = BudgetException.objects.filter(change__state=Change.State.MERGED)
    expired = merged.filter(change__prompt__tenant=tenant_id, expires_on__lt=today)
    for prompt in prompts_of(tenant_id).filter(pk__in=expired.values("change__prompt")):
        exceptions = list(merged.filter(change__prompt=prompt))
        if left := list(_left_uncovered(prompt, exceptions)):
            yield Condition(
                kind="expired-exception",
                key=str(prompt.pk),
                title=f"An exception for {prompt} has expired",
                body=f"{' '.join(left)} The prompt is still served. "
                "Undo that, or merge a change with a new exception.",
                path=prompt.get_absolute_url(),
            )


def _left_uncovered(prompt: Prompt, exceptions: list[BudgetException]) -> Iterator[str]:
    in_force = [e for e in exceptions if e.expires_on >= timezone.localdate()]
    expired = [e for e in exceptions if e not in in_force]
    for name, now in measure(prompt.catalogue).items():
        lapsed = any(name in e.ceilings for e in expired)
        renewed = any(e.ceilings.get(name, 0) >= now.size for e in in_force)
        if now.exceeded and lapsed and not renewed:
            yield f"It is {now.size - now.limit:,} characters over the {name} budget."
    # A setting cannot be loosened to the value that it has, so any later exception renews it.
    unrenewed = [e for e in expired if not any(later.pk > e.pk for later in in_force)]
    settings = prompt.catalogue.settings.to_data()
    loose = {
        name for e in unrenewed for name, value in e.loosens.items() if settings[name] == value
    }
    for name in sorted(loose):
        yield f"The setting {name} is still loosened."


def unapproved_emergencies(tenant_id: int) -> Iterator[Condition]:
    flagged = Change.objects.filter(awaiting_approval(), prompt__tenant=tenant_id)
    for change in flagged.select_related("prompt", "author__user").defer(*Change.BULKY):
        what = "A purge" if change.kind == Change.Kind.PURGE else "An emergency rule"
        yield Condition(
            kind="unapproved-emergency",
            key=str(change.pk),
            title=f"{what} is live in {change.prompt} without approval",
            body=f"{change.author} put it live as change {change.pk}.",
            path=change.get_absolute_url(),
            in_inbox=False,
        )


def follow_audit(event: AuditEvent, **_: Any) -> None:
    if event.action in CHECK_AFTER:
        check_soon(event.tenant_id)
    elif event.action == "change.opened" and event.details["kind"] != Change.Kind.EMERGENCY:
        changes = Change.objects.select_related("prompt").defer(*Change.BULKY)
        _request_review(changes.get(pk=event.target.split()[-1]), event.actor)


def _request_review(change: Change, author: str) -> None:
    tenant_id = change.prompt.tenant_id
    notice = Notice(
        event=Event.REVIEW_REQUESTED,
        title=f"{author} asks for a review in {change.prompt}: {change.title}",
        path=change.get_absolute_url(),
        data={"prompt": change.prompt.slug, "change": change.pk},
    )
    reviewers = members_from(Role.REVIEWER, tenant_id).exclude(pk=change.author_id)
    announce(tenant_id, notice, email=reviewers)


def purge_notices(prompt: Prompt, secret: str, **_: Any) -> None:
    requests = Delivery.objects.filter(tenant=prompt.tenant_id, event=Event.REVIEW_REQUESTED)
    scrub_rows(requests, secret)


def week_of(prompt: Prompt) -> str:
    """The digest's lines about a prompt's rules."""
    releases = prompt.releases.filter(created_at__gte=timezone.now() - WEEK).count()
    waiting = prompt.changes.filter(state=Change.State.OPEN).count()
    overdue = prompt.rules.filter(active=True, review_on__lt=timezone.localdate()).count()
    return (
        f"- Releases made: {releases:,}\n- Open changes: {waiting:,}\n"
        f"- Rules past their review date: {overdue:,}"
    )
