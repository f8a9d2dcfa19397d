"""Taking a leaked secret out of everything that a prompt has on record."""

import json
from collections.abc import Iterator
from typing import Any

from django.db import models, transaction
from django.dispatch import Signal
from django.utils import timezone

from governance.audit.log import record
from governance.errors import InvalidError
from governance.roles import Actor, Permission
from rules.catalogue.rows import MODELS
from rules.models import BudgetException, Comment, Health, Move, Prompt, Release, Review
from rules.releases.publishing import move, publish

SHORTEST_SECRET = 8
REPLACEMENT = "[purged]"
NAMES = {"key", "kind", "state", "priority", "layer", "phase", "verification", "scenario", "check"}
"""Fields that identify or classify. Rewriting one would break what refers to it."""

purging = Signal()
"""With `prompt` and `secret`, for apps that keep copies of a prompt's text."""


@transaction.atomic
def purge_secret(*, actor: Actor, prompt: Prompt, secret: str) -> int:
    """Replace the secret everywhere, and return how many records held it.

    Its releases are withdrawn. An environment that was on one moves to a copy without the secret.
    """
    actor.require(Permission.ADMINISTER)
    if len(secret) < SHORTEST_SECRET:
        raise InvalidError(f"A secret has {SHORTEST_SECRET} characters or more.", field="secret")
    # Not `lock`, which refuses an archived prompt.
    prompt = Prompt.objects.select_for_update(no_key=True).get(pk=prompt.pk)
    count = sum(scrub_rows(rows, secret) for rows in _records(prompt))
    tainted = [release for release in prompt.releases.all() if _scrub_release(release, secret)]
    for release in reversed(tainted):
        _replace(actor, prompt, release)
    purging.send(Prompt, prompt=prompt, secret=secret)
    record(actor, "secret.purged", prompt, records=count, releases=[r.number for r in tainted])
    return count + len(tainted)


def scrub_rows(rows: models.QuerySet[Any], secret: str) -> int:
    texts = (models.CharField, models.TextField, models.JSONField)
    names = [f.name for f in rows.model._meta.concrete_fields if isinstance(f, texts)]
    found = []
    for pk, *values in rows.values_list("pk", *names).iterator():
        row = dict(zip(names, values, strict=True))
        if changed := {n: value for n, value in _scrub(row, secret).items() if value != row[n]}:
            found.append((pk, changed))
    for pk, changed in found:
        rows.filter(pk=pk).update(**changed)
    return len(found)


def _records(prompt: Prompt) -> Iterator[models.QuerySet[Any]]:
    for model in MODELS.values():
        yield model.objects.filter(prompt=prompt)
        yield model.history.filter(prompt=prompt)
    for statement in (Comment, Review, BudgetException):
        yield statement.objects.filter(change__prompt=prompt)
    yield prompt.changes.all()
    yield prompt.waivers.all()
    yield Health.objects.filter(prompt=prompt)
    yield Move.objects.filter(environment__prompt=prompt)


def _scrub_release(release: Release, secret: str) -> bool:
    content = release.content
    catalogue = json.loads(content.catalogue)
    clean = _scrub(catalogue, secret)
    if clean == catalogue:
        return False
    # A withdrawn bundle is never served again, so it need not be rebuilt.
    content.catalogue, content.bundle = json.dumps(clean), ""
    content.save()
    release.purged_at = timezone.now()
    release.withdrawn_at = release.withdrawn_at or release.purged_at
    release.save(update_fields=["purged_at", "withdrawn_at"])
    return True


def _replace(actor: Actor, prompt: Prompt, release: Release) -> None:
    environments = list(release.environments.all())
    if not environments and prompt.head_id != release.pk:
        return
    copy = publish(actor, release.change, release.catalogue)
    for environment in environments:
        move(actor, environment.name, copy, f"Release {release.number} without a purged secret")
    Prompt.objects.filter(pk=prompt.pk, head=release).update(head=copy)


def _scrub(value: Any, secret: str) -> Any:
    if isinstance(value, str):
        return value.replace(secret, REPLACEMENT)
    if isinstance(value, list):
        return [_scrub(item, secret) for item in value]
    if isinstance(value, dict):
        return {k: v if k in NAMES else _scrub(v, secret) for k, v in value.items()}
    return value
