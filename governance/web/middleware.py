from collections.abc import Callable
from typing import Any

from django.http import HttpResponse

from governance.models import Member

TENANT_SESSION_KEY = "tenant"
# Unfold's Alpine.js evaluates attributes, and its theme colours are an inline style.
POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"
)

Handler = Callable[[Any], HttpResponse]


def acting_member(get_response: Handler) -> Handler:
    """Set `request.member` and `request.actor` for the tenant that the person last chose."""

    def middleware(request: Any) -> HttpResponse:
        request.memberships = []
        if request.user.is_authenticated:
            members = Member.objects.active().filter(user=request.user)
            request.memberships = list(members.select_related("tenant").order_by("pk"))
        chosen = request.session.get(TENANT_SESSION_KEY)
        request.member = max(request.memberships, key=lambda m: m.tenant_id == chosen, default=None)
        request.actor = request.member and request.member.actor
        return get_response(request)

    return middleware


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: Any) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware
