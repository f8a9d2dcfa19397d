"""One safety rule, live at once and reviewed afterwards."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from charter_client.catalogue import SAFETY
from governance.audit.log import record
from governance.errors import ConflictError, InvalidError
from governance.roles import Actor, Permission
from governance.scanning.secrets import find_secrets
from rules.catalogue.prompts import lock
from rules.models import Change, Environment, Prompt, Rule
from rules.models.releases import PRODUCTION
from rules.releases.publishing import move, publish
from rules.review.changes import new_change
from rules.review.checking import start_checks
from rules.review.edits import diff
from rules.review.instructions import follow
from rules.review.merging import enter_catalogue, mark_merged

MAX_CHARS = 1_000


def awaiting_approval() -> Q:
    """Flagged changes, less emergencies whose rule was since retired or reworded in review."""
    stands = Rule.objects.filter(written_in=OuterRef("pk"), active=True)
    served = Environment.objects.filter(release__change=OuterRef("pk"))
    in_use = Q(kind=Change.Kind.PURGE) | Exists(stands) | Exists(served)
    return Q(flagged=True, prompt__archived_at=None) & in_use


@transaction.atomic
def ship_emergency_rule(
    *, actor: Actor, prompt: Prompt, key: str, body: str, reason: str
) -> Change:
    actor.require(Permission.REVIEW)
    if len(body) > MAX_CHARS:
        raise InvalidError(f"An emergency rule has {MAX_CHARS:,} characters at most.", field="body")
    if find_secrets(body):
        raise InvalidError("The rule holds a secret. Describe it instead.", field="body")
    prompt = lock(prompt.pk)
    production = prompt.environments.filter(name=PRODUCTION).first()
    if production is None:
        raise ConflictError("Nothing is in production yet, so use an ordinary change.")
    head, live = prompt.catalogue, production.release.catalogue
    position = 1 + max((rule.position for rule in (*head.rules, *live.rules)), default=0)
    rule = {"key": key, "body": body, "priority": SAFETY, "position": position}
    new_head, new_live = (follow(c, [{"op": "add", "rule": rule}]) for c in (head, live))

    title = f"Emergency rule {key}"
    change = new_change(actor, prompt, title, diff(head, new_head), kind=Change.Kind.EMERGENCY)
    change.comments.create(by_id=actor.member_id, text=reason)
    change.flagged = True
    start_checks(change)
    # Staging gets the rule too, or the next promotion would take it out of production.
    release = enter_catalogue(actor, change, new_head)
    if new_live != new_head:
        release = publish(actor, change, new_live)
    move(actor, PRODUCTION, release, reason)
    mark_merged(actor, change, release)
    record(actor, "emergency.shipped", change, rule=key, release=release.number)
    return change
