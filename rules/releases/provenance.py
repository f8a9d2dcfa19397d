"""Who stood behind a release, and each of its rules, when it was made."""

from typing import Any

from django.db.models import Max

from rules.models import Release, Review, Rule


def rules_as_released(release: Release) -> list[dict[str, Any]]:
    """Each rule's fields, with its stewardship as it was then and the change that last wrote it."""
    until = release.change.ended_at or release.created_at
    history = Rule.history.filter(prompt=release.prompt_id, history_date__lte=until)
    latest = history.order_by().values("id").annotate(last=Max("history_id")).values("last")
    rows = Rule.history.filter(history_id__in=latest).values(
        "key", "owner__user__username", "introduced_on", "review_on", "verification", "written_in"
    )
    stewardship = {row["key"]: {"owner": row.pop("owner__user__username"), **row} for row in rows}
    return [rule.to_data() | stewardship[rule.key] for rule in release.catalogue.rules]


def approvals_of(release: Release) -> list[Review]:
    change = release.change
    reviews = change.reviews.filter(revision=change.revision).select_related("by__user")
    return [review for review in {r.by_id: r for r in reviews}.values() if review.approves]
