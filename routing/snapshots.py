"""A copy of each release's bundle in the records storage, to load when Charter is out of reach."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import storages

from governance.celery import scheduled
from governance.jobs.queue import enqueue
from governance.models import AuditEvent, Job
from rules.models import Prompt, Release, ReleaseContent


def follow_releases(*, event: AuditEvent, **signal: Any) -> None:
    if event.action in ("release.published", "release.withdrawn"):
        slug, _, number = event.target.rpartition(" release ")
        numbers = [int(number)]
    elif event.action == "secret.purged":
        slug, numbers = event.target, event.details["releases"]
    else:
        return
    releases = Release.objects.filter(prompt__tenant=event.tenant_id, prompt__slug=slug)
    for release in releases.filter(number__in=numbers).select_related("prompt"):
        title = f"Updating the snapshot of {release}"
        enqueue(update_snapshot, tenant_id=event.tenant_id, title=title, release_id=release.pk)


def update_snapshot(job: Job, release_id: int) -> None:
    _update(Release.objects.get(pk=release_id))


@scheduled(timedelta(hours=1))
def repair_snapshots() -> None:
    """Catch up with a store that is new, or was away for longer than a job is retried."""
    for prompt in Prompt.objects.select_related("tenant"):
        stored: set[str] = set()
        with suppress(FileNotFoundError):
            stored.update(storages["records"].listdir(_folder(prompt))[1])
        for release in prompt.releases.all():
            if (_file_name(release) in stored) != (release.withdrawn_at is None):
                _update(release)


def _update(release: Release) -> None:
    path = f"{_folder(release.prompt)}/{_file_name(release)}"
    standing = ReleaseContent.objects.filter(release=release, release__withdrawn_at=None)
    if bundle := standing.values_list("bundle", flat=True).first():
        storages["records"].save(path, ContentFile(bundle.encode()))
    # Asked again, because a purge may have come and gone while the file was being written.
    if not standing.exists():
        storages["records"].delete(path)


def _folder(prompt: Prompt) -> str:
    # Archiving appends the id to the name, and must not move the folder.
    name = prompt.slug.removesuffix(f"~{prompt.pk}")
    return f"snapshots/{prompt.tenant.slug}/{name}-{prompt.pk}"


def _file_name(release: Release) -> str:
    # A number alone can come again, after a restore.
    return f"{release.number}-{release.fingerprint[:12]}.json"
