"""Taking a leaked secret out of everything that a prompt has on record."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from django.db import models, transaction
from django.dispatch import Signal
from django.utils import timezone

from charter_client.bundle_format import canonical
from charter_client.catalogue import Catalogue
from governance.audit.log import record
from governance.errors import InvalidError
from governance.jobs.compacting import compact_soon
from governance.roles import Actor, Permission
from rules.catalogue.rows import MODELS
from rules.models import (
    BudgetException,
    Change,
    Comment,
    Health,
    Move,
    Prompt,
    Release,
    ReleaseContent,
    Review,
)
from rules.releases.publishing import move, publish
from rules.review.changes import new_change
from rules.review.checking import start_checks
from rules.review.edits import Edit, diff
from rules.review.masking import rewritten
from rules.review.merging import mark_merged

SHORTEST_SECRET = 8
REPLACEMENT = "[purged]"
ROWS_AT_ONCE = 50
"""Few, since one change may hold megabytes."""

purging = Signal()
"""With `prompt` and `secret`, for apps that keep copies of a prompt's text."""


@transaction.atomic
def purge_secret(*, actor: Actor, prompt: Prompt, secret: str) -> int:
    """Replace the secret everywhere, and return how many records held it.

    Its releases are withdrawn. An environment that was on one moves to a copy without the secret,
    which is flagged until reviewed, as nothing shows that the text taken out was a secret.
    """
    actor.require(Permission.ADMINISTER)
    if len(secret) < SHORTEST_SECRET:
        raise InvalidError(f"A secret has {SHORTEST_SECRET} characters or more.", field="secret")
    # Not `lock`, which refuses an archived prompt.
    prompt = Prompt.objects.select_for_update(no_key=True).get(pk=prompt.pk)
    open_changes = prompt.changes.filter(state=Change.State.OPEN)
    proposed = open_changes.values_list("pk", "edit_data").iterator(ROWS_AT_ONCE)
    altered = [pk for pk, edits in proposed if _scrub(edits, secret) != edits]
    count = sum(scrub_rows(rows, secret) for rows in _records(prompt))
    suspects = _releases_with(prompt, secret)
    tainted = {r: edits for r in suspects if (edits := _scrub_release(r, secret))}
    purging.send(Prompt, prompt=prompt, secret=secret)
    for release, edits in reversed(tainted.items()):
        _replace(actor, prompt, release, edits)
    for change in open_changes.filter(pk__in=altered):
        change.revision = change.edited_in = change.revision + 1
        change.save(update_fields=["revision", "edited_in"])
        start_checks(change)
    record(actor, "secret.purged", prompt, records=count, releases=[r.number for r in tainted])
    compact_soon(tenant_id=actor.tenant_id, title="Clear a purged secret from the disk")
    return count + len(tainted)


def keys_holding(prompt: Prompt, secret: str) -> int:
    """How many merged keys a purge leaves it in. Only one that no scanner knows gets into a key."""
    keys = (model.objects.filter(prompt=prompt).values_list("key") for model in MODELS.values())
    return sum(secret in key for (key,) in chain(*keys))


def scrub_rows(rows: models.QuerySet[Any], secret: str) -> int:
    texts = (models.CharField, models.TextField, models.JSONField)
    names = [f.name for f in rows.model._meta.concrete_fields if isinstance(f, texts)]
    found = []
    for pk, *values in rows.order_by().values_list("pk", *names).iterator(ROWS_AT_ONCE):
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


def _releases_with(prompt: Prompt, secret: str) -> models.QuerySet[Release]:
    """Searched here, since a query that held the secret could reach the database's log."""
    texts = prompt.releases.order_by().values_list("pk", "content__catalogue").iterator(1)
    needle = _in_json(secret)
    return prompt.releases.filter(pk__in=[pk for pk, text in texts if needle in text])


def _scrub_release(release: Release, secret: str) -> list[Edit]:
    """Returns an edit for each entry that held the secret, with the clean text on both sides."""
    # Not `release.content`, which would keep every tainted release's text in memory.
    content = ReleaseContent.objects.filter(release=release)
    catalogue = json.loads(content.values_list("catalogue", flat=True).get())
    clean = _scrub(catalogue, secret)
    if clean == catalogue:
        return []
    # A withdrawn bundle is never served again, so it need not be rebuilt.
    content.update(catalogue=canonical(clean).decode(), bundle="")
    release.purged_at = timezone.now()
    release.withdrawn_at = release.withdrawn_at or release.purged_at
    release.save(update_fields=["purged_at", "withdrawn_at"])
    edits = diff(Catalogue.from_data(catalogue), Catalogue.from_data(clean))
    return [replace(edit, before=edit.after) for edit in edits]


def _replace(actor: Actor, prompt: Prompt, release: Release, edits: list[Edit]) -> None:
    environments, is_head = list(release.environments.all()), prompt.head_id == release.pk
    if not (environments or is_head):
        return
    title = f"Release {release.number} without a purged secret"
    change = new_change(actor, prompt, title, edits, kind=Change.Kind.PURGE)
    change.base, change.finding_data, change.flagged = release, [], not prompt.archived_at
    copy = publish(actor, change, release.catalogue)
    mark_merged(actor, change, copy)
    for environment in environments:
        move(actor, environment.name, copy, title)
    if is_head:
        prompt.head = copy
        prompt.save(update_fields=["head"])


def _scrub(value: Any, secret: str) -> Any:
    if _in_json(secret) not in canonical(value).decode():
        return value
    return rewritten(value, lambda text: text.replace(secret, REPLACEMENT))


def _in_json(secret: str) -> str:
    """Looking for this in a record's JSON is far quicker than walking its texts."""
    return canonical(secret).decode()[1:-1]
