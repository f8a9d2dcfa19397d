"""The rules behind an incident, who stood behind each, and what changed last."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import F, Max

from charter_client.catalogue import Rule
from routing.incidents.models import Incident, Search
from rules.models import Move, Release, Review
from rules.releases.provenance import rows_as_released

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
    release = incident.release
    if known:
        rules = [rule for rule in release.catalogue.rules if rule.key in known]
    else:
        rules = [rule for rule in release.catalogue.rules if rule.layer != "L4"]
    found = _traced(rules, release, all_loaded=bool(known)) + _issued_later(incident)
    return sorted(found, key=lambda suspect: suspect.written_at, reverse=True)


def _traced(rules: list[Rule], release: Release, *, all_loaded: bool) -> list[Suspect]:
    rows = rows_as_released(release).values_list("key", "owner__user__username", "written_in")
    origins = {key: (owner, change) for key, owner, change in rows}
    changes = {origins[rule.key][1] for rule in rules}
    approvers = _approvers(changes)
    made = Release.objects.filter(change__in=changes).values_list("change", "created_at")
    written_at = dict(made)

    def suspect(rule: Rule, owner: str, change: int) -> Suspect:
        return Suspect(
            key=rule.key,
            body=rule.body,
            priority=rule.priority,
            owner=owner,
            change=change,
            written_at=written_at[change],
            approvers=approvers[change],
            loaded=all_loaded or rule.resident or None,
        )

    return [suspect(rule, *origins[rule.key]) for rule in rules]


def _issued_later(incident: Incident) -> list[Suspect]:
    """The safety rules that a pinned conversation got from an environment that had moved on."""
    keys = set(incident.loaded or ()).difference(incident.release.catalogue.rules_by_key)
    if not keys:
        return []
    moves = Move.objects.filter(environment__prompt=incident.prompt, at__lte=incident.occurred_at)
    live = moves.order_by().values("environment").annotate(last=Max("pk")).values("last")
    found: list[Suspect] = []
    # Oldest first, as production trails staging.
    for move in Move.objects.filter(pk__in=live).order_by("release__number"):
        if rules := [rule for rule in move.release.catalogue.rules if rule.key in keys]:
            found += _traced(rules, move.release, all_loaded=True)
            keys.difference_update(rule.key for rule in rules)
    return found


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
