"""How a subject gets in: a link from the host application, good once, traded for a cookie."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from governance.audit.log import record
from governance.models.tokens import digest
from governance.roles import Actor
from memory.models import Pass, Subject
from memory.subjects import writing

LINK_LIFETIME = timedelta(minutes=15)
VISIT_LIFETIME = timedelta(hours=1)


@dataclass(frozen=True)
class PortalLink:
    url: str
    expires_at: datetime
    reference: str


def issue_link(subject_id: str, *, actor: Actor) -> PortalLink:
    secret, expires_at = secrets.token_urlsafe(32), timezone.now() + LINK_LIFETIME
    with writing(actor, subject_id) as subject:
        subject.passes.create(digest=digest(secret), expires_at=expires_at)
        record(actor, "memory.link_issued", subject)
    url = settings.PUBLIC_URL + reverse("portal-enter", args=[secret])
    return PortalLink(url, expires_at, subject.reference)


def holder(secret: str, *, redeemed: bool) -> Subject | None:
    found = _valid(secret, redeemed=redeemed).select_related("subject__tenant").first()
    return found.subject if found else None


def redeem(secret: str) -> str | None:
    """The cookie's secret, for the first to bring this link's."""
    cookie = secrets.token_urlsafe(32)
    won = _valid(secret, redeemed=False).update(
        digest=digest(cookie), redeemed=True, expires_at=timezone.now() + VISIT_LIFETIME
    )
    return cookie if won else None


def revoke(cookie: str) -> None:
    _valid(cookie, redeemed=True).delete()


def _valid(secret: str, *, redeemed: bool) -> QuerySet[Pass]:
    return Pass.objects.filter(
        digest=digest(secret), redeemed=redeemed, expires_at__gt=timezone.now()
    )
