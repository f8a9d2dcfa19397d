"""Who answers for a rule and whether it is known to work. None of it is in a bundle."""

from collections.abc import Iterable
from datetime import date

from django.db import transaction

from governance.audit.log import record
from governance.errors import ForbiddenError, InvalidError
from governance.models import Member
from governance.roles import Actor, Permission
from governance.scanning.secrets import mask
from rules.catalogue.prompts import lock
from rules.catalogue.rows import save_with_history
from rules.models import Prompt, Rule


def member_named(actor: Actor, name: str) -> Member:
    member = Member.objects.visible_to(actor).active().filter(user__username=name).first()
    if member is None:
        raise InvalidError(f"{name} is not an active member of this team.", field="owner")
    return member


@transaction.atomic
def set_stewardship(
    *,
    actor: Actor,
    prompt: Prompt,
    keys: Iterable[str],
    owner: str | None = None,
    review_on: date | None = None,
    answers: dict[str, str] | None = None,
    verification: str | None = None,
) -> None:
    actor.require(Permission.AUTHOR)
    rules = list(lock(prompt.pk).rules.filter(key__in=keys))
    if verification and any(rule.verification != verification for rule in rules):
        _require_independent(actor, rules)
    given = {
        "owner": owner and member_named(actor, owner),
        "review_on": review_on,
        "verification": verification,
    }
    values = {name: value for name, value in given.items() if value}
    answers = {name: mask(text) for name, text in (answers or {}).items()}
    for rule in rules:
        rule.answers |= answers
        for name, value in values.items():
            setattr(rule, name, value)
    save_with_history(rules, member_id=actor.member_id, reason="Stewardship")
    details = {name: str(value) for name, value in values.items()}
    record(actor, "rule.stewarded", prompt, rules=[rule.key for rule in rules], **details)


def hand_over_rules(*, actor: Actor, member: Member, successor: Member, **_: object) -> None:
    for prompt in Prompt.objects.filter(rules__owner=member, archived_at=None).distinct():
        keys = member.rules.filter(prompt=prompt).values_list("key", flat=True)
        set_stewardship(actor=actor, prompt=prompt, keys=keys, owner=str(successor))


def _require_independent(actor: Actor, rules: list[Rule]) -> None:
    actor.require(Permission.REVIEW)
    own = Rule.objects.filter(pk__in=[r.pk for r in rules], written_in__editors=actor.member_id)
    if own.exists():
        raise ForbiddenError("You wrote this text, so another reviewer or a test must verify it.")
