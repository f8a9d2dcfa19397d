"""A copy of everything held about a subject, for them or for an access request."""

import json
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.http import HttpResponse
from django.utils import timezone

from governance.audit.log import record
from governance.errors import InvalidError, NotFoundError
from governance.roles import Actor, Permission
from memory.models import File, Subject
from memory.subjects import lock, look_up, note_access

MAX_REASON = 500


@transaction.atomic
def export_subject(subject_id: str, reason: str, *, actor: Actor) -> dict[str, Any]:
    """An admin's copy. The subject sees who took it and why; the audit log, only that it was."""
    actor.require(Permission.ADMINISTER)
    if not 0 < len(reason.strip()) <= MAX_REASON:
        raise InvalidError(f"Give a reason of up to {MAX_REASON} characters.", field="reason")
    subject = look_up(actor.tenant_id, subject_id)
    if subject is None:
        raise NotFoundError("Nothing is held about a subject with this id.")
    note_access(lock(subject), actor, reason.strip())
    return export(subject, actor=actor)


def export(subject: Subject, *, actor: Actor) -> dict[str, Any]:
    record(actor, "subject.exported", subject)
    files = subject.files.defer("terms", "vectors").order_by("key")
    return {
        "subject": subject.name,
        "held_by": subject.tenant.name,
        "exported_at": timezone.now(),
        "paused": subject.paused,
        "files": [_file(file) for file in files],
        "accesses": list(subject.accesses.order_by("day").values("day", "who", "reason")),
    }


def as_download(copy: dict[str, Any]) -> HttpResponse:
    return HttpResponse(
        json.dumps(copy, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2),
        content_type="application/json; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="memory.json"'},
    )


def _file(file: File) -> dict[str, Any]:
    versions = file.history.order_by("version")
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
        "questions": list(file.questions.values("kind", "current", "proposed", "source")),
        "history": list(
            versions.values("version", "updated_at", "source", "path", "summary", "aliases", "body")
        ),
    }
