"""Work that no request waits for: vectors, reviewing stale files, and the retention period."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta

from django.db import connection, transaction
from django.utils import timezone

from charter_client.embeddings import configured_model, load_embedder
from governance.audit.log import record, record_system
from governance.errors import InvalidError
from governance.roles import Actor, Permission
from memory import lines, paths
from memory.erasure.purging import purge_files
from memory.models import (
    REVIEW_AFTER,
    Access,
    Export,
    File,
    Pass,
    Policy,
    Question,
    Subject,
    Tombstone,
)
from memory.search import index
from memory.subjects import drop_snapshot, lock

EMBEDDED_AT_ONCE = 64
IN_USE_FOR = timedelta(days=90)
ANSWER_WITHIN = timedelta(days=30)
ACCESS_KEPT_FOR = timedelta(days=365)
MAX_RETENTION_DAYS = 36_500


def index_files(seconds: float) -> None:
    """Make vectors for the files that lack some, until none is left or the time is up."""
    waiting = File.objects.filter(unindexed=True).order_by("pk")
    # Not `exists`, which drops the order, and with it SQLite's choice of the small index.
    if waiting.first() is None or (embedder := load_embedder()) is None:
        return
    deadline = time.monotonic() + seconds
    with _without_waiting_for_disk():
        while time.monotonic() < deadline and (file := waiting.first()):
            index.embed_some(file, embedder, EMBEDDED_AT_ONCE)


@contextmanager
def _without_waiting_for_disk() -> Iterator[None]:
    """SQLite keeps every writer out while it flushes. Vectors lost in a power cut are remade."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        (level,) = cursor.execute("PRAGMA synchronous").fetchone()
        cursor.execute("PRAGMA synchronous = NORMAL")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA synchronous = {level}")


def follow_model_change() -> None:
    model = configured_model()
    outdated = File.objects.filter(unindexed=False).exclude(vector_model=model)
    # Asked first, as on SQLite an update keeps other writers out even while it finds nothing.
    if model and outdated.exists():
        outdated.update(unindexed=True)


def review_stale_files() -> None:
    """Sort the files that are due into still valid, needs confirmation and archived."""
    due = File.objects.filter(review_on__lte=timezone.localdate()).exclude(
        state=File.State.ARCHIVED
    )
    for subject in Subject.objects.filter(pk__in=due.values("subject")):
        with transaction.atomic():
            subject = lock(subject)
            states = [_review(file) for file in due.filter(subject=subject)]
            if File.State.ARCHIVED in states:
                drop_snapshot(subject)
            counts = {state: states.count(state) for state in File.State.values}
            record_system(subject.tenant_id, "memory.reviewed", subject, **counts)


def _review(file: File) -> str:
    today = timezone.localdate()
    in_use = file.used_on > today - IN_USE_FOR
    facts = [fact for fact in file.facts if not lines.is_heading(fact.line)]
    short_lived = [fact for fact in facts if fact.review_on and fact.review_on <= today]
    if file.state == File.State.UNCONFIRMED:
        kept = in_use or file.key in paths.ALWAYS_LOADED
        state, wait = (file.state if kept else File.State.ARCHIVED), ANSWER_WITHIN
    elif short_lived or (facts and not in_use):
        doubted = [fact.line for fact in short_lived or facts]
        file.questions.create(kind=Question.Kind.CONFIRMATION, current=doubted)
        state, wait = File.State.UNCONFIRMED, ANSWER_WITHIN
    else:
        state, wait = File.State.VALID, REVIEW_AFTER
    File.objects.filter(pk=file.pk).update(state=state, review_on=today + wait)
    return state


@transaction.atomic
def set_retention(days: int | None, *, actor: Actor) -> None:
    actor.require(Permission.ADMINISTER)
    if days is not None and not 1 <= days <= MAX_RETENTION_DAYS:
        raise InvalidError(f"Give 1 to {MAX_RETENTION_DAYS:,} days, or none.", field="days")
    Policy.objects.update_or_create(tenant_id=actor.tenant_id, defaults={"retention_days": days})
    record(actor, "memory.retention_set", "memory", days=days)


def retention_days(tenant_id: int) -> int | None:
    policy = Policy.objects.filter(tenant_id=tenant_id).first()
    return policy.retention_days if policy else None


def apply_retention() -> None:
    """Delete files, and earlier versions, that were last written before a tenant's period.

    It lays no tombstones: the person may well say the same thing again.
    """
    policies = Policy.objects.filter(retention_days__gt=0)
    for tenant_id, days in policies.values_list("tenant", "retention_days"):
        limit = timezone.now() - timedelta(days=days or 0)
        old_versions = File.history.filter(subject__tenant=tenant_id, updated_at__lt=limit)
        for subject in Subject.objects.filter(pk__in=old_versions.values("subject")):
            with transaction.atomic():
                subject = lock(subject)
                count = purge_files(subject, subject.files.filter(updated_at__lt=limit))
                versions, _ = old_versions.filter(subject=subject).delete()
                record_system(tenant_id, "memory.expired", subject, files=count, versions=versions)
                Subject.objects.filter(pk=subject.pk).update(scrub_due=True)
        _drop_idle_names(tenant_id, limit.date())


def _drop_idle_names(tenant_id: int, since: date) -> None:
    empty = Subject.objects.filter(tenant_id=tenant_id, files=None).exclude(checksum=None)
    idle = empty.exclude(accesses__day__gte=since).exclude(exports__day__gte=since)
    for subject in idle:
        with transaction.atomic():
            idle.filter(pk=lock(subject).pk).update(name="", checksum=None, scrub_due=True)


def drop_expired() -> None:
    now = timezone.now()
    Tombstone.objects.filter(expires_at__lt=now).delete()
    Pass.objects.filter(expires_at__lt=now).delete()
    for log in (Access, Export):
        log.objects.filter(day__lt=now.date() - ACCESS_KEPT_FOR).delete()
