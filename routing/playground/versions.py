"""What the playground can try: a prompt's releases and its open changes."""

import json
from collections.abc import Callable
from functools import lru_cache

from charter_client import Bundle
from charter_client.bundle_format import build_bundle, canonical
from routing.delivery.pointer import Pointer, bundle_at
from rules.models import Change, Prompt, Release
from rules.models.releases import PRODUCTION
from rules.review.edits import Edit, apply
from rules.review.masking import masked

Version = Release | Change
NEWEST_SHOWN = 50


def versions_of(prompt: Prompt) -> dict[str, tuple[str, Version]]:
    """Each with its label, under a name such as `release-3`. Production's comes first."""
    live = prompt.environments.select_related("release")
    places: dict[Release, list[str]] = {}
    for environment in sorted(live, key=lambda each: each.name != PRODUCTION):
        places.setdefault(environment.release, []).append(environment.name)
    found: dict[str, tuple[str, Version]] = {}
    for release in (*places, *prompt.releases.filter(withdrawn_at=None)[:NEWEST_SHOWN]):
        where = f" ({', '.join(places[release])})" if release in places else ""
        found[f"release-{release.number}"] = f"Release {release.number}{where}", release
    for change in prompt.changes.filter(state=Change.State.OPEN).defer(*Change.BULKY):
        found[f"change-{change.pk}"] = f"Change {change.pk}: {change.title}", change
    return found


def bundle_for(prompt: Prompt, version: Version, count_tokens: Callable[[str], int]) -> Bundle:
    if isinstance(version, Release):
        return bundle_at(Pointer.of(version))
    # As on the change page, a secret in an unmerged edit is not shown.
    edits = [Edit.from_data(masked(data)) for data in version.edit_data]
    catalogue = apply(prompt.catalogue, edits)
    preview = build_bundle(catalogue, prompt=prompt.slug, release=0, count_tokens=count_tokens)
    return _indexed(canonical(preview))


@lru_cache(maxsize=2)
def _indexed(bundle: bytes) -> Bundle:
    return Bundle(json.loads(bundle))
