"""Making the example tenant, and saying what to try in it."""

from itertools import count

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from governance.accounts.operator import ensure_member, first_admin, issue_host_token
from governance.api.authentication import identify
from governance.demo import Demo, builders, hints
from governance.models import Tenant, Token
from governance.roles import Role

TOKEN_NAME = "demo agent"


@transaction.atomic
def run_demo() -> list[str]:
    """Build the demo unless it is there, replace its agent token, and return the hints."""
    tenant, is_new = Tenant.objects.get_or_create(
        is_demo=True, defaults={"slug": _free_slug(), "name": "Demo"}
    )
    demo = _cast(tenant)
    if person := first_admin():
        ensure_member(tenant, str(person), Role.ADMIN)
    if is_new:
        for build in builders:
            build(demo)
    return [line for hint in hints for line in hint(demo)]


def _free_slug() -> str:
    slugs = (f"demo-{number}" if number > 1 else "demo" for number in count(1))
    return next(slug for slug in slugs if not Tenant.objects.filter(slug=slug).exists())


def _cast(tenant: Tenant) -> Demo:
    admin, reviewer, author = (
        ensure_member(tenant, f"demo-{role}", role)
        for role in (Role.ADMIN, Role.REVIEWER, Role.AUTHOR)
    )
    earlier = Token.objects.live().filter(owner__tenant=tenant, name=TOKEN_NAME)
    earlier.update(revoked_at=timezone.now())
    # Whoever explores the demo may have deactivated its admin.
    owner = tenant.members.filter(active=True).earliest("pk")
    secret = issue_host_token(tenant.slug, str(owner), Role.AGENT, TOKEN_NAME)
    return Demo(
        admin=admin.actor,
        reviewer=reviewer.actor,
        author=author.actor,
        agent=identify(secret)[0],
        agent_token=secret,
        url=settings.PUBLIC_URL,
    )
