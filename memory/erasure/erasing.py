"""Deleted means gone: a line, a file or a whole subject, now and after a restore."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from governance.audit.log import record, record_system
from governance.roles import Actor, Permission
from memory import lines, store
from memory.erasure import ledger, purging, tombstones
from memory.erasure.scrubbing import scrub_if_due
from memory.models import File, Subject
from memory.subjects import lock, look_up, writing


@dataclass(frozen=True)
class Receipt:
    files: int
    reference: str | None
    """How the audit log and webhooks name the subject; None if nothing was held."""
    at: datetime


def erase_subject(subject_id: str, *, actor: Actor) -> Receipt:
    if not actor.may(Permission.ADMINISTER):
        actor.require(Permission.MEMORY)
    subject = look_up(actor.tenant_id, subject_id)
    return erase(subject, actor=actor) if subject else Receipt(0, None, timezone.now())


def delete_file(subject_id: str, path: str, *, actor: Actor) -> None:
    with writing(actor, subject_id) as subject:
        forget_file(store.get(subject, path), actor=actor)


@transaction.atomic
def erase(subject: Subject, *, actor: Actor) -> Receipt:
    subject = lock(subject)
    count = _erase(subject, everything=True)
    record(actor, "subject.erased", subject, files=count)
    return Receipt(count, subject.reference, subject.erased_through)


def forget_file(file: File, *, actor: Actor) -> None:
    """The caller holds the subject's lock."""
    _erase(file.subject, files=[str(file.uid)])
    record(actor, "memory.deleted", file.subject, files=1)


def forget_lines(
    subject: Subject, keys: Collection[str], *, actor: Actor, only_in: File | None = None
) -> None:
    """Erase lines, with their earlier wordings. The caller holds the subject's lock."""
    if not keys:
        return
    uids = [str(only_in.uid)] if only_in else []
    doomed = {*keys, *_earlier_wordings(_files(subject, uids), keys)}
    _erase(subject, files=uids, lines=sorted(tombstones.digest(subject, key) for key in doomed))
    record(actor, "memory.deleted", subject, lines=len(keys))


def reapply_erasures() -> int:
    """Erase again whatever a restore brought back, and return how many erasures that took."""
    count = 0
    for entry in ledger.entries():
        with transaction.atomic():
            behind = Subject.objects.select_for_update().filter(
                tenant_id=entry.tenant, digest=entry.subject, erased_through__lt=entry.at
            )
            if subject := behind.first():
                _apply(subject, entry)
                record_system(entry.tenant, "memory.erasure_reapplied", subject)
                count += 1
    scrub_if_due()
    return count


def _erase(subject: Subject, **scope: Any) -> int:
    at = timezone.now().isoformat(timespec="microseconds")
    entry = ledger.Entry(tenant=subject.tenant_id, subject=subject.digest, at=at, **scope)
    count = _apply(subject, entry)
    # Before the commit: an erasure that the ledger cannot take must fail, not be acknowledged.
    ledger.append(entry)
    # The scheduler would do it within seconds, and still does if this fails.
    transaction.on_commit(scrub_if_due, robust=True)
    return count


def _apply(subject: Subject, entry: ledger.Entry) -> int:
    """Carry out an entry, and return the number of files that it named and found."""
    count, files = 0, _files(subject, entry.files)
    if entry.lines:
        tombstones.lay(subject, entry.lines)
        purging.purge_lines(subject, files, set(entry.lines))
    elif entry.files or entry.everything:
        tombstones.lay(subject, tombstones.of_bodies(subject, purging.texts_of(files)))
        count = purging.purge_files(subject, files)
    if entry.everything:
        purging.purge_identity(subject)
    subject.erased_through, subject.scrub_due = datetime.fromisoformat(entry.at), True
    subject.save(update_fields=["erased_through", "scrub_due"])
    return count


def _files(subject: Subject, uids: list[str]) -> QuerySet[File]:
    return subject.files.filter(uid__in=uids) if uids else subject.files.all()


def _earlier_wordings(files: QuerySet[File], keys: Collection[str]) -> set[str]:
    """Lines that gave way to one of these in a single version, and resemble it."""
    found, current = set(keys), set()
    file_id = None
    later: set[str] = set()
    versions = purging.versions_of(files).order_by("id", "-version")
    for version_of, body in versions.values_list("id", "body").iterator(chunk_size=100):
        held = set(lines.facts(body))
        if version_of != file_id:
            file_id = version_of
            current |= held
        else:
            found |= lines.resembling(held - later, (later - held) & found)
        later = held
    return found - current
