"""Counting requests in the database, which every node shares and which outlasts Redis."""

from datetime import timedelta

from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from governance.limits.models import Tally
from governance.limits.table import BY_REQUEST, Limit
from governance.roles import Actor


class OverLimitError(Exception):
    def __init__(self, limit: Limit, wait: int) -> None:
        super().__init__(f"The limit is {limit.per_minute:,} {limit.what} a minute.")
        self.wait = wait


def limit_on(request: HttpRequest) -> Limit | None:
    match = request.resolver_match
    return BY_REQUEST.get((match.view_name, request.method or "")) if match else None


def count(limit: Limit, caller: Actor | str) -> None:
    """Count one request by a member, a token or an IP address, or refuse it."""
    now = timezone.now()
    who = f"{caller.member_id} {caller.token_name}" if isinstance(caller, Actor) else caller
    # Hashed, so that the table holds no end user's address.
    key = salted_hmac(limit.what, who, algorithm="sha256").hexdigest()
    minute = now.replace(second=0, microsecond=0)
    Tally.objects.bulk_create([Tally(key=key, minute=minute)], ignore_conflicts=True)
    with_room = Tally.objects.filter(key=key, minute=minute, count__lt=limit.per_minute)
    if not with_room.update(count=F("count") + 1):
        raise OverLimitError(limit, wait=60 - now.second)


def forget_old_tallies() -> None:
    Tally.objects.filter(minute__lt=timezone.now() - timedelta(minutes=2)).delete()
