"""Who stood behind a release, and each of its rules, when it was made."""

from typing import Any

from django.db.models import Max, QuerySet

from rules.models import Change, Move, Release, Review, Rule
from rules.models.releases import PRODUCTION
from rules.review.gate import Gate


def rows_as_released(release: Release) -> QuerySet[Any]:
    """Each rule's entry in the history when the release was made."""
    until = release.change.ended_at or release.created_at
    history = Rule.history.filter(prompt=release.prompt_id, history_date__lte=until)
    latest = history.order_by().values("id").annotate(last=Max("history_id")).values("last")
    return Rule.history.filter(history_id__in=latest).order_by()


def rules_as_released(release: Release) -> list[dict[str, Any]]:
    """Each rule's fields, with its stewardship as it was then and the change that last wrote it."""
    rows = rows_as_released(release).values(
        "key", "owner__user__username", "introduced_on", "review_on", "verification", "written_in"
    )
    stewardship = {row["key"]: {"owner": row.pop("owner__user__username"), **row} for row in rows}
    return [rule.to_data() | stewardship[rule.key] for rule in release.catalogue.rules]


def approvals_of(release: Release) -> list[Review]:
    return Gate(release.change).approvals


def holds(release: Release, change: Change) -> bool:
    """Whether a merged change's edits reached a release, if only to be edited again."""
    while release.change_id != change.pk:
        if (original := _copied_from(release)) is None:
            return change.release is not None and release.number >= change.release.number
        release = original
    return True


def _copied_from(release: Release) -> Release | None:
    """A purge and an emergency build on an older release than the head, and lack what followed."""
    change = release.change
    if change.kind == Change.Kind.PURGE:
        return change.base
    if not change.releases.filter(number__lt=release.number).exists():
        return None
    moves = Move.objects.filter(environment__prompt=release.prompt_id, environment__name=PRODUCTION)
    shipped = moves.filter(release=release).earliest("pk")
    return moves.filter(pk__lt=shipped.pk).latest("pk").release
