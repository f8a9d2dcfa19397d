"""What every page for members shares: the door check, the frame and how refusals are shown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRefresh
from django_htmx.middleware import HtmxDetails

from governance.errors import CharterError, ForbiddenError, NotFoundError
from governance.models import Member
from governance.roles import Actor, Permission
from governance.web.errors import error_title
from governance.web.site import site

View = Callable[..., HttpResponse]


class PageRequest(HttpRequest):
    actor: Actor
    member: Member
    memberships: list[Member]
    htmx: HtmxDetails


def page(permission: Permission = Permission.BROWSE) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: PageRequest, **kwargs: Any) -> HttpResponse:
            try:
                request.actor.require(permission)
                return view(request, **kwargs)
            except CharterError as error:
                return _refusal(request, error)

        return site.admin_view(guarded)

    return decorate


def render_page(
    request: PageRequest, template: str, *, status: int = 200, **context: Any
) -> HttpResponse:
    return render(request, template, site.each_context(request) | context, status=status)


@contextmanager
def errors_on(form: BaseForm) -> Iterator[None]:
    """Show a refusal on the form, which keeps what was typed."""
    try:
        yield
    except CharterError as error:
        # A path such as `edits.0.rule.triggers.2` holds the name of the field that it is about.
        placed = {
            name: found
            for path, found in error.extra.get("errors", {}).items()
            for name in form.fields.keys() & path.split(".")
        }
        form.add_error(None, placed or error.message)


def _refusal(request: PageRequest, error: CharterError) -> HttpResponse:
    origin = request.headers.get("Referer", "")
    if (
        request.method == "POST"
        and not isinstance(error, ForbiddenError | NotFoundError)
        and url_has_allowed_host_and_scheme(origin, {request.get_host()})
    ):
        messages.error(request, error.message)
        return HttpResponseClientRefresh() if request.htmx else redirect(origin)
    context = {"title": error_title(error.status), "error": error}
    return render_page(request, "governance/refusal.html", status=error.status, **context)
