"""Reading files, one at a time or all at once."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from governance.roles import Actor
from memory import store
from memory.models import File, Subject
from memory.subjects import visit


def read_file(subject_id: str, path: str, *, actor: Actor) -> File:
    file = store.get(visit(actor, subject_id), path)
    if file.used_on < timezone.localdate():
        mark_used([file.pk])
    return file


def list_files(subject_id: str, *, actor: Actor, folder: str = "") -> QuerySet[File]:
    """Every file, archived ones too, without its text."""
    files = files_of(visit(actor, subject_id), folder)
    return files.defer("body", "origins", "claims", "terms", "vectors").order_by("key")


def file_history(subject_id: str, path: str, *, actor: Actor) -> QuerySet[Any]:
    """The file's versions, newest first."""
    return store.get(visit(actor, subject_id), path).history.order_by("-version")


def files_of(subject: Subject | None, folder: str = "") -> QuerySet[File]:
    if subject is None:
        return File.objects.none()
    files = File.objects.filter(subject=subject)
    return files.filter(key__startswith=f"{folder.strip('/').lower()}/") if folder else files


def mark_used(file_ids: list[int]) -> None:
    """Upkeep takes a file that is still being read for still valid."""
    File.objects.filter(pk__in=file_ids).update(used_on=timezone.localdate())
