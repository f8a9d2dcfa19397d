"""The rules that may have had their day, and why."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from charter_client.catalogue import SAFETY
from charter_client.render import rule_text
from governance.errors import ConflictError
from governance.roles import Actor, Permission
from governance.slots import Slot
from rules.catalogue.prompts import lock
from rules.models import Change, Prompt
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
    key: str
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
    queue = [
        Candidate(
            key=rule.key,
            reasons=found[rule.key],
            chars=len(rule_text(rule, print_tags=catalogue.settings.print_tags)),
            resident=rule.resident,
            change=proposed.get(rule.key),
        )
        for rule in catalogue.rules
        if rule.key in found and rule.priority != SAFETY
    ]
    return sorted(queue, key=lambda candidate: (not candidate.resident, -candidate.chars))


def with_rules(prompt: Prompt, shown: Sequence[Candidate]) -> list[dict[str, Any]]:
    """Each candidate's fields and its `rule`. Rows are slow to load, so give it one page."""
    rows = prompt.rules.filter(key__in=[candidate.key for candidate in shown])
    by_key = {row.key: row for row in rows.select_related("owner__user")}
    return [vars(candidate) | {"rule": by_key[candidate.key]} for candidate in shown]


@transaction.atomic
def propose_retirement(*, actor: Actor, prompt: Prompt, key: str) -> Change:
    """Open a change that retires the rule and gives the reasons, unless one is open already."""
    actor.require(Permission.PROPOSE)
    prompt = lock(prompt.pk)
    candidate = next((found for found in candidates(prompt) if found.key == key), None)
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
