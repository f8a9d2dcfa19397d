"""Keeping the rows of rules, scenarios and tools, and their history, in step with a merge."""

from datetime import date, timedelta
from typing import Any

from django.utils import timezone

from governance.models import Member
from governance.roles import Actor
from rules.models import Change, Rule, Scenario, Tool
from rules.review.edits import Edit

MODELS: dict[str, Any] = {"rule": Rule, "scenario": Scenario, "tool": Tool}
FIRST_REVIEW_AFTER = timedelta(days=90)


def write_rows(actor: Actor, change: Change) -> None:
    all_edits = change.edits
    members = {str(m): m.pk for m in Member.objects.visible_to(actor).active()}
    owner_id = change.author_id if change.author.active else actor.member_id
    for kind, model in MODELS.items():
        edits = [edit for edit in all_edits if edit.kind == kind]
        if not edits:
            continue
        keys = [edit.key for edit in edits]
        known = {row.key: row for row in model.objects.filter(prompt=change.prompt, key__in=keys)}
        rows = [known.get(edit.key) or model(prompt=change.prompt) for edit in edits]
        for row, edit in zip(rows, edits, strict=True):
            row.active = edit.after is not None
            if row.active:
                row.take(edit.after)
                if kind == "rule":
                    _steward(row, edit, change, owner_id, members)
        save_with_history(rows, member_id=actor.member_id, change=change)


def save_with_history(
    rows: list[Any], *, member_id: int | None, change: Change | None = None, reason: str = ""
) -> None:
    if not rows:
        return
    model = type(rows[0])
    new, old = [row for row in rows if not row.pk], [row for row in rows if row.pk]
    fields = [field.name for field in model._meta.concrete_fields if not field.primary_key]
    # An upsert, because `bulk_update` builds a CASE per row and is many times slower.
    model.objects.bulk_create(
        rows, batch_size=500, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )
    for group in (new, old):
        model.history.bulk_history_create(
            group,
            batch_size=500,
            update=group is old,
            default_user=Member(pk=member_id) if member_id else None,
            default_change_reason=reason[:100],
            custom_historical_attrs={"change": change},
        )


def _steward(row: Rule, edit: Edit, change: Change, owner_id: int, members: dict[str, int]) -> None:
    if edit.op == "add":
        row.owner_id = owner_id
        row.introduced_on = timezone.localdate()
        row.review_on = row.introduced_on + FIRST_REVIEW_AFTER
    if "body" in edit.altered:
        row.written_in = change
        row.verification = Rule.Verification.PENDING
        row.answers = change.answers or row.answers
    given = change.stewardship.get(edit.key, {})
    row.owner_id = members.get(given.get("owner"), row.owner_id)
    if "review_on" in given:
        row.review_on = date.fromisoformat(given["review_on"])
