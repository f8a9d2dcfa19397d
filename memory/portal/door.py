"""What the subject's pages share: the way in and out, a strict policy, and plain refusals."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRefresh
from django_htmx.middleware import HtmxDetails

from governance.errors import CharterError
from memory.models import Subject
from memory.portal import passes

COOKIE = "memory_pass"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)

View = Callable[..., HttpResponse]


class PortalRequest(HttpRequest):
    subject: Subject
    htmx: HtmxDetails


def private(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        response = view(request, **kwargs)
        response["Content-Security-Policy"] = POLICY
        add_never_cache_headers(response)
        return response

    return guarded


def portal_page(view: View) -> View:
    """Admit only the holder of a pass. A staff member's session counts for nothing here."""

    @private
    @wraps(view)
    def guarded(request: PortalRequest, **kwargs: Any) -> HttpResponse:
        subject = _visitor(request)
        if subject is None:
            return HttpResponseClientRefresh() if request.htmx else _closed(request, 403)
        request.subject = subject
        try:
            return view(request, **kwargs)
        except CharterError as error:
            if request.htmx:
                messages.error(request, error.message)
                return HttpResponseClientRefresh()
            return show(request, "not_done", status=error.status, error=error.message)

    return guarded


def show(request: PortalRequest, name: str, *, status: int = 200, **context: Any) -> HttpResponse:
    context |= {"tenant": request.subject.tenant, "paused": request.subject.paused}
    return render(request, f"memory/portal/{name}.html", context, status=status)


@csrf_exempt
@private
@require_http_methods(["GET", "HEAD", "POST"])
def enter(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST uses the link up, as chat apps and mail scanners fetch every link they see."""
    subject = passes.holder(secret, redeemed=False)
    if subject is None:
        return _closed(request, 410)
    # The link's secret does a CSRF token's work, but another site must not press the button.
    if request.method != "POST" or request.headers.get("Sec-Fetch-Site") == "cross-site":
        return render(request, "memory/portal/enter.html", {"tenant": subject.tenant})
    cookie = passes.redeem(secret)
    if cookie is None:
        return _closed(request, 410)
    response = redirect("portal")
    response.set_cookie(
        COOKIE,
        cookie,
        path=reverse("portal"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


@require_POST
@portal_page
def leave(request: PortalRequest) -> HttpResponse:
    passes.revoke(request.COOKIES[COOKIE])
    return _closed(request, 200)


def _closed(request: HttpRequest, status: int) -> HttpResponse:
    context = {"used": status == 410, "signed_in": _visitor(request) is not None}
    return render(request, "memory/portal/closed.html", context, status=status)


def _visitor(request: HttpRequest) -> Subject | None:
    return passes.holder(request.COOKIES.get(COOKIE, ""), redeemed=True)
