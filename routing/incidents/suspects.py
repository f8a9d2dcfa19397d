"""The rules behind an incident, who stood behind each, and what changed last."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import F, Max

from charter_client.catalogue import RESIDENT_LAYERS
from routing.incidents.models import Incident, Search
from rules.models import Move, Release, Review
from rules.releases.provenance import rules_as_released

RELEASES_SHOWN = 3


@dataclass(frozen=True)
class Suspect:
    key: str
    body: str
    priority: str
    owner: str
    """At the time of the release."""
    change: int
    """The change that wrote this text."""
    written_at: datetime
    approvers: list[str]
    loaded: bool | None
    """None for a rule that loads on demand, while nothing says whether it did."""


@dataclass(frozen=True)
class RecentChange:
    release: int
    at: datetime
    change: int
    title: str
    author: str
    approvers: list[str]
    edited: list[str]


def search_of(incident: Incident) -> Search | None:
    return Search.objects.filter(incident=incident).select_related("job").first()


def suspects(incident: Incident) -> list[Suspect]:
    """The rules that were or may have been loaded, the most recently written first."""
    search = search_of(incident)
    known = {*(incident.loaded or ()), *(search.loaded if search else ())}
    released = rules_as_released(incident.release) + _issued_later(incident)
    rules = [rule for rule in released if rule["layer"] != "L4" or rule["key"] in known]
    changes = {rule["written_in"] for rule in rules}
    approvers = _approvers(changes)
    made = Release.objects.filter(change__in=changes).values_list("change", "created_at")
    written_at = dict(made)

    def loaded(rule: dict[str, Any]) -> bool | None:
        if known:
            return rule["key"] in known
        return True if rule["layer"] in RESIDENT_LAYERS else None

    found = [
        Suspect(
            **{name: rule[name] for name in ("key", "body", "priority", "owner")},
            change=rule["written_in"],
            written_at=written_at[rule["written_in"]],
            approvers=approvers[rule["written_in"]],
            loaded=loaded(rule),
        )
        for rule in rules
        if loaded(rule) is not False
    ]
    return sorted(found, key=lambda suspect: suspect.written_at, reverse=True)


def _issued_later(incident: Incident) -> list[dict[str, Any]]:
    """The safety rules that a pinned conversation got from an environment that had moved on."""
    keys = set(incident.loaded or ()).difference(incident.release.catalogue.rules_by_key)
    if not keys:
        return []
    moves = Move.objects.filter(environment__prompt=incident.prompt, at__lte=incident.occurred_at)
    live = moves.order_by().values("environment").annotate(last=Max("pk")).values("last")
    found: dict[str, dict[str, Any]] = {}
    # Oldest first, as production trails staging.
    for move in Move.objects.filter(pk__in=live).order_by("release__number"):
        found = {r["key"]: r for r in rules_as_released(move.release) if r["key"] in keys} | found
    return list(found.values())


def recent_changes(incident: Incident) -> list[RecentChange]:
    """What made the incident's release and those just before it, removals included."""
    earlier = incident.prompt.releases.filter(number__lte=incident.release.number)
    releases = list(earlier.select_related("change__author__user")[:RELEASES_SHOWN])
    approvers = _approvers({release.change_id for release in releases})
    return [
        RecentChange(
            release=release.number,
            at=release.created_at,
            change=release.change_id,
            title=release.change.title,
            author=str(release.change.author),
            approvers=approvers[release.change_id],
            edited=[edit["key"] for edit in release.change.edit_data],
        )
        for release in releases
    ]


def _approvers(changes: Iterable[int]) -> defaultdict[int, list[str]]:
    reviews = Review.objects.filter(change__in=changes, revision=F("change__revision"))
    rows = reviews.values_list("change", "by__user__username", "approves")
    approvers = defaultdict(list)
    for (change, name), approves in {(c, name): said for c, name, said in rows}.items():
        if approves:
            approvers[change].append(name)
    return approvers
