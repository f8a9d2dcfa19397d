"""What a set of edits asks of review. Pure, and judged by the settings in force before it."""

from collections.abc import Sequence
from typing import Any

from charter_client.catalogue import SAFETY, Catalogue
from rules.review.edits import Edit

LOOSER_WHEN_HIGHER = ("resident_budget", "prefix_budget", "turn_budget")
LOOSER_WHEN_LOWER = ("approvals", "safety_approvals", "require_regression")


def writes_resident_text(edits: Sequence[Edit]) -> bool:
    return any(
        edit.after.resident
        and not (edit.before and edit.before.resident and edit.before.body == edit.after.body)
        for edit in edits
        if edit.kind == "rule" and edit.after
    )


def touches_safety(before: Catalogue, edits: Sequence[Edit]) -> bool:
    guarded = {rule.scenario for rule in before.rules if rule.priority == SAFETY}
    return any(
        edit.key in guarded
        if edit.kind == "scenario"
        else SAFETY in (getattr(side, "priority", "") for side in (edit.before, edit.after))
        for edit in edits
    )


def approvals_required(before: Catalogue, edits: Sequence[Edit]) -> int:
    settings = before.settings
    safety = settings.safety_approvals if touches_safety(before, edits) else 0
    return max(settings.approvals, safety)


def loosened(edits: Sequence[Edit]) -> dict[str, Any]:
    return {
        edit.key: edit.after.value
        for edit in edits
        if edit.kind == "settings"
        and (
            (edit.key in LOOSER_WHEN_HIGHER and edit.after.value > edit.before.value)
            or (edit.key in LOOSER_WHEN_LOWER and edit.after.value < edit.before.value)
        )
    }
