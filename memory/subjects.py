"""Finding a subject: the door to all of memory."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from governance.errors import InvalidError
from governance.roles import Actor, Permission
from memory.erasure.columns import checksum
from memory.models import Access, Subject

SUBJECT_ID = re.compile("(?!\\.\\.?\\Z)[^/\0-\x1f\x7f-\x9f\ud800-\udfff]{1,200}")


def keyed_hash(scope: str, text: str) -> str:
    return salted_hmac(f"memory:{scope}", text, algorithm="sha256").hexdigest()[:32]


def look_up(tenant_id: int, subject_id: str, *, locked: bool = False) -> Subject | None:
    if not SUBJECT_ID.fullmatch(subject_id):
        raise InvalidError(
            "A subject's id has 1 to 200 characters, holds no slash or control character, "
            "and is not . or ..",
            field="subject",
        )
    subjects = _locking() if locked else Subject.objects
    try:
        return subjects.get(tenant_id=tenant_id, checksum=checksum(subject_id), name=subject_id)
    except Subject.DoesNotExist:
        return None


def visit(actor: Actor, subject_id: str) -> Subject | None:
    """The subject whose memory an agent is about to use. Reading never creates one."""
    actor.require(Permission.MEMORY)
    subject = look_up(actor.tenant_id, subject_id)
    if subject:
        _note_access(subject, actor)
    return subject


@contextmanager
def writing(actor: Actor, subject_id: str) -> Iterator[Subject]:
    """One transaction, in which the subject exists and nobody else can write to them."""
    actor.require(Permission.MEMORY)
    with transaction.atomic():
        subject = look_up(actor.tenant_id, subject_id, locked=True)
        if subject is None:
            digest = keyed_hash(str(actor.tenant_id), subject_id)
            subject, _ = _locking().get_or_create(tenant_id=actor.tenant_id, digest=digest)
            set_name(subject, subject_id)
        _note_access(subject, actor)
        yield subject


def lock(subject: Subject) -> Subject:
    """The subject as it is now, held until the transaction ends."""
    return _locking().get(pk=subject.pk)


def _locking() -> QuerySet[Subject]:
    # Without `no_key`, a reader could not note its access while a writer held the row.
    return Subject.objects.select_for_update(no_key=True)


def _note_access(subject: Subject, actor: Actor) -> None:
    who = actor.token_name or actor.name
    Access.objects.get_or_create(subject=subject, day=timezone.localdate(), who=who)


def set_name(subject: Subject, name: str) -> None:
    subject.name, subject.checksum = name, checksum(name) if name else None
    subject.save(update_fields=["name", "checksum"])


def drop_snapshot(subject: Subject) -> None:
    if subject.snapshot:
        subject.snapshot, subject.snapshot_on = "", None
        subject.save(update_fields=["snapshot", "snapshot_on"])
