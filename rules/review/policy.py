"""What a set of edits asks of review. Pure, and judged by the settings in force before it."""

from collections.abc import Sequence
from typing import Any

from charter_client.catalogue import SAFETY, Catalogue, Rule, Scenario
from rules.review.edits import Edit

LOOSER_WHEN_HIGHER = ("resident_budget", "prefix_budget", "turn_budget")
LOOSER_WHEN_LOWER = ("approvals", "safety_approvals", "require_regression")
LABEL_CHARS = 200
"""Up to this, a description only labels its scenario, which cannot do without its line in the
generated routing table. More is resident text that its author chose to write."""


def writes_resident_text(edits: Sequence[Edit]) -> bool:
    return any(
        _resident_text(edit.after) not in (None, _resident_text(edit.before)) for edit in edits
    )


def _resident_text(value: object) -> str | None:
    if isinstance(value, Scenario) and len(value.description) > LABEL_CHARS:
        return value.description
    return value.body if isinstance(value, Rule) and value.resident else None


def touches_safety(before: Catalogue, edits: Sequence[Edit]) -> bool:
    """Whether they touch a safety rule, what loads one, or the room that it is loaded into."""
    on_demand = [rule for rule in before.rules if rule.priority == SAFETY and not rule.resident]
    scenarios = {rule.scenario for rule in on_demand}

    def touches(edit: Edit) -> bool:
        if edit.kind == "scenario":
            return edit.key in scenarios
        if (edit.kind, edit.key) == ("settings", "turn_budget"):
            return bool(on_demand) and edit.after.value < edit.before.value
        return _is_safety(edit.before) or _is_safety(edit.after)

    return any(map(touches, edits))


def safety_losses(edits: Sequence[Edit]) -> list[str]:
    """A sentence for each safety rule that would protect less, whatever its text says."""
    return [
        f"{edit.key} {loss}."
        for edit in edits
        if _is_safety(edit.before) and (loss := _loss(edit.before, edit.after))
    ]


def _loss(before: Rule, after: Rule | None) -> str:
    if after is None:
        return "is retired"
    if after.priority != SAFETY:
        return f"is demoted to {after.priority}"
    return "is no longer sent on every turn" if before.resident and not after.resident else ""


def _is_safety(value: object) -> bool:
    return isinstance(value, Rule) and value.priority == SAFETY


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
