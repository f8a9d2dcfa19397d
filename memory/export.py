"""A copy of everything held about a subject, for them or for an access request."""

import json
from collections import defaultdict
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils import timezone

from governance.audit.log import record
from governance.errors import InvalidError, NotFoundError
from governance.roles import Actor, Permission
from memory.models import File, Question, Subject
from memory.subjects import look_up

MAX_REASON = 500
VERSION_FIELDS = ("version", "updated_at", "source", "path", "summary", "aliases", "body")


@transaction.atomic
def export_subject(subject_id: str, reason: str, *, actor: Actor) -> dict[str, Any]:
    """An admin's copy. The subject sees who took it and why; the audit log, only that it was."""
    actor.require(Permission.ADMINISTER)
    if not 0 < len(reason.strip()) <= MAX_REASON:
        raise InvalidError(f"Give a reason of up to {MAX_REASON} characters.", field="reason")
    subject = look_up(actor.tenant_id, subject_id, locked=True)
    if subject is None:
        raise NotFoundError("Nothing is held about a subject with this id.")
    subject.exports.create(who=actor.name, reason=reason.strip())
    return export(subject, actor=actor)


def export(subject: Subject, *, actor: Actor) -> dict[str, Any]:
    record(actor, "subject.exported", subject)
    files = subject.files.defer("terms", "vectors").order_by("key")
    questions = Question.objects.filter(file__subject=subject).order_by("pk")
    asked = _by_file(questions, "file_id", "kind", "current", "proposed", "source")
    versions = File.history.filter(subject=subject).order_by("version")
    history = _by_file(versions, "id", *VERSION_FIELDS)
    return {
        "subject": subject.name,
        "held_by": subject.tenant.name,
        "exported_at": timezone.now(),
        "paused": subject.paused,
        "files": [
            _file(file) | {"questions": asked[file.pk], "history": history[file.pk]}
            for file in files
        ],
        "accesses": list(subject.accesses.order_by("day").values("day", "who")),
        "copies": list(subject.exports.order_by("pk").values("day", "who", "reason")),
    }


def as_download(copy: dict[str, Any]) -> HttpResponse:
    return HttpResponse(
        json.dumps(copy, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2),
        content_type="application/json; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="memory.json"'},
    )


def _by_file(rows: QuerySet[Any], file_id: str, *fields: str) -> dict[int, list[dict[str, Any]]]:
    grouped = defaultdict(list)
    for row in rows.values(file_id, *fields):
        grouped[row.pop(file_id)].append(row)
    return grouped


def _file(file: File) -> dict[str, Any]:
    return {
        "path": file.path,
        "state": file.state,
        "summary": file.summary,
        "aliases": file.aliases,
        "body": file.body,
        "facts": [
            {"text": fact.line, "learned_on": fact.learned_on, "source": fact.source}
            for fact in file.facts
        ],
    }
