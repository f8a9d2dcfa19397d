"""Creating, locking and archiving prompts."""

import unicodedata

from django.db import transaction
from django.utils import timezone

from governance.audit.log import record
from governance.errors import ConflictError, ForbiddenError
from governance.roles import Actor, Permission
from governance.validation import validated
from rules.catalogue.names import validate_name
from rules.models import Change, Prompt


def create_prompt(*, actor: Actor, slug: str) -> Prompt:
    prompt, created = _get_or_create(actor, slug)
    if not created:
        raise ConflictError(f"There is already a prompt named {prompt.slug}.")
    return prompt


def ensure_prompt(*, actor: Actor, slug: str) -> Prompt:
    return _get_or_create(actor, slug)[0]


@transaction.atomic
def _get_or_create(actor: Actor, slug: str) -> tuple[Prompt, bool]:
    actor.require(Permission.PROPOSE)
    slug = validated(unicodedata.normalize("NFC", slug), validate_name, field="slug")
    if not actor.reaches_prompt(slug):
        raise ForbiddenError("This token is limited to other prompts.")
    prompt, created = Prompt.objects.get_or_create(tenant_id=actor.tenant_id, slug=slug)
    if created:
        record(actor, "prompt.created", prompt)
    return prompt, created


def lock(prompt_id: int) -> Prompt:
    """The prompt as it now is, held until the transaction ends."""
    prompt = Prompt.objects.select_for_update(no_key=True).get(pk=prompt_id)
    if prompt.archived_at:
        raise ConflictError("This prompt is archived.")
    return prompt


@transaction.atomic
def archive_prompt(*, actor: Actor, prompt: Prompt) -> Prompt:
    """Stop serving a prompt and free its name. Its record stays, under a name nobody can take."""
    actor.require(Permission.ADMINISTER)
    prompt = lock(prompt.pk)
    record(actor, "prompt.archived", prompt)
    prompt.slug = f"{prompt.slug}~{prompt.pk}"
    prompt.archived_at = timezone.now()
    prompt.save()
    prompt.changes.filter(state=Change.State.OPEN).update(
        state=Change.State.CLOSED, ended_at=prompt.archived_at, base=prompt.head
    )
    return prompt
