"""Keyed hashes of deleted lines, which stop a surface from writing them back from its cache."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from governance.errors import ConflictError
from memory import lines
from memory.models import Subject, Tombstone
from memory.subjects import keyed_hash

LIFETIME = timedelta(days=30)


def digest(subject: Subject, line_key: str) -> str:
    return keyed_hash(subject.digest, line_key)


def of_bodies(subject: Subject, bodies: Iterable[str]) -> set[str]:
    """The digests of whole texts. Headings are spared, as a fresh file may well reuse them."""
    keys: set[str] = set()
    for facts in map(lines.facts, bodies):
        keys.update([key for key, line in facts.items() if not lines.is_heading(line)] or facts)
    return {digest(subject, key) for key in keys}


def lay(subject: Subject, digests: Iterable[str]) -> None:
    expires_at = timezone.now() + LIFETIME
    Tombstone.objects.bulk_create(
        [Tombstone(subject=subject, digest=digest, expires_at=expires_at) for digest in digests],
        batch_size=1_000,
        update_conflicts=True,
        unique_fields=["subject", "digest"],
        update_fields=["expires_at"],
    )


def lift(subject: Subject, keys: Iterable[str]) -> None:
    subject.tombstones.filter(digest__in=[digest(subject, key) for key in keys]).delete()


def refuse_deleted(subject: Subject, facts: dict[str, str]) -> None:
    offered = {digest(subject, key): line for key, line in facts.items()}
    standing = subject.tombstones.filter(digest__in=offered, expires_at__gt=timezone.now())
    if found := [offered[digest] for digest in standing.values_list("digest", flat=True)]:
        raise ConflictError(
            f"This holds text that was deleted in the last {LIFETIME.days} days, so nothing was "
            "saved. Leave those lines out: only the person can put them back, on their page.",
            code="deleted",
            lines=found,
        )
