"""The rules that may have had their day, and why."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.db import transaction

from charter_client.catalogue import SAFETY
from charter_client.render import rule_text
from governance.errors import ConflictError
from governance.roles import Actor, Permission
from governance.slots import Slot
from rules.catalogue.prompts import lock
from rules.models import Change, Prompt, Rule
from rules.review.changes import add_comment, open_change


@dataclass(frozen=True)
class Reason:
    rule: str
    """The rule's key."""
    code: str
    """Such as `never-loaded`."""
    message: str


reasons: Slot[Callable[[Prompt], Iterable[Reason]]] = Slot()
"""Each gives its reasons for a whole prompt, the strongest evidence first in order."""


@dataclass(frozen=True)
class Candidate:
    rule: Rule
    reasons: list[Reason]
    chars: int
    resident: bool
    change: int | None
    """The open change that already retires it."""


def candidates(prompt: Prompt) -> list[Candidate]:
    """Resident rules first, then by size. A safety rule is never one, whatever is said of it."""
    found: defaultdict[str, list[Reason]] = defaultdict(list)
    for source in reasons:
        for reason in source(prompt):
            found[reason.rule].append(reason)
    catalogue, proposed = prompt.catalogue, _proposed(prompt)
    rows = prompt.rules.filter(active=True).exclude(priority=SAFETY).select_related("owner__user")
    queue = [
        Candidate(
            rule=row,
            reasons=found[row.key],
            chars=len(rule_text(value, print_tags=catalogue.settings.print_tags)),
            resident=value.resident,
            change=proposed.get(row.key),
        )
        for row in rows
        if row.key in found and (value := catalogue.rules_by_key.get(row.key))
    ]
    return sorted(queue, key=lambda candidate: (not candidate.resident, -candidate.chars))


@transaction.atomic
def propose_retirement(*, actor: Actor, prompt: Prompt, key: str) -> Change:
    """Open a change that retires the rule and gives the reasons, unless one is open already."""
    actor.require(Permission.PROPOSE)
    prompt = lock(prompt.pk)
    candidate = next((found for found in candidates(prompt) if found.rule.key == key), None)
    if candidate is None:
        raise ConflictError(f"{key} is not in the retirement queue.")
    if candidate.change:
        return prompt.changes.get(pk=candidate.change)
    edit = {"op": "retire", "rule": {"key": key}}
    change = open_change(actor=actor, prompt=prompt, title=f"Retire {key}", edits=[edit])
    add_comment(actor=actor, change=change, text="\n".join(r.message for r in candidate.reasons))
    return change


def _proposed(prompt: Prompt) -> dict[str, int]:
    changes = prompt.changes.filter(state=Change.State.OPEN).values_list("pk", "edit_data")
    return {
        edit["key"]: pk
        for pk, edits in changes
        for edit in edits
        if edit["kind"] == "rule" and edit["after"] is None
    }
